#include "engine/scenario/forecast.h"

#include <math.h>

#include "engine/placement/ask.h"

/* What the victims of a trial are, by leaf queue. */
struct casualties {
    struct loss_list losses;
    VECTOR(struct bid) first_bids; /* beside each loss: the victim that would get a turn first */
    bool are_plain;
};

/* Upper bounds for one node, or for all, with some chunks evicted. */
struct capacity {
    double seats; /* for pods like the yardstick */
    double gpus;  /* whole ones */
};

struct forecast {
    struct hunt *hunt;
    struct cluster *cluster;
    const struct pod_kind *yardstick; /* the step's first with the most whole GPUs */
    bool *takes_yardstick;            /* by node: no filter that no eviction cures says no */

    struct capacity demand; /* of the prefix */
    bool is_uniform;        /* every pod of it is like the yardstick, and needs nothing but room */

    double *freed;               /* a vector for each node */
    struct capacity *capacities; /* by node */
    struct capacity supply;
    struct casualties kept;
};

static struct capacity capacity_of(const struct forecast *forecast, const struct node *node)
{
    const double *freed = &forecast->freed[node->index * forecast->cluster->width];
    struct capacity capacity = {forecast->takes_yardstick[node->index] ? UINT32_MAX : 0};

    VECTOR_EACH (resource, &forecast->yardstick->asked) {
        const double room = node_future(node, *resource) + freed[*resource];
        const double request = forecast->yardstick->request[*resource];

        if (room < request)
            capacity.seats = 0;
        else if (room < request * capacity.seats)
            capacity.seats = floor(room / request);
    }
    VECTOR_EACH (resource, &forecast->cluster->gpu_resources)
        capacity.gpus += at_least_zero(node_future(node, *resource) + freed[*resource]);
    return capacity;
}

static void recount(struct forecast *forecast, const struct node *node)
{
    struct capacity *known = &forecast->capacities[node->index];
    const struct capacity now = capacity_of(forecast, node);

    forecast->supply.seats += now.seats - known->seats;
    forecast->supply.gpus += now.gpus - known->gpus;
    *known = now;
}

/* A pod that shares GPUs is taken to free them all. */
static void count_evicted(struct forecast *forecast, const struct pod_list *pods, double sign)
{
    VECTOR_EACH (entry, pods) {
        const struct pod *pod = *entry;
        double *freed = &forecast->freed[pod->node->index * forecast->cluster->width];

        vector_add(forecast->cluster, freed, sign, pod->kind->request);
        if (pod->kind->share != NULL && pod->node->gpu_resource != NONE)
            freed[pod->node->gpu_resource] += sign * pod->kind->share->gpu_count;
        recount(forecast, pod->node);
    }
}

static const struct pod_kind *yardstick_of(const struct pod_list *pods)
{
    const struct pod_kind *largest = pods->items[0]->kind;

    VECTOR_EACH (pod, pods) {
        if (kind_whole_gpus((*pod)->kind) > kind_whole_gpus(largest))
            largest = (*pod)->kind;
    }
    return largest;
}

struct forecast *forecast_create(struct hunt *hunt)
{
    struct arena *arena = hunt->session->outer_scratch;
    struct cluster *cluster = hunt->session->cluster;
    struct forecast *forecast = ARENA_NEW(arena, struct forecast);

    *forecast = (struct forecast){
        .hunt = hunt,
        .cluster = cluster,
        .yardstick = yardstick_of(&hunt->step->pods),
        .takes_yardstick = ARENA_ARRAY(arena, bool, cluster->nodes.count),
        .is_uniform = true,
        .freed = ARENA_ARRAY(arena, double, cluster->nodes.count * cluster->width),
        .capacities = ARENA_ARRAY(arena, struct capacity, cluster->nodes.count),
        .kept.are_plain = true,
    };
    VECTOR_EACH (node, &cluster->nodes) {
        const struct verdict verdict =
            ask_node_filter(hunt->session->frame, forecast->yardstick, node);

        forecast->takes_yardstick[node->index] = !cause_is_incurable(verdict.cause);
        recount(forecast, node);
    }
    return forecast;
}

static void add_demand(const struct forecast *forecast, const struct pod *pod,
                       struct capacity *demand)
{
    demand->seats += pod->kind == forecast->yardstick;
    demand->gpus += kind_whole_gpus(pod->kind);
}

static bool meets(struct capacity supply, struct capacity demand)
{
    return supply.seats >= demand.seats && supply.gpus >= demand.gpus;
}

bool forecast_has_hope(struct forecast *forecast)
{
    const struct hunt *hunt = forecast->hunt;
    struct capacity demand = {0};
    size_t evicted = 0;

    VECTOR_EACH (pod, &hunt->step->pods)
        add_demand(forecast, *pod, &demand);
    while (evicted < hunt->candidates.count && !meets(forecast->supply, demand))
        count_evicted(forecast, &hunt->candidates.items[evicted++]->whole->pods, 1);

    const bool has_hope = meets(forecast->supply, demand);
    while (evicted > 0)
        count_evicted(forecast, &hunt->candidates.items[--evicted]->whole->pods, -1);
    return has_hope;
}

void forecast_lengthen(struct forecast *forecast, const struct pod *pod)
{
    const struct pod_ties *ties = cycle_ties(forecast->hunt->session, pod);

    add_demand(forecast, pod, &forecast->demand);
    forecast->is_uniform &= pod->kind == forecast->yardstick && kind_whole_gpus(pod->kind) > 0 &&
                            pod->kind->shape->n_host_ports == 0 && pod->failed_nodes.count == 0 &&
                            ties->own.count + ties->about.count == 0;
}

/* Its job loses all that it has, asks for just that again, and cannot have it without a whole GPU.
 */
static bool is_plain(const struct chunk *chunk)
{
    const struct bid *whole = chunk->candidate->whole;

    VECTOR_EACH (pod, &chunk->pods) {
        if ((*pod)->kind->share != NULL)
            return false;
    }
    return chunk->gpus > 0 && whole->active <= whole->min_pods && job_waiting(whole->job) == 0;
}

static void add_casualty(const struct forecast *forecast, struct arena *arena,
                         struct casualties *casualties, const struct chunk *chunk)
{
    struct bid comeback = *chunk->candidate->whole;

    casualties->are_plain = casualties->are_plain && is_plain(chunk);
    if (!casualties->are_plain)
        return;

    const size_t at =
        losses_add_piece(arena, &casualties->losses, comeback.job->queue, comeback.cost);
    comeback.active = 0;
    if (at == casualties->first_bids.count)
        VECTOR_PUSH(arena, &casualties->first_bids, comeback);
    else if (bids_compare(forecast->hunt->session->frame, &comeback,
                          &casualties->first_bids.items[at]) < 0)
        casualties->first_bids.items[at] = comeback;
}

void forecast_keep(struct forecast *forecast, const struct chunk *chunk)
{
    count_evicted(forecast, &chunk->pods, 1);
    add_casualty(forecast, forecast->hunt->session->outer_scratch, &forecast->kept, chunk);
}

void forecast_forget_kept(struct forecast *forecast)
{
    VECTOR_EACH (chunk, &forecast->hunt->kept)
        count_evicted(forecast, &(*chunk)->pods, -1);
    forecast->kept.losses.count = forecast->kept.first_bids.count = 0;
    forecast->kept.are_plain = true;
}

bool forecast_lacks_gpus(const struct forecast *forecast, double more_gpus)
{
    return forecast->supply.gpus + more_gpus < forecast->demand.gpus;
}

/* In the scratch arena. */
static struct casualties casualties_with(const struct forecast *forecast,
                                         const struct chunk_list *extra)
{
    struct arena *arena = forecast->hunt->session->scratch;
    struct casualties all = {.are_plain = forecast->kept.are_plain};

    for (size_t i = 0; i < forecast->kept.losses.count; i++) {
        VECTOR_PUSH(arena, &all.losses, forecast->kept.losses.items[i]);
        VECTOR_PUSH(arena, &all.first_bids, forecast->kept.first_bids.items[i]);
    }
    VECTOR_EACH (chunk, extra)
        add_casualty(forecast, arena, &all, *chunk);
    return all;
}

/* No bystander is a victim, since plain victims have no pod that waits. */
static bool prefix_goes_first(struct hunt *hunt, const struct casualties *casualties)
{
    hunt->visit++;

    struct jobs_order *order = trial_order(hunt);
    VECTOR_EACH (bid, &casualties->first_bids)
        jobs_order_push(order, bid);
    for (;;) {
        const struct bid *bid = jobs_order_pop(order);

        if (bid == &hunt->prefix || job_waiting(bid->job) == 0)
            return bid == &hunt->prefix;
    }
}

/* The queues' accounts are all that this needs of the evictions. */
static bool prefix_gets_its_turn(struct forecast *forecast, const struct casualties *casualties)
{
    struct hunt *hunt = forecast->hunt;

    VECTOR_EACH (loss, &casualties->losses)
        queue_add_cost(forecast->cluster, loss->queue, -1, loss->total, false);

    const bool gets_turn =
        ask_affordable(hunt->session->frame, hunt->prefix.job, hunt->prefix.cost) &&
        prefix_goes_first(hunt, casualties);
    VECTOR_EACH (loss, &casualties->losses)
        queue_add_cost(forecast->cluster, loss->queue, 1, loss->total, false);
    return gets_turn;
}

enum outlook forecast_trial(struct forecast *forecast, const struct chunk_list *extra,
                            struct loss_list *losses)
{
    VECTOR_EACH (chunk, extra)
        count_evicted(forecast, &(*chunk)->pods, 1);

    const struct capacity supply = forecast->supply;
    VECTOR_EACH (chunk, extra)
        count_evicted(forecast, &(*chunk)->pods, -1);
    forecast->hunt->budget -= (int64_t)extra->count;

    if (!meets(supply, forecast->demand))
        return OUTLOOK_NO_FIT;
    if (!forecast->is_uniform || supply.gpus > forecast->demand.gpus ||
        forecast->hunt->rules->losses == LOSSES_ARE_POOLED)
        return OUTLOOK_UNKNOWN;

    const struct casualties casualties = casualties_with(forecast, extra);
    if (!casualties.are_plain || !prefix_gets_its_turn(forecast, &casualties))
        return OUTLOOK_UNKNOWN;
    *losses = casualties.losses;
    return OUTLOOK_ALL_EVICTED;
}
