/* The hpcg workload's keys and its plan. */
#include "hpcg/report.h"

#include <math.h>

#define KEY(name, field, type) name, SW_PARAM_##type, offsetof(hpcg, field)

enum {
    CG_ITERATIONS = 50,
    MOST_ITERATIONS = 2000,
    COARSENING = 1 << (GRID_LEVELS - 1)
};

typedef struct hpcg {
    sw_extents grid;
    const char *file;
    uint64_t iterations;
    job job;
    const convergence *colouring;
    double *residuals;
} hpcg;

static const sw_param params[] = {
    {KEY("grid", grid, EXTENTS), "auto", .help = "nz x ny x nx of the 27-point matrix"},
    {KEY("file", file, PATH), "",
     .help = "a Matrix Market file, plain or gzip, in place of `grid`"},
    {KEY("kernel", job.problem.benchmark, CHOICE), "cg",
     .help = "the whole solver, or one of its kernels", .choices = "cg|symgs|spmv"},
    {KEY("symgs", job.symgs, CHOICE), "dataflow", .help = "how Gauss-Seidel is made parallel",
     .choices = "dataflow|levels|colours|host"},
    {KEY("iterations", iterations, COUNT), "auto", .help = "50 for `cg`, and otherwise 1", .min = 1,
     .max = MOST_ITERATIONS},
    {KEY("block", job.block_rows, COUNT), "auto", .help = "the most rows in a block", .min = 1,
     .max = MOST_ROWS, .tune = "8, 16, 24, 32, 48, 64, 128, 256"},
    {KEY("policy", job.schedule.policy, CHOICE), "critical", .help = "which codelet goes where",
     .choices = SW_POLICY_CHOICES, .tune = "fifo, critical, static"},
    {KEY("prefire", job.schedule.prefire, FLAG), "yes",
     .help = "a core fetches its next block while one runs, in half of the LDM", .tune = "no, yes"},
    {0},
};

static const sw_rung ladder[] = {
    {"SymGS on the MPE", "symgs=host; policy=fifo; prefire=no"},
    {"+ level scheduling", "symgs=levels"},
    {"+ dataflow", "symgs=dataflow"},
    {"+ prefiring, critical path first", "policy=critical; prefire=yes"},
    {"+ static assignment", "policy=static"},
    {0},
};

static const void *read_file(sw_plan *plan, const void *state)
{
    const char *path = ((const hpcg *)state)->file;
    return *path ? market_read(plan, path) : NULL;
}

static bool take_grid(sw_plan *plan, const sw_extents *given, problem *p)
{
    const uint64_t *size = given->size;
    if (given->rank != 3)
        return sw_refuse(plan, "grid", "grid %s does not have 3 axes\nwrite it like 64x64x64",
                         sw_format_extents(given).text);
    if (size[0] * size[1] * size[2] > MOST_ROWS)
        return sw_refuse(plan, "grid", "grid %s passes the limit of 2^25 rows\nuse a smaller one",
                         sw_format_extents(given).text);
    p->levels = p->benchmark == BENCHMARK_CG ? GRID_LEVELS : 1;
    if (p->levels > 1 && (size[0] | size[1] | size[2]) % COARSENING != 0)
        return sw_refuse(plan, "grid",
                         "the multigrid cannot halve grid %s three times\n"
                         "make each size a multiple of 8",
                         sw_format_extents(given).text);
    static const matrix_kind kinds[LEVEL_MATRICES] = {MATRIX_STENCIL, MATRIX_RESTRICTION,
                                                      MATRIX_PROLONGATION};
    for (uint32_t level = 0; level < p->levels; level++)
        for (step_kind kind = 0; kind < LEVEL_MATRICES; kind++)
            p->matrices[level][kind] = matrix_of_grid(
                kinds[kind], (grid){(uint32_t)size[0] >> level, (uint32_t)size[1] >> level,
                                    (uint32_t)size[2] >> level});
    return true;
}

static bool take_file(sw_plan *plan, const char *path, const market_file *file, problem *p)
{
    p->levels = 1;
    p->matrices[0][STEP_PRODUCT] = file->matrix;
    return file->bad_diagonals == 0 || p->benchmark == BENCHMARK_SPMV ||
           sw_refuse_at(plan, path, 0,
                        "a zero or missing diagonal in %u of %u rows, first in row %u\n"
                        "Gauss-Seidel divides by it; `kernel = spmv` does not",
                        file->bad_diagonals, file->matrix.rows, file->first_bad_diagonal + 1);
}

/* As many rows as fit a buffer. Dataflow also needs many blocks at once, so there the block follows
 * the square root of the rows in a level, which balances the length of the chains and their number.
 */
static uint64_t usual_block(const sw_plan *plan, const job *j, uint32_t sweep_levels)
{
    enum {
        LEAST = 8,
        NONZERO_BYTES = 14 /* with its share of the vector */
    };
    const matrix *m = &j->problem.matrices[0][STEP_PRODUCT];
    double most = (double)sw_plan_machine(plan)->ldm_bytes / (1 + j->schedule.prefire) /
                  (NONZERO_BYTES * ((double)m->nonzeros / m->rows + 2));
    if (j->symgs == SYMGS_DATAFLOW && j->problem.benchmark != BENCHMARK_SPMV)
        most = fmin(most, 4 * sqrt((double)m->rows / sweep_levels));
    return (uint64_t)1 << ilogb(fmax(most, LEAST));
}

static bool plan_hpcg(sw_plan *plan, void *state)
{
    static const char *const kernels[] = {"HPCG", "SymGS", "SpMV"};
    hpcg *h = state;
    job *j = &h->job;
    benchmark kernel = j->problem.benchmark;
    const market_file *file = sw_prepared(plan);
    if (!file == (h->grid.rank == 0))
        return sw_refuse(plan, file ? "grid" : "kind",
                         "hpcg needs either `grid` or `file`\n"
                         "write one, like `grid = 64x64x64` or `file = matrix.mtx`");
    if (sw_plan_machine(plan)->groups > 1)
        return sw_refuse(plan, "machine.groups", "hpcg runs on one core group\nset `groups = 1`");
    if (!(file ? take_file(plan, h->file, file, &j->problem)
               : take_grid(plan, &h->grid, &j->problem)))
        return false;
    if (h->iterations == 0)
        h->iterations = kernel == BENCHMARK_CG ? CG_ITERATIONS : 1;
    uint32_t sweep_levels = count_levels(&j->problem.matrices[0][STEP_PRODUCT], false);
    if (j->block_rows == 0)
        j->block_rows = usual_block(plan, j, sweep_levels);
    if (!plan_job(plan, j))
        return false;
    sw_text sizes = sw_format_extents(&h->grid);
    if (j->symgs == SYMGS_COLOURS && kernel == BENCHMARK_CG)
        h->colouring =
            converge_by_colours(plan, &j->problem, file ? h->file : sizes.text, h->iterations);
    j->iterations = h->colouring ? h->colouring->iterations : h->iterations;
    h->residuals = sw_plan_alloc(plan, j->iterations * sizeof *h->residuals);
    sw_describe(plan, "%s on %s%s",
                file && kernel == BENCHMARK_CG ? "CG with SymGS" : kernels[kernel],
                file ? "" : "a grid of ", file ? strrchr(h->file, '/') + 1 : sizes.text);
    report_problem(plan, j, file, sweep_levels, h->iterations);
    return true;
}

static void run_hpcg(sw_core *host, const void *state)
{
    const hpcg *h = state;
    run_findings found = {.residuals = h->residuals};
    run_job(host, &h->job, &found);
    if (sw_reporting(host))
        report_run(sw_reporting(host), &h->job, &found, h->colouring, h->iterations);
}

static void run_serial(sw_core *host, const void *state)
{
    const hpcg *h = state;
    run_job_on_host(host, &h->job, h->iterations);
}

const sw_workload swsim_workload = {
    .interface_version = SW_INTERFACE_VERSION,
    .name = "hpcg",
    .summary = "the HPCG benchmark as codelets, with four kinds of Gauss-Seidel",
    .params = params,
    .state_bytes = sizeof(hpcg),
    .prepare = read_file,
    .plan = plan_hpcg,
    .run = run_hpcg,
    .run_serial = run_serial,
    .ladder = ladder,
};
