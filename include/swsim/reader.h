/* Reads an input file line by line, plain or gzip. */
#ifndef SWSIM_READER_H
#define SWSIM_READER_H

#include "swsim/workload.h"

typedef struct sw_reader sw_reader;

/* NULL, with the plan refused, if the file cannot be opened. The reader belongs to the plan. */
sw_reader *sw_open(sw_plan *plan, const char *path);

/* The next line, without a BOM or its line end. NULL at the end of the file, and also when the file
 * is damaged or a line reaches 64 MiB, which refuse the plan. */
char *sw_read_line(sw_reader *reader);

/* Like sw_refuse, at the line last read. An earlier refusal stands. */
bool sw_refuse_line(sw_reader *reader, const char *format, ...) SW_PRINTF(2);

/* For a parser that looks ahead: the line that sw_refuse_line names, and the next is counted from.
 */
int sw_line_number(const sw_reader *reader);
void sw_set_line_number(sw_reader *reader, int line);

#endif
