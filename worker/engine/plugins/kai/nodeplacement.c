/* Packs or spreads by one resource: whole GPUs for a pod that wants any GPU, and else CPU. */
#include <math.h>

#include "base/golang.h"
#include "engine/placement/ask.h"
#include "engine/turns/spare.h"
#include "model/labels.h"
#include "model/node_recency.h"

enum {
    TOP_SCORE = 9
};

/* What will be idle of the resource that counts, side by side for the passes over all nodes. */
struct supplies {
    uint64_t time;  /* the cluster's node_clock, when they were last up to date */
    double *future; /* by node; NAN if it has none of the resource */
};

struct nodeplacement {
    const struct cluster *cluster;
    bool spreads_cpu;
    bool spreads_gpu;
    struct supplies cpus;
    struct supplies gpus;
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
        .cpus.future = ARENA_ARRAY(session->arena, double, session->cluster->nodes.count),
        .gpus.future = ARENA_ARRAY(session->arena, double, session->cluster->nodes.count),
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

static const double *futures_for(struct nodeplacement *placement, const struct pod_kind *kind)
{
    const struct cluster *cluster = placement->cluster;
    const bool wants_gpu = kind_wants_gpu(kind);
    struct supplies *supplies = wants_gpu ? &placement->gpus : &placement->cpus;

    EACH_NODE_CHANGED_SINCE (index, cluster, supplies->time) {
        const struct node *node = &cluster->nodes.items[index];
        const uint32_t resource = resource_for(cluster, wants_gpu, node);

        supplies->future[index] = resource != NONE ? node_future(node, resource) : NAN;
    }
    supplies->time = cluster->node_clock;
    return supplies->future;
}

/* The scale runs over all nodes that were looked at, whether the pod fits there or not. */
static void add_packing(void *state, const struct pod *pod, struct option_list *options)
{
    struct nodeplacement *placement = state;
    const struct cluster *cluster = placement->cluster;
    const double *futures = futures_for(placement, pod->kind);
    double least = HUGE_VAL;
    double most = 0;

    for (size_t i = 0; i < cluster->nodes.count; i++) {
        if (!isnan(futures[i]) && (options->among == NULL || options->among[i])) {
            least = lesser(least, futures[i]);
            most = greater(most, futures[i]);
        }
    }
    VECTOR_EACH (option, options) {
        const double future = futures[option->node - cluster->nodes.items];
        if (isnan(future) || most == 0)
            continue;

        const double above_least = future - least;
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
