/* Runs every point of a sweep into a folder, resuming from the rows already there. */
#ifndef STUDY_SWEEP_H
#define STUDY_SWEEP_H

#include "study/axes.h"
#include "study/journal.h"

typedef struct sweep_options {
    const char *folder;
    run_options run;
    uint32_t jobs;
    uint32_t task, tasks; /* this process takes the points whose number is `task` modulo `tasks` */
    /* Called first with what is already done, then after each point, in a child process. */
    void (*progress)(size_t done, size_t total);
} sweep_options;

typedef struct sweep_summary {
    journal *journal; /* held, so that only one task at a time reports */
    bool left_to_others;
    size_t ok, skipped, failed;
    size_t missing; /* after an interruption, or while other tasks are still at work */
    json_t *best;   /* the fastest report, by GFLOP/s where there are flops */
    size_t best_point;
    bool flat;             /* every point takes the same time */
    json_t *first_problem; /* the row of the first failed point, or else of the first skipped one */
    size_t problem_point;
} sweep_summary;

/* Writes results.csv with the rows that exist, unless only other tasks' rows are missing. */
bool sweep_run(const axes *grid, const sweep_options *options, sweep_summary *summary, error *err);

void sweep_summary_clear(sweep_summary *summary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sweep_summary, sweep_summary_clear)

#endif
