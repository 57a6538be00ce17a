/* A program as a C99 file that needs only the standard library. */
#ifndef TENSOR_EMIT_H
#define TENSOR_EMIT_H

#include "tensor/code/lower.h"

/* The functions are named after the file at `path`. Free with g_free. */
char *emit_c(const char *path, const char *title, const problem *p, const program *built,
             const char *bound);

#endif
