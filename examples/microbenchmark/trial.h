/* One measurement, as the MPE hands it to the CPEs. */
#ifndef TRIAL_H
#define TRIAL_H

enum {
    LARGEST_REQUEST = 24576
};

typedef struct trial {
    char *source, *target; /* NULL for no get, or no put */
    int cores, rounds;
    int bytes, block, gap;
} trial;

#endif
