/* A gzip file that appears under its name only once it is whole. */
#ifndef TRACES_PACKED_FILE_H
#define TRACES_PACKED_FILE_H

#include "base/error.h"

typedef struct packed_file packed_file;

/* A name that does not end in .gz gets plain text. */
packed_file *packed_file_create(const char *path, error *err);

/* A failure to write is kept for packed_file_finish. */
void packed_text(packed_file *file, const char *text);
void packed_number(packed_file *file, uint64_t number);

/* Both free the file. */
bool packed_file_finish(packed_file *file, error *err);
void packed_file_discard(packed_file *file);

/* Removes what a writer that died has left. */
void packed_file_sweep_up(const char *path);

#endif
