/* KAI's scores that are all or nothing. Each outweighs the sum of all that are smaller, down to
 * `nodeplacement`, which gives at most 9. */
#include "engine/placement/fit.h"
#include "engine/placement/neighbours.h"
#include "engine/turns/spare.h"

enum {
    SCORE_RESOURCE_TYPE = 10,
    SCORE_AVAILABLE = 100,
    SCORE_SHARED_GPU = 1000,
    SCORE_POD_AFFINITY = 100000, /* for each of Kubernetes' points */
    SCORE_NOMINATED = 1000000,
};

static double score_resource_type(void *state, const struct pod_kind *kind, const struct node *node)
{
    (void)state;
    return !kind_wants_gpu(kind) && node->gpu_count == 0 ? SCORE_RESOURCE_TYPE : 0;
}

const struct plugin plugin_resourcetype = {
    .name = "resourcetype",
    .summary = "pods that want no GPU prefer nodes that have none",
    .answers[ASK_NODE_SCORE].node_score = score_resource_type,
};

static double score_availability(void *state, const struct pod_kind *kind, const struct node *node)
{
    const struct session *session = state;

    return kind_fits_idle(session->cluster, kind, node) ? SCORE_AVAILABLE : 0;
}

const struct plugin plugin_nodeavailability = {
    .name = "nodeavailability",
    .summary = "prefers nodes where nobody has to leave first",
    .answers[ASK_NODE_SCORE].node_score = score_availability,
};

/* As in KAI, a pod that wants no GPU fits on every shared one. */
static double score_sharing(void *state, const struct pod_kind *kind, const struct node *node)
{
    const int64_t part = kind->share != NULL ? gpu_part(kind, node) : 0;

    (void)state;
    if (kind_whole_gpus(kind) > 0)
        return 0;
    VECTOR_EACH (gpu, &node->shared_gpus) {
        if (gpu_has_room(*gpu, node, part))
            return SCORE_SHARED_GPU;
    }
    return 0;
}

const struct plugin plugin_gpusharingorder = {
    .name = "gpusharingorder",
    .summary = "prefers nodes that have room on a GPU that is shared already",
    .answers[ASK_NODE_SCORE].node_score = score_sharing,
};

static bool has_neighbours(void *session, const struct pod *pod)
{
    return neighbours_matter(session, pod);
}

static void add_affinity(void *session, const struct pod *pod, struct option_list *options)
{
    affinity_score(session, pod, SCORE_POD_AFFINITY, options);
}

const struct plugin plugin_podaffinity = {
    .name = "podaffinity",
    .summary = "scores preferred affinity between pods",
    .answers[ASK_RANKING].ranking = &(const struct ranking){has_neighbours, add_affinity},
};

static bool is_nominated(void *session, const struct pod *pod)
{
    return fit_nominated(session, pod) != NULL;
}

static void add_nomination(void *session, const struct pod *pod, struct option_list *options)
{
    const struct node *nominated = fit_nominated(session, pod);

    VECTOR_EACH (option, options) {
        if (option->node == nominated)
            option->score += SCORE_NOMINATED;
    }
}

const struct plugin plugin_nominatednode = {
    .name = "nominatednode",
    .summary = "prefers the node that the pod is nominated for",
    .answers[ASK_RANKING].ranking = &(const struct ranking){is_nominated, add_nomination},
};
