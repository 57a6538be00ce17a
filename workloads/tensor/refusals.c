/* Why an operation cannot be planned, and what would help. */
#include "tensor/tensor.h"

#include <stdio.h>
#include <string.h>

sw_text format_bound(double bound)
{
    sw_text out;
    MPFR_DECL_INIT(value, DBL_MANT_DIG);
    mpfr_set_d(value, bound, MPFR_RNDU);
    mpfr_snprintf(out.text, sizeof out.text, "%.3RUg", value);
    return out;
}

static bool refuse_trouble(sw_plan *plan, const statement *s, const node *n, trouble kind,
                           sw_precision precision, const char *circumstances)
{
    const char *name = n->where.spelling;
    const char *format = formats[precision].name;
    const char *wider = precision < SW_F64 ? ", or use a higher precision" : "";
    if (kind == TROUBLE_ZERO_DIVISOR && g_ascii_strcasecmp(name, "tan") == 0)
        return statement_refuse(plan, s, n->where, "`tan` can reach a pole%s\nnarrow the ranges%s",
                                circumstances, wider);
    switch (kind) {
    case TROUBLE_ZERO_DIVISOR:
        return statement_refuse(plan, s, n->where,
                                "the divisor of `%s` can be zero%s\nnarrow the ranges%s", name,
                                circumstances, wider);
    case TROUBLE_NEGATIVE:
    case TROUBLE_NOT_POSITIVE:
        return statement_refuse(
            plan, s, n->where,
            "the argument of `%s` can be %s%s\n"
            "narrow the ranges; if only rounding does it, guard the argument with max",
            name, kind == TROUBLE_NEGATIVE ? "negative" : "zero or negative", circumstances);
    case TROUBLE_OVERFLOW:
        return statement_refuse(plan, s, n->where, "%s%s%s can overflow %s%s\nnarrow the ranges%s",
                                *name ? "`" : "", *name ? name : "this value", *name ? "`" : "",
                                format, circumstances, wider);
    default:
        return statement_refuse(
            plan, s, n->where,
            "in %s, the errors before `%s` are too large to bound it%s\nnarrow the ranges%s",
            format, name, circumstances, wider);
    }
}

bool refuse_survey(sw_plan *plan, const statement *s, const problem *p, const graph *typed,
                   const proof *survey)
{
    const node *n = &typed->nodes[survey->troubled_node];
    if (survey->is_empty)
        return statement_refuse(plan, s, p->value.nodes[p->value.count - 1].where,
                                "no input meets the precondition\ncheck it, and the ranges");
    g_autofree bool *feeds = g_new0(bool, typed->count);
    bool is_involved[MOST_INPUTS] = {false};
    feeds[n->operands[1]] = true;
    feeds[n->operands[0]] |= survey->trouble != TROUBLE_ZERO_DIVISOR;
    feeds[survey->troubled_node] = n->op == OP_INPUT;
    for (uint32_t i = survey->troubled_node + 1; i-- > 0 && n->op != OP_NUMBER;) {
        const node *feeder = &typed->nodes[i];
        is_involved[feeder->input] |= feeds[i] && feeder->op == OP_INPUT;
        for (uint32_t k = 0; feeds[i] && k < operations[feeder->op].arity; k++)
            feeds[feeder->operands[k]] = true;
    }
    g_autoptr(GString) circumstances = g_string_new(NULL);
    for (uint32_t k = 0; k < p->input_count; k++)
        if (is_involved[k])
            g_string_append_printf(
                circumstances, "%s %.40s = %.6g", circumstances->len ? "," : ", near", p->names[k],
                fabs(survey->worst[k]) < 1e-100 * magnitude(p->ranges[k]) ? 0 : survey->worst[k]);
    if (!survey->is_certain)
        g_string_append(circumstances, ", as far as the analysis can tell");
    return refuse_trouble(plan, s, n, survey->trouble, n->precision, circumstances->str);
}

bool refuse_choice(sw_plan *plan, const findings *f)
{
    const request *r = &f->space->request;
    const choice *c = f->choice;
    const node *n = &r->problem->value.nodes[c->node];
    if (c->status == CHOICE_UNPROVEN)
        return refuse_trouble(plan, f->statement, n, c->trouble, c->design.precisions[c->node],
                              ", with the errors of the generated functions");
    if (c->status == CHOICE_NO_METHOD) {
        interval range = f->space->ranges[n->operands[0]];
        return statement_refuse(
            plan, f->statement, n->where,
            "`%s` cannot be generated for arguments from %.6g to %.6g\nnarrow the ranges%s",
            n->where.spelling, range.lo + 0.0, range.hi + 0.0,
            r->functions.tables == TABLES_WHERE_THEY_PAY ? "" : ", or leave `table` at auto");
    }
    sw_precision most = MIN(r->operations.most, r->storage.most);
    sw_text reachable = format_bound(c->bound);
    return sw_refuse(plan, sw_is_set(plan, "max_error") ? "max_error" : "precision",
                     "an error of %g is out of reach: the least that can be proven in %s is %s\n"
                     "set max_error to that or more%s, or narrow the ranges",
                     r->target, formats[most].name, reachable.text,
                     most < SW_F64 ? ", use a higher precision" : "");
}

bool refuse_tile(sw_plan *plan, const job *j)
{
    uint64_t tables = j->settings.by_gld ? 0 : j->program->routine->image->len;
    job fitting = job_plan(plan, j->problem, j->broadcast, j->program,
                           (job_settings){.buffers = j->settings.buffers,
                                          .unroll = j->settings.unroll,
                                          .simd = j->settings.simd,
                                          .by_gld = j->settings.by_gld});
    if (!isfinite(fitting.estimate))
        return sw_refuse(
            plan, tables > 0 ? "table_size" : "machine.ldm",
            "even the smallest tile needs %s of LDM, with %s of tables, but %s has %s\n"
            "use smaller tables, `table = gld` or fewer buffers",
            sw_format_bytes(job_ldm_bytes(&fitting)).text, sw_format_bytes(tables).text,
            j->machine->name, sw_format_bytes(j->machine->ldm_bytes).text);
    return sw_refuse(plan, "tile",
                     "tile %s needs %s of LDM, but %s has %s\n"
                     "tiles of %u tensors in %u buffer%s each, and %s of tables\n"
                     "tile = %s fits; without the key, swsim picks one",
                     sw_format_extents(&j->settings.tile).text,
                     sw_format_bytes(job_ldm_bytes(j)).text, j->machine->name,
                     sw_format_bytes(j->machine->ldm_bytes).text, j->broadcast->tensors,
                     (unsigned)j->settings.buffers, j->settings.buffers == 1 ? "" : "s",
                     sw_format_bytes(tables).text, sw_format_extents(&fitting.settings.tile).text);
}
