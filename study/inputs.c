#include "study/inputs.h"

static char *identify(const point *p)
{
    g_auto(GStrv) paths = point_paths(p, SW_PARAM_PATH);
    g_autofree char *joined = g_strjoinv("\n", paths);
    return g_strconcat(p->plugin->path, "\n", joined, NULL);
}

bool inputs_prepare(const point *p, const void **data, error *err)
{
    static struct {
        char *key;
        sw_plan *owner;
        const void *data;
        error err;
    } last;
    const sw_workload *workload = p->plugin->workload;
    *data = NULL;
    if (!workload->prepare)
        return true;
    g_autofree char *key = identify(p);
    if (g_strcmp0(key, last.key) != 0) {
        g_clear_pointer(&last.owner, plan_free);
        g_free(last.key);
        last.key = g_steal_pointer(&key);
        last.owner = plan_new(&p->machine, workload, p->state, false, &last.err);
        last.data = workload->prepare(last.owner, p->state);
    }
    *data = last.data;
    *err = last.err;
    return err->status == STATUS_OK;
}
