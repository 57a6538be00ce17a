/* This process's place among the tasks that mpirun or srun started. */
#ifndef STUDY_LAUNCHER_H
#define STUDY_LAUNCHER_H

#include <stdint.h>

typedef struct task_place {
    uint32_t task, tasks; /* 0 of 1 without a launcher */
} task_place;

task_place launcher_place(void);

#endif
