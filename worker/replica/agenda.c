#include "replica/agenda.h"

#include <inttypes.h>

#include "base/amount.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "replica/worker_metrics.h"

enum {
    IDLE_WAIT_MS = 60000
};

struct agenda_item {
    TAILQ_ENTRY(agenda_item) link;
    struct arena arena; /* the item itself */
    const char *pool;
    struct lease lease;
    enum standing standing;

    /* The pool is due if the first is the greater, or the time to retry has come. */
    uint64_t newest_generation;
    uint64_t tried_generation;
    int64_t retry_at_ms; /* 0: never */

    struct arena hint_arena;
    ProtobufCBinaryData hint;

    struct arena gauges_arena;
    struct pool_gauges gauges; /* of the last commit under this lease */
};

void agenda_init(struct agenda *agenda, const char *worker, struct metrics *metrics)
{
    *agenda = (struct agenda){.worker = worker, .metrics = metrics};
    monitor_init(&agenda->monitor);
    TAILQ_INIT(&agenda->items);
    LIST_INIT(&agenda->in_hand);
}

void agenda_destroy(struct agenda *agenda)
{
    agenda_set_leases(agenda, &(struct held_leases){0}, &(struct pool_names){0});
    monitor_destroy(&agenda->monitor);
}

static struct agenda_item *find_item(struct agenda *agenda, const char *pool)
{
    struct agenda_item *item = TAILQ_FIRST(&agenda->items);

    while (item != NULL && !text_equal(item->pool, pool))
        item = TAILQ_NEXT(item, link);
    return item;
}

static struct agenda_item *add_item(struct agenda *agenda, const struct held_lease *held)
{
    struct arena arena = {0};
    struct agenda_item *item = ARENA_NEW(&arena, struct agenda_item);

    item->pool = arena_strdup(&arena, held->pool);
    item->lease = held->lease;
    item->arena = arena;
    TAILQ_INSERT_HEAD(&agenda->items, item, link);
    log_info(agenda->worker, "has pool %s, at epoch %" PRIu64, item->pool, item->lease.epoch);
    metrics_add(agenda->metrics, &metric_leases_taken, NO_LABELS, 1);
    return item;
}

static void remove_item(struct agenda *agenda, struct agenda_item *item)
{
    struct arena arena = item->arena;

    log_info(agenda->worker, "no longer has pool %s", item->pool);
    TAILQ_REMOVE(&agenda->items, item, link);
    arena_free(&item->hint_arena);
    arena_free(&item->gauges_arena);
    arena_free(&arena);
}

/* A lease that was lost and taken again is another lease: all that was known of the pool is old. */
static bool is_still_held(const struct agenda_item *item, const struct held_leases *held)
{
    VECTOR_EACH (each, held) {
        if (text_equal(each->pool, item->pool))
            return text_equal(each->lease.token.text, item->lease.token.text);
    }
    return false;
}

static bool is_wanted(const struct agenda_item *item, const struct pool_names *wanted)
{
    VECTOR_EACH (pool, wanted) {
        if (text_equal(*pool, item->pool))
            return true;
    }
    return false;
}

void agenda_set_leases(struct agenda *agenda, const struct held_leases *held,
                       const struct pool_names *wanted)
{
    monitor_enter(&agenda->monitor);
    for (struct agenda_item *item = TAILQ_FIRST(&agenda->items), *next; item != NULL; item = next) {
        next = TAILQ_NEXT(item, link);
        if (is_still_held(item, held))
            continue;
        if (is_wanted(item, wanted))
            metrics_add(agenda->metrics, &metric_leases_lost, NO_LABELS, 1);
        remove_item(agenda, item);
    }
    VECTOR_EACH (each, held) {
        struct agenda_item *item = find_item(agenda, each->pool);

        if (item == NULL)
            item = add_item(agenda, each);
        /* Redis has the last word: it may have lost a commit, or a notice may have been wrong. */
        item->newest_generation = each->undecided_generation;
        if (item->retry_at_ms == 0 || item->newest_generation < item->tried_generation)
            item->tried_generation = 0;
    }
    monitor_notify(&agenda->monitor);
    monitor_leave(&agenda->monitor);
}

bool agenda_take_notice(struct agenda *agenda, const pb_snapshot_notice *notice)
{
    monitor_enter(&agenda->monitor);
    struct agenda_item *item = find_item(agenda, notice->pool);
    if (item != NULL && notice->generation >= item->newest_generation) {
        item->newest_generation = notice->generation;
        arena_free(&item->hint_arena);
        item->hint.len = notice->snapshot.len;
        item->hint.data = arena_copy(&item->hint_arena, notice->snapshot.data, item->hint.len);
        monitor_notify_one(&agenda->monitor);
    }
    monitor_leave(&agenda->monitor);
    return item != NULL;
}

static bool is_in_hand(const struct agenda *agenda, const char *pool)
{
    const struct turn *turn = LIST_FIRST(&agenda->in_hand);

    while (turn != NULL && !text_equal(turn->cycle.pool, pool))
        turn = LIST_NEXT(turn, link);
    return turn != NULL;
}

/* If none is due, *wake_ms is when to look again. */
static struct agenda_item *first_due(struct agenda *agenda, int64_t *wake_ms)
{
    const int64_t now_ms = clock_steady_ms();

    *wake_ms = now_ms + IDLE_WAIT_MS;
    for (struct agenda_item *item = TAILQ_FIRST(&agenda->items); item != NULL;
         item = TAILQ_NEXT(item, link)) {
        const bool is_due = item->newest_generation > item->tried_generation ||
                            (item->retry_at_ms != 0 && item->retry_at_ms <= now_ms);

        if (is_due && !is_in_hand(agenda, item->pool))
            return item;
        if (item->retry_at_ms > now_ms)
            *wake_ms = amount_min(*wake_ms, item->retry_at_ms);
    }
    return NULL;
}

/* A suspect waits until all hands are free, and no pool overtakes it, or it might wait for ever. */
static bool may_begin(const struct agenda *agenda, const struct agenda_item *item)
{
    const struct turn *other = LIST_FIRST(&agenda->in_hand);

    return other == NULL ||
           (item->standing != STANDING_SUSPECT && other->standing != STANDING_SUSPECT);
}

static void begin_turn(struct agenda *agenda, struct agenda_item *item, struct turn *turn)
{
    struct cycle *cycle = &turn->cycle;

    cycle->pool = arena_strdup(cycle->arena, item->pool);
    cycle->lease = item->lease;
    cycle->generation = item->newest_generation;
    cycle->gauges = NULL;
    item->tried_generation = item->newest_generation;
    cycle->hint.len = item->hint.len;
    cycle->hint.data = arena_copy(cycle->arena, item->hint.data, item->hint.len);

    arena_free(&item->hint_arena);
    item->hint = (ProtobufCBinaryData){0};
    TAILQ_REMOVE(&agenda->items, item, link);
    TAILQ_INSERT_TAIL(&agenda->items, item, link);
    turn->standing = item->standing;
    LIST_INSERT_HEAD(&agenda->in_hand, turn, link);
}

bool agenda_await_turn(struct agenda *agenda, struct turn *turn)
{
    bool has_begun = false;

    monitor_enter(&agenda->monitor);
    while (!has_begun && !agenda->closed) {
        int64_t wake_ms;
        struct agenda_item *item = first_due(agenda, &wake_ms);

        has_begun = item != NULL && may_begin(agenda, item);
        if (has_begun)
            begin_turn(agenda, item, turn);
        else
            monitor_wait_until(&agenda->monitor, wake_ms);
    }
    /* Threads wake one another as they are needed, rather than all for each snapshot. */
    if (has_begun && first_due(agenda, &(int64_t){0}) != NULL)
        monitor_notify_one(&agenda->monitor);
    monitor_leave(&agenda->monitor);
    return has_begun;
}

void agenda_end_turn(struct agenda *agenda, struct turn *turn, struct turn_outcome outcome)
{
    const struct cycle *cycle = &turn->cycle;

    monitor_enter(&agenda->monitor);
    LIST_REMOVE(turn, link);

    struct agenda_item *item = find_item(agenda, cycle->pool);
    if (item != NULL && text_equal(item->lease.token.text, cycle->lease.token.text)) {
        if (cycle->generation > item->tried_generation)
            item->tried_generation = cycle->generation;
        item->standing = outcome.standing;
        item->retry_at_ms = outcome.retry_ms != 0 ? clock_steady_ms() + outcome.retry_ms : 0;
        if (cycle->gauges != NULL) {
            arena_free(&item->gauges_arena);
            item->gauges = pool_gauges_copy(&item->gauges_arena, cycle->gauges);
        }
    }
    /* This thread may be busy when the time to retry comes. */
    if (outcome.retry_ms != 0)
        monitor_notify_one(&agenda->monitor);
    monitor_leave(&agenda->monitor);
}

int agenda_collect(void *context, struct text *out, struct berth_error *err)
{
    struct agenda *agenda = context;
    struct metrics *now = metrics_create();

    metrics_declare(now, &metric_leases, NO_LABELS);
    metrics_declare(now, &metric_busy_threads, NO_LABELS);
    monitor_enter(&agenda->monitor);
    for (const struct agenda_item *item = TAILQ_FIRST(&agenda->items); item != NULL;
         item = TAILQ_NEXT(item, link)) {
        metrics_add(now, &metric_leases, NO_LABELS, 1);
        pool_gauges_show(&item->gauges, now);
    }
    for (const struct turn *turn = LIST_FIRST(&agenda->in_hand); turn != NULL;
         turn = LIST_NEXT(turn, link))
        metrics_add(now, &metric_busy_threads, NO_LABELS, 1);
    monitor_leave(&agenda->monitor);

    const int status = metrics_write(now, out, err);
    metrics_destroy(now);
    return status;
}

struct pool_names agenda_close(struct agenda *agenda, struct arena *arena)
{
    struct pool_names unfinished = {0};

    monitor_enter(&agenda->monitor);
    agenda->closed = true;
    for (const struct turn *turn = LIST_FIRST(&agenda->in_hand); turn != NULL;
         turn = LIST_NEXT(turn, link))
        VECTOR_PUSH(arena, &unfinished, arena_strdup(arena, turn->cycle.pool));
    monitor_notify(&agenda->monitor);
    monitor_leave(&agenda->monitor);
    return unfinished;
}
