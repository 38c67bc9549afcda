#include "engine/placement/gpu_choice.h"

#include "engine/placement/ask.h"

struct gpu_option {
    struct gpu *gpu; /* NULL for a whole one */
    double score;
    size_t position;
};

static int compare_options(const void *left, const void *right, void *unused)
{
    const struct gpu_option *a = left;
    const struct gpu_option *b = right;

    (void)unused;
    return a->score != b->score ? COMPARE(b->score, a->score) : COMPARE(a->position, b->position);
}

struct gpu **gpus_choose(struct session *session, const struct pod_kind *kind,
                         const struct node *node, enum room least)
{
    const uint32_t count = kind->share->gpu_count;
    const int64_t part = gpu_part(kind, node);
    const double whole = least == ROOM_IDLE ? node_idle_gpus(node) : node_future_gpus(node);
    struct gpu **choices = ARENA_ARRAY(session->scratch, struct gpu *, count);
    VECTOR(struct gpu_option) options = {0};

    VECTOR_EACH (entry, &node->shared_gpus) {
        struct gpu *gpu = *entry;

        if (least == ROOM_IDLE ? gpu_has_idle_room(gpu, node, part) : gpu_has_room(gpu, node, part))
            VECTOR_PUSH(session->scratch, &options,
                        (struct gpu_option){gpu, ask_gpu_score(session->frame, kind, node, gpu),
                                            options.count});
    }
    for (uint32_t i = 0; i < count && i < whole; i++)
        VECTOR_PUSH(session->scratch, &options,
                    (struct gpu_option){NULL, ask_gpu_score(session->frame, kind, node, NULL),
                                        options.count});

    BERTH_ASSERT(options.count >= count);
    VECTOR_SORT(&options, compare_options, NULL);
    for (uint32_t i = 0; i < count; i++)
        choices[i] = options.items[i].gpu;
    return choices;
}

bool gpus_are_idle(const struct pod_kind *kind, const struct node *node, struct gpu *const *choices)
{
    double whole = 0;

    for (uint32_t i = 0; i < kind->share->gpu_count; i++) {
        if (choices[i] == NULL)
            whole++;
        else if (!gpu_has_idle_room(choices[i], node, gpu_part(kind, node)))
            return false;
    }
    return whole <= at_least_zero(node_idle_gpus(node));
}
