/* A queue's pods run only in the node groups that it names. */
#include "engine/placement/ask.h"

enum {
    REQUIRED = 1,
    PREFERRED = 2,
    FORBIDDEN = 4,
    AVOIDED = 8,
};

struct node_groups {
    const struct label_column *column;
    bool is_strict;
    uint8_t **stances; /* by queue and group; NULL for a queue that names no group */
};

static size_t mark(const struct node_groups *groups, char *const *names, size_t count,
                   uint8_t stance, uint8_t *stances)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t group = names_find(&groups->column->values, names[i]);

        if (group != NO_NAME)
            stances[group] |= stance;
    }
    return count;
}

static uint8_t *stances_of(struct arena *arena, const struct node_groups *groups,
                           const pb_node_groups *spec)
{
    uint8_t *stances = ARENA_ARRAY(arena, uint8_t, groups->column->values.list.count);
    size_t named = mark(groups, spec->required, spec->n_required, REQUIRED, stances);

    named += mark(groups, spec->preferred, spec->n_preferred, PREFERRED, stances);
    named += mark(groups, spec->forbidden, spec->n_forbidden, FORBIDDEN, stances);
    named += mark(groups, spec->avoided, spec->n_avoided, AVOIDED, stances);
    return named > 0 ? stances : NULL;
}

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const bool inherits = switch_is_on(setup->switches, SWITCH_HIERARCHY);
    struct node_groups *groups = ARENA_NEW(session->arena, struct node_groups);

    groups->column = node_index_column(session->cycle->nodes, "volcano.sh/nodegroup-name");
    groups->is_strict = argument_bool(&setup->arguments, "strict");
    groups->stances = ARENA_ARRAY(session->arena, uint8_t *, session->model->queues.count);
    VECTOR_EACH (tree, &session->model->trees) {
        VECTOR_EACH (entry, &tree->nodes) {
            const struct queue *queue = *entry;
            const pb_allotment *allotment = queue->spec->allotment;

            if (allotment != NULL && allotment->node_groups != NULL)
                groups->stances[queue->index] =
                    stances_of(session->arena, groups, allotment->node_groups);
            else if (inherits && queue->parent != NULL)
                groups->stances[queue->index] = groups->stances[queue->parent->index];
        }
    }
    return groups;
}

static const uint8_t *stances_for(const struct node_groups *groups, const struct pod_kind *kind)
{
    return kind->queue != NULL ? groups->stances[kind->queue->index] : NULL;
}

/* A group that is avoided is a last resort, even if it is forbidden too. */
static enum cause filter(void *state, const struct pod_kind *kind, const struct node *node)
{
    const struct node_groups *groups = state;
    const uint8_t *stances = stances_for(groups, kind);
    const uint32_t group = groups->column->domain_of[node->index];

    if (group == NONE || stances == NULL)
        return group == NONE && stances == NULL && !groups->is_strict ? CAUSE_NONE
                                                                      : CAUSE_NODE_GROUP;

    const bool is_wanted =
        (stances[group] & (REQUIRED | PREFERRED)) != 0 && (stances[group] & FORBIDDEN) == 0;
    return is_wanted || (stances[group] & AVOIDED) != 0 ? CAUSE_NONE : CAUSE_NODE_GROUP;
}

static double score(void *state, const struct pod_kind *kind, const struct node *node)
{
    const struct node_groups *groups = state;
    const uint8_t *stances = stances_for(groups, kind);
    const uint32_t group = groups->column->domain_of[node->index];
    const uint8_t stance = group != NONE && stances != NULL ? stances[group] : 0;

    if ((stance & AVOIDED) != 0)
        return -1;
    return ((stance & REQUIRED) != 0 ? 100 : 0) + ((stance & PREFERRED) != 0 ? 50 : 0);
}

const struct plugin plugin_nodegroup = {
    .name = "nodegroup",
    .summary = "a queue's pods run only in the node groups that it names",
    .parameters = (const struct parameter[]){{"strict", PARAMETER_BOOL, "true"}, {NULL}},
    .open = open_plugin,
    .answers[ASK_NODE_FILTER].node_filter = filter,
    .answers[ASK_NODE_SCORE].node_score = score,
    .knows_hierarchy = true,
};
