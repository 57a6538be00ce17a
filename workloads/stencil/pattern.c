/* Reads the `pattern` key into taps. */
#include "stencil.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_REACH = 32,
    MOST_TAPS = 5000
};

#define FORMS "use 2d5p, 2d9p, 3d7p, 3d27p, starR, boxR, or offsets such as (0,0) (0,1) (-1,0)"

typedef struct shape {
    const char *name;
    uint32_t rank; /* 0 for that of the grid */
    bool is_box;
} shape;

static const shape shapes[] = {{"2d5p", 2, false}, {"2d9p", 2, true},  {"3d7p", 3, false},
                               {"3d27p", 3, true}, {"star", 0, false}, {"box", 0, true}};

static bool refuse_size(sw_plan *plan)
{
    return sw_refuse(
        plan, "pattern",
        "the pattern is too large\nit may have %d points, and reach %d from its centre", MOST_TAPS,
        MOST_REACH);
}

static bool refuse_rank(sw_plan *plan, const stencil *s, uint32_t rank)
{
    return sw_refuse(plan, "pattern",
                     "pattern %.60s is %u-D, but grid %s is %u-D\n"
                     "change one of them; star1 and box1 suit any grid",
                     s->pattern, rank, sw_format_extents(&s->grid).text, s->grid.rank);
}

static bool add_shape(sw_plan *plan, stencil *s, bool is_box, int64_t radius)
{
    int64_t reach[SW_AXES];
    for (int axis = 0; axis < SW_AXES; axis++)
        reach[axis] = axis < s->outer_axis ? 0 : radius;
    for (int64_t z = -reach[0]; z <= reach[0]; z++)
        for (int64_t y = -reach[1]; y <= reach[1]; y++)
            for (int64_t x = -reach[X]; x <= reach[X]; x++) {
                if (!is_box && (z != 0) + (y != 0) + (x != 0) > 1)
                    continue;
                if (s->tap_count == MOST_TAPS)
                    return refuse_size(plan);
                s->taps[s->tap_count++] = (tap){.offset = {z, y, x}};
            }
    return true;
}

static bool read_name(sw_plan *plan, stencil *s)
{
    /* Papers also write 3D-7P and 3d7pt. */
    char name[16] = "";
    size_t length = 0;
    for (const char *c = s->pattern; *c && length + 1 < sizeof name; c++)
        if (!strchr("-_ ", *c))
            name[length++] = (char)tolower((unsigned char)*c);
    for (const shape *known = shapes; known < shapes + sizeof shapes / sizeof *shapes; known++) {
        if (strncmp(name, known->name, strlen(known->name)) != 0)
            continue;
        const char *rest = name + strlen(known->name);
        if (known->rank != 0 && (!*rest || strcmp(rest, "t") == 0))
            return known->rank == s->grid.rank ? add_shape(plan, s, known->is_box, 1)
                                               : refuse_rank(plan, s, known->rank);
        char *end = NULL;
        long radius = strtol(rest, &end, 10);
        if (known->rank == 0 && radius > 0 && !*end)
            return radius <= MOST_REACH ? add_shape(plan, s, known->is_box, radius)
                                        : refuse_size(plan);
    }
    return sw_refuse(plan, "pattern", "unknown pattern `%.60s`\n" FORMS, s->pattern);
}

/* Reads "(a,b,c)" at *cursor. */
static bool read_offset(sw_plan *plan, stencil *s, const char **cursor)
{
    const char *start = *cursor;
    const char *c = start;
    tap *t = &s->taps[s->tap_count++];
    uint32_t rank = 0;
    for (char opener = '('; *c == opener; opener = ',', rank++) {
        char *end = NULL;
        long value = strtol(c + 1, &end, 10);
        if (end == c + 1)
            break;
        if (value < -MOST_REACH || value > MOST_REACH)
            return refuse_size(plan);
        if (rank < s->grid.rank)
            t->offset[s->outer_axis + (int)rank] = value;
        c = end + strspn(end, " \t");
    }
    if (rank == 0 || *c != ')')
        return sw_refuse(plan, "pattern", "cannot read the offset at `%.20s`\n" FORMS, start);
    *cursor = c + 1;
    return rank == s->grid.rank || refuse_rank(plan, s, rank);
}

static int compare_taps(const void *a, const void *b)
{
    for (int axis = 0; axis < SW_AXES; axis++) {
        int64_t difference = ((const tap *)a)->offset[axis] - ((const tap *)b)->offset[axis];
        if (difference != 0)
            return (int)difference;
    }
    return 0;
}

static bool read_offsets(sw_plan *plan, stencil *s)
{
    for (const char *c = s->pattern; *c; c += strspn(c, " \t,"))
        if (s->tap_count == MOST_TAPS ? !refuse_size(plan) : !read_offset(plan, s, &c))
            return false;
    qsort(s->taps, s->tap_count, sizeof *s->taps, compare_taps);
    for (uint32_t t = 1; t < s->tap_count; t++)
        if (compare_taps(&s->taps[t - 1], &s->taps[t]) == 0)
            return sw_refuse(plan, "pattern", "the pattern lists an offset twice\nremove one");
    return true;
}

bool read_pattern(sw_plan *plan, stencil *s)
{
    s->taps = sw_plan_alloc(plan, MOST_TAPS * sizeof *s->taps);
    if (!(s->pattern[0] == '(' ? read_offsets(plan, s) : read_name(plan, s)))
        return false;
    /* Unequal weights show a misplaced tap, and a sum of 1 keeps the values in range. */
    double count = s->tap_count;
    for (uint32_t t = 0; t < s->tap_count; t++) {
        s->taps[t].weight = 2 * (t + 1) / (count * (count + 1));
        for (int axis = 0; axis < SW_AXES; axis++) {
            s->below[axis] = sw_max(s->below[axis], -s->taps[t].offset[axis]);
            s->above[axis] = sw_max(s->above[axis], s->taps[t].offset[axis]);
        }
    }
    return true;
}
