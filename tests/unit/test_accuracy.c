/* The model against the real chip. */
#include "study/measurements.h"
#include "support.h"

#include <stdio.h>

START_TEST(stencils_are_predicted_within_8_percent)
{
    error err;
    g_autoptr(measurements) set = measurements_read(TESTS_DIR "/measured/stencil.csv", NULL, &err);
    ck_assert_msg(set && measurements_predict(set, 0, NULL, &err), "%s", err.text);
    ck_assert_uint_eq(set->rows->len, 79);
    double total = 0;
    for (size_t i = 0; i < set->rows->len; i++)
        total += fabs(measurement_error(measurement_at(set, i)));
    printf("stencil.csv: mean error %.2f%%\n", 100 * total / 79);
    ck_assert_double_le(total / 79, 0.08);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, stencils_are_predicted_within_8_percent);
}
