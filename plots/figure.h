/* A gnuplot script that holds its own data, and the pictures drawn from it. */
#ifndef PLOTS_FIGURE_H
#define PLOTS_FIGURE_H

#include "base/error.h"

#include <glib.h>

typedef struct figure {
    GString *script;
    int width, height; /* in the SVG's pixels; the PNG has twice as many */
} figure;

enum {
    PALETTE_SIZE = 8
};
#define FAINT "#c8c8c8"

/* Line types 1 to PALETTE_SIZE have these colours, which colour-blind readers can tell apart. */
extern const char *const palette[PALETTE_SIZE];

figure *figure_new(int width, int height);
void figure_free(figure *f);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(figure, figure_free)

/* Appends to the script. Text that did not come from swsim must go through figure_text. */
void figure_add(figure *f, const char *format, ...) SW_PRINTF(2);

/* Appends `before`, then `text` as a string that gnuplot takes literally, then `after`. */
void figure_text(figure *f, const char *before, const char *text, const char *after);

/* Sets the range of the axis "x", "y" or "cb", with a log scale unless the range is too narrow for
 * one.
 */
void figure_log_axis(figure *f, const char *axis, double low, double high);

typedef struct time_unit {
    const char *name;
    double per_second;
} time_unit;

/* A unit in which an axis that ends at this time has short labels. */
time_unit figure_time_unit(double seconds);

/* Puts the key in a row under the x label. */
void figure_key_below(figure *f);

/* Adds tick `number`, from 0, to a list that the caller closes with ")\n". */
void figure_tick(figure *f, char axis, size_t number, const char *label, double position);

/* Writes STEM.gp, STEM.png and STEM.svg for each figure, with `jobs` gnuplots at a time, or one for
 * each core if that is 0. The scripts are written even if gnuplot is missing. */
bool figures_save(figure *const *figures, char *const *stems, size_t count, uint32_t jobs,
                  error *err);

/* Writes one picture, in the format that the path's ending names. */
bool figure_save_as(const figure *f, const char *path, error *err);
bool figure_check_path(const char *path, error *err);

#endif
