#include "replay/what_if/tally.h"

#include "replay/what_if/differences.h"

static pb_queue_differences *queue_named(struct tally *tally, const char *name)
{
    bool is_new;
    const uint32_t number = names_intern(&tally->names, name, &is_new);

    if (is_new) {
        pb_queue_differences *queue = PB_NEW(tally->names.arena, queue_differences);

        queue->queue = pb_string(names_text(&tally->names, number));
        VECTOR_PUSH(tally->names.arena, &tally->queues, queue);
    }
    return tally->queues.items[number];
}

static bool admits(const pb_decision *decision)
{
    return decision != NULL && decision->verdict == PB_ENUM(VERDICT, ADMIT);
}

/* The workloads that only this side evicts. */
static void count_victims(struct tally *tally, struct arena *scratch,
                          const pb_difference *difference, enum side side)
{
    const struct targets own = difference_targets(difference, side);
    const struct targets other =
        difference_targets(difference, side == SIDE_BEFORE ? SIDE_AFTER : SIDE_BEFORE);
    struct names known = {.arena = scratch};

    for (size_t i = 0; i < other.count; i++)
        names_intern(&known, other.items[i]->workload, NULL);
    for (size_t i = 0; i < own.count; i++) {
        bool is_new;

        names_intern(&known, own.items[i]->workload, &is_new);
        if (!is_new || own.items[i]->already_evicted)
            continue;

        pb_queue_differences *queue = queue_named(tally, own.items[i]->queue);
        queue->newly_evicted += side == SIDE_AFTER;
        queue->no_longer_evicted += side == SIDE_BEFORE;
    }
}

void tally_add(struct tally *tally, struct arena *scratch, const pb_difference *difference)
{
    pb_queue_differences *queue = queue_named(tally, difference->queue);

    queue->differences++;
    queue->newly_admitted += admits(difference->after) && !admits(difference->before);
    queue->no_longer_admitted += admits(difference->before) && !admits(difference->after);
    count_victims(tally, scratch, difference, SIDE_BEFORE);
    count_victims(tally, scratch, difference, SIDE_AFTER);
}

static int compare_queues(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp((*(pb_queue_differences *const *)left)->queue,
                  (*(pb_queue_differences *const *)right)->queue);
}

void tally_finish(struct tally *tally, pb_comparison_totals *totals)
{
    VECTOR_SORT(&tally->queues, compare_queues, NULL);
    totals->queues = tally->queues.items;
    totals->n_queues = tally->queues.count;
    VECTOR_EACH (queue, &tally->queues)
        totals->differences += (*queue)->differences;
}
