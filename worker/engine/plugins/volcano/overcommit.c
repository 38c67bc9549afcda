/* Lets jobs into their queues while the minima of all that wait there fit in what the nodes have
 * left, and a margin. */
#include "engine/plugins/volcano/shares.h"

struct overcommit {
    const struct cluster *cluster;
    double *bound;
    double *committed; /* used on nodes, or promised */
};

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const struct cluster *cluster = session->cluster;
    const double factor = argument_number(&setup->arguments, "overcommit-factor");
    const double usual_factor = 1.2;
    struct overcommit *overcommit = ARENA_NEW(session->arena, struct overcommit);

    *overcommit = (struct overcommit){cluster, vector_new(cluster, session->arena),
                                      vector_new(cluster, session->arena)};
    vector_add(cluster, overcommit->bound, factor >= 1 ? factor : usual_factor, cluster->total);
    VECTOR_EACH (node, &cluster->nodes)
        vector_add(cluster, overcommit->committed, 1, node->used);
    VECTOR_EACH (job, &cluster->jobs)
        shares_add_promise(cluster, *job, true, overcommit->committed);
    return overcommit;
}

static enum vote vote_enqueue(void *state, const struct job *job, struct objection *why)
{
    const struct overcommit *overcommit = state;

    why->limit = PB_ENUM(LIMIT, CLUSTER);
    why->limit_at = "";
    if (request_stays_within(overcommit->cluster, job->min_resources, overcommit->committed,
                             overcommit->bound, why))
        return VOTE_PERMIT;
    if (overcommit->cluster->nodes.count == 0)
        why->words = "there is no node";
    return VOTE_REJECT;
}

static void note_enqueued(void *state, const struct job *job)
{
    struct overcommit *overcommit = state;

    if (job->min_resources != NULL)
        vector_add(overcommit->cluster, overcommit->committed, 1, job->min_resources);
}

const struct plugin plugin_overcommit = {
    .name = "overcommit",
    .summary = "lets in no more than the nodes could hold, and a margin",
    .parameters =
        (const struct parameter[]){{"overcommit-factor", PARAMETER_NUMBER, "1.2"}, {NULL}},
    .open = open_plugin,
    .answers[ASK_ENQUEUE].vote = vote_enqueue,
    .answers[TELL_ENQUEUED].notice = note_enqueued,
};
