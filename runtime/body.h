/* Loop bodies under construction: swsim/loop.h. */
#ifndef RUNTIME_BODY_H
#define RUNTIME_BODY_H

void body_free(void *pointer);

#endif
