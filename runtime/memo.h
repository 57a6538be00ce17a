/* The store behind swsim/memo.h. */
#ifndef RUNTIME_MEMO_H
#define RUNTIME_MEMO_H

#include "swsim/memo.h"

/* Processes that are forked after this call share their results. */
void memo_open(void);

#endif
