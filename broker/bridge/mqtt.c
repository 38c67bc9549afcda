/* MQTT 5 at QoS 1. Headers are user properties, and a pool is the last level of a topic. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/vector.h"
#include "bridge/mqtt_link.h"

enum {
    AT_LEAST_ONCE = 1
};

struct flight {
    int packet_id;
    bool is_acknowledged;
};

/* Of the batch being sent, message i is flights[i % MQTT_WINDOW_LIMIT] while acknowledged <= i <
 * published. The library is given no more than the server's window, so it queues nothing. */
struct sender {
    struct mqtt_link link; /* first, as callbacks are given its address */
    const char *topic;
    struct flight flights[MQTT_WINDOW_LIMIT];
    size_t published;
    size_t acknowledged;
    bool has_warned_of_no_subscriber;
    struct arena scratch;
};

/* The link takes no turn while the inbox has messages, as that would acknowledge them. */
struct receiver {
    struct mqtt_link link; /* first, likewise */
    bool is_subscribed;
    VECTOR(struct bus_message) inbox;
    struct arena arena; /* of the inbox */
};

static void on_acknowledgement(struct mosquitto *client, void *context, int packet_id, int reason,
                               const mosquitto_property *properties)
{
    struct sender *sender = context;

    (void)client;
    (void)properties;
    if (reason >= MQTT_RC_UNSPECIFIED) {
        mqtt_link_fail(&sender->link, "the MQTT server refused a message for %s: %s", sender->topic,
                       mosquitto_reason_string(reason));
        return;
    }
    if (reason == MQTT_RC_NO_MATCHING_SUBSCRIBERS && !sender->has_warned_of_no_subscriber) {
        log_warn("mqtt", "a message for %s had no subscriber, and the server keeps none such",
                 sender->topic);
        sender->has_warned_of_no_subscriber = true;
    }

    /* A server with several nodes may answer out of order across topics. */
    for (size_t i = sender->acknowledged; i < sender->published; i++) {
        struct flight *flight = &sender->flights[i % MQTT_WINDOW_LIMIT];

        if (flight->packet_id == packet_id) {
            flight->is_acknowledged = true;
            break;
        }
    }
    while (sender->acknowledged < sender->published &&
           sender->flights[sender->acknowledged % MQTT_WINDOW_LIMIT].is_acknowledged)
        sender->acknowledged++;
}

static void close_sender(void *handle)
{
    struct sender *sender = handle;

    mqtt_link_leave(&sender->link);
    mqtt_link_close(&sender->link);
    arena_free(&sender->scratch);
    free(sender);
}

static int open_sender(void **handle, const struct bus_config *config, enum bus_topic topic,
                       size_t *size_limit, struct berth_error *err)
{
    const char *role = topic == TOPIC_DECISIONS ? "-decisions" : "-dead-letters";
    struct sender *sender = calloc(1, sizeof *sender);

    if (sender == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for an MQTT sender");
    sender->topic = config->topics[topic];

    int status = mqtt_link_prepare(&sender->link, config, role, err);
    if (status == BERTH_OK) {
        mosquitto_publish_v5_callback_set(sender->link.client, on_acknowledgement);
        status = mqtt_link_connect(&sender->link, err);
    }
    if (status != BERTH_OK) {
        close_sender(sender);
        return status;
    }
    *size_limit = sender->link.settings.maximum_packet_size;
    *handle = sender;
    return BERTH_OK;
}

/* Returns a result of libmosquitto. */
static int add_properties(mosquitto_property **properties, const struct bus_message *message)
{
    int result = MOSQ_ERR_SUCCESS;

    if (message->content_type != NULL)
        result = mosquitto_property_add_string(properties, MQTT_PROP_CONTENT_TYPE,
                                               message->content_type);
    for (size_t i = 0; i < message->header_count && result == MOSQ_ERR_SUCCESS; i++)
        result =
            mosquitto_property_add_string_pair(properties, MQTT_PROP_USER_PROPERTY,
                                               message->headers[i].name, message->headers[i].value);
    return result;
}

static int publish(struct sender *sender, const struct bus_message *message,
                   struct berth_error *err)
{
    struct flight *flight = &sender->flights[sender->published % MQTT_WINDOW_LIMIT];
    const struct arena_mark mark = arena_mark(&sender->scratch);
    const char *topic = sender->topic;
    mosquitto_property *properties = NULL;

    if (message->pool_level != NULL)
        topic = arena_printf(&sender->scratch, "%s/%s", topic, message->pool_level);
    flight->is_acknowledged = false;

    int result = add_properties(&properties, message);
    if (result == MOSQ_ERR_SUCCESS)
        result =
            mosquitto_publish_v5(sender->link.client, &flight->packet_id, topic, (int)message->size,
                                 message->body, AT_LEAST_ONCE, false, properties);
    mosquitto_property_free_all(&properties);
    arena_rewind(&sender->scratch, mark);
    if (result != MOSQ_ERR_SUCCESS)
        return error_set(err, BERTH_UNAVAILABLE, "cannot publish to %s: %s", sender->topic,
                         mqtt_link_explain(&sender->link, result));
    sender->published++;
    return BERTH_OK;
}

static int send_messages(void *handle, const struct bus_message *messages, size_t count,
                         size_t *acknowledged, struct berth_error *err)
{
    struct sender *sender = handle;
    const size_t window = sender->link.settings.send_maximum;
    int64_t progress_ms = clock_steady_ms();

    if (count == 0)
        return mqtt_link_turn(&sender->link, 0, err);

    sender->published = 0;
    sender->acknowledged = 0;
    while (sender->acknowledged < count) {
        while (sender->published < count && sender->published - sender->acknowledged < window)
            TRY(publish(sender, &messages[sender->published], err));

        const int status =
            mqtt_link_await(&sender->link, progress_ms, "acknowledge a message", err);
        if (sender->acknowledged > *acknowledged) {
            *acknowledged = sender->acknowledged;
            progress_ms = clock_steady_ms();
        }
        TRY(status);
    }
    return BERTH_OK;
}

static void on_subscribed(struct mosquitto *client, void *context, int packet_id, int count,
                          const int *granted)
{
    struct receiver *receiver = context;
    const char *const *topics = receiver->link.config->topics;

    (void)client;
    (void)packet_id;
    for (int i = 0; i < count; i++) {
        if (granted[i] != AT_LEAST_ONCE)
            mqtt_link_fail(
                &receiver->link, "the MQTT server refused to subscribe to %s/# and %s/#: %s",
                topics[TOPIC_SNAPSHOTS], topics[TOPIC_OUTCOMES],
                granted[i] == 0 ? "it has no QoS 1" : mosquitto_reason_string(granted[i]));
    }
    receiver->is_subscribed = true;
}

static void copy_headers(struct arena *arena, const mosquitto_property *properties,
                         struct bus_message *message)
{
    VECTOR(struct bus_pair) headers = {0};
    bool has_read_one = false;
    char *name;
    char *value;

    while ((properties = mosquitto_property_read_string_pair(properties, MQTT_PROP_USER_PROPERTY,
                                                             &name, &value, has_read_one))) {
        const struct bus_pair header = {arena_strdup(arena, name), arena_strdup(arena, value)};

        VECTOR_PUSH(arena, &headers, header);
        free(name);
        free(value);
        has_read_one = true;
    }
    message->headers = headers.items;
    message->header_count = headers.count;
}

static void on_message(struct mosquitto *client, void *context,
                       const struct mosquitto_message *received,
                       const mosquitto_property *properties)
{
    struct receiver *receiver = context;
    const char *outcomes = receiver->link.config->topics[TOPIC_OUTCOMES];
    const size_t size = (size_t)received->payloadlen;
    struct bus_message message = {
        .topic = text_starts_with(received->topic, outcomes) ? TOPIC_OUTCOMES : TOPIC_SNAPSHOTS,
        .body = size > 0 ? arena_copy(&receiver->arena, received->payload, size) : "",
        .size = size,
    };

    (void)client;
    copy_headers(&receiver->arena, properties, &message);
    VECTOR_PUSH(&receiver->arena, &receiver->inbox, message);
}

static int subscribe(struct receiver *receiver, struct berth_error *err)
{
    struct mqtt_link *link = &receiver->link;
    char *const filters[] = {
        arena_printf(&receiver->arena, "%s/#", link->config->topics[TOPIC_SNAPSHOTS]),
        arena_printf(&receiver->arena, "%s/#", link->config->topics[TOPIC_OUTCOMES]),
    };
    /* A retained snapshot is wanted once, not after every reconnection. */
    const int result =
        mosquitto_subscribe_multiple(link->client, NULL, COUNT_OF(filters), filters, AT_LEAST_ONCE,
                                     MQTT_SUB_OPT_SEND_RETAIN_NEW, NULL);

    if (result != MOSQ_ERR_SUCCESS)
        return error_set(err, BERTH_UNAVAILABLE, "cannot subscribe to %s: %s", filters[0],
                         mqtt_link_explain(link, result));

    /* What a session has kept comes before the answer, which receive() will then see. */
    const int64_t since_ms = clock_steady_ms();
    while (!receiver->is_subscribed && receiver->inbox.count == 0)
        TRY(mqtt_link_await(link, since_ms, "confirm the subscription", err));
    return BERTH_OK;
}

static void close_receiver(void *handle)
{
    struct receiver *receiver = handle;

    if (receiver->inbox.count == 0)
        mqtt_link_leave(&receiver->link);
    mqtt_link_close(&receiver->link);
    arena_free(&receiver->arena);
    free(receiver);
}

static int start_receiver(struct receiver *receiver, const struct bus_config *config,
                          struct berth_error *err)
{
    TRY(mqtt_link_prepare(&receiver->link, config, NULL, err));
    mosquitto_subscribe_callback_set(receiver->link.client, on_subscribed);
    mosquitto_message_v5_callback_set(receiver->link.client, on_message);
    TRY(mqtt_link_connect(&receiver->link, err));
    return subscribe(receiver, err);
}

static int open_receiver(void **handle, const struct bus_config *config, struct berth_error *err)
{
    struct receiver *receiver = calloc(1, sizeof *receiver);

    if (receiver == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for an MQTT receiver");

    const int status = start_receiver(receiver, config, err);
    if (status == BERTH_OK)
        *handle = receiver;
    else
        close_receiver(receiver);
    return status;
}

static int receive(void *handle, bus_handler *handler, void *context, struct berth_error *err)
{
    struct receiver *receiver = handle;

    if (receiver->inbox.count == 0)
        TRY(mqtt_link_turn(&receiver->link, BUS_GLANCE_MS, err));
    VECTOR_EACH (message, &receiver->inbox)
        TRY(handler(context, message, err));

    memset(&receiver->inbox, 0, sizeof receiver->inbox);
    arena_free(&receiver->arena);
    return BERTH_OK;
}

const struct bus_driver mqtt_driver = {
    .schemes = "mqtt mqtts",
    .separator = '/',
    .cloudevents_prefix = "",
    .open_sender = open_sender,
    .send = send_messages,
    .close_sender = close_sender,
    .open_receiver = open_receiver,
    .receive = receive,
    .close_receiver = close_receiver,
};
