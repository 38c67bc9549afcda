/* Fuller nodes score higher. GPUs count only if binpack.resources lists them. */
#include "engine/placement/ask.h"
#include "engine/plugins/nodes/resource_list.h"

struct binpack {
    double weight;
    double *weights; /* by resource; 0 for one that does not count */
};

static const struct parameter parameters[] = {
    {"binpack.weight", PARAMETER_INTEGER, "1"},      {"binpack.cpu", PARAMETER_INTEGER, "1"},
    {"binpack.memory", PARAMETER_INTEGER, "1"},      {"binpack.resources", PARAMETER_TEXT},
    {"binpack.resources.*", PARAMETER_INTEGER, "1"}, {NULL},
};

static double weight_of(const struct arguments *arguments, const char *name)
{
    const double weight = argument_number(arguments, name);

    return weight >= 0 ? weight : 1;
}

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const struct arguments *arguments = &setup->arguments;
    const char *list = argument_text(arguments, "binpack.resources");
    struct binpack *binpack = ARENA_NEW(session->arena, struct binpack);
    const char *name;

    binpack->weight = argument_number(arguments, "binpack.weight");
    binpack->weights = vector_new(session->cluster, session->arena);
    while ((name = resource_list_next(session->scratch, &list)) != NULL) {
        const uint32_t resource = names_find(&session->model->resources, name);

        if (resource != NO_NAME)
            binpack->weights[resource] =
                weight_of(arguments, arena_printf(session->scratch, "binpack.resources.%s", name));
    }
    binpack->weights[session->cluster->cpu] = weight_of(arguments, "binpack.cpu");
    binpack->weights[session->cluster->memory] = weight_of(arguments, "binpack.memory");
    return binpack;
}

static double score(void *state, const struct pod_kind *kind, const struct node *node)
{
    const struct binpack *binpack = state;
    double sum = 0;
    double weights = 0;

    VECTOR_EACH (resource, &kind->asked) {
        const double weight = binpack->weights[*resource];
        const double used = node->used[*resource] + kind->request[*resource];

        if (weight == 0 || kind->request[*resource] == 0)
            continue;
        if (used > node->allocatable[*resource])
            return 0;
        sum += used * weight / node->allocatable[*resource];
        weights += weight;
    }
    return weights > 0 ? sum / weights * 100 * binpack->weight : 0;
}

const struct plugin plugin_binpack = {
    .name = "binpack",
    .summary = "fuller nodes score higher",
    .parameters = parameters,
    .open = open_plugin,
    .answers[ASK_NODE_SCORE].node_score = score,
};
