#include "tensor/search/choice.h"

#include "tensor/precision/reference.h"
#include "tensor/search/front.h"

enum {
    SAMPLES = 1000,
    LAST_RESORT_EFFORT = 8
};

/* A candidate that the analytic model puts this far behind is not worth simulating. */
#define HOPELESS 1.15

typedef struct finalist {
    const genome *genes;
    program *draft;
    job job;
    double cycles; /* 0 until simulated */
    bool is_rejected;
} finalist;

typedef struct judge {
    space *space;
    GArray *samples; /* NULL until needed */
    choice *out;
} judge;

static double observed_error(judge *j, const program *built)
{
    const problem *p = j->space->request.problem;
    if (!j->samples)
        evaluate_samples(p, j->samples = draw_samples(p, j->space->worst, SAMPLES));
    g_autofree value_block *values = g_new(value_block, built->routine->steps->len);
    value_block inputs[MOST_INPUTS];
    double largest = j->samples->len > 0 ? 0 : NAN;
    for (guint first = 0; first < j->samples->len; first += RUN_BLOCK) {
        const sample *block = &g_array_index(j->samples, sample, first);
        uint32_t count = MIN(RUN_BLOCK, j->samples->len - first);
        for (uint32_t k = 0; k < p->tensor_count; k++)
            for (uint32_t i = 0; i < count; i++)
                inputs[k][i] = round_to(built->storage[k], (double)block[i].inputs[k]);
        const double *results =
            routine_run(built->routine, built->routine->image->data, inputs, count, values);
        for (uint32_t i = 0; i < count; i++) {
            double error = fabs(results[i] - block[i].value.high - block[i].value.low);
            largest = fmax(largest, isnan(error) ? INFINITY : error);
        }
    }
    return largest;
}

/* Generates the design for real, and leaves the result in the choice. */
static bool passes(judge *j, const genome *genes, bool is_last_resort)
{
    const request *r = &j->space->request;
    choice *out = j->out;
    double target = r->target > 0 ? r->target : DBL_MAX;
    space_design(j->space, genes, &out->design);
    g_autoptr(program) built = program_new(r->problem, &out->design, false, &out->node);
    out->status = CHOICE_NO_METHOD;

    if (!built)
        return false;
    out->observed = observed_error(j, built);
    out->samples = j->samples->len;
    if (out->observed > target && !is_last_resort)
        return false;
    const proof *found = prove(j->space->plan, r->problem, &built->typed, 1);
    if (is_last_resort && found->bound > target && found->floor <= target && !found->trouble)
        found = prove(j->space->plan, r->problem, &built->typed, LAST_RESORT_EFFORT);
    out->bound = found->bound;
    out->trouble = found->trouble;
    out->node = built->typed.nodes[found->troubled_node].untyped;
    out->status = found->trouble          ? CHOICE_UNPROVEN
                  : found->bound > target ? CHOICE_UNREACHABLE
                                          : CHOICE_MADE;
    return out->status == CHOICE_MADE;
}

static finalist *least_by(finalist *all, guint count, bool simulated)
{
    finalist *least = NULL;
    for (finalist *f = all; f < all + count; f++)
        if (!f->is_rejected && (f->cycles > 0) == simulated &&
            (!least ||
             (simulated ? f->cycles < least->cycles : f->job.estimate < least->job.estimate)))
            least = f;
    return least;
}

static finalist *fastest(sw_plan *plan, finalist *all, guint count)
{
    for (;;) {
        finalist *best = least_by(all, count, true);
        finalist *next = least_by(all, count, false);
        if (!next || (best && next->job.estimate > HOPELESS * best->cycles))
            return best;
        next->cycles = job_rehearse(plan, &next->job);
    }
}

static bool choose_from_front(judge *j, const genome *most_accurate, job_settings settings)
{
    space *s = j->space;
    g_autoptr(GPtrArray) front = front_find(s, most_accurate);
    g_autofree finalist *all = g_new0(finalist, front->len);
    for (guint i = 0; i < front->len; i++) {
        finalist *f = &all[i];
        f->genes = front->pdata[i];
        space_design(s, f->genes, &j->out->design);
        f->draft = program_new(s->request.problem, &j->out->design, true, NULL);
        f->job = job_plan(s->plan, s->request.problem, s->request.broadcast, f->draft, settings);
        f->is_rejected = !isfinite(f->job.estimate);
    }
    finalist *best = NULL;
    while ((best = fastest(s->plan, all, front->len)) && !passes(j, best->genes, false))
        best->is_rejected = true;
    for (guint i = 0; i < front->len; i++)
        program_free(all[i].draft);
    return best != NULL;
}

static void decide(judge *j, job_settings settings)
{
    space *s = j->space;
    g_autofree genome *genes = g_new(genome, 2 * s->count);
    bool has_target = s->request.target > 0;
    j->out->status = CHOICE_NO_METHOD;
    j->out->node = space_uniform(s, SW_F64, has_target, genes);
    if (j->out->node != 0 ||
        (has_target ? choose_from_front(j, genes, settings) : passes(j, genes, false)))
        return;
    space_uniform(s, SW_F64, true, genes);
    passes(j, genes, true);
}

static GString *key_of(const space *s, job_settings settings)
{
    const request *r = &s->request;
    GString *key = g_string_new(NULL);
    g_string_printf(key, "tensor choice %s %a %u %u %u %u %u %u %zu %d %s %zu %zu",
                    sw_machine_digest(s->plan).text, r->target, r->operations.least,
                    r->operations.most, r->storage.least, r->storage.most, r->functions.tables,
                    r->functions.rows, (size_t)r->functions.most_bytes, r->functions.simd,
                    sw_format_extents(&settings.tile).text, (size_t)settings.buffers,
                    (size_t)settings.unroll);
    for (uint32_t axis = 0; axis < r->broadcast->rank; axis++)
        g_string_append_printf(key, " x%zu", (size_t)r->broadcast->size[axis]);
    for (uint32_t tensor = 0; tensor < r->broadcast->tensors; tensor++)
        g_string_append_printf(key, " %u", r->broadcast->axes[tensor]);
    problem_append_key(r->problem, key);
    graph_append_key(&r->problem->value, key);
    return key;
}

const choice *choose(space *s, job_settings settings)
{
    g_autoptr(GString) key = key_of(s, settings);
    const choice *known = sw_recall(key->str);
    if (known)
        return known;
    judge j = {s, NULL, sw_plan_alloc(s->plan, sizeof(choice))};
    decide(&j, settings);
    g_clear_pointer(&j.samples, g_array_unref);
    sw_remember(key->str, j.out, sizeof *j.out);
    return j.out;
}
