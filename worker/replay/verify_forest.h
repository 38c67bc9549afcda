/* Makes the changes to MCAD's forest again, each on the state that replay has reached. */
#ifndef BERTH_REPLAY_VERIFY_FOREST_H
#define BERTH_REPLAY_VERIFY_FOREST_H

#include <stdbool.h>

#include "wire/service.h"

/* A zeroed one is at the start of the journal. Free its arena at the end. */
struct forest_trail {
    uint64_t sequence; /* of the last entry of the forest that was seen */
    bool is_lost;      /* that entry did not verify, so the state is not known */
    ProtobufCBinaryData state;
    struct arena arena;
};

/* Fails with BERTH_DATA_LOSS for damage, and BERTH_ABORTED for another answer. After a fault,
 * entries cannot be checked until one carries the state that it began with. */
int forest_trail_follow(struct forest_trail *trail, struct arena *arena, const pb_entry *entry,
                        struct berth_error *err);

#endif
