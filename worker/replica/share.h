/* A cycle's dealings with shared quota: what it reads for the engine, and what it commits. */
#ifndef BERTH_REPLICA_SHARE_H
#define BERTH_REPLICA_SHARE_H

#include "base/names.h"
#include "engine/engine.h"
#include "ledger/commit.h"
#include "ledger/survey.h"
#include "replica/cycle.h"

struct share_reading {
    struct names declared_queues;
    struct share_update update; /* as far as it is known before deciding */
    bool is_shadow;
};

/* Adds shared quota to a view that has the holds, if the pool has a declared queue. */
int share_read(const struct cycle *cycle, const struct survey *survey,
               const struct publication *newest, const pb_snapshot *snapshot, pb_ledger_view *view,
               struct share_reading *out, struct berth_error *err);

struct share_update share_update_of(struct arena *arena, const struct share_reading *reading,
                                    const struct engine_output *output);

#endif
