#include "common/reuse.h"

void reuse_charge(sw_core *core, const reuse_tally *tally, sw_direction direction,
                  const sw_array *array)
{
    for (int k = 0; k < REUSE_CLASSES && array->bytes > 0; k++) {
        uint64_t distance = k < 64 ? (uint64_t)1 << k : SW_COLD;
        sw_region whole = sw_span(array, 0, array->bytes);
        whole.planes = tally->bytes[k] / array->bytes;
        sw_access(core, direction, whole, sizeof(double), distance);
        sw_access(core, direction, sw_span(array, 0, tally->bytes[k] % array->bytes),
                  sizeof(double), distance);
    }
}
