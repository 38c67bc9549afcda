/* What a reclaim takes from each queue, in the pieces by which KAI judges it. */
#include "engine/scenario/hunt.h"

size_t losses_add_piece(struct arena *arena, struct loss_list *losses, const struct queue *queue,
                        struct cost piece)
{
    size_t at = losses->count;
    size_t last_number = 0;

    for (size_t i = 0; i < losses->count; i++) {
        if (losses->items[i].queue == queue)
            at = i;
        if (losses->items[i].last_piece_number > last_number)
            last_number = losses->items[i].last_piece_number;
    }
    if (at == losses->count)
        VECTOR_PUSH(arena, losses, (struct loss){queue});
    losses->items[at] =
        (struct loss){queue, cost_add(losses->items[at].total, 1, piece), piece, last_number + 1};
    return at;
}

static void add_pods(const struct hunt *hunt, struct loss_list *losses, struct pod *const *pods,
                     size_t count)
{
    struct cost piece = {0};
    bool is_lost = false;

    for (size_t i = 0; i < count; i++) {
        if (hunt->rules->losses == LOSSES_ARE_POOLED || pod_ends_evicted(pods[i])) {
            piece = cost_add(piece, 1, pod_cost(pods[i]));
            is_lost = true;
        }
    }
    if (is_lost)
        losses_add_piece(hunt->session->scratch, losses, pods[0]->job->queue, piece);
}

/* Each pod after the job's minimum is a piece, and then those first ones together. */
static void add_job(const struct hunt *hunt, struct loss_list *losses, const struct pod_list *taken)
{
    const size_t min_pods = job_min(taken->items[0]->job);

    for (size_t i = min_pods; i < taken->count; i++)
        add_pods(hunt, losses, &taken->items[i], 1);
    add_pods(hunt, losses, taken->items, min_pods < taken->count ? min_pods : taken->count);
}

/* The pods of each job, and the jobs, in the order taken. */
struct takings {
    VECTOR_OF(struct pod_list);
};

static void gather(struct hunt *hunt, const struct chunk_list *chunks, struct takings *takings)
{
    struct arena *arena = hunt->session->scratch;

    VECTOR_EACH (chunk, chunks) {
        struct candidate *candidate = (*chunk)->candidate;

        if (candidate->seen_in != hunt->visit) {
            candidate->seen_in = hunt->visit;
            candidate->seen_as = takings->count;
            VECTOR_PUSH(arena, takings, (struct pod_list){0});
        }
        BERTH_ASSERT(candidate->seen_as < takings->count);
        VECTOR_EACH (pod, &(*chunk)->pods)
            VECTOR_PUSH(arena, &takings->items[candidate->seen_as], *pod);
    }
}

struct loss_list losses_of_trial(struct hunt *hunt)
{
    struct takings takings = {0};
    struct loss_list losses = {0};

    hunt->visit++;
    gather(hunt, &hunt->kept, &takings);
    gather(hunt, &hunt->pool, &takings);
    VECTOR_EACH (taken, &takings)
        add_job(hunt, &losses, taken);
    return losses;
}
