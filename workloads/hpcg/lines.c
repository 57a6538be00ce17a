/* The 27-point matrix on whole lines of a grid, to count iterations quickly. */
#include "hpcg/plain.h"

typedef struct line_work {
    grid size;
    double *zeros;
    /* Both have a zero before and after the line. */
    double *around; /* the sum of the eight lines next to this one */
    double *own;
} line_work;

static line_work work_for(grid size)
{
    size_t padded = size.x + 2;
    double *room = g_new0(double, 3 * padded);
    return (line_work){size, room, room + padded + 1, room + 2 * padded + 1};
}

static size_t load_line(const line_work *w, const double *x, uint32_t z, uint32_t y)
{
    const double *near[9];
    for (uint32_t i = 0; i < 9; i++) {
        uint32_t plane = z + i / 3 - 1;
        uint32_t row = y + i % 3 - 1;
        near[i] = plane < w->size.z && row < w->size.y
                      ? x + ((size_t)plane * w->size.y + row) * w->size.x
                      : w->zeros;
    }
    double *restrict around = w->around;
    for (size_t i = 0; i < w->size.x; i++)
        around[i] = (near[0][i] + near[1][i]) + (near[2][i] + near[3][i]) +
                    ((near[5][i] + near[6][i]) + (near[7][i] + near[8][i]));
    memcpy(w->own, near[4], w->size.x * sizeof *x);
    return ((size_t)z * w->size.y + y) * w->size.x;
}

static inline double off_line(const double *around, ptrdiff_t i)
{
    return around[i - 1] + around[i] + around[i + 1];
}

void multiply_lines(grid size, const double *x, const double *y, double factor, double *out)
{
    line_work w = work_for(size);
    for (uint32_t line = 0; line < size.z * size.y; line++) {
        size_t start = load_line(&w, x, line / size.y, line % size.y);
        const double *base = y ? y + start : w.zeros;
        double *restrict result = out + start;
        for (ptrdiff_t i = 0; i < size.x; i++)
            result[i] = base[i] + (y ? factor : 1) * (STENCIL_DIAGONAL * w.own[i] - w.own[i - 1] -
                                                      w.own[i + 1] - off_line(w.around, i));
    }
    g_free(w.zeros);
}

void prolong_lines(grid size, const double *coarse, double *fine)
{
    for (size_t z = 0; z < size.z; z += 2)
        for (size_t y = 0; y < size.y; y += 2)
            for (size_t x = 0; x < size.x; x += 2)
                fine[(z * size.y + y) * size.x + x] += *coarse++;
}

static void relax_in_order(const line_work *w, const double *b, ptrdiff_t direction)
{
    const double weight = 1.0 / STENCIL_DIAGONAL;
    double behind = 0;
    for (ptrdiff_t i = direction > 0 ? 0 : (ptrdiff_t)w->size.x - 1; (size_t)i < w->size.x;
         i += direction)
        w->own[i] = behind =
            (b[i] + off_line(w->around, i) + w->own[i + direction]) * weight + behind * weight;
}

static void relax_alternate(const line_work *w, const double *b, ptrdiff_t first)
{
    for (ptrdiff_t i = first; i < w->size.x; i += 2)
        w->own[i] = (b[i] + off_line(w->around, i) + w->own[i - 1] + w->own[i + 1]) *
                    (1.0 / STENCIL_DIAGONAL);
}

/* A point's colour is the parities of its z, y and x, so four colours share each plane. */
static void relax_plane(const line_work *w, const double *b, double *x, uint32_t z, bool backward)
{
    for (uint32_t turn = 0; z < w->size.z && turn < 2; turn++) {
        for (uint32_t y = turn ^ backward; y < w->size.y; y += 2) {
            size_t start = load_line(w, x, z, y);
            relax_alternate(w, b + start, backward);
            relax_alternate(w, b + start, !backward);
            memcpy(x + start, w->own, w->size.x * sizeof *x);
        }
    }
}

/* The colours have the even planes, the odd ones twice, and the even ones again. A plane needs only
 * its neighbours, so all four passes go together, while the planes are in the cache. */
static void sweep_colours(const line_work *w, const double *b, double *x)
{
    for (uint32_t z = 0; z < w->size.z + 2; z += 2) {
        relax_plane(w, b, x, z, false);
        relax_plane(w, b, x, z - 1, false);
        relax_plane(w, b, x, z - 1, true);
        relax_plane(w, b, x, z - 2, true);
    }
}

void sweep_lines(grid size, bool by_colours, const double *b, double *x)
{
    line_work w = work_for(size);
    uint32_t lines = size.z * size.y;
    if (by_colours)
        sweep_colours(&w, b, x);
    for (uint32_t turn = 0; !by_colours && turn < 2 * lines; turn++) {
        uint32_t line = turn < lines ? turn : 2 * lines - 1 - turn;
        size_t start = load_line(&w, x, line / size.y, line % size.y);
        relax_in_order(&w, b + start, turn < lines ? 1 : -1);
        memcpy(x + start, w.own, size.x * sizeof *x);
    }
    g_free(w.zeros);
}
