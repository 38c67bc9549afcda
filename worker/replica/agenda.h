/* The pools that a worker has leases on, and which of them is to be decided next. It is all that
 * the thread that keeps the leases shares with the one that decides. */
#ifndef BERTH_REPLICA_AGENDA_H
#define BERTH_REPLICA_AGENDA_H

#include <sys/queue.h>

#include "process/monitor.h"
#include "replica/cycle.h"

struct agenda {
    const char *worker; /* for the log */
    struct monitor monitor;
    TAILQ_HEAD(, agenda_item) items; /* the pool whose turn was longest ago is first */
    bool closed;
};

void agenda_init(struct agenda *agenda, const char *worker);
void agenda_destroy(struct agenda *agenda);

/* From now on the agenda has these pools and no others. */
void agenda_set_leases(struct agenda *agenda, const struct held_leases *held);

/* Returns false if the notice's pool is not on the agenda. */
bool agenda_take_notice(struct agenda *agenda, const pb_snapshot_notice *notice);

/* Waits for a pool that needs deciding, and sets the cycle's pool, lease, hint and generation, in
 * its arena. Returns false once the agenda is closed. */
bool agenda_await_turn(struct agenda *agenda, struct cycle *cycle);

/* Ends a turn. With a retry_ms of 0 the cycle's generation is done with; otherwise it comes up
 * again after that long, or as soon as there is a newer one. */
void agenda_end_turn(struct agenda *agenda, const struct cycle *cycle, int64_t retry_ms);

void agenda_close(struct agenda *agenda);

#endif
