/* The same operation done in other ways: all in f64, with its tables elsewhere, and as a scalar
 * library would. They are only timed, so their polynomials are drafts. */
#include "tensor/tensor.h"

enum {
    LIBRARY_ROWS = 128 /* as in Arm's and glibc's scalar exp and log */
};

/* Full accuracy, in one precision throughout. NULL if a function cannot be generated so. */
static const program *uniform_program(sw_plan *plan, const space *original, sw_precision precision,
                                      menu_options functions)
{
    request r = original->request;
    r.operations = r.storage = (precision_limits){precision, precision};
    r.functions = functions;
    space *s = space_like(original, &r);
    g_autofree genome *genes = g_new(genome, 2 * s->count);
    g_autofree design *d = g_new(design, 1);
    if (space_uniform(s, precision, false, genes) != 0)
        return NULL;
    space_design(s, genes, d);
    return keep_program(plan, r.problem, d, true);
}

/* With the given tile if that fits, or else the best. NaN if none does. */
static double cycles_of(sw_plan *plan, const job *like, const program *built, job_settings wanted)
{
    if (!built)
        return NAN;
    job other = job_plan(plan, like->problem, like->broadcast, built, wanted);
    wanted.tile.rank = 0;
    if (!isfinite(other.estimate))
        other = job_plan(plan, like->problem, like->broadcast, built, wanted);
    return isfinite(other.estimate) ? job_rehearse(plan, &other) : NAN;
}

static void compare_with_f64(sw_plan *plan, const findings *f, job_settings wanted, double cycles)
{
    const request *r = &f->space->request;
    bool is_same = r->target == 0 && r->operations.least == SW_F64 && r->storage.least == SW_F64;
    double f64_cycles =
        is_same || isnan(cycles)
            ? cycles
            : cycles_of(plan, f->job, uniform_program(plan, f->space, SW_F64, r->functions),
                        wanted);
    double f64_bytes = 0;
    for (uint32_t tensor = 0; tensor < r->broadcast->tensors; tensor++)
        f64_bytes +=
            (double)(sizeof(double) * broadcast_elements(r->broadcast, r->broadcast->axes[tensor]));
    double time_saved = 1 - cycles / f64_cycles;
    double memory_saved = 1 - job_tensor_bytes(f->job) / f64_bytes;
    sw_fact(plan, "time_saved", time_saved);
    sw_fact(plan, "memory_saved", memory_saved);
    if (!is_same && !isnan(time_saved))
        sw_report_line(
            plan, "Saved", "%.0f%% of the time and %.0f%% of the memory of all-f64 (%s, %s)",
            round(100 * time_saved) + 0.0, 100 * memory_saved,
            sw_format_cycles(plan, f64_cycles).text, sw_format_bytes((uint64_t)f64_bytes).text);
}

static void compare_placements(sw_plan *plan, const job *j, job_settings wanted, double cycles)
{
    uint64_t bytes = j->program->routine->image->len;
    wanted.by_gld = !wanted.by_gld;
    double other = bytes > 0 && !isnan(cycles) ? cycles_of(plan, j, j->program, wanted) : NAN;
    double gain = wanted.by_gld ? other / cycles : cycles / other;
    sw_fact(plan, "ldm_speedup_vs_gld", gain);
    if (!isnan(gain))
        sw_report_line(plan, "Tables",
                       "%s, %.3gx as fast in the LDM as by gld; %s the run would take %s",
                       sw_format_bytes(bytes).text, gain, wanted.by_gld ? "by gld" : "in the LDM",
                       sw_format_cycles(plan, other).text);
}

void compare(sw_plan *plan, const findings *f, job_settings wanted, job *serial)
{
    const job *j = f->job;
    bool compares = sw_plan_compares(plan);
    double cycles = compares ? job_rehearse(plan, j) : NAN;
    compare_with_f64(plan, f, wanted, cycles);
    compare_placements(plan, j, wanted, cycles);
    double library_cycles = NAN;
    if (compares) {
        const program *library =
            uniform_program(plan, f->space, MAX(f->space->request.operations.most, SW_F32),
                            (menu_options){TABLES_BY_GLD, .rows = LIBRARY_ROWS});
        *serial = job_plan_serial(plan, j->problem, j->broadcast, library ? library : j->program);
        if (library && library->routine->tables->len > 0)
            library_cycles =
                cycles_of(plan, j, library, (job_settings){.unroll = 1, .by_gld = true});
    }
    sw_fact(plan, "speedup_vs_scalar", library_cycles / cycles);
    if (!isnan(library_cycles))
        sw_report_line(plan, "Baseline",
                       "%.3gx as fast as scalar, full-accuracy functions on the same cores, with "
                       "their tables in main memory (%s)",
                       library_cycles / cycles, sw_format_cycles(plan, library_cycles).text);
}
