#include "replica/held_pods.h"

static size_t count_pods(const pb_hold *hold)
{
    size_t count = 0;

    for (size_t i = 0; i < hold->n_pod_sets; i++) {
        for (size_t k = 0; k < hold->pod_sets[i]->n_placements; k++)
            count += hold->pod_sets[i]->placements[k]->n_pods;
    }
    return count;
}

pb_hold_record *hold_record_new(struct arena *arena, pb_hold *hold)
{
    pb_hold_record *record = PB_NEW(arena, hold_record);

    record->hold = hold;
    record->n_victim_ended_ms = hold->n_victims;
    record->victim_ended_ms = ARENA_ARRAY(arena, int64_t, record->n_victim_ended_ms);
    record->n_pod_ended_ms = count_pods(hold);
    record->pod_ended_ms = ARENA_ARRAY(arena, int64_t, record->n_pod_ended_ms);
    return record;
}

uint64_t hold_counted_pods(const pb_hold *hold)
{
    uint64_t count = 0;

    for (size_t i = 0; i < hold->n_pod_sets; i++) {
        const pb_pod_set_grant *grant = hold->pod_sets[i];

        if (grant->n_placements > 0 && grant->placements[0]->n_pods == 0)
            count += grant->count;
    }
    return count;
}

bool hold_record_has_promise(const pb_hold_record *record)
{
    const pb_hold *hold = record->hold;

    return hold->kind == PB_ENUM(HOLD_KIND, PREEMPT) && record->n_pod_ended_ms == 0 &&
           (hold->n_victims == 0 || hold_counted_pods(hold) > 0);
}

struct held_pods held_pods_of(struct arena *arena, const pb_hold_record *record)
{
    const pb_hold *hold = record->hold;
    struct held_pods pods = {0};

    for (size_t i = 0; i < hold->n_pod_sets; i++) {
        for (size_t k = 0; k < hold->pod_sets[i]->n_placements; k++) {
            const pb_placement *placement = hold->pod_sets[i]->placements[k];

            for (size_t p = 0; p < placement->n_pods; p++) {
                const struct held_pod pod = {placement->pods[p], placement->pod_uids[p],
                                             placement->node, &record->pod_ended_ms[pods.count]};

                VECTOR_PUSH(arena, &pods, pod);
            }
        }
    }
    return pods;
}

static pb_placement *part_of_placement(struct arena *arena, const pb_placement *whole,
                                       const bool *keep)
{
    pb_placement *part = arena_copy(arena, whole, sizeof *part);

    part->pods = ARENA_ARRAY(arena, char *, whole->n_pods);
    part->pod_uids = ARENA_ARRAY(arena, char *, whole->n_pods);
    part->count = 0;
    for (size_t i = 0; i < whole->n_pods; i++) {
        if (keep[i]) {
            part->pods[part->count] = whole->pods[i];
            part->pod_uids[part->count++] = whole->pod_uids[i];
        }
    }
    part->n_pods = part->n_pod_uids = part->count;
    return part;
}

/* Moves *keep past the pod set's pods. */
static pb_pod_set_grant *part_of_pod_set(struct arena *arena, const pb_pod_set_grant *whole,
                                         const bool **keep)
{
    pb_pod_set_grant *part = PB_NEW(arena, pod_set_grant);

    part->name = whole->name;
    part->placements = ARENA_ARRAY(arena, pb_placement *, whole->n_placements);
    for (size_t i = 0; i < whole->n_placements; i++) {
        pb_placement *placement = part_of_placement(arena, whole->placements[i], *keep);

        *keep += whole->placements[i]->n_pods;
        part->count += placement->count;
        if (placement->count > 0)
            part->placements[part->n_placements++] = placement;
    }
    return part;
}

void held_pods_keep(struct arena *arena, pb_hold *hold, const bool *keep)
{
    pb_pod_set_grant **parts = ARENA_ARRAY(arena, pb_pod_set_grant *, hold->n_pod_sets);
    size_t count = 0;

    for (size_t i = 0; i < hold->n_pod_sets; i++) {
        pb_pod_set_grant *part = part_of_pod_set(arena, hold->pod_sets[i], &keep);

        if (part->count > 0)
            parts[count++] = part;
    }
    hold->pod_sets = parts;
    hold->n_pod_sets = count;
}
