/* Packs or spreads, resource by resource; steers pods away from nodes that have scarce resources
 * (`sra`); and keeps cpu and memory free beside idle ones (`proportional`). */
#include "engine/placement/ask.h"
#include "engine/plugins/nodes/resource_list.h"

struct strategy {
    double weight; /* 0 for a resource that does not count */
    bool packs;
};

struct scarce {
    uint32_t resource; /* NO_NAME if the cluster has none of it */
    double weight;
};

/* What must stay idle for each idle unit of a resource. */
struct escort {
    uint32_t resource;
    double cpu;
    double memory;
};

struct strategies {
    const struct cluster *cluster;
    double weight;
    struct strategy *of_resource;
    double scarcity_weight;
    VECTOR(struct scarce) scarce;
    VECTOR(struct escort) escorts;
};

static const struct parameter parameters[] = {
    {"resourceStrategyFitWeight", PARAMETER_INTEGER, "10"},
    {"resources", PARAMETER_MAP,
     "{cpu: {type: LeastAllocated, weight: 1}, memory: {type: LeastAllocated, weight: 1}}"},
    {"sra", PARAMETER_MAP},
    {"proportional", PARAMETER_MAP},
    {NULL},
};

/* Of the maps within those. */
static const struct parameter inner_parameters[] = {
    {"type", PARAMETER_TEXT, .choices = "LeastAllocated MostAllocated"},
    {"weight", PARAMETER_INTEGER, "1"},
    {"enable", PARAMETER_BOOL},
    {"resources", PARAMETER_TEXT},
    {"resourceWeight", PARAMETER_MAP},
    {"resourceProportion", PARAMETER_MAP},
    {NULL},
};

static const struct parameter any_weight[] = {{"*", PARAMETER_NUMBER, "1"}, {NULL}};
static const struct parameter any_proportion[] = {{"*", PARAMETER_NUMBER, "0"}, {NULL}};

static double positive(double weight)
{
    return weight > 0 ? weight : 1;
}

/* Its own entry, or else that with the longest prefix before a final `*`. */
static const struct value *entry_for(const struct value *resources, const char *name)
{
    const struct value *best = value_get(resources, name);
    size_t best_stem = 0;

    for (uint32_t i = 0; i < resources->count && value_get(resources, name) == NULL; i++) {
        const char *pattern = resources->items[i].key;
        const size_t stem = strcspn(pattern, "*");

        if (stem > best_stem && text_equal(pattern + stem, "*") &&
            strncmp(pattern, name, stem) == 0) {
            best = &resources->items[i];
            best_stem = stem;
        }
    }
    return best;
}

static void read_strategies(struct strategies *strategies, const struct value *resources)
{
    const struct cluster *cluster = strategies->cluster;

    strategies->of_resource = ARENA_ARRAY(cluster->arena, struct strategy, cluster->width);
    if (resources == NULL || resources->count == 0) {
        strategies->of_resource[cluster->cpu].weight = 1;
        strategies->of_resource[cluster->memory].weight = 1;
        return;
    }
    for (uint32_t i = 0; i < cluster->width; i++) {
        const struct arguments entry = {
            inner_parameters, entry_for(resources, names_text(&cluster->model->resources, i))};

        if (entry.given != NULL)
            strategies->of_resource[i] =
                (struct strategy){positive(argument_number(&entry, "weight")),
                                  text_equal(argument_text(&entry, "type"), "MostAllocated")};
    }
}

/* Empty unless the section is enabled. */
static const char *resources_of(const struct arguments *section)
{
    return argument_bool(section, "enable") ? argument_text(section, "resources") : "";
}

static void read_scarcity(struct strategies *strategies, const struct arguments *section)
{
    const struct model *model = strategies->cluster->model;
    const struct arguments weights = {any_weight, argument_given(section, "resourceWeight")};
    const char *list = resources_of(section);
    const char *name;

    strategies->scarcity_weight = positive(argument_number(section, "weight"));
    while ((name = resource_list_next(model->arena, &list)) != NULL)
        VECTOR_PUSH(model->arena, &strategies->scarce,
                    (struct scarce){names_find(&model->resources, name),
                                    positive(argument_number(&weights, name))});
}

/* Proportions are in cores and in gigabytes. */
static void read_escorts(struct strategies *strategies, const struct arguments *section)
{
    const struct model *model = strategies->cluster->model;
    const struct arguments proportions = {any_proportion,
                                          argument_given(section, "resourceProportion")};
    const char *list = resources_of(section);
    const char *name;

    while ((name = resource_list_next(model->arena, &list)) != NULL) {
        const struct escort escort = {
            names_find(&model->resources, name),
            1e3 * argument_number(&proportions, arena_printf(model->arena, "%s.cpu", name)),
            1e9 * argument_number(&proportions, arena_printf(model->arena, "%s.memory", name)),
        };

        if (escort.resource != NO_NAME)
            VECTOR_PUSH(model->arena, &strategies->escorts, escort);
    }
}

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const struct arguments *arguments = &setup->arguments;
    const double weight = argument_number(arguments, "resourceStrategyFitWeight");
    const double usual_weight = 10;
    struct strategies *strategies = ARENA_NEW(session->arena, struct strategies);

    strategies->cluster = session->cluster;
    strategies->weight = weight >= 0 ? weight : usual_weight;
    read_strategies(strategies, argument_given(arguments, "resources"));
    read_scarcity(strategies,
                  &(struct arguments){inner_parameters, argument_given(arguments, "sra")});
    read_escorts(strategies,
                 &(struct arguments){inner_parameters, argument_given(arguments, "proportional")});
    return strategies;
}

/* A pod that names a strategy has it for all the resources that it gives a weight. */
static struct strategy strategy_for(const struct strategies *strategies, const pb_pod_shape *shape,
                                    uint32_t resource)
{
    const struct cluster *cluster = strategies->cluster;
    const pb_amounts *weights = shape->packing_weights;
    struct strategy own = {.packs = shape->packing == PB_ENUM(PACKING, MOST_ALLOCATED)};

    if (shape->packing == PB_ENUM(PACKING, UNSPECIFIED))
        return strategies->of_resource[resource];
    if (weights == NULL || weights->n_amounts == 0)
        own.weight = resource == cluster->cpu || resource == cluster->memory;
    for (size_t i = 0; weights != NULL && i < weights->n_amounts; i++) {
        if (cluster->model->resource_at[weights->resources[i]] == resource)
            own.weight = (double)weights->amounts[i];
    }
    return own;
}

static double fit_score(const struct strategies *strategies, const struct pod_kind *kind,
                        const struct node *node)
{
    double sum = 0;
    double weights = 0;

    VECTOR_EACH (resource, &kind->asked) {
        const struct strategy strategy = strategy_for(strategies, kind->shape, *resource);
        const double used = node->used[*resource] + kind->request[*resource];

        if (strategy.weight == 0 || kind->request[*resource] == 0)
            continue;
        if (used > node->allocatable[*resource])
            return 0;

        const double fullness = used / node->allocatable[*resource];
        sum += strategy.weight * (strategy.packs ? fullness : 1 - fullness);
        weights += strategy.weight;
    }
    return weights > 0 ? sum / weights * 100 * strategies->weight : 0;
}

static double scarcity_score(const struct strategies *strategies, const struct pod_kind *kind,
                             const struct node *node)
{
    double absent = 0;
    double weights = 0;

    VECTOR_EACH (scarce, &strategies->scarce) {
        const bool exists = scarce->resource != NO_NAME;

        weights += scarce->weight;
        if (exists && node->allocatable[scarce->resource] > 0)
            continue;
        if (exists && kind->request[scarce->resource] > 0)
            return 0;
        absent += scarce->weight;
    }
    return weights > 0 ? absent / weights * 100 * strategies->scarcity_weight : 0;
}

static double score(void *state, const struct pod_kind *kind, const struct node *node)
{
    return fit_score(state, kind, node) + scarcity_score(state, kind, node);
}

/* A pod that asks for any of the escorted resources may use what is kept for them. */
static enum cause filter(void *state, const struct pod_kind *kind, const struct node *node)
{
    const struct strategies *strategies = state;
    const uint32_t cpu = strategies->cluster->cpu;
    const uint32_t memory = strategies->cluster->memory;
    bool leaves_too_little = false;

    VECTOR_EACH (escort, &strategies->escorts) {
        const double idle = node_idle(node, escort->resource);

        if (kind->request[escort->resource] > 0)
            return CAUSE_NONE;
        leaves_too_little |=
            idle > 0 && (node_idle(node, cpu) - kind->request[cpu] < idle * escort->cpu ||
                         node_idle(node, memory) - kind->request[memory] < idle * escort->memory);
    }
    return leaves_too_little ? CAUSE_KEPT_FOR_SCARCE : CAUSE_NONE;
}

const struct plugin plugin_resource_strategy_fit = {
    .name = "resource-strategy-fit",
    .summary = "packs or spreads, resource by resource",
    .parameters = parameters,
    .open = open_plugin,
    .answers[ASK_NODE_FILTER].node_filter = filter,
    .answers[ASK_NODE_SCORE].node_score = score,
};
