/* The pools that a worker has leases on, and which of them is to be decided next. It is all that
 * the thread that keeps the leases shares with those that decide.
 *
 * A pool is in one thread's hands at most, even if its lease is lost and taken again meanwhile. */
#ifndef BERTH_REPLICA_AGENDA_H
#define BERTH_REPLICA_AGENDA_H

#include <sys/queue.h>

#include "process/monitor.h"
#include "replica/turn.h"

struct agenda {
    const char *worker; /* for the log */
    struct metrics *metrics;
    struct monitor monitor;
    TAILQ_HEAD(, agenda_item) items; /* the pool whose turn was longest ago is first */
    LIST_HEAD(, turn) in_hand;
    bool closed;
};

void agenda_init(struct agenda *agenda, const char *worker, struct metrics *metrics);
void agenda_destroy(struct agenda *agenda);

/* From now on the agenda has these pools and no others. wanted is what was asked for. */
void agenda_set_leases(struct agenda *agenda, const struct held_leases *held,
                       const struct pool_names *wanted);

/* Returns false if the notice's pool is not on the agenda. */
bool agenda_take_notice(struct agenda *agenda, const pb_snapshot_notice *notice);

/* Waits for a pool that needs deciding, and sets the turn's standing and its cycle's pool, lease,
 * hint and generation, in the cycle's arena. Until the turn ends, other threads read the standing
 * and the pool. Returns false once the agenda is closed. */
bool agenda_await_turn(struct agenda *agenda, struct turn *turn);

void agenda_end_turn(struct agenda *agenda, struct turn *turn, struct turn_outcome outcome);

/* A metrics_collector, for the leases and the gauges of their pools. */
int agenda_collect(void *context, struct text *out, struct berth_error *err);

/* No more turns begin. Returns the pools of those that have not ended, in the arena. */
struct pool_names agenda_close(struct agenda *agenda, struct arena *arena);

#endif
