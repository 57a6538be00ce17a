#include "plots/figure.h"

#include "base/files.h"

#include <errno.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Okabe and Ito's colours, with a darker yellow. */
const char *const palette[PALETTE_SIZE] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                           "#e69f00", "#56b4e9", "#8c7a00", "#333333"};

figure *figure_new(int width, int height)
{
    figure *f = g_new(figure, 1);
    *f = (figure){g_string_new(NULL), width, height};
    static const int point_types[PALETTE_SIZE] = {7, 5, 9, 13, 11, 15, 6, 4};
    for (int i = 0; i < PALETTE_SIZE; i++)
        figure_add(f, "set linetype %d lc rgb \"%s\" lw 2 pt %d ps 0.8\n", i + 1, palette[i],
                   point_types[i]);
    figure_add(f, "set border 3 lc rgb \"#555555\"\n"
                  "set tics nomirror out scale 0.6 textcolor rgb \"#222222\"\n"
                  "set grid back lc rgb \"#e6e6e6\" lt 1 lw 1\n"
                  "set key Left reverse samplen 2\n");
    return f;
}

void figure_free(figure *f)
{
    g_string_free(f->script, TRUE);
    g_free(f);
}

void figure_add(figure *f, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(f->script, format, arguments);
    va_end(arguments);
}

/* Backticks run commands, @ expands macros and a newline ends the string. */
static void append_quoted(GString *script, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_string_append_c(script, '"');
    for (const char *c = valid; *c; c++) {
        if (*c == '"')
            g_string_append(script, "\\\"");
        else if (strchr("\\`@", *c))
            g_string_append_printf(script, "\\%o", *c);
        else
            g_string_append_c(script, g_ascii_iscntrl(*c) ? ' ' : *c);
    }
    g_string_append_c(script, '"');
}

void figure_text(figure *f, const char *before, const char *text, const char *after)
{
    g_string_append(f->script, before);
    append_quoted(f->script, text);
    g_string_append(f->script, after);
}

void figure_log_axis(figure *f, const char *axis, double low, double high)
{
    bool narrow = high < 10 * low;
    figure_add(f, "%sset logscale %s\nset %srange [%g:%g]\nset format %s \"%%g\"\nset %stics %s",
               narrow ? "un" : "", axis, axis, low, high, axis, axis, narrow ? "autofreq\n" : "(");
    static const double leading[] = {1, 2, 5};
    size_t per_decade = high > 150 * low ? 1 : G_N_ELEMENTS(leading);
    const char *separator = "";
    for (int decade = (int)floor(log10(low)); !narrow && decade <= (int)log10(high); decade++) {
        for (size_t i = 0; i < per_decade; i++) {
            double tick = leading[i] * pow(10, decade);
            if (tick < low || tick > high)
                continue;
            figure_add(f, "%s%g", separator, tick);
            separator = ", ";
        }
    }
    figure_add(f, "%s", narrow ? "" : ")\n");
}

time_unit figure_time_unit(double seconds)
{
    if (seconds < 2e-3)
        return (time_unit){"µs", 1e6};
    return seconds < 2 ? (time_unit){"ms", 1e3} : (time_unit){"s", 1};
}

void figure_key_below(figure *f)
{
    figure_add(f,
               "set bmargin at screen %g\nset key at screen 0.5, screen %g center bottom "
               "horizontal maxrows 1 width 1\n",
               88.0 / f->height, 8.0 / f->height);
}

void figure_tick(figure *f, char axis, size_t number, const char *label, double position)
{
    /* A tick's label is a format to gnuplot. */
    g_autoptr(GString) literal = g_string_new(label);
    g_string_replace(literal, "%", "%%", 0);
    if (number == 0)
        figure_add(f, "set %ctics (", axis);
    figure_text(f, number ? ", " : "", literal->str, "");
    figure_add(f, " %.10g", position);
}

/* NULL for an unknown ending. */
static char *terminal_for(const figure *f, const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(lower, ".png"))
        return g_strdup_printf("set terminal pngcairo size %d,%d noenhanced font \"sans,10\" "
                               "fontscale 2 linewidth 2 pointscale 2\n",
                               2 * f->width, 2 * f->height);
    if (g_str_has_suffix(lower, ".svg"))
        return g_strdup_printf(
            "set terminal svg size %d,%d noenhanced font \"sans,13\" background \"white\"\n",
            f->width, f->height);
    return NULL;
}

bool figure_check_path(const char *path, error *err)
{
    g_autofree char *terminal = terminal_for(&(figure){0}, path);
    return terminal ||
           fail(err, STATUS_BAD_INPUT, "cannot draw %s\nend the name in .png or .svg", path);
}

/* gnuplot exits with 0 on a full disk, so it draws into memory and swsim writes the file. */
typedef struct drawing {
    const figure *figure;
    const char *path;
    GPid child;
    int picture, messages;
} drawing;

static bool start_drawing(drawing *d, error *err)
{
    const figure *f = d->figure;
    g_autofree char *terminal = terminal_for(f, d->path);
    g_autofree char *text = g_strconcat("set encoding utf8\n", terminal, f->script->str, NULL);
    int script = memfd_create("script", MFD_CLOEXEC);
    d->picture = memfd_create("picture", MFD_CLOEXEC);
    d->messages = memfd_create("messages", MFD_CLOEXEC);
    if (script < 0 || d->picture < 0 || d->messages < 0 ||
        pwrite(script, text, strlen(text), 0) < 0)
        return fail(err, STATUS_SYSTEM, "cannot draw %s: %s", d->path, g_strerror(errno));
    char *command[] = {"gnuplot", "-d", "/dev/stdin", NULL};
    g_autoptr(GError) failure = NULL;
    g_spawn_async_with_fds(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                           NULL, NULL, &d->child, script, d->picture, d->messages, &failure);
    close(script);
    return !failure || fail(err, STATUS_SYSTEM, "cannot draw %s\n%s\ninstall gnuplot (gnuplot-nox)",
                            d->path, failure->message);
}

static bool finish_drawing(const drawing *d, bool drawn, error *err)
{
    g_autoptr(GMappedFile) output =
        g_mapped_file_new_from_fd(drawn ? d->picture : d->messages, FALSE, NULL);
    size_t length = output ? g_mapped_file_get_length(output) : 0;
    const char *bytes = length > 0 ? g_mapped_file_get_contents(output) : "";
    if (drawn && length > 0)
        return file_write(d->path, bytes, length, err);
    return fail(err, STATUS_SYSTEM, "gnuplot could not draw %s\n%.*s", d->path, (int)length, bytes);
}

static bool finish_one(drawing *drawings, size_t started, error *err)
{
    for (;;) {
        int wait_status = 0;
        pid_t child = wait(&wait_status);
        if (child < 0)
            return fail(err, STATUS_SYSTEM, "cannot wait for gnuplot: %s", g_strerror(errno));
        for (drawing *d = drawings; d < drawings + started; d++)
            if (d->child == child)
                return finish_drawing(d, wait_status == 0, err);
    }
}

static bool draw(drawing *drawings, size_t count, size_t jobs, error *err)
{
    bool drawn = true;
    size_t started = 0;
    for (size_t running = 0; running > 0 || (drawn && started < count);) {
        if (drawn && started < count && running < jobs) {
            drawn = start_drawing(&drawings[started++], err);
            running += drawn;
        } else {
            drawn = finish_one(drawings, started, err) && drawn;
            running--;
        }
    }
    for (size_t i = 0; i < started; i++) {
        close(drawings[i].picture);
        close(drawings[i].messages);
    }
    return drawn;
}

bool figure_save_as(const figure *f, const char *path, error *err)
{
    return figure_check_path(path, err) && draw(&(drawing){f, .path = path}, 1, 1, err);
}

static bool save_script(const figure *f, const char *stem, error *err)
{
    g_autofree char *name = g_path_get_basename(stem);
    g_autofree char *output = g_strconcat("./", name, ".png", NULL);
    g_autofree char *terminal = terminal_for(f, output);
    g_autofree char *path = g_strconcat(stem, ".gp", NULL);
    g_autoptr(GString) script = g_string_new("set encoding utf8\n");
    g_string_append_printf(script, "%sset output ", terminal);
    append_quoted(script, output);
    g_string_append_printf(script, "\n%s", f->script->str);
    return file_write(path, script->str, script->len, err);
}

bool figures_save(figure *const *figures, char *const *stems, size_t count, uint32_t jobs,
                  error *err)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree drawing *drawings = g_new0(drawing, 2 * count);
    for (size_t i = 0; i < 2 * count; i++) {
        if (i < count && !save_script(figures[i], stems[i], err))
            return false;
        size_t which = i < count ? i : i - count;
        g_ptr_array_add(paths, g_strconcat(stems[which], i < count ? ".png" : ".svg", NULL));
        drawings[i] = (drawing){figures[which], .path = paths->pdata[i]};
    }
    return draw(drawings, 2 * count, jobs ? jobs : g_get_num_processors(), err);
}
