/* The mttkrp workload's keys and its plan. */
#include "mttkrp/kernels/kernels.h"
#include "mttkrp/report.h"

#include <inttypes.h>

#define KEY(name, field, type) name, SW_PARAM_##type, offsetof(mttkrp, field)
#define USUAL_SKEW 0.8

/* Private copies beat atomics up to this many cleared and summed rows for each nonzero. They are
 * not chosen past a reasonable size either. */
#define MOST_COPIED_ROWS 16.0
#define MOST_COPIED_BYTES 0x1p31

enum {
    USUAL_WARPS = 8,
    NONZEROS_IN_WARP = 32,
    PIECES_IN_CORE = 16,
    LEAST_CHUNK = 64,
    MOST_CHUNK = 2048
};

typedef struct mttkrp {
    const char *file, *save, *shape;
    sw_extents dims;
    uint64_t nnz, seed, warps;
    double skew;
    uint32_t mode;    /* 0 for all */
    uint32_t is_wide; /* the precision */
    job job, serial;
} mttkrp;

static const sw_param params[] = {
    {KEY("file", file, PATH), "", .help = "a FROSTT .tns file, plain or gzip"},
    {KEY("dims", shape, TEXT), "",
     .help = "the shape of a generated tensor, like 1000x2000x500, in place of `file`"},
    {KEY("nnz", nnz, COUNT), "auto", .help = "its nonzeros", .min = 1, .max = MOST_NONZEROS},
    {KEY("skew", skew, NUMBER), "auto",
     .help = "its k-th most common index occurs as k^-skew; 0.8 if not given", .max = 3},
    {KEY("seed", seed, COUNT), "auto", .help = "of the generator; 0 if not given"},
    {KEY("save", save, OUTPUT), "",
     .help = "writes the tensor as a plain .tns file, counted from 1"},
    {KEY("rank", job.rank, COUNT), "32", .help = "columns of each factor", .min = 1,
     .max = MOST_RANK},
    {KEY("mode", mode, CHOICE), "all", .help = "of the output; `all` is one CP-ALS iteration",
     .choices = "all|1|2|3|4|5|6|7|8"},
    {KEY("precision", is_wide, CHOICE), "f64", .help = "of the values and the factors",
     .choices = "f32|f64"},
    {KEY("format", job.kind, CHOICE), "csf", .help = "how the tensor is stored",
     .choices = FORMAT_CHOICES, .tune = "coo, slices, fibres, csf"},
    {KEY("strategy", job.strategy, CHOICE), "auto",
     .help = "how the work is shared; those from `atomic` on are for GPUs",
     .choices = STRATEGY_CHOICES,
     .tune = "static, dynamic, fibres, balanced, atomic, block, coalesced, shared, warp"},
    {KEY("fetch", job.fetch, CHOICE), "auto",
     .help = "how factor rows reach a scratchpad; `direct` on a machine with caches",
     .choices = "direct|rows|cache|tiles", .tune = "rows, cache, tiles"},
    {KEY("conflicts", job.conflicts, CHOICE), "auto",
     .help = "how a CPU's threads add to the same row; a Sunway uses copies, and a GPU atomics",
     .choices = "copies|atomics", .tune = "copies, atomics"},
    {KEY("chunk", job.chunk, COUNT), "auto",
     .help = "nonzeros in a piece of work under `dynamic`, or the most in a GPU's block", .min = 1,
     .max = MOST_NONZEROS},
    {KEY("warps", warps, COUNT), "auto", .help = "in a block, on a GPU", .min = 1, .max = 256},
    {0},
};

/* A machine skips the steps that it refuses. */
static const sw_rung ladder[] = {
    {"COO, static slices", "format=coo; strategy=static"},
    {"+ compressed slices", "format=slices"},
    {"+ compressed fibres", "format=fibres"},
    {"+ factored products (CSF)", "format=csf"},
    {"+ balanced nonzeros", "strategy=balanced"},
    {"COO with atomics", "format=coo; strategy=atomic"},
    {"CSF, a block for each slice", "format=csf; strategy=block"},
    {"+ coalesced, a warp for each fibre", "strategy=coalesced"},
    {"+ slices in shared memory", "strategy=shared"},
    {"+ warp sums and their reduction", "strategy=warp"},
    {0},
};

static const void *read_file(sw_plan *plan, const void *state)
{
    const char *path = ((const mttkrp *)state)->file;
    return *path ? frostt_read(plan, path) : NULL;
}

/* Size by size, as a sparse tensor may have far more than 2^53 cells. */
static bool parse_dims(const char *text, sw_extents *dims)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\u00D7", "x", 0);
    g_auto(GStrv) sizes = g_strsplit_set(plain->str, "xX", -1);
    dims->rank = g_strv_length(sizes);
    bool valid = dims->rank >= LEAST_ORDER && dims->rank <= MOST_ORDER;
    for (uint32_t mode = 0; valid && mode < dims->rank; mode++) {
        sw_extents one = {0};
        valid = sw_parse_extents(g_strstrip(sizes[mode]), &one) && one.rank == 1 &&
                one.size[0] <= LONGEST_MODE;
        dims->size[mode] = one.size[0];
    }
    return valid;
}

static bool check_source(sw_plan *plan, mttkrp *s)
{
    static const char *const of_generator[] = {"dims", "nnz", "skew", "seed"};
    for (size_t i = 0; *s->file && i < G_N_ELEMENTS(of_generator); i++)
        if (sw_is_set(plan, of_generator[i]))
            return sw_refuse(plan, of_generator[i],
                             "`%s` is for a generated tensor\nremove it, or `file`",
                             of_generator[i]);
    if (g_str_has_suffix(s->save, ".gz"))
        return sw_refuse(plan, "save", "the tensor is saved as plain text\nleave out the .gz");
    if (*s->file)
        return true;
    if (!*s->shape || s->nnz == 0)
        return sw_refuse(plan, "kind",
                         "mttkrp needs `file`, or `dims` and `nnz`\n"
                         "write `file = tensor.tns`, or `dims = 1000x2000x500` and `nnz = 1e6`");
    if (!parse_dims(s->shape, &s->dims))
        return sw_refuse(plan, "dims",
                         "cannot generate a tensor of `%.60s`\ngive 3 to 8 sizes from 1 to 2^30, "
                         "like 1000x2000x500",
                         s->shape);
    uint64_t cells = 1;
    for (uint32_t mode = 0; mode < s->dims.rank; mode++)
        cells = MIN(cells * s->dims.size[mode], MOST_NONZEROS);
    s->skew = sw_is_set(plan, "skew") ? s->skew : USUAL_SKEW;
    return s->nnz <= cells ||
           sw_refuse(plan, "nnz",
                     "a tensor of %s cannot have %" PRIu64 " nonzeros\nuse at most %" PRIu64,
                     sw_format_extents(&s->dims).text, s->nnz, cells);
}

/* Takes `usual` unless the key is set, and refuses a value that is not `possible`. */
static bool settle(sw_plan *plan, const char *key, uint32_t *field, uint32_t usual, bool possible,
                   const char *choices)
{
    if (!sw_is_set(plan, key))
        *field = usual;
    return !sw_is_set(plan, key) || possible ||
           sw_refuse(plan, key, "%s has no such `%s`\nuse %s", sw_plan_machine(plan)->name, key,
                     choices);
}

static bool settle_for_machine(sw_plan *plan, mttkrp *s)
{
    const sw_machine *m = sw_plan_machine(plan);
    job *j = &s->job;
    bool is_gpu = m->architecture == SW_GPU;
    bool has_dma = m->architecture == SW_MANYCORE;
    if (m->groups > 1)
        return sw_refuse(plan, "machine.groups", "mttkrp runs on one core group\nset `groups = 1`");
    if (s->warps > m->resident_warps)
        return sw_refuse(plan, "warps", "%s holds %u warps on a core\n%s", m->name,
                         m->resident_warps, is_gpu ? "use fewer" : "remove the key");
    j->cores = m->cores;
    j->warps = (uint32_t)(s->warps = s->warps > 0 ? s->warps : MIN(USUAL_WARPS, m->resident_warps));
    j->precision = s->is_wide ? SW_F64 : SW_F32;
    j->row_bytes = (uint32_t)(j->rank * sw_element_bytes(j->precision));
    if (has_dma)
        j->row_bytes = (uint32_t)sw_ldm_footprint(m, j->row_bytes);
    strategy usual = !is_gpu                 ? STRATEGY_BALANCED
                     : j->kind == FORMAT_COO ? STRATEGY_ATOMIC
                                             : STRATEGY_WARP;
    return settle(plan, "strategy", &j->strategy, usual, is_gpu == (j->strategy >= STRATEGY_ATOMIC),
                  is_gpu ? "atomic, block, coalesced, shared or warp"
                         : "static, dynamic, fibres or balanced") &&
           settle(plan, "fetch", &j->fetch, has_dma ? FETCH_CACHE : FETCH_DIRECT,
                  has_dma == (j->fetch != FETCH_DIRECT),
                  has_dma ? "rows, cache or tiles" : "direct") &&
           settle(plan, "conflicts", &j->conflicts, is_gpu ? CONFLICTS_ATOMICS : CONFLICTS_COPIES,
                  j->conflicts == CONFLICTS_COPIES ? !is_gpu : !has_dma,
                  is_gpu ? "atomics" : "copies");
}

static bool plan_conflicts(sw_plan *plan, job *j)
{
    double rows = 0;
    double longest = 0;
    for (uint32_t mode = j->first_mode; uses_one_list(j) && mode < j->end_mode; mode++) {
        if (mode == j->tensor->modes[0] || j->conflicts != CONFLICTS_COPIES)
            continue;
        rows = MAX(rows, (double)summary_of(j->views, mode)->nodes[0] * j->cores);
        longest = MAX(longest, (double)j->tensor->dims[mode] * j->cores);
    }
    if (!sw_is_set(plan, "conflicts") && (rows > MOST_COPIED_ROWS * j->tensor->list.count ||
                                          longest * j->row_bytes > MOST_COPIED_BYTES))
        j->conflicts = CONFLICTS_ATOMICS;
    return j->conflicts == CONFLICTS_ATOMICS || longest <= UINT32_MAX ||
           sw_refuse(plan, "conflicts", "the copies pass the limit of 2^32 rows\nuse atomics");
}

static bool plan_memory(sw_plan *plan, job *j)
{
    const sw_machine *m = sw_plan_machine(plan);
    for (uint32_t mode = j->first_mode; j->fetch != FETCH_DIRECT && mode < j->end_mode; mode++) {
        ldm_layout layout;
        if (!lay_out_ldm(m, j, mode, &layout))
            return sw_refuse(
                plan, "rank",
                "rows of %s are too long for %s of LDM, which needs one for each mode\n"
                "use a lower rank, or f32",
                sw_format_bytes(j->row_bytes).text, sw_format_bytes(m->ldm_bytes).text);
    }
    return shared_memory_bytes(j) <= m->ldm_bytes ||
           sw_refuse(plan, "warps",
                     "a block needs %s of shared memory, but %s has %s\nuse fewer warps",
                     sw_format_bytes(shared_memory_bytes(j)).text, m->name,
                     sw_format_bytes(m->ldm_bytes).text);
}

/* Enough pieces to keep every core busy to the end. */
static uint64_t usual_chunk(const job *j)
{
    uint64_t even = j->tensor->list.count / ((uint64_t)j->cores * PIECES_IN_CORE);
    switch (j->strategy) {
    case STRATEGY_ATOMIC:
        return CLAMP(even, j->warps, (uint64_t)j->warps * NONZEROS_IN_WARP);
    case STRATEGY_DYNAMIC:
        return MAX(even, LEAST_CHUNK);
    default:
        return j->warps > 0 ? CLAMP(even, LEAST_CHUNK, MOST_CHUNK) : 0;
    }
}

static bool plan_mttkrp(sw_plan *plan, void *state)
{
    mttkrp *s = state;
    job *j = &s->job;
    if (!check_source(plan, s) || !settle_for_machine(plan, s))
        return false;
    j->tensor = *s->file ? sw_prepared(plan)
                         : tensor_generate(plan, &s->dims, (uint32_t)s->nnz, s->skew, s->seed,
                                           sw_plan_verifying(plan) || *s->save);
    uint32_t order = j->tensor->list.order;
    if (s->mode > order)
        return sw_refuse(plan, "mode", "the tensor has no mode %u\nuse 1 to %u, or `all`", s->mode,
                         order);
    j->first_mode = s->mode > 0 ? s->mode - 1 : 0;
    j->end_mode = s->mode > 0 ? s->mode : order;
    j->views = view_cache_new(plan, j->tensor);
    j->format = format_of(j->kind, order, j->precision);
    j->chunk = j->chunk > 0 ? j->chunk : usual_chunk(j);
    if (!plan_conflicts(plan, j) || !plan_memory(plan, j))
        return false;
    compile_steps(plan, j, SW_WORKER);

    s->serial = *j;
    s->serial.kind = FORMAT_COO;
    s->serial.format = format_of(FORMAT_COO, order, j->precision);
    s->serial.strategy = STRATEGY_BALANCED;
    s->serial.fetch = FETCH_DIRECT;
    s->serial.cores = 1;
    compile_steps(plan, &s->serial, SW_HOST);

    sw_describe(plan, "MTTKRP of %s", *s->file ? strrchr(s->file, '/') + 1 : "a generated tensor");
    sw_useful_flops(plan,
                    (double)order * (double)j->rank * j->tensor->list.count *
                        (j->end_mode - j->first_mode),
                    j->precision);
    report_tensor(plan, j, *s->file);
    if (*s->save)
        frostt_write(plan, j->tensor, s->save);
    return true;
}

static void run_mttkrp(sw_core *host, const void *state)
{
    const job *j = &((const mttkrp *)state)->job;
    findings found;
    run_job(host, j, &found);
    if (sw_reporting(host))
        report_run(sw_reporting(host), j, &found);
}

static void run_serial(sw_core *host, const void *state)
{
    findings found;
    run_job(host, &((const mttkrp *)state)->serial, &found);
}

const uint32_t swsim_architectures = 1 << SW_MANYCORE | 1 << SW_CPU | 1 << SW_GPU;

const sw_workload swsim_workload = {
    .interface_version = SW_INTERFACE_VERSION,
    .name = "mttkrp",
    .summary = "the MTTKRP of a sparse tensor, over its real nonzeros",
    .params = params,
    .state_bytes = sizeof(mttkrp),
    .prepare = read_file,
    .plan = plan_mttkrp,
    .run = run_mttkrp,
    .run_serial = run_serial,
    .ladder = ladder,
};
