/* The designs worth simulating: from the most accurate on, each cheaper than the last.
 *
 * Designs are taken up in order of their error, and the target only says where to stop. So a looser
 * target has every candidate of a tighter one, and cannot end up slower. The error budget goes to
 * the variables and calls that save the most for it. */
#ifndef TENSOR_FRONT_H
#define TENSOR_FRONT_H

#include "tensor/search/space.h"

/* Genomes, starting with `most_accurate`. Free with g_ptr_array_unref. */
GPtrArray *front_find(space *s, const genome *most_accurate);

#endif
