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

/* NULL if no pod stays on a GPU of that id, which is then as good as any whole one. */
static struct gpu *gpu_in_use(const struct node *node, const char *id)
{
    VECTOR_EACH (entry, &node->shared_gpus) {
        struct gpu *gpu = *entry;
        const char *name = gpu->id != NULL ? gpu->id : gpu->promised_as;

        if (name != NULL && text_equal(name, id) && !gpu->is_private &&
            gpu->placed + gpu->reserved > 0)
            return gpu;
    }
    return NULL;
}

struct gpu **gpus_as_promised(struct session *session, const struct pod_kind *kind,
                              const struct node *node, const pb_placement *promise)
{
    const size_t count = promise->n_gpu_ids;
    double whole = 0;

    if (kind->share == NULL || count != kind->share->gpu_count)
        return NULL;

    struct gpu **gpus = ARENA_ARRAY(session->scratch, struct gpu *, count);
    for (size_t i = 0; i < count; i++) {
        gpus[i] = gpu_in_use(node, promise->gpu_ids[i]);
        if (gpus[i] == NULL)
            whole++;
        else if (!gpu_has_room(gpus[i], node, gpu_part(kind, node)))
            return NULL;
    }
    return whole <= at_least_zero(node_future_gpus(node)) ? gpus : NULL;
}

void gpus_note_promise(struct pod *pod, const pb_placement *promise, struct gpu *const *choices)
{
    for (size_t i = 0; choices != NULL && i < promise->n_gpu_ids; i++) {
        if (choices[i] == NULL)
            pod->gpus[i]->promised_as = promise->gpu_ids[i];
    }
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
