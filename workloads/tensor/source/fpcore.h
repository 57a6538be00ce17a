/* FPCore 2.0, without loops, branches and tensors. */
#ifndef TENSOR_FPCORE_H
#define TENSOR_FPCORE_H

#include "tensor/source/sexpr.h"
#include "tensor/source/statement.h"

/* The FPCore of the file that has this name, or the only one if `name` is empty. NULL if the plan
 * is refused. */
const sexpr *fpcore_find(sw_plan *plan, const char *path, const sexpr *file, const char *name);

/* A fault is left in the statement's formula. */
void fpcore_translate(const sexpr *core, statement *out);

#endif
