#include "base/progress.h"

#include "swsim/workload.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

enum {
    SILENCE_US = 2000000, /* at first, and between the lines of a log */
    TERMINAL_INTERVAL_US = 200000
};

static gint64 next_time = G_MAXINT64;

void progress_enable(void)
{
    next_time = g_get_monotonic_time() + SILENCE_US;
}

void sw_progress(const char *stage, uint64_t done, uint64_t total)
{
    gint64 now = g_get_monotonic_time();
    if (now < next_time)
        return;
    bool is_terminal = isatty(STDERR_FILENO);
    next_time = now + (is_terminal ? TERMINAL_INTERVAL_US : SILENCE_US);
    fprintf(stderr, total > 0 ? "%s%s: %.0f%%%s" : "%s%s: %.0f million%s",
            is_terminal ? "\r\033[K" : "", stage,
            (double)done * (total > 0 ? 100 / (double)total : 1e-6), is_terminal ? "" : "\n");
}
