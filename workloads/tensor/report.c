/* What was chosen, for the printed report and as facts. */
#include "tensor/tensor.h"

enum {
    MOST_LISTED_OPERATIONS = 40
};

static void append_operand(GString *text, const problem *p, const uint32_t *numbers, uint32_t index)
{
    const node *n = &p->value.nodes[index];
    if (n->op == OP_INPUT)
        g_string_append(text, p->names[n->input]);
    else if (n->op == OP_NUMBER)
        g_string_append_printf(text, "%g", n->number.high);
    else
        g_string_append_printf(text, "t%u", numbers[index]);
}

/* Like t3=exp(t2), without spaces, so that a line never breaks within it. */
static void append_definition(GString *text, const problem *p, const uint32_t *numbers,
                              uint32_t index)
{
    const node *n = &p->value.nodes[index];
    const char *name = operations[n->op].name;
    bool is_call = g_ascii_isalpha(*name);
    bool is_binary = operations[n->op].arity == 2;
    if (n->op == OP_CAST)
        g_string_append(text, "result=");
    else if (n->op != OP_INPUT)
        g_string_append_printf(text, "t%u=%s%s", numbers[index], is_call || !is_binary ? name : "",
                               is_call ? "(" : "");
    append_operand(text, p, numbers, n->op == OP_INPUT ? index : n->operands[0]);
    if (is_binary) {
        g_string_append(text, is_call ? "," : name);
        append_operand(text, p, numbers, n->operands[1]);
    }
    g_string_append(text, is_call ? ")" : "");
}

static void report_assignment(sw_plan *plan, const findings *f)
{
    const problem *p = f->job->problem;
    uint32_t numbers[MOST_NODES] = {0};
    for (uint32_t i = 0, count = 0; i < p->value.count; i++)
        numbers[i] = count += operations[p->value.nodes[i].op].arity > 0;
    g_autoptr(GString) all = g_string_new(NULL);
    const char *label = "Precision";
    for (sw_precision precision = SW_PRECISIONS; precision-- > 0;) {
        g_autoptr(GString) list = g_string_new(NULL);
        uint32_t listed = 0;
        uint32_t others = 0;
        for (uint32_t i = 0; i < p->value.count; i++) {
            if (p->value.nodes[i].op == OP_NUMBER)
                continue;
            others += f->choice->design.precisions[i] != precision;
            if (f->choice->design.precisions[i] == precision)
                append_definition(g_string_append(list, listed++ ? " " : ""), p, numbers, i);
        }
        if (listed == 0)
            continue;
        g_string_append_printf(all, "%s%s: %s", all->len ? "; " : "", formats[precision].name,
                               list->str);
        if (others == 0)
            sw_report_line(plan, label, "%s throughout", formats[precision].name);
        else if (listed > MOST_LISTED_OPERATIONS)
            sw_report_line(plan, label, "%s: %u variables, which --json lists",
                           formats[precision].name, listed);
        else
            sw_report_line(plan, label, "%s: %s", formats[precision].name, list->str);
        label = "";
    }
    sw_fact_text(plan, "assignment", all->str);
}

static void report_functions(sw_plan *plan, const findings *f)
{
    const graph *value = &f->job->problem->value;
    uint32_t seen[OPERATIONS] = {0};
    for (uint32_t i = 0, calls = 0; i < value->count; i++) {
        const node *n = &value->nodes[i];
        if (!is_elementary(n->op))
            continue;
        const generated *made = &f->job->program->functions[calls];
        const char *precision = formats[f->choice->design.precisions[i]].name;
        interval range = f->space->ranges[n->operands[0]];
        g_autofree char *lookup =
            made->rows == 0
                ? g_strdup("no table")
                : g_strdup_printf("a table of %u %s", made->rows,
                                  f->job->settings.by_gld ? "read by gld" : "in the LDM");
        sw_report_line(plan, calls++ ? "" : "Functions", "%s from %.3g to %.3g: %s, degree %u, %s",
                       operations[n->op].name, range.lo + 0.0, range.hi + 0.0, precision,
                       made->degree, lookup);
        g_autofree char *section =
            g_strdup_printf("functions/%s_%u", operations[n->op].name, ++seen[n->op]);
        sw_fact_section(plan, section);
        sw_fact_text(plan, "precision", precision);
        sw_fact(plan, "degree", made->degree);
        sw_fact(plan, "table_entries", made->rows);
    }
    sw_fact_section(plan, "");
    sw_fact(plan, "table_bytes", f->job->program->routine->image->len);
}

static void report_error(sw_plan *plan, const findings *f)
{
    const choice *c = f->choice;
    double target = f->space->request.target;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "at most %s, proven", format_bound(c->bound).text);
    if (target > 0)
        g_string_append_printf(line, " (%g allowed)", target);
    if (c->samples > 0)
        g_string_append_printf(line, "; %.3g seen in %u samples", c->observed, c->samples);
    sw_report_line(plan, "Error", "%s", line->str);
    sw_fact(plan, "error_bound", c->bound);
    sw_fact(plan, "error_observed", c->observed);
}

/* An operation counts once for each element that it really has, and so does a function. */
static void report_work(sw_plan *plan, const job *j)
{
    const graph *value = &j->problem->value;
    g_autofree uint8_t *axes = broadcast_node_axes(j->broadcast, value);
    double flops = 0;
    for (uint32_t i = 0; i < value->count; i++)
        flops +=
            value->nodes[i].op > OP_NEGATE ? (double)broadcast_elements(j->broadcast, axes[i]) : 0;
    sw_precision narrowest = SW_F64;
    for (uint32_t i = 0; i < j->program->typed.count; i++)
        narrowest = MIN(narrowest, j->program->typed.nodes[i].precision);
    sw_useful_flops(plan, flops, narrowest);
    sw_needed_bytes(plan, job_tensor_bytes(j));
    sw_estimate(plan, j->estimate);
}

void report_findings(sw_plan *plan, const findings *f)
{
    const problem *p = f->job->problem;
    sw_extents shape = {.rank = f->job->broadcast->rank};
    for (uint32_t axis = 0; axis < shape.rank; axis++)
        shape.size[axis] = f->job->broadcast->size[axis];
    const char *title = f->statement->title;
    sw_describe(plan, "%.120s%s on tensors of %s", *title ? title : "an FPCore",
                strlen(title) > 120 ? "..." : "", sw_format_extents(&shape).text);
    g_autoptr(GString) ranges = g_string_new(NULL);
    for (uint32_t k = 0; k < p->tensor_count; k++)
        g_string_append_printf(ranges, "%s%s from %g to %g", k ? ", " : "", p->names[k],
                               p->ranges[k].lo + 0.0, p->ranges[k].hi + 0.0);
    sw_report_line(plan, "Inputs", "%s%s", ranges->str,
                   p->conditions.count ? ", within the precondition" : "");
    report_assignment(plan, f);
    report_functions(plan, f);
    report_error(plan, f);
    report_work(plan, f->job);
}
