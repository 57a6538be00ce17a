#include "mttkrp/report.h"

#include <math.h>

static void list_by_mode(sw_plan *plan, const char *name, const uint32_t *values, uint32_t order)
{
    double numbers[MOST_ORDER];
    for (uint32_t mode = 0; mode < order; mode++)
        numbers[mode] = values[mode];
    sw_fact_list(plan, name, numbers, order);
}

void report_tensor(sw_plan *plan, const job *j, bool is_file)
{
    const sparse_tensor *t = j->tensor;
    sw_extents dims = {.rank = t->list.order};
    for (uint32_t mode = 0; mode < dims.rank; mode++)
        dims.size[mode] = t->dims[mode];
    list_by_mode(plan, "dims", t->dims, dims.rank);
    sw_fact(plan, "nnz", t->list.count);
    g_autoptr(GString) remarks = g_string_new(NULL);
    if (is_file) {
        double sum = 0;
        for (uint32_t n = 0; n < t->list.count; n++)
            sum += t->list.values[n];
        sw_fact(plan, "duplicates", t->duplicates);
        sw_fact(plan, "value_sum", sum);
        list_by_mode(plan, "base", t->bases, dims.rank);
        for (uint32_t mode = 0; mode < dims.rank; mode++)
            if (t->bases[mode] == 0)
                g_string_append_printf(remarks, "%s%u",
                                       remarks->len ? ", " : "; counted from 0 in mode ", mode + 1);
    }
    if (t->has_header)
        g_string_append(remarks, "; the sizes are the header's");
    if (t->duplicates > 0)
        g_string_append_printf(remarks, "; %u duplicate%s summed", t->duplicates,
                               t->duplicates > 1 ? "s" : "");
    sw_report_line(plan, "Tensor", "%s, with %u nonzeros%s", sw_format_extents(&dims).text,
                   t->list.count, remarks->str);
}

static void report_formats(sw_plan *plan, const job *j)
{
    static const char *const names[FORMATS] = {"coo", "slices", "fibres", "csf"};
    uint32_t order = j->tensor->list.order;
    for (format_kind kind = 0; kind < FORMATS; kind++) {
        format f = format_of(kind, order, j->precision);
        job other = *j;
        other.kind = kind;
        other.strategy = kind == j->kind ? j->strategy : STRATEGY_BALANCED;
        double bytes = 0;
        double flops = 0;
        for (uint32_t mode = j->first_mode; mode < j->end_mode; mode++) {
            const mode_summary *s = summary_of(j->views, mode);
            bytes += mode > j->first_mode && uses_one_list(&other) ? 0 : format_bytes(&f, s);
            flops += format_flops(&f, s, j->rank);
        }
        g_autofree char *section = g_strconcat("formats/", names[kind], NULL);
        sw_fact_section(plan, section);
        sw_fact(plan, "bytes", bytes);
        sw_fact(plan, "flops", flops);
        sw_report_line(plan, kind == 0 ? "Formats" : "", "%-7s%11s %10.4g flops%s", names[kind],
                       sw_format_bytes((uint64_t)bytes).text, flops,
                       kind == j->kind ? "  (in use)" : "");
    }
    sw_fact_section(plan, "");
}

static void report_modes(sw_plan *plan, const job *j, const findings *found)
{
    enum {
        SLICES,
        LARGEST,
        FIBRES,
        SHARE,
        LISTS
    };
    static const char *const names[LISTS] = {"nonempty_slices", "largest_slice", "fibres",
                                             "time_share"};
    double lists[LISTS][MOST_ORDER];
    double total = 0;
    uint32_t count = j->end_mode - j->first_mode;
    for (uint32_t mode = j->first_mode; mode < j->end_mode; mode++)
        total += found->cycles[mode];
    for (uint32_t i = 0, mode = j->first_mode; i < count; i++, mode++) {
        const mode_summary *s = summary_of(j->views, mode);
        lists[SLICES][i] = s->nodes[0];
        lists[LARGEST][i] = s->largest_slice;
        lists[FIBRES][i] = s->nodes[j->tensor->list.order - 2];
        lists[SHARE][i] = found->cycles[mode] / total;
        g_autofree char *label = g_strdup_printf("Mode %u", mode + 1);
        sw_report_line(plan, label, "%s; %u slices of up to %u; fibres of %.3g; imbalance %.2f",
                       sw_format_cycles(plan, found->cycles[mode]).text, s->nodes[0],
                       s->largest_slice, j->tensor->list.count / lists[FIBRES][i],
                       found->imbalance[mode]);
    }
    for (int list = 0; list < LISTS; list++)
        sw_fact_list(plan, names[list], lists[list], count);
    sw_fact_list(plan, "imbalance", found->imbalance + j->first_mode, count);
    if (sw_plan_verifying(plan))
        sw_fact_list(plan, "norms", found->norms + j->first_mode, count);
    else
        sw_fact(plan, "norms", NAN);
}

static void report_caches(sw_plan *plan, const job *j, const sw_grid_counts *counts)
{
    static const char *const names[SW_LEVELS] = {"l1", "l2", "llc", "memory"};
    static const char *const places[SW_LEVELS] = {"in L1", "in L2", "in the shared cache",
                                                  "in memory"};
    double total = 0;
    for (sw_level level = 0; level < SW_LEVELS; level++)
        total += counts->bytes[level];
    g_autoptr(GString) line = g_string_new(NULL);
    sw_fact_section(plan, "found_in");
    for (sw_level level = 0; level < SW_LEVELS; level++) {
        bool exists = level != SW_L2 || j->warps == 0;
        sw_fact(plan, names[level], exists ? counts->bytes[level] / total : NAN);
        if (exists)
            g_string_append_printf(line, "%s%.0f%% %s", level ? ", " : "",
                                   100 * counts->bytes[level] / total, places[level]);
    }
    sw_fact_section(plan, "");
    sw_report_line(plan, "Found", "%s", line->str);
    if (j->warps == 0)
        sw_fact(plan, "mispredictions", counts->mispredictions);
    else
        sw_report_line(plan, "Evidence",
                       "weak: only COO and CSF have been set beside published times, on a tensor "
                       "of the same shape; the ladder has not been timed on a real GPU");
}

void report_run(sw_plan *plan, const job *j, const findings *found)
{
    report_formats(plan, j);
    report_modes(plan, j, found);
    if (j->fetch == FETCH_DIRECT)
        report_caches(plan, j, &found->counts);
}
