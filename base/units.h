/* Numbers with units, read and written the same in every locale. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include "base/error.h"

/* Up to this a double holds every integer. */
#define LARGEST_COUNT 9007199254740992.0

/* Whether values of this type are one number, and whether that number is whole. */
bool type_is_numeric(sw_param_type type);
bool type_is_whole(sw_param_type type);

/* Reads a value of a numeric type into its base unit. */
bool quantity_parse(sw_param_type type, const char *text, double *value, error *err);

/* Rounded to `digits` for a reader. With EXACT_DIGITS it reads back as the same value. */
enum {
    EXACT_DIGITS = 15
};
sw_text quantity_format(sw_param_type type, double value, int digits);

bool extents_parse(const char *text, sw_extents *extents, error *err);

#endif
