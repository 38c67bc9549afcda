/* Puts a pod where it adds least to the capacity that is expected to stay unused, if pods like the
 * cluster's own keep coming. docs/packing.md explains the terms, and how little their weights
 * matter. Losses are in thousandths of a GPU. */
#include <math.h>

#include "engine/placement/ask.h"
#include "engine/plugins/berth/remainders.h"
#include "engine/plugins/berth/slots.h"
#include "model/gpus.h"

/* GPUs that are lost to large pods still serve small ones, which waste a little of them. */
#define SLOT_WEIGHT 0.04

/* Of spreading GPUs over nodes, against wasting them. */
#define GPU_SPREAD_WEIGHT 0.01

/* Of spreading CPU and memory over nodes, against stranding them. */
#define HOST_SPREAD_WEIGHT 0.05

/* What the CPU of an average node counts for. It decides only between nodes that are otherwise
 * alike, as are those without GPUs. */
#define HOST_LOSS 10.0

/* A node on which nothing is lost scores 100, and one on which a whole GPU is lost scores 0. */
#define BEST_SCORE 100.0

struct node_state {
    uint64_t changes; /* the node's, when the rest was worked out */
    struct vacancy vacancy;
    double loss;
};

struct packing {
    struct session *session;
    double weight;
    struct mix mix;
    struct slots slots;
    struct remainders *remainders; /* NULL until a share is scored */
    struct appetite gpu_for_cpu;
    struct appetite gpu_for_memory;
    struct appetite cpu_for_memory;
    struct cost per_node; /* 1 over the size of an average node; 0 for what no node has */
    struct node_state *nodes;
};

static const struct parameter parameters[] = {
    {"packing.weight", PARAMETER_INTEGER, "1"},
    {NULL},
};

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const struct cluster *cluster = session->cluster;
    struct packing *packing = ARENA_NEW(session->arena, struct packing);
    struct cost all_nodes = {0};
    struct cost gpu_nodes = {0};

    VECTOR_EACH (node, &cluster->nodes) {
        const struct cost size = vacancy_node_size(cluster, node);

        all_nodes = cost_add(all_nodes, 1, size);
        if (size.of[COST_GPU] > 0)
            gpu_nodes = cost_add(gpu_nodes, 1, size);
    }
    for (size_t i = 0; i < COST_WIDTH; i++) {
        if (all_nodes.of[i] > 0)
            packing->per_node.of[i] = (double)cluster->nodes.count / all_nodes.of[i];
    }
    packing->session = session;
    packing->weight = argument_number(&setup->arguments, "packing.weight");
    packing->mix = mix_learn(cluster, session->arena);
    packing->slots = slots_price(cluster, &packing->mix, session->arena);
    packing->gpu_for_cpu = mix_appetite(&packing->mix, COST_GPU, COST_CPU, gpu_nodes);
    packing->gpu_for_memory = mix_appetite(&packing->mix, COST_GPU, COST_MEMORY, gpu_nodes);
    packing->cpu_for_memory = mix_appetite(&packing->mix, COST_CPU, COST_MEMORY, all_nodes);
    packing->nodes = ARENA_ARRAY(session->arena, struct node_state, cluster->nodes.count);
    return packing;
}

/* How much of what is free will stay so because what it needs runs out first. This is Scarf's bound
 * on the expected shortfall, which holds for every distribution of that mean and variance. */
static double stranded(const struct appetite *appetite, const struct vacancy *vacancy)
{
    if (appetite->reach == 0)
        return 0;

    const double free = vacancy->free.of[appetite->used];
    const double excess = free - vacancy->free.of[appetite->needed] * appetite->reach;

    return (excess + sqrt(excess * excess + appetite->variance * free)) / 2;
}

/* It rises fastest on a large node that is empty, and slowest on one that is nearly full. */
static double spread(const struct vacancy *vacancy, size_t resource)
{
    const double size = vacancy->size.of[resource];

    return sqrt(size * at_least_zero(size - vacancy->free.of[resource]));
}

static double host_loss(const struct packing *packing, const struct vacancy *vacancy)
{
    const double *per_node = packing->per_node.of;
    const double spreading = spread(vacancy, COST_CPU) * per_node[COST_CPU] +
                             spread(vacancy, COST_MEMORY) * per_node[COST_MEMORY];

    return HOST_LOSS * (stranded(&packing->cpu_for_memory, vacancy) * per_node[COST_CPU] +
                        HOST_SPREAD_WEIGHT * spreading);
}

/* All but the remainders of its GPUs. */
static double node_loss(const struct packing *packing, const struct vacancy *vacancy)
{
    const double stranded_gpus = greater(stranded(&packing->gpu_for_cpu, vacancy),
                                         stranded(&packing->gpu_for_memory, vacancy));

    return stranded_gpus - SLOT_WEIGHT * slots_wanted(&packing->slots, vacancy) +
           GPU_SPREAD_WEIGHT * spread(vacancy, COST_GPU) + host_loss(packing, vacancy);
}

/* By a pod that takes or opens that many whole GPUs. */
static double node_loss_added(struct packing *packing, const struct node *node, struct cost pod,
                              double whole_gpus)
{
    const struct cluster *cluster = packing->session->cluster;
    struct node_state *state = &packing->nodes[node->index];

    if (state->changes != cluster->node_changes[node->index]) {
        state->changes = cluster->node_changes[node->index];
        state->vacancy = vacancy_of(cluster, node);
        state->loss = node_loss(packing, &state->vacancy);
    }

    const struct vacancy after = vacancy_after(state->vacancy, pod, whole_gpus);
    return node_loss(packing, &after) - state->loss;
}

/* By a share on that GPU, or on a whole one if it is NULL. A pod that shares several GPUs is judged
 * as if all were like this one. */
static double share_loss_added(struct packing *packing, const struct pod_kind *kind,
                               const struct node *node, const struct gpu *gpu)
{
    if (packing->remainders == NULL) {
        packing->remainders = ARENA_NEW(packing->session->arena, struct remainders);
        remainders_price(&packing->mix, packing->remainders);
    }

    const double *loss = packing->remainders->loss;
    const double count = kind->share->gpu_count;
    const int part = vacancy_part(kind, node);
    const int free = gpu != NULL ? vacancy_on_gpu(gpu, node) : WHOLE_GPU;
    /* A share in MiB may fit, and yet round to more than is free. */
    const int left = free > part ? free - part : 0;
    struct cost pod = kind->cost;

    pod.of[COST_GPU] = count * part;
    return count * (loss[left] - loss[free]) +
           node_loss_added(packing, node, pod, gpu != NULL ? 0 : count);
}

/* The node has room. */
static double least_loss_added(struct packing *packing, const struct pod_kind *kind,
                               const struct node *node)
{
    if (kind->share == NULL)
        return node_loss_added(packing, node, kind->cost, kind_whole_gpus(kind));

    const int64_t part = gpu_part(kind, node);
    double least = INFINITY;

    if (node_future_gpus(node) > 0)
        least = share_loss_added(packing, kind, node, NULL);
    VECTOR_EACH (gpu, &node->shared_gpus) {
        if (gpu_has_room(*gpu, node, part))
            least = lesser(least, share_loss_added(packing, kind, node, *gpu));
    }
    return least;
}

static double score_of(const struct packing *packing, double loss)
{
    return packing->weight * BEST_SCORE * (1 - loss / WHOLE_GPU);
}

static double score_node(void *state, const struct pod_kind *kind, const struct node *node)
{
    if (node_room_for(node, kind) == ROOM_NONE)
        return 0;
    return score_of(state, least_loss_added(state, kind, node));
}

static double score_gpu(void *state, const struct pod_kind *kind, const struct node *node,
                        const struct gpu *gpu)
{
    return score_of(state, share_loss_added(state, kind, node, gpu));
}

const struct plugin plugin_packing = {
    .name = "packing",
    .summary = "a pod goes where it leaves the least that pods like the others could not use",
    .parameters = parameters,
    .open = open_plugin,
    .answers[ASK_NODE_SCORE].node_score = score_node,
    .answers[ASK_GPU_SCORE].gpu_score = score_gpu,
};
