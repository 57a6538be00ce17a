#include "cli/command.h"

enum {
    MOST_JOBS = 4096
};

typedef struct shared_flags {
    gboolean verify, exact, no_baseline, json;
    int jobs;
} shared_flags;

static void add_shared_options(GOptionContext *context, int takes, shared_flags *flags,
                               invocation *call)
{
    /* As file names, values reach swsim byte for byte, whatever the locale. */
    const struct {
        int taken_with;
        GOptionEntry entry;
    } options[] = {
        {TAKES_SET,
         {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call->overrides, "Override a setting",
          "SECTION.KEY=VALUE"}},
        {TAKES_JSON, {"json", 0, 0, G_OPTION_ARG_NONE, &flags->json, "Print JSON", NULL}},
        {TAKES_RUN_OPTIONS,
         {"verify", 0, 0, G_OPTION_ARG_NONE, &flags->verify,
          "Move real data and check the result; implies --exact", NULL}},
        {TAKES_RUN_OPTIONS,
         {"exact", 0, 0, G_OPTION_ARG_NONE, &flags->exact, "Simulate every repeated step", NULL}},
        {TAKES_RUN_OPTIONS,
         {"no-baseline", 0, 0, G_OPTION_ARG_NONE, &flags->no_baseline,
          "Leave out the runs behind the speedups", NULL}},
        {TAKES_JOBS,
         {"jobs", 'j', 0, G_OPTION_ARG_INT, &flags->jobs,
          "Run N processes at once (default: one for each core)", "N"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (takes & options[i].taken_with)
            g_option_context_add_main_entries(context, (GOptionEntry[]){options[i].entry, {0}},
                                              NULL);
}

/* GLib does not read `-j2`, which is how most people write it. */
static char **with_jobs_apart(char *const *arguments)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (; *arguments; arguments++) {
        const char *word = *arguments;
        if (g_str_has_prefix(word, "-j") && g_ascii_isdigit(word[2]))
            g_strv_builder_add_many(words, "-j", word + 2, NULL);
        else
            g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

bool parse_invocation(const command *self, char **arguments, int takes, const GOptionEntry *own,
                      int fewest, int most, invocation *call, error *err)
{
    g_autofree char *name = g_strconcat("swsim ", self->name, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, self->summary);
    if (own)
        g_option_context_add_main_entries(context, own, NULL);
    shared_flags flags = {0};
    add_shared_options(context, takes, &flags, call);
    GOptionEntry operands[] = {{G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY,
                                &call->operands, NULL, self->operands},
                               {0}};
    g_option_context_add_main_entries(context, operands, NULL);

    g_auto(GStrv) words = with_jobs_apart(arguments);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse_strv(context, &words, &failure))
        return fail(err, STATUS_BAD_INPUT, "%s\n`%s --help` lists the options", failure->message,
                    name);
    if (!call->operands)
        call->operands = g_new0(char *, 1);
    int count = (int)g_strv_length(call->operands);
    if (count < fewest || (most >= 0 && count > most))
        return fail(err, STATUS_BAD_INPUT, "too %s arguments\nusage: %s %s",
                    count < fewest ? "few" : "many", name, self->operands);
    if (flags.jobs < 0 || flags.jobs > MOST_JOBS)
        return fail(err, STATUS_BAD_INPUT, "cannot run %d jobs\nuse -j 1 to -j %d", flags.jobs,
                    MOST_JOBS);
    call->run = (run_options){flags.verify, flags.exact, .baselines = !flags.no_baseline};
    call->jobs = (uint32_t)flags.jobs;
    call->json = flags.json;
    return true;
}

void invocation_clear(invocation *call)
{
    g_strfreev(call->operands);
    g_strfreev(call->overrides);
}
