#include "bridge/inbound.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "bridge/bus_config.h"
#include "bridge/meters.h"
#include "bridge/outlet.h"
#include "bus/sizes.h"
#include "ledger/blob.h"
#include "wire/json.h"

#define MEMORY_LIMIT (1024 * MIB) /* for one message, decoded */

enum {
    CALL_TIMEOUT_MS = 60000,
    BENEFIT_OF_DOUBT_MS = 30000,
};

struct inbound {
    struct station *station;
    struct outlet dead_letters;

    /* Of the message in hand. */
    struct arena arena;
    const struct bus_message *message;
    ProtobufCBinaryData body; /* with its last part, that of all parts */
    pb_keep_part_request *last_part;
};

static const ProtobufCMessageDescriptor *type_on(enum bus_topic topic)
{
    return topic == TOPIC_SNAPSHOTS ? PB_DESCRIPTOR(publish_snapshot_request)
                                    : PB_DESCRIPTOR(report_outcome_request);
}

static const char *header_of(const struct bus_message *message, const char *name)
{
    for (size_t i = 0; i < message->header_count; i++) {
        if (strcasecmp(message->headers[i].name, name) == 0)
            return message->headers[i].value;
    }
    return NULL;
}

static bool is_worth_retrying(int status, int64_t tried_for_ms)
{
    switch (status) {
    case BERTH_UNAVAILABLE:
    case BERTH_DEADLINE_EXCEEDED:
    case BERTH_CANCELLED:
    case BERTH_UNAUTHENTICATED:
        return true;
    /* A broker that is busy, or a message that none could ever serve. */
    case BERTH_RESOURCE_EXHAUSTED:
    case BERTH_ABORTED:
    case BERTH_INTERNAL:
        return tried_for_ms < BENEFIT_OF_DOUBT_MS;
    default:
        return false;
    }
}

/* Fails with a refusal that the message has earned, or with BERTH_CANCELLED. */
static int call_broker(struct inbound *inbound, const ProtobufCMessage *request, const char *key,
                       void *response, struct berth_error *err)
{
    struct station *station = inbound->station;
    const struct rpc_options options = {CALL_TIMEOUT_MS, .idempotency_key = key};
    const struct arena_mark mark = arena_mark(&inbound->arena);

    for (int64_t doubted_since_ms = clock_steady_ms();;) {
        const int status = rpc_call(station->settings.clients[THREAD_INBOUND], &inbound->arena,
                                    request, options, response, err);

        if (!is_worth_retrying(status, clock_steady_ms() - doubted_since_ms)) {
            station_link_works(station, LINK_DELIVERING);
            return status;
        }
        arena_rewind(&inbound->arena, mark);
        TRY(station_back_off(station, LINK_DELIVERING, err));
        if (is_worth_retrying(status, INT64_MAX))
            doubted_since_ms = clock_steady_ms();
    }
}

static bool starts_as_json(ProtobufCBinaryData body)
{
    const size_t mark_size = strlen(UTF8_MARK);
    const bool has_mark = body.len >= mark_size && memcmp(body.data, UTF8_MARK, mark_size) == 0;
    size_t at = has_mark ? mark_size : 0;

    while (at < body.len && isspace(body.data[at]))
        at++;
    return at < body.len && body.data[at] == '{';
}

/* An encoded message can start as JSON does, with a newline and a brace, so both are tried. */
static int decode(struct inbound *inbound, ProtobufCMessage **request, struct berth_error *err)
{
    const ProtobufCMessageDescriptor *type = type_on(inbound->message->topic);
    const ProtobufCBinaryData body = inbound->body;
    const char *text = (const char *)body.data;

    if (!starts_as_json(body)) {
        const int status = pb_unpack(&inbound->arena, type, text, body.len, request, err);

        /* As when a manifest is sent as it is. */
        if (status != BERTH_OK && utf8_valid_prefix(text, body.len) == body.len)
            error_prefix(err, "a body is a request in JSON or protobuf, and not other text");
        return status;
    }

    const int status = pb_read_json(&inbound->arena, type, text, body.len, request, err);
    if (status != BERTH_OK &&
        pb_unpack(&inbound->arena, type, text, body.len, request, NULL) == BERTH_OK)
        return BERTH_OK;
    return status;
}

static int read_part(struct inbound *inbound, const char *place, pb_keep_part_request *part,
                     struct berth_error *err)
{
    const struct bus_message *message = inbound->message;
    const char *id = header_of(message, HEADER_ID);
    char *end;
    const unsigned long number = strtoul(place, &end, 10);
    const unsigned long count = *end == '/' ? strtoul(end + 1, &end, 10) : 0;

    if (*end != '\0' || count == 0 || number > UINT32_MAX || count > UINT32_MAX)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         HEADER_PART " is NUMBER/COUNT, such as 2/3, not \"%.40s\"", place);
    if (id == NULL || id[0] == '\0')
        return error_set(err, BERTH_INVALID_ARGUMENT, "a part needs the header " HEADER_ID);

    const struct digest id_digest = digest_of((ProtobufCBinaryData){strlen(id), (uint8_t *)id});
    part->id = arena_printf(&inbound->arena, "%s %s",
                            inbound->station->settings.bus.topics[message->topic], id_digest.text);
    part->number = (uint32_t)number;
    part->count = (uint32_t)count;
    part->content = inbound->body;
    return BERTH_OK;
}

/* Parts wait in Redis, since not every bus can put off an acknowledgement, and the next part may go
 * to another bridge. After the last, `body` is the whole. */
static int keep_part(struct inbound *inbound, const char *place, struct berth_error *err)
{
    pb_keep_part_request *part = PB_NEW(&inbound->arena, keep_part_request);
    pb_keep_part_response *kept;

    TRY(read_part(inbound, place, part, err));
    TRY(call_broker(inbound, &part->base, NULL, &kept, err));
    if (kept->whole) {
        inbound->body = kept->content;
        inbound->last_part = part;
    }
    return BERTH_OK;
}

static int check_size(size_t size, struct berth_error *err)
{
    if (size > CALL_LIMIT - ENVELOPE_ROOM)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%zu bytes are too near or over the limit of %zu MiB", size,
                         CALL_LIMIT / MIB);
    return BERTH_OK;
}

static int deliver(void *context, struct berth_error *err)
{
    struct inbound *inbound = context;
    const char *place = header_of(inbound->message, HEADER_PART);
    ProtobufCMessage *request;
    ProtobufCMessage *response;

    TRY(check_size(inbound->body.len, err));
    if (place != NULL) {
        TRY(keep_part(inbound, place, err));
        if (inbound->last_part == NULL)
            return BERTH_OK;
        TRY(check_size(inbound->body.len, err));
    }
    TRY(decode(inbound, &request, err));

    const struct digest key = digest_of(inbound->body);
    return call_broker(inbound, request, key.text, &response, err);
}

static int send_dead_letter(struct inbound *inbound, const char *reason, struct berth_error *err)
{
    const enum bus_topic topic = inbound->message->topic;
    struct arena arena = {0}; /* the message's own may be at its limit */
    const struct token id = token_random();
    const struct letter letter = {
        .id = id.text,
        .type = type_on(topic)->name,
        .content_type = CONTENT_BYTES,
        .reason = reason,
        .time_ms = clock_wall_ms(),
        .body = inbound->body,
    };
    const int status = outlet_send(&inbound->dead_letters, &arena, &letter, 1, err);

    arena_free(&arena);
    TRY(status);
    log_warn("bridge", "a message on %s is a dead letter: %s",
             inbound->station->settings.bus.topics[topic], reason);
    metrics_add(inbound->station->exporter.metrics, &meter_dead_letters, LABELS(topic_words[topic]),
                1);
    return BERTH_OK;
}

/* If this fails, the parts expire. */
static void drop_parts(struct inbound *inbound)
{
    struct arena arena = {0};
    pb_keep_part_request *request = PB_NEW(&arena, keep_part_request);
    pb_keep_part_response *response;
    struct berth_error ignored;

    request->id = inbound->last_part->id;
    request->finished = true;
    rpc_call(inbound->station->settings.clients[THREAD_INBOUND], &arena, &request->base,
             (struct rpc_options){CALL_TIMEOUT_MS}, &response, &ignored);
    arena_free(&arena);
}

static int handle(void *context, const struct bus_message *message, struct berth_error *err)
{
    struct inbound *inbound = context;
    struct metrics *metrics = inbound->station->exporter.metrics;
    const int64_t start_ns = clock_ns(CLOCK_MONOTONIC);

    inbound->message = message;
    inbound->body = (ProtobufCBinaryData){message->size, (uint8_t *)message->body};
    inbound->last_part = NULL;

    int status = arena_guard(&inbound->arena, deliver, inbound, err);
    if (status != BERTH_OK && status != BERTH_CANCELLED) {
        const struct berth_error refusal = *err;

        status = send_dead_letter(inbound, refusal.message, err);
    }
    if (status == BERTH_OK && inbound->last_part != NULL)
        drop_parts(inbound);
    arena_free(&inbound->arena);
    TRY(status);

    metrics_add(metrics, &meter_received, LABELS(topic_words[message->topic]), 1);
    metrics_observe(metrics, &meter_delivery_seconds, LABELS(topic_words[message->topic]),
                    (double)(clock_ns(CLOCK_MONOTONIC) - start_ns) / 1e9);
    return BERTH_OK;
}

static int use_connection(struct inbound *inbound, struct berth_error *err)
{
    struct station *station = inbound->station;
    const struct bus_driver *driver = station->settings.driver;
    void *receiver;
    int status = driver->open_receiver(&receiver, &station->settings.bus, err);

    if (status == BERTH_INVALID_ARGUMENT)
        station_give_up(station, err);
    TRY(status);

    station_link_works(station, LINK_RECEIVING);
    while (status == BERTH_OK && !station->stopping) {
        status = driver->receive(receiver, handle, inbound, err);
        /* Dead letters are rare, and nothing would keep their connection alive. */
        if (inbound->message == NULL)
            outlet_close(&inbound->dead_letters);
        inbound->message = NULL;
    }
    outlet_close(&inbound->dead_letters);
    driver->close_receiver(receiver);
    return status;
}

void *inbound_run(void *context)
{
    struct station *station = context;
    struct inbound inbound = {
        .station = station,
        .dead_letters = {station, TOPIC_DEAD_LETTERS, LINK_DEAD_LETTERS},
        .arena = {.limit = MEMORY_LIMIT},
    };
    struct berth_error err;

    while (!station->stopping) {
        if (use_connection(&inbound, &err) != BERTH_OK)
            station_back_off(station, LINK_RECEIVING, &err);
    }
    return NULL;
}
