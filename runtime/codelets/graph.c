#include "runtime/codelets/graph.h"

#include "swsim/memory.h"

#include <math.h>

enum {
    MOST_NAMED_ON_A_CYCLE = 12,
    PAIRS_AHEAD = 256
};

static void graph_free(void *pointer)
{
    sw_graph *graph = pointer;
    g_free(graph->codelets);
    g_free(graph->pairs);
    g_free(graph->successors);
    g_free(graph->order);
    g_free(graph->priority);
    g_free(graph);
}

sw_graph *sw_graph_new(sw_plan *plan, uint64_t codelets, uint64_t dependences)
{
    sw_graph *graph = g_new(sw_graph, 1);
    *graph = (sw_graph){.plan = plan,
                        .room = (uint32_t)MIN(codelets, SW_MAX_CODELETS),
                        .pair_room = (uint32_t)MIN(dependences, SW_MAX_DEPENDENCES)};
    graph->codelets = sw_large_alloc(graph->room + 1, sizeof(codelet));
    graph->pairs = sw_large_alloc(graph->pair_room, sizeof(dependence_pair));
    sw_plan_own(plan, graph, graph_free);
    return graph;
}

static bool is_open(const sw_graph *graph)
{
    return graph->plan->err->status == STATUS_OK &&
           (!graph->sealed ||
            fail(graph->plan->err, STATUS_PROGRAM_FAULT, "a sealed graph cannot be changed"));
}

static bool grow(const sw_graph *graph, uint32_t *room, uint32_t limit, const char *what)
{
    if (*room == limit)
        return fail(graph->plan->err, STATUS_BAD_INPUT,
                    "the graph has more than the limit of %u %s\nuse larger tasks", limit, what);
    *room = MIN(2 * *room + 64, limit);
    return true;
}

static __attribute__((noinline)) bool admit_codelet(sw_graph *graph, double weight)
{
    if (!is_open(graph))
        return false;
    if (!(weight >= 0 && weight < INFINITY))
        return fail(graph->plan->err, STATUS_PROGRAM_FAULT, "sw_create: a weight of %g", weight);
    if (!grow(graph, &graph->room, SW_MAX_CODELETS, "codelets"))
        return false;
    graph->codelets = g_renew(codelet, graph->codelets, graph->room + 1);
    return true;
}

sw_codelet sw_create(sw_graph *graph, double weight)
{
    if ((graph->count >= graph->room || !(weight >= 0 && weight < INFINITY)) &&
        !admit_codelet(graph, weight))
        return 0;
    graph->codelets[graph->count] = (codelet){.weight = weight};
    return graph->count++;
}

static bool admit_dependence(sw_graph *graph, sw_codelet highest)
{
    if (!is_open(graph))
        return false;
    if (highest >= graph->count)
        return fail(graph->plan->err, STATUS_PROGRAM_FAULT,
                    "sw_depend: there is no codelet %u\ncreate both first", highest);
    if (!grow(graph, &graph->pair_room, SW_MAX_DEPENDENCES, "dependences"))
        return false;
    graph->pairs = g_renew(dependence_pair, graph->pairs, graph->pair_room);
    return true;
}

static inline void add_dependence(sw_graph *graph, sw_codelet before, sw_codelet after)
{
    graph->pairs[graph->pair_count++] = (dependence_pair){before, after};
    if (before >= after)
        graph->runs_backwards = true;
    graph->codelets[before].first_successor++; /* a count, until it is sealed */
    graph->codelets[after].predecessors++;
}

/* Apart, so that the usual call saves no registers. */
static __attribute__((noinline)) void depend_with_checks(sw_graph *graph, sw_codelet before,
                                                         sw_codelet after)
{
    if (admit_dependence(graph, MAX(before, after)))
        add_dependence(graph, before, after);
}

void sw_depend(sw_graph *graph, sw_codelet before, sw_codelet after)
{
    if (graph->pair_count >= graph->pair_room || MAX(before, after) >= graph->count)
        depend_with_checks(graph, before, after);
    else
        add_dependence(graph, before, after);
}

void sw_graph_name(sw_graph *graph, sw_namer *namer, const void *context)
{
    graph->namer = namer;
    graph->namer_context = context;
}

sw_text codelet_name(const sw_graph *graph, sw_codelet c)
{
    if (graph->namer)
        return graph->namer(c, graph->namer_context);
    sw_text name;
    g_snprintf(name.text, sizeof name.text, "codelet %u", c);
    return name;
}

static void list_successors(sw_graph *graph)
{
    uint32_t end = 0;
    graph->codelets[graph->count] = (codelet){0};
    for (sw_codelet c = 0; c <= graph->count; c++)
        graph->codelets[c].first_successor = end += graph->codelets[c].first_successor;
    graph->successors = sw_large_alloc(graph->pair_count + 1, sizeof(sw_codelet));
    for (uint32_t i = graph->pair_count; i-- > 0;) {
        __builtin_prefetch(&graph->codelets[graph->pairs[i - MIN(i, PAIRS_AHEAD)].before]);
        graph->successors[--graph->codelets[graph->pairs[i].before].first_successor] =
            graph->pairs[i].after;
    }
}

/* Each codelet that still waits has a predecessor that does too, so going back finds a cycle. */
static bool refuse_cycle(const sw_graph *graph, const uint32_t *waiting, const char *key)
{
    g_autofree sw_codelet *blocker = g_new0(sw_codelet, graph->count);
    sw_codelet start = 0;
    for (uint32_t i = graph->pair_count; i-- > 0;)
        if (waiting[graph->pairs[i].before] > 0)
            blocker[start = graph->pairs[i].after] = graph->pairs[i].before;
    for (uint32_t i = 0; i < graph->count; i++)
        start = blocker[start];
    g_autoptr(GString) chain = g_string_new(codelet_name(graph, start).text);
    uint32_t length = 0;
    for (sw_codelet c = start; length == 0 || c != start;) {
        c = blocker[c];
        if (++length > MOST_NAMED_ON_A_CYCLE && c != start)
            continue;
        g_string_prepend(chain, length > MOST_NAMED_ON_A_CYCLE + 1 ? " -> ... -> " : " -> ");
        g_string_prepend(chain, codelet_name(graph, c).text);
    }
    return sw_refuse(graph->plan, key,
                     "the graph has a cycle of %u task%s, so it can never finish\n%s\n"
                     "remove one of these dependences",
                     length, length == 1 ? "" : "s", chain->str);
}

static bool find_order(sw_graph *graph, const char *key)
{
    g_autofree uint32_t *waiting = g_new(uint32_t, graph->count);
    sw_codelet *order = graph->order = g_new0(sw_codelet, graph->count);
    uint32_t placed = 0;
    for (sw_codelet c = 0; c < graph->count; c++)
        if ((waiting[c] = graph->codelets[c].predecessors) == 0)
            order[placed++] = c;
    for (uint32_t i = 0; i < placed; i++)
        for (const sw_codelet *s = successors_of(graph, order[i]);
             s < successors_of(graph, order[i] + 1); s++)
            if (--waiting[*s] == 0)
                order[placed++] = *s;
    return placed == graph->count || refuse_cycle(graph, waiting, key);
}

static void weigh_chains(sw_graph *graph)
{
    /* The pairs' memory is used again, as fresh pages are dear. */
    size_t bytes = graph->count * (sizeof(double) + sizeof(uint32_t));
    double *priority = graph->priority = g_realloc(g_steal_pointer(&graph->pairs), bytes);
    uint32_t *depth = (uint32_t *)priority + (size_t)2 * graph->count;
    sw_graph_facts facts = {.codelets = graph->count, .dependences = graph->pair_count};
    for (uint32_t position = graph->count; position-- > 0;) {
        sw_codelet c = sw_in_order(graph, position);
        double heaviest = 0;
        uint32_t deepest = 0;
        /* The nearest successor was weighed last, so it is read last. */
        for (const sw_codelet *s = successors_of(graph, c + 1); s-- > successors_of(graph, c);) {
            heaviest = MAX(heaviest, priority[*s]);
            deepest = MAX(deepest, depth[*s]);
        }
        priority[c] = heaviest + graph->codelets[c].weight;
        depth[c] = deepest + 1;
        facts.work += graph->codelets[c].weight;
        facts.critical_path = MAX(facts.critical_path, priority[c]);
        facts.levels = MAX(facts.levels, depth[c]);
    }
    graph->facts = facts;
}

bool sw_graph_seal(sw_graph *graph, const char *key)
{
    if (!is_open(graph))
        return false;
    graph->room = graph->pair_room = 0;
    list_successors(graph);
    if (graph->runs_backwards && !find_order(graph, key))
        return false;

    weigh_chains(graph);
    return graph->sealed = true;
}

sw_graph_facts sw_graph_measure(const sw_graph *graph)
{
    return graph->facts;
}

double sw_weight(const sw_graph *graph, sw_codelet c)
{
    return graph->codelets[c].weight;
}

const sw_codelet *sw_successors(const sw_graph *graph, sw_codelet c, uint32_t *count)
{
    *count = (uint32_t)(successors_of(graph, c + 1) - successors_of(graph, c));
    return successors_of(graph, c);
}

sw_codelet sw_in_order(const sw_graph *graph, uint32_t position)
{
    return graph->order ? graph->order[position] : position;
}
