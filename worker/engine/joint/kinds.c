#include "engine/joint/kinds.h"

static void *join_lists(struct arena *arena, const void *first, size_t *count, const void *second,
                        size_t more)
{
    void **joined = ARENA_ARRAY(arena, void *, *count + more);

    for (size_t i = 0; i < *count; i++)
        joined[i] = ((void *const *)first)[i];
    for (size_t i = 0; i < more; i++)
        joined[*count + i] = ((void *const *)second)[i];
    *count += more;
    return joined;
}

static const struct pod_kind *add_flavor(struct joint *joint, const struct pod_kind *kind,
                                         uint32_t index)
{
    struct arena *arena = joint->session->arena;
    const pb_flavor *flavor = joint->session->model->flavors.items[index];
    const uint32_t key[] = {kind->index, index};
    bool is_new;

    if (flavor->n_node_labels + flavor->n_tolerations == 0)
        return kind;

    const uint32_t number = names_intern_bytes(&joint->flavored_keys, key, sizeof key, &is_new);
    if (is_new) {
        pb_pod_shape *shape = arena_copy(arena, kind->shape, sizeof *shape);

        shape->node_selector = join_lists(arena, shape->node_selector, &shape->n_node_selector,
                                          flavor->node_labels, flavor->n_node_labels);
        shape->tolerations = join_lists(arena, shape->tolerations, &shape->n_tolerations,
                                        flavor->tolerations, flavor->n_tolerations);
        VECTOR_PUSH(arena, &joint->flavored_kinds,
                    cluster_vary_kind(joint->session->cluster, kind, shape));
    }
    return joint->flavored_kinds.items[number];
}

const struct pod_kind *kind_in_flavors(struct joint *joint, const struct pod *pod,
                                       const struct queue *queue, const struct assignment *option,
                                       size_t set)
{
    const struct pod_kind *kind = joint->own_kinds[pod->index];

    for (size_t i = 0; i < queue->group_count; i++) {
        const uint32_t row = option->rows[set * queue->group_count + i];

        if (row != NONE)
            kind = add_flavor(joint, kind, queue->groups[i].flavors[row]);
    }
    return kind;
}

struct pod *pattern_copy(struct session *session, const struct pod *pattern)
{
    const struct pod_ties *ties = cycle_ties(session, pattern);
    struct pod *copy = arena_copy(session->arena, pattern, sizeof *copy);

    copy->state = POD_PENDING;
    copy->node = NULL;
    copy->gpus = NULL;
    VECTOR_EACH (rule, &ties->own)
        VECTOR_PUSH(session->arena, &(*rule)->owners, copy);
    VECTOR_EACH (rule, &ties->about)
        VECTOR_PUSH(session->arena, &(*rule)->subjects, copy);
    return copy;
}
