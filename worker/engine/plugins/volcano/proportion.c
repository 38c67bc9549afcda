/* Divides the cluster among the queues that have jobs, by their weights. A queue never exceeds its
 * part. */
#include "engine/plugins/volcano/shares.h"

/* The rounds converge quickly, but with tiny weights only in the limit. */
enum {
    ROUND_LIMIT = 10000
};

struct claimant {
    const struct queue *queue;
    double *requested;
    bool is_active;
};

struct claimants {
    VECTOR_OF(struct claimant);
};

static struct claimants find_claimants(const struct cluster *cluster, struct arena *arena)
{
    struct claimants claimants = {0};

    VECTOR_EACH (queue, &cluster->model->queues) {
        const struct job_list *jobs = &account_of(cluster, *queue)->jobs;
        if (jobs->count == 0)
            continue;

        double *requested = vector_new(cluster, arena);
        VECTOR_EACH (job, jobs) {
            VECTOR_EACH (pod, &(*job)->pods) {
                if ((*pod)->state == POD_PLACED || (*pod)->state == POD_PENDING)
                    vector_add(cluster, requested, 1, (*pod)->kind->request);
            }
        }
        VECTOR_PUSH(arena, &claimants, (struct claimant){*queue, requested, true});
    }
    return claimants;
}

/* Gives the queue its part of what is left, and adds what it has gained to `growth`. */
static void offer(const struct shares *shares, struct claimant *claimant, const double *left,
                  double part, double *growth)
{
    const struct portion *portion = portion_of(shares, claimant->queue);
    bool has_changed = false;

    for (size_t i = 0; i < shares->cluster->width; i++) {
        const double wanted = lesser(portion->ceiling[i], claimant->requested[i]);
        const double deserved =
            greater(portion->guarantee[i], lesser(portion->deserved[i] + left[i] * part, wanted));

        has_changed |= deserved != portion->deserved[i];
        growth[i] += deserved - portion->deserved[i];
        portion->deserved[i] = deserved;
    }
    claimant->is_active =
        has_changed && !vector_within(shares->cluster, claimant->requested, portion->deserved);
}

/* Returns whether another round is due. */
static bool share_out(const struct shares *shares, struct claimants *claimants, double *left,
                      double *growth)
{
    double weights = 0;
    bool has_changed = false;

    VECTOR_EACH (claimant, claimants)
        weights += claimant->is_active ? claimant->queue->weight : 0;
    if (weights == 0)
        return false;

    memset(growth, 0, shares->cluster->width * sizeof *growth);
    VECTOR_EACH (claimant, claimants) {
        if (claimant->is_active)
            offer(shares, claimant, left, claimant->queue->weight / weights, growth);
    }
    for (size_t i = 0; i < shares->cluster->width; i++) {
        const double rest = at_least_zero(left[i] - growth[i]);

        has_changed |= rest != left[i];
        left[i] = rest;
    }
    return has_changed && !vector_is_empty(shares->cluster, left);
}

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const struct cluster *cluster = session->cluster;
    struct shares *shares = ARENA_NEW(session->arena, struct shares);
    struct claimants claimants = find_claimants(cluster, session->scratch);
    double *left = vector_copy(cluster, session->scratch, cluster->total);
    double *growth = vector_new(cluster, session->scratch);

    (void)setup;
    *shares = shares_open(session, false);
    for (int round = 0; round < ROUND_LIMIT && share_out(shares, &claimants, left, growth); round++)
        ;
    return shares;
}

static double share_of(const struct shares *shares, const struct queue *queue)
{
    return vector_share(shares->cluster, shares_allocated(shares, queue),
                        portion_of(shares, queue)->deserved);
}

static int compare_queues(void *state, const void *a, const void *b)
{
    const int order = shares_compare_priority(a, b);

    if (order != 0)
        return order;

    const double share_of_a = share_of(state, a);
    const double share_of_b = share_of(state, b);
    return COMPARE(share_of_a, share_of_b);
}

static bool is_overused(void *state, const struct queue *queue, struct objection *why)
{
    const struct shares *shares = state;

    if (!vector_within(shares->cluster, portion_of(shares, queue)->deserved,
                       shares_allocated(shares, queue)))
        return false;
    *why = (struct objection){
        REASON_QUEUE_OVERUSED,
        .words = shares->cluster->nodes.count > 0
                     ? "its queue has all that it deserves, of every resource"
                     : "there is no node, so its queue deserves nothing",
    };
    return true;
}

static bool may_take(void *state, const struct pod *pod, struct objection *why)
{
    return shares_is_open(pod->job->queue, why) &&
           shares_can_take(state, pod->job->queue, pod->kind->request, PB_ENUM(LIMIT, DESERVED),
                           why);
}

/* The last may take its queue below what that deserves. */
static void yield_the_excess(void *state, struct sieve *sieve)
{
    struct shares *shares = state;

    running_totals_reset(&shares->remaining);
    for (size_t i = 0; i < sieve->candidates.count; i++) {
        const struct pod *pod = sieve->candidates.items[i];
        const struct queue *queue = pod->job->queue;
        double *remaining =
            running_total(&shares->remaining, queue->index, shares_allocated(shares, queue));

        sieve->yields[i] =
            !vector_within(shares->cluster, remaining, portion_of(shares, queue)->deserved);
        if (sieve->yields[i])
            vector_add(shares->cluster, remaining, -1, pod->kind->request);
    }
}

static enum vote vote_enqueue(void *state, const struct job *job, struct objection *why)
{
    return shares_vote_enqueue(state, job, why);
}

static void report_limits(void *state, const struct queue *queue, struct queue_limits *out)
{
    const struct portion *portion = portion_of(state, queue);

    *out = (struct queue_limits){portion->deserved, portion->ceiling, portion->deserved,
                                 share_of(state, queue)};
}

const struct plugin plugin_proportion = {
    .name = "proportion",
    .summary = "divides the cluster among queues by their weights",
    .open = open_plugin,
    .answers[ASK_QUEUE_ORDER].order = compare_queues,
    .answers[ASK_ENQUEUE].vote = vote_enqueue,
    .answers[ASK_OVERUSED].queue_test = is_overused,
    .answers[ASK_ALLOWED].pod_gate = may_take,
    .answers[ASK_ENTITLED].pod_gate = may_take,
    .answers[ASK_RECLAIMABLE].sieve = yield_the_excess,
    .answers[ASK_QUEUE_LIMITS].limits = report_limits,
    .tries_with_predicates = true,
};
