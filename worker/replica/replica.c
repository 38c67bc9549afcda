/* Each thread has a connection of its own. The main one keeps the leases and listens for notices;
 * the others decide, a pool each. So a slow decision costs no lease, and delays no other pool. */
#include "replica/replica.h"

#include "base/amount.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "bus/feed.h"
#include "ledger/attempts.h"
#include "ledger/readiness.h"
#include "ledger/replication.h"
#include "metrics/exporter.h"
#include "process/memory.h"
#include "process/signals.h"
#include "replica/agenda.h"
#include "replica/rendezvous.h"
#include "replica/worker_metrics.h"

enum {
    ROUNDS_PER_LEASE = 5,
    LONGEST_ROUND_MS = 250,
    SIGNAL_CHECK_MS = 50,
};

struct replica {
    const struct replica_settings *settings;
    pb_member *self;
    struct agenda agenda;
    struct exporter exporter;
    struct gateway gateway;

    /* The main thread's. */
    struct ledger ledger;
    struct subscription *notices;
    struct arena scratch;
    struct members workers; /* as of the last round */
    struct arena round_arena;
};

static void *decide_pools(void *argument)
{
    struct replica *replica = argument;
    struct ledger ledger = {.url = &replica->settings->redis};
    struct arena arena = {0};
    struct turn turn = {.cycle = {&ledger, &arena, replica->settings->rules, replica->self->id,
                                  replica->exporter.metrics}};

    while (agenda_await_turn(&replica->agenda, &turn)) {
        agenda_end_turn(&replica->agenda, &turn, turn_take(&turn));
        arena_free(&arena);
    }
    ledger_close(&ledger);
    return NULL;
}

static bool should_have(const struct replica *replica, const char *pool)
{
    const pb_member *picked = rendezvous_pick(pool, replica->workers.items, replica->workers.count);

    return picked != NULL && text_equal(picked->id, replica->self->id);
}

static void follow_brokers(struct replica *replica, const struct members *brokers)
{
    const char **urls = ARENA_ARRAY(&replica->round_arena, const char *, brokers->count);

    for (size_t i = 0; i < brokers->count; i++)
        urls[i] = brokers->items[i]->snapshots_url;
    subscription_follow(replica->notices, urls, brokers->count);
}

/* Says that it is alive, sees who else is, and takes its share of the pools. This also finds any
 * snapshot whose notice was lost. */
static int run_round(struct replica *replica, struct berth_error *err)
{
    struct ledger *ledger = &replica->ledger;
    struct arena *arena = &replica->round_arena;
    const int64_t lease_ms = replica->settings->lease_ms;
    struct census census;
    struct pool_names pools;

    replica->workers = (struct members){0};
    arena_free(arena);
    TRY(ledger_heartbeat(ledger, arena, replica->self, lease_ms, err));
    TRY(ledger_census(ledger, arena, &census, err));
    TRY(ledger_list_pools(ledger, arena, &pools, err));
    replica->workers = census.workers;
    follow_brokers(replica, &census.brokers);

    struct pool_names wanted = {0};
    VECTOR_EACH (pool, &pools) {
        if (should_have(replica, *pool))
            VECTOR_PUSH(arena, &wanted, *pool);
    }

    struct held_leases held;
    TRY(ledger_keep_leases(ledger, arena, replica->self->id, &wanted, lease_ms, &held, err));
    agenda_set_leases(&replica->agenda, &held, &wanted);
    return ledger_count_replicas(ledger, err);
}

/* Returns true if a notice is about a pool that this worker should have and has not. */
static bool await_notice(struct replica *replica, int timeout_ms)
{
    pb_snapshot_notice *notice;
    const bool lacks_pool =
        subscription_receive(replica->notices, &replica->scratch, PB_DESCRIPTOR(snapshot_notice),
                             timeout_ms, &notice) &&
        !agenda_take_notice(&replica->agenda, notice) && should_have(replica, notice->pool);

    arena_free(&replica->scratch);
    return lacks_pool;
}

/* Leaves the list before it frees the pools, so that the others want them by then; and withdraws
 * its attempts before that, so that its going is not taken for a crash. */
static int hand_over(struct replica *replica, const struct pool_names *unfinished)
{
    struct arena *arena = &replica->scratch;
    struct held_leases none;

    VECTOR_EACH (pool, unfinished) {
        const struct pool_attempt attempt = {*pool, replica->self->id};

        TRY(ledger_end_attempt(&replica->ledger, arena, &attempt, false, NULL));
    }
    TRY(ledger_heartbeat(&replica->ledger, arena, replica->self, 0, NULL));
    return ledger_keep_leases(&replica->ledger, arena, replica->self->id, &(struct pool_names){0},
                              0, &none, NULL);
}

static void keep_leases(struct replica *replica)
{
    const int64_t round_ms =
        amount_min(replica->settings->lease_ms / ROUNDS_PER_LEASE, LONGEST_ROUND_MS);
    struct readiness readiness = {.component = replica->self->id};
    int64_t next_round_ms = 0;

    while (!signals_await_stop(0)) {
        const int64_t left_ms = next_round_ms - clock_steady_ms();

        if (left_ms <= 0 || await_notice(replica, (int)amount_min(left_ms, SIGNAL_CHECK_MS))) {
            struct berth_error err;
            const int status = run_round(replica, &err);

            readiness_update(&readiness, &replica->ledger, status, &err);
            exporter_set_readiness(&replica->exporter, status, &err);
            next_round_ms = clock_steady_ms() + round_ms;
        }
    }
    log_info(replica->self->id, "stopping");
}

static int work(struct replica *replica, struct arena *arena, struct berth_error *err)
{
    pthread_t *deciders = ARENA_ARRAY(arena, pthread_t, replica->settings->thread_count);
    size_t started = 0;
    int status = BERTH_OK;

    while (status == BERTH_OK && started < replica->settings->thread_count) {
        status = thread_start(&deciders[started], decide_pools, replica, err);
        started += status == BERTH_OK;
    }
    if (status == BERTH_OK)
        keep_leases(replica);

    const struct pool_names unfinished = agenda_close(&replica->agenda, arena);
    if (replica->workers.count > 0) /* so the last round reached Redis */
        hand_over(replica, &unfinished);
    for (size_t i = 0; i < started; i++)
        pthread_join(deciders[i], NULL);
    return status;
}

static int open_listener(struct replica *replica, struct arena *arena, struct berth_error *err)
{
    pb_member *self = replica->self;

    TRY(monitoring_open(&replica->gateway, &replica->settings->monitoring, &replica->exporter,
                        self->id, err));
    return member_advertise(arena, self, replica->settings->advertised_host,
                            replica->gateway.http.address, &self->http_url, err);
}

int replica_run(const struct replica_settings *settings, struct berth_error *err)
{
    struct arena arena = {0};
    struct replica replica = {
        .settings = settings,
        .self = member_for_self(&arena, PB_ENUM(ROLE, WORKER)),
        .ledger = {.url = &settings->redis},
    };

    signals_hold();
    memory_return_promptly();
    arena_reuse_huge_blocks();
    exporter_init(&replica.exporter, "worker");
    worker_metrics_declare(replica.exporter.metrics, settings->thread_count);
    agenda_init(&replica.agenda, replica.self->id, replica.exporter.metrics);
    replica.exporter.collect = agenda_collect;
    replica.exporter.collector_context = &replica.agenda;

    int status = subscription_create(&replica.notices, &settings->tls, err);
    if (status == BERTH_OK)
        status = open_listener(&replica, &arena, err);
    if (status == BERTH_OK)
        status = work(&replica, &arena, err);

    gateway_close(&replica.gateway);
    subscription_destroy(replica.notices);
    agenda_destroy(&replica.agenda);
    exporter_destroy(&replica.exporter);
    ledger_close(&replica.ledger);
    arena_free(&replica.round_arena);
    arena_free(&replica.scratch);
    arena_free(&arena);
    return status;
}
