#include "runtime/plan.h"

#include "runtime/body.h"

#include <math.h>

sw_plan *plan_new(const machine *m, const sw_workload *workload, void *state, bool verifying,
                  error *err)
{
    g_autoptr(sw_plan) plan = g_new(sw_plan, 1);
    *plan = (sw_plan){.machine = m,
                      .traits = machine_traits(m),
                      .workload = workload,
                      .state = state,
                      .verifying = verifying,
                      .declared = {.flops = NAN, .precision = SW_F64},
                      .blocks = g_ptr_array_new_with_free_func(g_free),
                      .bodies = g_ptr_array_new_with_free_func(body_free),
                      .err = err};
    sw_describe(plan, "%s", workload->name);
    err->status = STATUS_OK;
    if (workload->plan && !workload->plan(plan, state) && err->status == STATUS_OK)
        fail(err, STATUS_PROGRAM_FAULT, "%s refused its settings without calling sw_refuse",
             workload->name);
    return err->status == STATUS_OK ? g_steal_pointer(&plan) : NULL;
}

void plan_free(sw_plan *plan)
{
    g_ptr_array_unref(plan->blocks);
    g_ptr_array_unref(plan->bodies);
    g_free(plan);
}

const sw_machine *sw_plan_machine(const sw_plan *plan)
{
    return &plan->traits;
}

bool sw_plan_verifying(const sw_plan *plan)
{
    return plan->verifying;
}

bool sw_refuse(sw_plan *plan, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_va(plan->err, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
    g_snprintf(plan->err->key, sizeof plan->err->key, "%s%s", strchr(key, '.') ? "" : "workload.",
               key);
    return false;
}

bool sw_require_precision(sw_plan *plan, sw_precision precision)
{
    return plan->traits.lanes[precision] > 0 ||
           sw_refuse(plan, "precision", "the cores of %s have no f%d arithmetic\nuse f32 or f64",
                     plan->traits.name, (int)(8 * sw_element_bytes(precision)));
}

void *sw_plan_alloc(sw_plan *plan, size_t bytes)
{
    void *block = g_malloc0(bytes);
    g_ptr_array_add(plan->blocks, block);
    return block;
}

void sw_describe(sw_plan *plan, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(plan->declared.description, sizeof plan->declared.description, format, arguments);
    va_end(arguments);
}

void sw_useful_flops(sw_plan *plan, double flops, sw_precision precision)
{
    plan->declared.flops = flops;
    plan->declared.precision = precision;
}

void sw_fact(sw_plan *plan, const char *name, double value)
{
    declared *d = &plan->declared;
    if (d->fact_count == MOST_FACTS || strlen(name) >= sizeof d->facts->name) {
        fail(plan->err, STATUS_PROGRAM_FAULT,
             "sw_fact(\"%s\"): the limit is %d facts, with names of %zu bytes", name, MOST_FACTS,
             sizeof d->facts->name - 1);
        return;
    }
    g_strlcpy(d->facts[d->fact_count].name, name, sizeof d->facts->name);
    d->facts[d->fact_count++].value = value;
}
