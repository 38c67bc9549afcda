/* Each queue says what it deserves. It may borrow up to its ceiling, and reclaim up to what it
 * deserves. With hierarchy, limits hold at every level of the tree. */
#include "engine/plugins/volcano/shares.h"

struct capacity {
    struct shares shares;
    bool **named;         /* by queue and resource: it deserves an amount of it, be it 0 */
    double *first_shares; /* by queue: at the start of the cycle */
    int64_t reach;        /* how many levels above a queue are near to it */
    const char *flaw;     /* of the tree, for which all is refused; or NULL */
};

static const struct parameter parameters[] = {
    {"ancestorReclaimLevel", PARAMETER_INTEGER, "0"},
    {"capacity.DynamicResourceAllocationEnable", PARAMETER_BOOL},
    {"capacity.DRAConsumableCapacityEnable", PARAMETER_BOOL},
    {NULL},
};

static bool deserves_nothing(const struct capacity *capacity, const struct queue *queue)
{
    return vector_is_empty(capacity->shares.cluster,
                           portion_of(&capacity->shares, queue)->deserved);
}

static double share_now(const struct capacity *capacity, const struct queue *queue)
{
    const struct shares *shares = &capacity->shares;

    if (deserves_nothing(capacity, queue))
        return 1;
    return vector_share(shares->cluster, shares_allocated(shares, queue),
                        portion_of(shares, queue)->deserved);
}

static void set_deserved(struct capacity *capacity, const struct queue *queue)
{
    const struct cluster *cluster = capacity->shares.cluster;
    const double *stated = vector_of(cluster, queue->spec->allotment->deserved, -1);
    struct portion *portion = portion_of(&capacity->shares, queue);
    bool *named = ARENA_ARRAY(cluster->arena, bool, cluster->width);

    for (size_t i = 0; i < cluster->width; i++) {
        const bool is_basic = i == cluster->cpu || i == cluster->memory;

        portion->deserved[i] =
            greater(portion->guarantee[i],
                    capacity->shares.is_tree ? stated[i] : lesser(stated[i], portion->ceiling[i]));
        named[i] = portion->deserved[i] > 0 || (stated[i] >= 0 && !is_basic);
    }
    capacity->named[queue->index] = named;
    capacity->first_shares[queue->index] = share_now(capacity, queue);
}

static const char *find_flaw(const struct cluster *cluster)
{
    VECTOR_EACH (entry, &cluster->model->queues) {
        const struct queue *queue = *entry;
        if (queue->spec->allotment == NULL || queue->children.count == 0)
            continue;

        if (queue->spec->missing)
            return arena_printf(
                cluster->arena,
                "the queue tree is broken: the parent of %s is missing, or in a cycle",
                queue->children.items[0]->name);
        if (account_of(cluster, queue)->jobs.count > 0)
            return arena_printf(
                cluster->arena,
                "the queue tree is broken: %s is in the queue %s, which has children",
                account_of(cluster, queue)->jobs.items[0]->workload->key, queue->name);
    }
    return NULL;
}

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const bool is_tree = switch_is_on(setup->switches, SWITCH_HIERARCHY);
    const size_t queue_count = session->model->queues.count;
    struct capacity *capacity = ARENA_NEW(session->arena, struct capacity);

    *capacity = (struct capacity){
        .shares = shares_open(session, is_tree),
        .named = ARENA_ARRAY(session->arena, bool *, queue_count),
        .first_shares = ARENA_ARRAY(session->arena, double, queue_count),
        .reach = is_tree ? argument_integer(&setup->arguments, "ancestorReclaimLevel") : 0,
        .flaw = is_tree ? find_flaw(session->cluster) : NULL,
    };
    VECTOR_EACH (queue, &session->model->queues) {
        if ((*queue)->spec->allotment != NULL)
            set_deserved(capacity, *queue);
    }
    return capacity;
}

static bool is_sound(const struct capacity *capacity, struct objection *why)
{
    if (capacity->flaw != NULL)
        *why = (struct objection){REASON_QUEUE_TREE_BROKEN, .words = capacity->flaw};
    return capacity->flaw == NULL;
}

/* Volcano's quirk: a queue with children keeps the share that it had at the start. */
static double share_of(const struct capacity *capacity, const struct queue *queue)
{
    return capacity->shares.is_tree && queue->children.count > 0
               ? capacity->first_shares[queue->index]
               : share_now(capacity, queue);
}

static int compare_queues(void *state, const void *left, const void *right)
{
    const struct capacity *capacity = state;
    const struct queue *a = left;
    const struct queue *b = right;
    const int order = shares_compare_priority(a, b);

    if (order != 0 || a == b || capacity->flaw != NULL)
        return order;
    if (capacity->shares.is_tree && a->tree == b->tree) {
        const struct queue *meeting = queue_meeting_point(a, b);

        a = queue_branch_below(meeting, a);
        b = queue_branch_below(meeting, b);
    }

    const double share_of_a = share_of(capacity, a);
    const double share_of_b = share_of(capacity, b);
    if (share_of_a != share_of_b)
        return COMPARE(share_of_a, share_of_b);
    return COMPARE(deserves_nothing(capacity, a), deserves_nothing(capacity, b));
}

static int nearest_kin_first(const struct queue *claimant, const struct queue *a,
                             const struct queue *b)
{
    if (a->tree != claimant->tree || b->tree != claimant->tree)
        return 0;

    const uint32_t depth_of_a = queue_meeting_point(claimant, a)->depth;
    const uint32_t depth_of_b = queue_meeting_point(claimant, b)->depth;
    return COMPARE(depth_of_b, depth_of_a);
}

static enum vote vote_enqueue(void *state, const struct job *job, struct objection *why)
{
    struct capacity *capacity = state;

    return is_sound(capacity, why) ? shares_vote_enqueue(&capacity->shares, job, why) : VOTE_REJECT;
}

static bool is_allowed(void *state, const struct pod *pod, struct objection *why)
{
    const struct capacity *capacity = state;
    const struct shares *shares = &capacity->shares;

    if (!is_sound(capacity, why) || !shares_is_open(pod->job->queue, why))
        return false;
    for (const struct queue *queue = pod->job->queue; queue != NULL;
         queue = shares_above(shares, queue)) {
        if (!shares_can_take(shares, queue, pod->kind->request, PB_ENUM(LIMIT, CAPABILITY), why))
            return false;
    }
    return true;
}

/* The queue's ancestor at that distance, if it is near and not the root; else NULL. */
static const struct queue *near_ancestor(const struct capacity *capacity, const struct queue *queue,
                                         int64_t distance)
{
    if (distance > 0 && (distance > capacity->reach || distance >= queue->depth))
        return NULL;
    while (distance-- > 0)
        queue = queue->parent;
    return queue;
}

static bool is_owed_some(const struct shares *shares, const struct queue *queue,
                         const double *request)
{
    for (uint32_t i = 0; i < shares->cluster->width; i++) {
        if (vector_asks(shares->cluster, request, i) &&
            shares_allocated(shares, queue)[i] + request[i] <=
                portion_of(shares, queue)->deserved[i])
            return true;
    }
    return false;
}

static bool is_entitled(void *state, const struct pod *pod, struct objection *why)
{
    const struct capacity *capacity = state;
    const struct shares *shares = &capacity->shares;
    const double *request = pod->kind->request;
    const struct queue *queue = pod->job->queue;

    if (!is_sound(capacity, why) || !shares_is_open(queue, why) ||
        !shares_can_take(shares, queue, request, PB_ENUM(LIMIT, CAPABILITY), why))
        return false;
    for (int64_t distance = 0; (queue = near_ancestor(capacity, pod->job->queue, distance)) != NULL;
         distance++) {
        if (is_owed_some(shares, queue, request))
            return true;
    }
    if (shares_can_take(shares, pod->job->queue, request, PB_ENUM(LIMIT, DESERVED), why))
        *why = (struct objection){REASON_INSUFFICIENT_QUOTA, .words = "it requests nothing"};
    return false;
}

/* Whether the queue deserves none of anything in the request. */
static bool is_unclaimed(const struct capacity *capacity, const struct queue *queue,
                         const double *request)
{
    const double *deserved = portion_of(&capacity->shares, queue)->deserved;

    for (size_t i = 0; i < capacity->shares.cluster->width; i++) {
        if (request[i] > 0 && deserved[i] > 0)
            return false;
    }
    return true;
}

static double *remaining_in(struct capacity *capacity, const struct queue *queue)
{
    return running_total(&capacity->shares.remaining, queue->index,
                         shares_allocated(&capacity->shares, queue));
}

static bool can_spare(struct capacity *capacity, const struct queue *queue, const double *request)
{
    const struct cluster *cluster = capacity->shares.cluster;
    const double *remaining = remaining_in(capacity, queue);

    for (uint32_t i = 0; i < cluster->width; i++) {
        if (vector_asks(cluster, request, i) && capacity->named[queue->index][i] &&
            remaining[i] > portion_of(&capacity->shares, queue)->deserved[i])
            return true;
    }
    return is_unclaimed(capacity, queue, request);
}

static bool have_near_ancestor_in_common(const struct capacity *capacity, const struct queue *a,
                                         const struct queue *b)
{
    const struct queue *meeting = a->tree == b->tree ? queue_meeting_point(a, b) : NULL;

    return meeting != NULL && meeting->depth > 0 && a->depth - meeting->depth <= capacity->reach &&
           b->depth - meeting->depth <= capacity->reach;
}

static bool is_victim(struct capacity *capacity, const struct pod *claimant, const struct pod *pod)
{
    const struct cluster *cluster = capacity->shares.cluster;
    const struct queue *mine = claimant->job->queue;
    const struct queue *theirs = pod->job->queue;
    const double *request = pod->kind->request;
    const double *remaining = remaining_in(capacity, theirs);
    bool overlaps = false;

    for (uint32_t i = 0; i < cluster->width; i++) {
        overlaps |= vector_asks(cluster, request, i) && claimant->kind->request[i] > 0;
        if (portion_of(&capacity->shares, theirs)->guarantee[i] > remaining[i] - request[i])
            return false;
    }
    if (!overlaps || (is_unclaimed(capacity, theirs, request) &&
                      is_unclaimed(capacity, mine, claimant->kind->request) &&
                      have_near_ancestor_in_common(capacity, mine, theirs)))
        return false;

    const struct queue *queue;
    for (int64_t distance = 0; (queue = near_ancestor(capacity, theirs, distance)) != NULL;
         distance++) {
        if (queue != near_ancestor(capacity, mine, distance) &&
            !can_spare(capacity, queue, request))
            return false;
    }
    return true;
}

static void yield_the_borrowed(void *state, struct sieve *sieve)
{
    struct capacity *capacity = state;
    const struct shares *shares = &capacity->shares;

    running_totals_reset(&capacity->shares.remaining);
    for (size_t i = 0; i < sieve->candidates.count && capacity->flaw == NULL; i++) {
        const struct pod *pod = sieve->candidates.items[i];

        sieve->yields[i] = is_victim(capacity, sieve->claimant, pod);
        for (const struct queue *queue = pod->job->queue; sieve->yields[i] && queue != NULL;
             queue = shares_above(shares, queue))
            vector_add(shares->cluster, remaining_in(capacity, queue), -1, pod->kind->request);
    }
}

static void report_limits(void *state, const struct queue *queue, struct queue_limits *out)
{
    const struct capacity *capacity = state;
    const struct portion *portion = portion_of(&capacity->shares, queue);

    *out = (struct queue_limits){portion->deserved, portion->ceiling, portion->ceiling,
                                 share_of(capacity, queue), capacity->shares.is_tree};
}

const struct plugin plugin_capacity = {
    .name = "capacity",
    .summary = "queues borrow up to a ceiling, and reclaim what they deserve",
    .parameters = parameters,
    .open = open_plugin,
    .answers[ASK_QUEUE_ORDER].order = compare_queues,
    .answers[ASK_VICTIM_QUEUE_ORDER].victim_queue_order = nearest_kin_first,
    .answers[ASK_ENQUEUE].vote = vote_enqueue,
    .answers[ASK_ALLOWED].pod_gate = is_allowed,
    .answers[ASK_ENTITLED].pod_gate = is_entitled,
    .answers[ASK_RECLAIMABLE].sieve = yield_the_borrowed,
    .answers[ASK_QUEUE_LIMITS].limits = report_limits,
    .knows_hierarchy = true,
    .only_with_hierarchy = QUESTION_BIT(ASK_VICTIM_QUEUE_ORDER),
    .tries_with_predicates = true,
};
