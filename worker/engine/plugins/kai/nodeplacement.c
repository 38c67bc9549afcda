/* Packs or spreads by one resource: whole GPUs for a pod that wants any GPU, and else CPU. */
#include <math.h>

#include "base/golang.h"
#include "engine/placement/ask.h"
#include "engine/turns/spare.h"
#include "model/labels.h"

enum {
    TOP_SCORE = 9
};

struct nodeplacement {
    const struct cluster *cluster;
    bool spreads_cpu;
    bool spreads_gpu;
};

static const struct parameter parameters[] = {
    {"cpu", PARAMETER_TEXT, "binpack", "binpack spread"},
    {"gpu", PARAMETER_TEXT, "binpack", "binpack spread"},
    {NULL},
};

static void *open_plugin(struct session *session, const struct setup *setup)
{
    struct nodeplacement *placement = ARENA_NEW(session->arena, struct nodeplacement);

    *placement = (struct nodeplacement){
        .cluster = session->cluster,
        .spreads_cpu = text_equal(argument_text(&setup->arguments, "cpu"), "spread"),
        .spreads_gpu = text_equal(argument_text(&setup->arguments, "gpu"), "spread"),
    };
    return placement;
}

static bool spreads(const struct nodeplacement *placement, const struct pod_kind *kind)
{
    return kind_wants_gpu(kind) ? placement->spreads_gpu : placement->spreads_cpu;
}

/* NONE if the node has none of it. */
static uint32_t resource_for(const struct cluster *cluster, bool wants_gpu, const struct node *node)
{
    if (wants_gpu)
        return node->gpu_resource;
    return node->allocatable[cluster->cpu] > 0 ? cluster->cpu : NONE;
}

static double score_spread(void *state, const struct pod_kind *kind, const struct node *node)
{
    const struct nodeplacement *placement = state;
    const uint32_t resource = resource_for(placement->cluster, kind_wants_gpu(kind), node);

    if (!spreads(placement, kind) || resource == NONE)
        return 0;

    const char *label =
        labels_get(node->spec->labels, node->spec->n_labels, "nvidia.com/gpu.count");
    double capacity = node->allocatable[resource];
    int64_t count;

    if (kind_wants_gpu(kind) && label != NULL && go_parse_integer(label, &count))
        capacity = (double)count;
    return capacity > 0 ? node_future(node, resource) / capacity : 0;
}

static bool packs(void *state, const struct pod *pod)
{
    return !spreads(state, pod->kind);
}

/* The scale runs over all nodes that were looked at, whether the pod fits there or not. */
static void add_packing(void *state, const struct pod *pod, struct option_list *options)
{
    const struct cluster *cluster = ((const struct nodeplacement *)state)->cluster;
    const bool wants_gpu = kind_wants_gpu(pod->kind);
    double least = HUGE_VAL;
    double most = 0;

    VECTOR_EACH (node, &cluster->nodes) {
        const uint32_t resource = resource_for(cluster, wants_gpu, node);

        if (resource != NONE && (options->among == NULL || options->among[node->index])) {
            least = lesser(least, node_future(node, resource));
            most = greater(most, node_future(node, resource));
        }
    }
    VECTOR_EACH (option, options) {
        const uint32_t resource = resource_for(cluster, wants_gpu, option->node);
        if (resource == NONE || most == 0)
            continue;

        const double above_least = node_future(option->node, resource) - least;
        option->score += least == most ? TOP_SCORE : TOP_SCORE * (1 - above_least / (most - least));
    }
}

const struct plugin plugin_nodeplacement = {
    .name = "nodeplacement",
    .summary = "packs pods onto the fullest nodes, or spreads them",
    .parameters = parameters,
    .open = open_plugin,
    .answers[ASK_NODE_SCORE].node_score = score_spread,
    .answers[ASK_RANKING].ranking = &(const struct ranking){packs, add_packing},
};
