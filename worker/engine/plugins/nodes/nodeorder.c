/* kube-scheduler's scores, each a whole number from 0 to 100, times a weight. */
#include <math.h>

#include "engine/placement/neighbours.h"

struct nodeorder {
    struct session *session;
    uint32_t gpu; /* the resource, or NO_NAME */
    double least_requested;
    double most_requested;
    double balanced;
    double image_locality;
    double node_affinity;
    double taints;
    double pod_affinity;
    double spread;
};

static const struct parameter parameters[] = {
    {"leastrequested.weight", PARAMETER_INTEGER, "1"},
    {"mostrequested.weight", PARAMETER_INTEGER, "0"},
    {"balancedresource.weight", PARAMETER_INTEGER, "1"},
    {"nodeaffinity.weight", PARAMETER_INTEGER, "2"},
    {"tainttoleration.weight", PARAMETER_INTEGER, "3"},
    {"podaffinity.weight", PARAMETER_INTEGER, "2"},
    {"podtopologyspread.weight", PARAMETER_INTEGER, "2"},
    {"imagelocality.weight", PARAMETER_INTEGER, "1"},
    {NULL},
};

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const struct arguments *arguments = &setup->arguments;
    struct nodeorder *order = ARENA_NEW(session->arena, struct nodeorder);

    *order = (struct nodeorder){
        .session = session,
        .gpu = names_find(&session->model->resources, "nvidia.com/gpu"),
        .least_requested = argument_number(arguments, "leastrequested.weight"),
        .most_requested = argument_number(arguments, "mostrequested.weight"),
        .balanced = argument_number(arguments, "balancedresource.weight"),
        .image_locality = argument_number(arguments, "imagelocality.weight"),
        .node_affinity = argument_number(arguments, "nodeaffinity.weight"),
        .taints = argument_number(arguments, "tainttoleration.weight"),
        .pod_affinity = argument_number(arguments, "podaffinity.weight"),
        .spread = argument_number(arguments, "podtopologyspread.weight"),
    };
    return order;
}

/* Of a number that is not negative. */
static double whole(double number)
{
    return (double)(int64_t)number;
}

static double fullness_scores(const struct nodeorder *order, const struct pod_kind *kind,
                              const struct node *node)
{
    const struct cluster *cluster = order->session->cluster;
    const uint32_t resources[] = {cluster->cpu, cluster->memory};
    const double assumed[] = {node->assumed_cpu + (double)kind->shape->assumed_cpu,
                              node->assumed_memory + (double)kind->shape->assumed_memory};
    double emptiness = 0;
    double fullness = 0;
    double counted = 0;

    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        const double allocatable = node->allocatable[resources[i]];
        const double requested =
            lesser(allocatable, at_least_zero(node->present[resources[i]] +
                                              kind->request[resources[i]] + assumed[i]));

        if (allocatable > 0) {
            emptiness += whole((allocatable - requested) * 100 / allocatable);
            fullness += whole(requested * 100 / allocatable);
            counted++;
        }
    }
    if (counted == 0)
        return 0;
    return order->least_requested * whole(emptiness / counted) +
           order->most_requested * whole(fullness / counted);
}

static double balance(const struct nodeorder *order, const struct pod_kind *kind,
                      const struct node *node)
{
    const struct cluster *cluster = order->session->cluster;
    const uint32_t resources[] = {cluster->cpu, cluster->memory, order->gpu};
    const size_t considered = order->gpu != NO_NAME && kind->request[order->gpu] > 0 ? 3 : 2;
    double parts[COUNT_OF(resources)];
    size_t count = 0;

    for (size_t i = 0; i < considered; i++) {
        const uint32_t resource = resources[i];

        if (node->allocatable[resource] > 0)
            parts[count++] =
                lesser(1, at_least_zero(node->present[resource] + kind->request[resource]) /
                              node->allocatable[resource]);
    }
    if (count < 3)
        return whole((1 - (count == 2 ? fabs(parts[0] - parts[1]) / 2 : 0)) * 100);

    const double mean = (parts[0] + parts[1] + parts[2]) / 3;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (parts[i] - mean) * (parts[i] - mean);
    return whole((1 - sqrt(squares / 3)) * 100);
}

static double image_locality(const struct nodeorder *order, const struct pod_kind *kind,
                             const struct node *node)
{
    const struct shape_fit *fit = node_index_fit(order->session->cycle->nodes, kind);
    const double mebibyte = 1024 * 1024;
    const double least = 23 * mebibyte;
    const double most = 1000 * mebibyte * (double)kind->shape->n_images;

    if (fit->image_bytes == NULL)
        return 0;
    return whole(100 * (lesser(most, greater(least, fit->image_bytes[node->index])) - least) /
                 (most - least));
}

static double score(void *state, const struct pod_kind *kind, const struct node *node)
{
    const struct nodeorder *order = state;
    double sum = 0;

    if (order->least_requested != 0 || order->most_requested != 0)
        sum += fullness_scores(order, kind, node);
    if (order->balanced != 0)
        sum += order->balanced * balance(order, kind, node);
    if (order->image_locality != 0)
        sum += order->image_locality * image_locality(order, kind, node);
    return sum;
}

/* Adds weight times each node's figure, on a scale on which the largest is 100. */
static void add_scaled(const uint32_t *figures, double weight, struct option_list *options)
{
    double most = 0;

    if (figures == NULL)
        return;
    VECTOR_EACH (option, options)
        most = greater(most, figures[option->node->index]);
    for (size_t i = 0; most > 0 && i < options->count; i++)
        options->items[i].score +=
            weight * whole(100.0 * figures[options->items[i].node->index] / most);
}

static bool ranking_applies(void *state, const struct pod *pod)
{
    const struct nodeorder *order = state;
    const struct shape_fit *fit = node_index_fit(order->session->cycle->nodes, pod->kind);

    return fit->preference != NULL || fit->soft_taints != NULL ||
           neighbours_matter(order->session, pod);
}

static void add_ranking(void *state, const struct pod *pod, struct option_list *options)
{
    const struct nodeorder *order = state;
    const struct shape_fit *fit = node_index_fit(order->session->cycle->nodes, pod->kind);

    add_scaled(fit->preference, order->node_affinity, options);
    add_scaled(fit->soft_taints, -order->taints, options);
    if (neighbours_matter(order->session, pod)) {
        affinity_score(order->session, pod, order->pod_affinity, options);
        spread_score(order->session, pod, order->spread, options);
    }
}

const struct plugin plugin_nodeorder = {
    .name = "nodeorder",
    .summary = "scores nodes as kube-scheduler does",
    .parameters = parameters,
    .open = open_plugin,
    .answers[ASK_NODE_SCORE].node_score = score,
    .answers[ASK_RANKING].ranking = &(const struct ranking){ranking_applies, add_ranking},
};
