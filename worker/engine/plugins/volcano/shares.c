#include "engine/plugins/volcano/shares.h"

#include <math.h>

static bool has_allotment(const struct queue *queue)
{
    return queue->spec->allotment != NULL;
}

static bool has_its_minimum_placed(const struct job *job)
{
    uint32_t placed = 0;

    VECTOR_EACH (pod, &job->pods)
        placed += (*pod)->state == POD_PLACED;
    return placed >= job->spec->min_pods;
}

void shares_add_promise(const struct cluster *cluster, const struct job *job, bool in_full,
                        double *sum)
{
    const bool is_inqueue = job->spec->phase == PB_ENUM(GROUP_PHASE, INQUEUE);
    const bool is_running =
        job->spec->phase == PB_ENUM(GROUP_PHASE, RUNNING) && has_its_minimum_placed(job);

    for (size_t i = 0;
         job->min_resources != NULL && (is_inqueue || is_running) && i < cluster->width; i++) {
        double owed = job->min_resources[i] - (in_full && is_inqueue ? 0 : job->allocated[i]);

        VECTOR_EACH (pod, &job->pods) {
            if ((*pod)->spec->gated && (*pod)->state == POD_PENDING)
                owed -= (*pod)->kind->request[i];
        }
        sum[i] += at_least_zero(owed);
    }
}

static void add_job(struct shares *shares, const struct job *job)
{
    const struct cluster *cluster = shares->cluster;

    for (const struct queue *queue = job->queue; queue != NULL;
         queue = shares_above(shares, queue)) {
        struct portion *portion = portion_of(shares, queue);

        shares_add_promise(cluster, job, false, portion->promised);
        for (size_t i = 0; i < cluster->width; i++)
            portion->elastic[i] += at_least_zero(
                job->allocated[i] - (job->min_resources != NULL ? job->min_resources[i] : 0));
    }
}

/* What is left of `whole` after all guarantees, and the queue's own on top; at most `capability`.
 */
static void set_ceiling(const struct cluster *cluster, struct portion *portion, const double *whole,
                        const double *guarantees, const double *capability)
{
    for (size_t i = 0; i < cluster->width; i++)
        portion->ceiling[i] =
            lesser(at_least_zero(whole[i] - guarantees[i]) + portion->guarantee[i], capability[i]);
}

/* A capability of 0 is no limit on cpu or memory. */
static double *capability_of(const struct cluster *cluster, const struct queue *queue,
                             const double *inherited)
{
    double *capability = vector_of(cluster, queue->spec->allotment->capability, -1);

    for (size_t i = 0; i < cluster->width; i++) {
        const bool is_basic = i == cluster->cpu || i == cluster->memory;

        if (capability[i] < 0 || (capability[i] == 0 && is_basic))
            capability[i] = inherited[i];
    }
    return capability;
}

static void set_flat_ceilings(struct shares *shares)
{
    const struct cluster *cluster = shares->cluster;
    const struct queue_list *queues = &cluster->model->queues;
    const double *unlimited = vector_of(cluster, NULL, INFINITY);
    double *guarantees = vector_new(cluster, cluster->arena);

    VECTOR_EACH (queue, queues) {
        if (has_allotment(*queue))
            vector_add(cluster, guarantees, 1, portion_of(shares, *queue)->guarantee);
    }
    VECTOR_EACH (queue, queues) {
        if (has_allotment(*queue))
            set_ceiling(cluster, portion_of(shares, *queue), cluster->total, guarantees,
                        capability_of(cluster, *queue, unlimited));
    }
}

static void hand_down_ceilings(struct shares *shares, const struct queue *parent,
                               const double *capability)
{
    const struct cluster *cluster = shares->cluster;
    double *guarantees = vector_new(cluster, cluster->arena);

    VECTOR_EACH (child, &parent->children)
        vector_add(cluster, guarantees, 1, portion_of(shares, *child)->guarantee);
    VECTOR_EACH (child, &parent->children) {
        const double *own = capability_of(cluster, *child, capability);

        set_ceiling(cluster, portion_of(shares, *child), portion_of(shares, parent)->ceiling,
                    guarantees, own);
        hand_down_ceilings(shares, *child, own);
    }
}

/* The nodes play no part: a root with no capability has no limit, and one with any has 0 of what it
 * leaves out. */
static void set_tree_ceilings(struct shares *shares)
{
    VECTOR_EACH (tree, &shares->cluster->model->trees) {
        const struct queue *root = tree->nodes.items[0];
        if (!has_allotment(root))
            continue;

        const pb_amounts *given = root->spec->allotment->capability;
        const bool is_limited = given != NULL && given->n_amounts > 0;
        portion_of(shares, root)->ceiling =
            vector_of(shares->cluster, given, is_limited ? 0 : INFINITY);
        hand_down_ceilings(shares, root, portion_of(shares, root)->ceiling);
    }
}

struct shares shares_open(struct session *session, bool is_tree)
{
    const struct cluster *cluster = session->cluster;
    const struct queue_list *queues = &session->model->queues;
    struct shares shares = {
        .session = session,
        .cluster = cluster,
        .is_tree = is_tree,
        .portions = ARENA_ARRAY(session->arena, struct portion, queues->count),
        .remaining = running_totals_create(session, queues->count, cluster->width),
    };

    VECTOR_EACH (queue, queues) {
        if (has_allotment(*queue))
            *portion_of(&shares, *queue) = (struct portion){
                .guarantee = vector_of(cluster, (*queue)->spec->allotment->guarantee, 0),
                .ceiling = vector_new(cluster, session->arena),
                .deserved = vector_new(cluster, session->arena),
                .promised = vector_new(cluster, session->arena),
                .elastic = vector_new(cluster, session->arena),
            };
    }
    VECTOR_EACH (job, &cluster->jobs)
        add_job(&shares, *job);
    if (is_tree)
        set_tree_ceilings(&shares);
    else
        set_flat_ceilings(&shares);
    return shares;
}

bool shares_is_open(const struct queue *queue, struct objection *why)
{
    if (queue->spec->stopped)
        *why = (struct objection){REASON_QUEUE_STOPPED, .words = "its queue is not open"};
    return !queue->spec->stopped;
}

bool request_stays_within(const struct cluster *cluster, const double *request, const double *used,
                          const double *bound, struct objection *why)
{
    for (uint32_t i = 0; i < cluster->width; i++) {
        if (!vector_asks(cluster, request, i) || used[i] + request[i] <= bound[i])
            continue;
        *why = (struct objection){
            .reason = REASON_INSUFFICIENT_QUOTA,
            .limit = why->limit,
            .limit_at = why->limit_at,
            .resource = names_text(&cluster->model->resources, i),
            .need = request[i],
            .free = bound[i] - used[i],
            .capacity = bound[i],
        };
        return false;
    }
    return true;
}

bool shares_can_take(const struct shares *shares, const struct queue *queue, const double *request,
                     Berth__V1__Limit limit, struct objection *why)
{
    const struct portion *portion = portion_of(shares, queue);

    why->limit = limit;
    why->limit_at = queue->name;
    return request_stays_within(
        shares->cluster, request, shares_allocated(shares, queue),
        limit == PB_ENUM(LIMIT, DESERVED) ? portion->deserved : portion->ceiling, why);
}

static bool can_promise(const struct shares *shares, const struct queue *queue,
                        const double *minimum, struct objection *why)
{
    const struct cluster *cluster = shares->cluster;
    const struct portion *portion = portion_of(shares, queue);
    struct arena *scratch = shares->session->scratch;
    const struct arena_mark mark = arena_mark(scratch);
    double *committed = vector_copy(cluster, scratch, shares_allocated(shares, queue));

    vector_add(cluster, committed, 1, portion->promised);
    vector_add(cluster, committed, -1, portion->elastic);
    why->limit = PB_ENUM(LIMIT, CAPABILITY);
    why->limit_at = queue->name;

    const bool fits = request_stays_within(cluster, minimum, committed, portion->ceiling, why);
    arena_rewind(scratch, mark);
    return fits;
}

enum vote shares_vote_enqueue(struct shares *shares, const struct job *job, struct objection *why)
{
    if (!shares_is_open(job->queue, why))
        return VOTE_REJECT;
    for (const struct queue *queue = job->queue; queue != NULL;
         queue = shares_above(shares, queue)) {
        if (!can_promise(shares, queue, job->min_resources, why))
            return VOTE_REJECT;
    }

    /* As in Volcano, the promise stands even if a later plugin rejects the job. */
    for (const struct queue *queue = job->queue; queue != NULL; queue = shares_above(shares, queue))
        vector_add(shares->cluster, portion_of(shares, queue)->promised, 1, job->min_resources);
    return VOTE_PERMIT;
}
