/* Dominant resource fairness: a job's share is the largest part that it has of any resource. */
#include "engine/plugins/volcano/drf_tree.h"
#include "engine/plugins/volcano/totals.h"

struct drf {
    struct session *session;
    struct running_totals remaining; /* by job */
    struct drf_tree *tree;           /* with hierarchy only */
};

static double share_of(const struct drf *drf, const double *allocated)
{
    return vector_share(drf->session->cluster, allocated, drf->session->cluster->total);
}

static int lower_share_first(void *state, const void *left, const void *right)
{
    const double a = share_of(state, ((const struct workload *)left)->job->allocated);
    const double b = share_of(state, ((const struct workload *)right)->job->allocated);

    return COMPARE(a, b);
}

static void yield_the_richer(void *state, struct sieve *sieve)
{
    const double margin = 1e-6;
    struct drf *drf = state;
    const struct cluster *cluster = drf->session->cluster;
    double *with_pod = vector_copy(cluster, drf->session->scratch, sieve->claimant->job->allocated);

    vector_add(cluster, with_pod, 1, sieve->claimant->kind->request);

    const double claimant_share = share_of(drf, with_pod);
    running_totals_reset(&drf->remaining);
    for (size_t i = 0; i < sieve->candidates.count; i++) {
        const struct pod *pod = sieve->candidates.items[i];
        double *remaining = running_total(&drf->remaining, pod->job->index, pod->job->allocated);

        vector_add(cluster, remaining, -1, pod->kind->request);
        sieve->yields[i] = claimant_share <= share_of(drf, remaining) + margin;
    }
}

static int compare_queues(void *state, const void *left, const void *right)
{
    return drf_tree_compare(((struct drf *)state)->tree, left, right);
}

/* Each is judged alone: with it gone and the claimant in, the claimant's queue must still lead. */
static void yield_by_hierarchy(void *state, struct sieve *sieve)
{
    struct drf *drf = state;
    struct undo_log *undo = &drf->session->undo;
    struct pod *claimant = drf->session->cluster->pods.items[sieve->claimant->index];
    const size_t start = undo_mark(undo);

    undo_move(undo, claimant, POD_RESERVED, NULL);
    for (size_t i = 0; i < sieve->candidates.count; i++) {
        struct pod *pod = sieve->candidates.items[i];
        const size_t mark = undo_mark(undo);

        undo_move(undo, pod, POD_EVICTED, pod->node);
        sieve->yields[i] = drf_tree_compare(drf->tree, claimant->job->queue, pod->job->queue) < 0;
        undo_rollback(undo, mark);
    }
    undo_rollback(undo, start);
}

static void *open_plugin(struct session *session, const struct setup *setup)
{
    struct drf *drf = ARENA_NEW(session->arena, struct drf);

    drf->session = session;
    drf->remaining =
        running_totals_create(session, session->cluster->jobs.count, session->cluster->width);
    if (switch_is_on(setup->switches, SWITCH_HIERARCHY))
        drf->tree = drf_tree_create(session->cluster);
    return drf;
}

const struct plugin plugin_drf = {
    .name = "drf",
    .summary = "jobs with the lower dominant share go first",
    .open = open_plugin,
    .answers[ASK_WORKLOAD_ORDER].order = lower_share_first,
    .answers[ASK_PREEMPTABLE].sieve = yield_the_richer,
    .answers[ASK_QUEUE_ORDER].order = compare_queues,
    .answers[ASK_RECLAIMABLE].sieve = yield_by_hierarchy,
    .knows_hierarchy = true,
    .only_with_hierarchy = QUESTION_BIT(ASK_QUEUE_ORDER) | QUESTION_BIT(ASK_RECLAIMABLE),
};
