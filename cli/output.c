/* Small pieces of output that several commands use. */
#include "base/units.h"
#include "cli/command.h"

#include <math.h>
#include <unistd.h>

enum {
    SCREEN_WIDTH = 80,
    PROGRESS_INTERVAL_US = 100000
};

void clear_progress(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

void show_progress(size_t done, size_t total)
{
    static gint64 started, shown;
    static size_t done_at_start;
    gint64 now = g_get_monotonic_time();
    if (started == 0 || done <= done_at_start) {
        started = now;
        done_at_start = done;
    }
    if (now - shown < PROGRESS_INTERVAL_US || !isatty(STDERR_FILENO))
        return;
    shown = now;
    clear_progress();
    fprintf(stderr, "%zu of %zu", done, total);
    if (done > done_at_start)
        fprintf(stderr, ", about %.0f s left",
                ceil((double)(now - started) * 1e-6 * (double)(total - done) /
                     (double)(done - done_at_start)));
}

sw_text format_seconds(double seconds)
{
    return quantity_format(SW_PARAM_TIME, seconds, 4);
}

sw_text format_number(double value)
{
    return quantity_format(SW_PARAM_NUMBER, value, 3);
}

void print_wrapped(const char *text, int indent)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    int column = indent;
    for (char **word = words; *word; word++) {
        if (column > indent && column + 1 + (int)strlen(*word) > SCREEN_WIDTH) {
            printf("\n%*s", indent, "");
            column = indent;
        }
        column += printf("%s%s", column > indent ? " " : "", *word);
    }
    putchar('\n');
}

void print_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2) | REPORT_JSON_FLAGS);
    putchar('\n');
}
