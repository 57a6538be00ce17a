#include "tensor/functions/workshop.h"

bool generate_function(routine *r, const call *c, const step_id operands[2], recipe how,
                       bool is_draft, generated *out)
{
    static method *const methods[OPERATIONS] = {
        [OP_EXP] = exp_by_reduction,      [OP_LOG] = log_by_reduction,
        [OP_POW] = pow_by_log_and_exp,    [OP_SIN] = circular_by_reduction,
        [OP_COS] = circular_by_reduction, [OP_ATAN] = atan_by_reduction,
        [OP_TANH] = tanh_by_exp,          [OP_ERF] = erf_by_pieces};
    workshop w = {r, c->precision, how, .is_draft = is_draft};
    ball arguments[2];
    *out = (generated){.accuracy.domain = {c->domain[0], c->domain[1]}};
    for (int k = 0; k < 2; k++) {
        double largest = formats[c->precision].largest;
        arguments[k] =
            ball_between(fmax(c->domain[k].lo, -largest), fmin(c->domain[k].hi, largest));
        arguments[k].step = operands[k];
    }
    out->result =
        (how.is_direct ? by_one_polynomial : methods[c->op])(&w, c->op, arguments, &out->accuracy);
    out->degree = w.degree;
    out->rows = w.rows;
    out->achieved = w.achieved;
    return !w.failed && isfinite(out->accuracy.absolute) && out->accuracy.relative < 0.5 &&
           out->accuracy.logarithmic < 0.5;
}
