/* The dispatcher's threads answer calls. The main thread keeps the broker registered, and follows
 * the journal: so a decision is announced only once it is committed, and by every broker. */
#include "service/broker.h"

#include "base/clock.h"
#include "base/log.h"
#include "bus/rpc_server.h"
#include "bus/sizes.h"
#include "ledger/journal.h"
#include "ledger/members.h"
#include "ledger/readiness.h"
#include "process/descriptors.h"
#include "process/memory.h"
#include "process/signals.h"
#include "service/call_metrics.h"
#include "service/dispatcher.h"
#include "service/gateway.h"
#include "service/sampler.h"
#include "service/trimmer.h"

enum {
    OPEN_CALL_LIMIT = DISPATCHER_PARKING_LIMIT + 64,
    SNAPSHOT_FEED_DEPTH = 8, /* a worker that misses one finds it in Redis a moment later */
    DECISION_FEED_DEPTH = 128,
    TICK_MS = 200,
    HEARTBEAT_MS = 500,
    MEMBERSHIP_MS = 5000,
};

struct broker {
    struct arena arena;
    pb_member *self;
    struct service service;
    struct feed *decisions;
    struct dispatcher *dispatcher;
    struct rpc_server *server;
    struct trimmer *trimmer;
    struct gateway gateway;
    struct exporter exporter;
    struct sampler *sampler;

    struct ledger ledger;
    struct arena scratch; /* of one tick */
    int64_t next_heartbeat_ms;
    bool following;
    uint64_t announced; /* the last entry */
};

static void answer_on_bus(void *exchange, const pb_reply *reply)
{
    rpc_answer(exchange, reply);
}

static void receive_from_bus(void *dispatcher, struct rpc_exchange *exchange, const pb_call *call)
{
    dispatcher_submit(dispatcher, call, (struct call_manner){0}, answer_on_bus, exchange);
}

static int advertise(struct broker *broker, const char *host, struct endpoint endpoint, char **url,
                     struct berth_error *err)
{
    return member_advertise(&broker->arena, broker->self, host, endpoint, url, err);
}

static int open_gateway(struct broker *broker, const struct broker_settings *settings,
                        struct berth_error *err)
{
    static const struct route *const routes[] = {
        &route_health,
        &route_readiness,
        &route_metrics,
        &route_targets,
        &route_connect,
        &route_mcad_trees,
        &route_mcad_allocate,
        &route_mcad_release,
        &route_page,
        &route_page_files,
        NULL,
    };
    struct gateway *gateway = &broker->gateway;

    *gateway = (struct gateway){
        .http = settings->http,
        .routes = routes,
        .access = settings->access,
        .dispatcher = broker->dispatcher,
        .exporter = &broker->exporter,
        .mcad = settings->mcad,
    };
    gateway->http.own_name =
        settings->advertised_host != NULL ? settings->advertised_host : broker->self->host;
    TRY(gateway_open(gateway, err));
    if (gateway->server == NULL)
        return BERTH_OK;
    log_info(broker->self->id, "serving %s", endpoint_format(&gateway->http.address).text);
    return advertise(broker, settings->advertised_host, gateway->http.address,
                     &broker->self->http_url, err);
}

static int start_metrics(struct broker *broker, struct berth_error *err)
{
    broker->service.metrics = broker->exporter.metrics;
    call_metrics_declare(broker->service.metrics);
    TRY(sampler_create(&broker->sampler, &broker->service, err));
    broker->exporter.collect = sampler_collect;
    broker->exporter.collector_context = broker->sampler;
    return BERTH_OK;
}

/* Updates the ports in settings. */
static int open_sockets(struct broker *broker, struct broker_settings *settings,
                        struct berth_error *err)
{
    const char *host = settings->advertised_host;
    const struct tls_identity *tls = &settings->tls;

    if (settings->snapshots.host[0] == '\0')
        log_info(broker->self->id,
                 "off loopback, notices need mutual TLS: workers will find snapshots in Redis");
    TRY(feed_create(&broker->service.snapshots, &settings->snapshots, tls, SNAPSHOT_FEED_DEPTH,
                    err));
    TRY(feed_create(&broker->decisions, &settings->decisions, tls, DECISION_FEED_DEPTH, err));
    TRY(start_metrics(broker, err));
    TRY(dispatcher_create(&broker->dispatcher, &broker->service, err));
    TRY(rpc_server_create(&broker->server, &settings->rpc, tls, OPEN_CALL_LIMIT, receive_from_bus,
                          broker->dispatcher, err));
    TRY(open_gateway(broker, settings, err));
    TRY(advertise(broker, host, settings->rpc, &broker->self->rpc_url, err));
    TRY(advertise(broker, host, settings->snapshots, &broker->self->snapshots_url, err));
    return advertise(broker, host, settings->decisions, &broker->self->decisions_url, err);
}

static int announce_entries(struct broker *broker, struct berth_error *err)
{
    struct arena *arena = &broker->scratch;
    pb_read_decisions_request *request = PB_NEW(arena, read_decisions_request);
    pb_read_decisions_response *page = PB_NEW(arena, read_decisions_response);
    pb_decision_notice *notice = PB_NEW(arena, decision_notice);

    request->cursor = pb_cursor_at(arena, broker->announced);

    const int status = ledger_read_journal(&broker->ledger, arena, request, page, err);
    if (status == BERTH_OUT_OF_RANGE) { /* trimmed already, or imported: no news */
        broker->following = false;
        return BERTH_OK;
    }
    TRY(status);
    for (size_t i = 0; i < page->n_entries; i++) {
        notice->entry = page->entries[i];
        if (protobuf_c_message_get_packed_size(&notice->base) > NOTICE_PAYLOAD_LIMIT)
            notice->entry->decisions = NULL;
        feed_send(broker->decisions, notice->entry->pool, &notice->base);
    }
    broker->announced = page->cursor->sequence;
    return BERTH_OK;
}

static int tick(void *context, struct berth_error *err)
{
    struct broker *broker = context;

    if (clock_steady_ms() >= broker->next_heartbeat_ms) {
        TRY(ledger_heartbeat(&broker->ledger, &broker->scratch, broker->self, MEMBERSHIP_MS, err));
        broker->next_heartbeat_ms = clock_steady_ms() + HEARTBEAT_MS;
    }

    uint64_t end;
    TRY(ledger_journal_end(&broker->ledger, &end, err));
    if (broker->following && end == broker->announced) {
        bool has_come;

        TRY(ledger_await_entry(&broker->ledger, end, TICK_MS, &has_come, err));
        if (!has_come)
            return BERTH_OK;
    }

    dispatcher_wake(broker->dispatcher);
    /* Notices are news: what was committed before the broker came is for ReadDecisions. */
    if (!broker->following || end < broker->announced)
        broker->announced = end;
    broker->following = true;
    return announce_entries(broker, err);
}

static void follow_journal(struct broker *broker)
{
    struct readiness readiness = {.component = broker->self->id};
    int status;

    do {
        struct berth_error err;

        status = arena_guard(&broker->scratch, tick, broker, &err);
        readiness_update(&readiness, &broker->ledger, status, &err);
        exporter_set_readiness(&broker->exporter, status, &err);
        arena_free(&broker->scratch);
        if (status != BERTH_OK)
            broker->next_heartbeat_ms = 0; /* it is ready again only when it can write again */
    } while (!signals_await_stop(status == BERTH_OK ? 0 : TICK_MS));

    if (status == BERTH_OK)
        ledger_heartbeat(&broker->ledger, &broker->scratch, broker->self, 0, NULL);
    log_info(broker->self->id, "stopping");
}

int broker_run(const struct broker_settings *settings, void (*listening)(const char *rpc_url),
               struct berth_error *err)
{
    struct broker_settings bound = *settings;
    struct broker broker = {
        .service = {.redis = &settings->redis,
                    .skew_ms = settings->skew_ms,
                    .retention = settings->retention,
                    .access = settings->access},
        .ledger = {.url = &settings->redis},
    };

    signals_hold();
    memory_return_promptly();
    arena_reuse_huge_blocks();
    descriptors_allow_most();
    broker.self = member_for_self(&broker.arena, PB_ENUM(ROLE, BROKER));
    broker.service.broker_id = broker.self->id;
    exporter_init(&broker.exporter, "broker");

    int status = open_sockets(&broker, &bound, err);
    if (status == BERTH_OK)
        status = trimmer_create(&broker.trimmer, &broker.service, err);
    if (status == BERTH_OK) {
        listening(endpoint_format(&bound.rpc).text);
        follow_journal(&broker);
    }

    trimmer_destroy(broker.trimmer);
    dispatcher_stop(broker.dispatcher);
    gateway_close(&broker.gateway);
    rpc_server_destroy(broker.server);
    dispatcher_destroy(broker.dispatcher);
    sampler_destroy(broker.sampler);
    exporter_destroy(&broker.exporter);
    feed_destroy(broker.decisions);
    feed_destroy(broker.service.snapshots);
    ledger_close(&broker.ledger);
    arena_free(&broker.scratch);
    arena_free(&broker.arena);
    return status;
}
