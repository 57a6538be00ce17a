/* Adaptive tiling: the blockings that fit the scratchpad, ranked by the analytic model. A deeper
 * time tile saves passes over the memory, and pays with a wider halo to fetch and to update. */
#include "model.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_SIZES = 160,
    KEPT = 4
};

/* Once a time tile is this far behind, a deeper one is tried only if it saves a pass. */
#define PAST_THE_BEST 1.3

typedef enum effort {
    COARSE,
    FINE
} effort;

typedef struct sizes {
    int count;
    int64_t size[MOST_SIZES]; /* ascending */
} sizes;

typedef struct candidate {
    blocking blocking;
    double cycles;
} candidate;

/* The best few, in order. */
typedef struct shortlist {
    candidate best[KEPT];
} shortlist;

typedef struct search {
    const stencil *stencil;
    model *model;
    sizes along[2][SW_AXES]; /* by effort */
} search;

/* Round sizes suit lines and vectors. Sizes that nearly divide the share waste no edge tile. */
static bool is_worth_trying(int64_t size, int64_t share, int64_t unit, effort how)
{
    int64_t odd_part = size >> __builtin_ctzll((uint64_t)size);
    int64_t units = (share + size - 1) / size;
    bool divides = size == (int64_t)sw_round_up(sw_divide_up((uint64_t)share, (uint64_t)units),
                                                (uint64_t)unit);
    return size == share || odd_part <= (how == COARSE ? 3 : 15) ||
           (how == FINE && (size <= 40 || (divides && units <= 24)));
}

static search search_new(sw_plan *plan, const stencil *s, const blocking *given)
{
    search q = {.stencil = s, .model = s->model};
    bool fixed = sw_is_set(plan, "tile");
    for (int axis = 0; axis < SW_AXES; axis++) {
        int64_t unit = axis == X ? s->quantum : 1;
        int64_t most =
            sw_min(s->largest_share[axis], (int64_t)(s->machine->ldm_bytes / s->element_bytes / 2));
        for (effort how = COARSE; how <= FINE; how++) {
            sizes *list = &q.along[how][axis];
            if (fixed)
                *list = (sizes){1, {given->tile[axis]}};
            for (int64_t size = unit; !fixed && size <= most && list->count < MOST_SIZES;
                 size += unit)
                if (is_worth_trying(size, s->largest_share[axis], unit, how))
                    list->size[list->count++] = size;
        }
    }
    return q;
}

static void consider(shortlist *list, const blocking *b, double cycles)
{
    int place = KEPT;
    for (; place > 0 && cycles < list->best[place - 1].cycles; place--)
        if (place < KEPT)
            list->best[place] = list->best[place - 1];
    if (place < KEPT)
        list->best[place] = (candidate){*b, cycles};
}

/* The best tiles for the time tile, buffers and streaming of `b`. */
static shortlist best_tiles(const search *q, blocking b, effort how)
{
    shortlist list;
    for (int i = 0; i < KEPT; i++)
        list.best[i] = (candidate){b, INFINITY};
    const sizes *along = q->along[how];
    for (int x = 0; x < along[X].count; x++) {
        b.tile[X] = along[X].size[x];
        for (int y = 0, z = 1; y < along[1].count && z > 0; y++) {
            b.tile[1] = along[1].size[y];
            for (z = 0; z < along[0].count; z++) {
                b.tile[0] = along[0].size[z];
                if (!fits_ldm(q->stencil, &b))
                    break;
                consider(&list, &b, model_cycles(q->model, &b));
            }
        }
    }
    return list;
}

typedef struct span {
    int64_t first, last;
} span;

typedef void visitor(void *context, const search *q, const candidate *coarse_best);

static uint64_t passes(const search *q, int64_t time_tile)
{
    return sw_divide_up(q->stencil->steps, (uint64_t)time_tile);
}

/* Finds the best coarse tile for each time tile and number of buffers, and returns the best. */
static candidate survey(const search *q, blocking b, span steps, span buffers, visitor *visit,
                        void *context)
{
    candidate best = {b, INFINITY};
    for (int64_t count = buffers.first; count <= buffers.last; count++) {
        b.buffers = (uint32_t)count;
        double least = INFINITY;
        bool behind = false;
        for (b.steps = steps.first; b.steps <= steps.last; b.steps++) {
            if (behind && passes(q, b.steps) == passes(q, b.steps - 1))
                continue;
            candidate found = best_tiles(q, b, COARSE).best[0];
            if (isinf(found.cycles))
                break;
            behind = found.cycles > PAST_THE_BEST * least;
            least = fmin(least, found.cycles);
            best = found.cycles < best.cycles ? found : best;
            if (visit)
                visit(context, q, &found);
        }
    }
    return best;
}

static span steps_to_try(const sw_plan *plan, const stencil *s, const blocking *b)
{
    return sw_is_set(plan, "time_tile")
               ? (span){b->steps, b->steps}
               : (span){1, sw_min(deepest_time_tile(s), (int64_t)s->steps)};
}

void choose_blocking(sw_plan *plan, const stencil *s, blocking *b)
{
    search q = search_new(plan, s, b);
    span buffers = sw_is_set(plan, "buffers") ? (span){b->buffers, b->buffers} : (span){1, 2};
    candidate best = survey(&q, *b, steps_to_try(plan, s, b), buffers, NULL, NULL);
    b->buffers = (uint32_t)buffers.first;
    if (isfinite(best.cycles))
        *b = best_tiles(&q, best.blocking, FINE).best[0].blocking;
}

typedef struct proposer {
    sw_plan *plan;
    double worth_refining;
} proposer;

static void propose_refined(void *context, const search *q, const candidate *coarse_best)
{
    const proposer *p = context;
    if (coarse_best->cycles > p->worth_refining)
        return;
    shortlist list = best_tiles(q, coarse_best->blocking, FINE);
    for (const candidate *c = list.best; c < list.best + KEPT && isfinite(c->cycles); c++) {
        sw_extents tile = extents_of(q->stencil, c->blocking.tile);
        sw_propose(p->plan, c->cycles, "tile=%s; time_tile=%" PRId64 "; buffers=%u; stream=%s",
                   sw_format_extents(&tile).text, c->blocking.steps, c->blocking.buffers,
                   c->blocking.stream ? "yes" : "no");
    }
}

void propose_blockings(sw_plan *plan, const void *state)
{
    const stencil *s = state;
    blocking b = s->blocking;
    search q = search_new(plan, s, &b);
    span steps = steps_to_try(plan, s, &b);
    span buffers = sw_is_set(plan, "buffers") ? (span){b.buffers, b.buffers} : (span){1, 3};
    span streams =
        sw_is_set(plan, "stream") || s->grid.rank == 1 ? (span){b.stream, b.stream} : (span){0, 1};
    proposer p = {plan, INFINITY};
    for (int round = 0; round < 2; round++) {
        for (int64_t stream = streams.first; stream <= streams.last; stream++) {
            b.stream = stream;
            candidate best = survey(&q, b, steps, buffers, round ? propose_refined : NULL, &p);
            p.worth_refining = fmin(p.worth_refining, PAST_THE_BEST * best.cycles);
        }
    }
}
