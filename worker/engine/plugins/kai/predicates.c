/* KAI's tests of a node. Without this plugin only room is tested. */
#include "base/golang.h"
#include "engine/placement/gpu_choice.h"
#include "engine/placement/neighbours.h"
#include "engine/placement/ports.h"
#include "engine/turns/ask.h"
#include "engine/turns/spare.h"

/* KAI starts a pod of its own on each GPU that it begins to share. It takes any GPU for a new one,
 * unless the id that the snapshot gives it is a number. */
static bool lacks_second_slot(struct session *session, const struct pod_kind *kind,
                              const struct node *node)
{
    if (node_future(node, session->model->pods_resource) >= 2 ||
        node_room_for(node, kind) == ROOM_NONE)
        return false;

    const struct arena_mark mark = arena_mark(session->scratch);
    struct gpu *const *choices = gpus_choose(session, kind, node, ROOM_FUTURE);
    bool opens_gpu = false;
    int64_t number;

    for (uint32_t i = 0; i < kind->share->gpu_count; i++)
        opens_gpu |= choices[i] == NULL || choices[i]->id == NULL ||
                     !go_parse_integer(choices[i]->id, &number);
    arena_rewind(session->scratch, mark);
    return opens_gpu;
}

static enum cause filter(void *state, const struct pod_kind *kind, const struct node *node)
{
    struct session *session = state;
    const struct shape_fit *fit = node_index_fit(session->cycle->nodes, kind);

    if (!node_is_ready(node))
        return node->spec->cordoned ? CAUSE_CORDONED : CAUSE_UNREADY;
    if (!node_set_has(fit->selected, node))
        return CAUSE_NODE_AFFINITY;
    if (!node_set_has(fit->tolerated, node))
        return CAUSE_TAINT;
    if (kind->share != NULL && kind->share->fraction == 0 && node->gpu_count > 0 &&
        node->spec->gpu_memory_mib == 0)
        return CAUSE_GPU_MEMORY_UNKNOWN;
    if (kind->share != NULL && lacks_second_slot(session, kind, node))
        return CAUSE_POD_COUNT;
    return host_ports_are_free(kind, node) ? CAUSE_NONE : CAUSE_HOST_PORT;
}

/* The queue's gates again, now that the size of a GPU is known. KAI counts one GPU's worth here,
 * however many the pod asks for. */
static bool is_affordable_on(const struct session *session, const struct pod *pod,
                             const struct node *node)
{
    struct cost cost = pod->kind->cost;

    if (pod->kind->share != NULL)
        cost.of[COST_GPU] = gpu_thousandths(node, gpu_part(pod->kind, node));
    else
        cost.of[COST_GPU] = lesser(cost.of[COST_GPU], WHOLE_GPU);
    return ask_affordable(session->frame, pod->job, cost);
}

static uint8_t *filter_by_cost(struct session *session, const struct pod *pod, uint8_t *causes)
{
    int64_t judged_size = 0;
    bool is_affordable = true;

    VECTOR_EACH (node, &session->cluster->nodes) {
        if (node->gpu_size != judged_size)
            is_affordable = is_affordable_on(session, pod, node);
        judged_size = node->gpu_size;
        if (is_affordable && pod->kind->share == NULL)
            break;

        /* Where it has no room anyway, that is the better answer. */
        if (!is_affordable && node_room_for(node, pod->kind) != ROOM_NONE)
            causes = causes_add(session, causes, node, CAUSE_TOO_COSTLY);
    }
    return causes;
}

static const uint8_t *filter_by_neighbours(void *session, const struct pod *pod)
{
    return filter_by_cost(session, pod, affinity_filter(session, pod, NULL));
}

const struct plugin plugin_kai_predicates = {
    .name = "predicates",
    .summary = "the node is ready, and selectors, taints, ports and pod affinity hold",
    .answers[ASK_NODE_FILTER].node_filter = filter,
    .answers[ASK_NEIGHBOUR_FILTER].neighbour_filter = filter_by_neighbours,
};
