/* The only file that knows Sollya. */
#include "tensor/functions/polynomial.h"

#include <sollya.h>

enum {

    MOST_SLICES = 16
};

/* The certified norm is slow on intervals much wider than this. */
#define SLICE_WIDTH 0.125

typedef sollya_obj_t object;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(object, sollya_lib_clear_obj, NULL)

static int stay_quiet(sollya_msg_t message, void *unused)
{
    (void)message;
    (void)unused;
    return 0;
}

/* It is never closed, since that would take away the allocator of numbers that are still in use. */
static void start_sollya(void)
{
    static bool started;
    if (started)
        return;
    started = true;
    sollya_lib_init();
    sollya_lib_install_msg_callback(stay_quiet, NULL);
}

/* With less, a high degree gives a poor fit without a word. With more, a low one is slow. */
static void set_effort(uint32_t terms)
{
    uint32_t high = MAX(terms, 12) - 12;
    g_auto(object) bits = sollya_lib_constant_from_uint64(120 + 12 * high);
    g_auto(object) points = sollya_lib_constant_from_uint64(21 + 3 * terms + 20 * high);
    sollya_lib_set_prec(bits);
    sollya_lib_set_points(points);
}

static object build_cosm1(object x)
{
    return SOLLYA_SUB(SOLLYA_COS(x), SOLLYA_CONST(1));
}

static object build_curve(const shape *s)
{
    static object (*const builders[CURVES])(object) = {sollya_lib_build_function_exp,
                                                       sollya_lib_build_function_expm1,
                                                       sollya_lib_build_function_log,
                                                       sollya_lib_build_function_log1p,
                                                       sollya_lib_build_function_sin,
                                                       sollya_lib_build_function_cos,
                                                       build_cosm1,
                                                       sollya_lib_build_function_atan,
                                                       sollya_lib_build_function_tanh,
                                                       sollya_lib_build_function_erf};
    return builders[s->curve](s->centre == 0 ? SOLLYA_X_
                                             : SOLLYA_ADD(SOLLYA_X_, SOLLYA_CONST(s->centre)));
}

static object build_range(double lo, double hi)
{
    g_auto(object) left = SOLLYA_CONST(lo);
    g_auto(object) right = SOLLYA_CONST(hi);
    return sollya_lib_range(left, right);
}

static object build_list(uint32_t count, uint32_t first, uint32_t stride)
{
    object items[MOST_COEFFICIENTS];
    for (uint32_t k = 0; k < count; k++)
        items[k] = sollya_lib_constant_from_uint64(first + k * stride);
    object list = sollya_lib_list(items, (int)count);
    for (uint32_t k = 0; k < count; k++)
        sollya_lib_clear_obj(items[k]);
    return list;
}

/* Where the curve and every power vanish together, Remez's exchange stalls for seconds. So a zero
 * at an end is left out, and one within is divided out by asking for the relative error. */
static void find_coefficients(polynomial *p, object function)
{
    const shape *s = &p->shape;
    bool zero_within = s->first > 0 && s->lo < 0;
    double lo = s->first == 0 ? s->lo
                : zero_within ? s->lo * 1.001
                              : s->hi / 16 / s->terms / s->terms;
    g_auto(object) range = build_range(lo, s->hi);
    g_auto(object) powers = build_list(s->terms, s->first, s->stride);
    g_auto(object) digits = build_list(s->terms, (uint32_t)formats[s->precision].digits, 0);
    g_auto(object) kind = zero_within ? sollya_lib_relative() : sollya_lib_absolute();
    g_auto(object) fitted = sollya_lib_fpminimax(function, powers, digits, range, kind, NULL);
    for (uint32_t k = 0; k < s->terms && !sollya_lib_obj_is_error(fitted); k++) {
        g_auto(object) power = sollya_lib_constant_from_uint64(s->first + k * s->stride);
        g_auto(object) coefficient = sollya_lib_coeff(fitted, power);
        sollya_lib_get_constant_as_double(&p->coefficients[k], coefficient);
        p->coefficients[k] = round_to(s->precision, p->coefficients[k]);
    }
}

static double certify(const polynomial *p, object function)
{
    const shape *s = &p->shape;
    g_auto(object) sum = SOLLYA_CONST(0);
    for (uint32_t k = 0; k < s->terms; k++) {
        if (!isfinite(p->coefficients[k]))
            return INFINITY;
        object power = SOLLYA_POW(SOLLYA_X_, SOLLYA_CONST_UI64(s->first + k * s->stride));
        sum = SOLLYA_ADD(sum, SOLLYA_MUL(SOLLYA_CONST(p->coefficients[k]), power));
    }
    g_auto(object) kind = sollya_lib_absolute();
    g_auto(object) looseness = SOLLYA_CONST(1.0 / 32);
    int slices = (int)CLAMP(ceil((s->hi - s->lo) / SLICE_WIDTH) - 1, 1, MOST_SLICES);
    double error = 0;
    double lo = s->lo;
    for (int i = 1; i <= slices; i++) {
        double hi = i == slices ? s->hi : s->lo + (s->hi - s->lo) * i / slices;
        g_auto(object) range = build_range(lo, hi);
        g_auto(object) norm = sollya_lib_supnorm(sum, function, range, kind, looseness);
        g_auto(object) upper = sollya_lib_sup(norm);
        double value = NAN;
        if (!sollya_lib_get_constant_as_double(&value, upper) || isnan(value))
            return INFINITY;
        error = fmax(error, value * SAFETY);
        lo = hi;
    }
    return error;
}

polynomial polynomial_fit(shape s)
{
    g_autofree char *key = g_strdup_printf("tensor fit %u %a %a %a %u %u %u %u", s.curve, s.centre,
                                           s.lo, s.hi, s.first, s.stride, s.terms, s.precision);
    const polynomial *known = sw_recall(key);
    if (known)
        return *known;
    start_sollya();
    set_effort(s.terms);
    g_auto(object) function = build_curve(&s);
    polynomial draft = polynomial_draft(s);
    polynomial p = draft;
    if (s.terms > 0)
        find_coefficients(&p, function);
    p.error = certify(&p, function);
    /* Rounding a fit's coefficients is a heuristic, which at times does worse than the draft. */
    draft.error = p.error > 2 * draft.error ? certify(&draft, function) : INFINITY;
    p = draft.error < p.error ? draft : p;
    sw_remember(key, &p, sizeof p);
    return p;
}
