/* The cluster in which a recorded history is played again. A simulation's stays as it is, so each
 * queue, flavor and namespace is taken as it was first seen; and the nodes, with the pods that are
 * no jobs, from the first snapshot that has any. */
#ifndef BERTH_SIMULATE_SETTING_H
#define BERTH_SIMULATE_SETTING_H

#include "replay/collage.h"
#include "wire/service.h"

struct setting {
    struct arena *arena;
    struct collage *collage; /* it has no workloads and no pods */
    pb_snapshot *ground;     /* the collage's: the dialect and the warnings */
    VECTOR(pb_pod *) bystanders;
    size_t node_count;
    pb_snapshot *declaration; /* of shared quota, as it was first seen; or NULL */

    /* The first entries that show otherwise, or 0. */
    uint64_t queues_changed_at;
    uint64_t nodes_changed_at;
    bool has_unplayed_pods; /* pending ones that stand alone, and are no jobs */
};

struct setting setting_create(struct arena *arena);

/* The source is the entry's snapshot, opened on the setting's collage. */
void setting_observe(struct setting *setting, struct arena *scratch, const pb_entry *entry,
                     const pb_snapshot *snapshot, struct collage_source *source);

#endif
