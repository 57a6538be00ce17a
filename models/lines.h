/* Counts the memory lines that a strided request touches. */
#ifndef MODELS_LINES_H
#define MODELS_LINES_H

#include <stdint.h>

typedef struct strided {
    uint64_t address;
    uint64_t block; /* at least 1 */
    uint64_t rows;  /* at least 1 */
    uint64_t pitch; /* at least `block` */
} strided;

/* Each block is its own transactions, so a line that two blocks share counts twice. */
typedef struct line_count {
    uint64_t lines;
    uint64_t partial;        /* lines of which only a part is touched */
    uint64_t partial_bursts; /* bursts touched within those */
    uint64_t conflicts;      /* blocks that start in the bank where the last one ended */
} line_count;

/* Lines go round the banks. `line` and `burst` are powers of two. Takes at most `line` steps,
 * however many the rows. */
line_count count_lines(strided request, uint64_t line, uint64_t burst, uint64_t banks);

#endif
