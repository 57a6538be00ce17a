#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

/* Lets sw_progress speak. A command that runs many points shows its own progress instead. */
void progress_enable(void);

#endif
