/* Kafka. A decision's key is its pool, so a pool has one partition and keeps its order. */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/vector.h"
#include "bridge/kafka_client.h"
#include "bridge/patience.h"

struct sender {
    struct kafka_client client; /* first, as callbacks are given its address */
    const char *topic;

    /* Of the batch being sent. Partitions answer in any order, so each message has a flag. */
    struct arena arena;
    bool *is_delivered;
    size_t delivered;
    rd_kafka_resp_err_t refusal; /* the first */
};

struct receiver {
    struct kafka_client client;
    bool is_subscribed;
    struct arena scratch;
};

static void on_delivery(rd_kafka_t *handle, const rd_kafka_message_t *report, void *context)
{
    struct sender *sender = context;
    bool *is_delivered = report->_private;

    (void)handle;
    if (report->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
        *is_delivered = true;
        sender->delivered++;
    } else if (sender->refusal == RD_KAFKA_RESP_ERR_NO_ERROR) {
        sender->refusal = report->err;
    }
}

/* A size_limit of 0 leaves it as the user's settings have it. */
static int start_producer(struct sender *sender, const struct bus_config *config, size_t size_limit,
                          struct berth_error *err)
{
    rd_kafka_conf_t *conf;
    char digits[24];

    TRY(kafka_client_configure(&sender->client, config, RD_KAFKA_PRODUCER, &conf, err));
    rd_kafka_conf_set_dr_msg_cb(conf, on_delivery);
    if (size_limit > 0) {
        snprintf(digits, sizeof digits, "%zu", size_limit);
        rd_kafka_conf_set(conf, "message.max.bytes", digits, NULL, 0);
    }
    TRY(kafka_client_start(&sender->client, RD_KAFKA_PRODUCER, conf, err));
    return kafka_client_require_topic(&sender->client, sender->topic, err);
}

/* A topic's limit is on whole batches, and librdkafka never splits one that was refused. So the
 * first producer only learns the limit, and the second keeps to it. */
static int start_sender(struct sender *sender, const struct bus_config *config, size_t *size_limit,
                        struct berth_error *err)
{
    TRY(start_producer(sender, config, 0, err));
    TRY(kafka_client_size_limit(&sender->client, sender->topic, size_limit, err));
    kafka_client_close(&sender->client);
    return start_producer(sender, config, *size_limit, err);
}

static void close_sender(void *handle)
{
    struct sender *sender = handle;

    kafka_client_close(&sender->client);
    arena_free(&sender->arena);
    free(sender);
}

static int open_sender(void **handle, const struct bus_config *config, enum bus_topic topic,
                       size_t *size_limit, struct berth_error *err)
{
    struct sender *sender = calloc(1, sizeof *sender);

    if (sender == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for a Kafka producer");
    sender->topic = config->topics[topic];

    const int status = start_sender(sender, config, size_limit, err);
    if (status == BERTH_OK)
        *handle = sender;
    else
        close_sender(sender);
    return status;
}

/* The body is copied: after a failure the library may hold it for longer than our caller does. */
static rd_kafka_resp_err_t produce(struct sender *sender, const struct bus_message *message,
                                   bool *is_delivered)
{
    enum {
        WHOLE_STRING = -1
    };
    rd_kafka_headers_t *headers = rd_kafka_headers_new(message->header_count + 1);
    const char *key = message->pool != NULL ? message->pool : "";

    if (message->content_type != NULL)
        rd_kafka_header_add(headers, "content-type", WHOLE_STRING, message->content_type,
                            WHOLE_STRING);
    for (size_t i = 0; i < message->header_count; i++)
        rd_kafka_header_add(headers, message->headers[i].name, WHOLE_STRING,
                            message->headers[i].value, WHOLE_STRING);

    const rd_kafka_resp_err_t code = rd_kafka_producev(
        sender->client.handle, RD_KAFKA_V_TOPIC(sender->topic), RD_KAFKA_V_KEY(key, strlen(key)),
        RD_KAFKA_V_VALUE((void *)message->body, message->size), RD_KAFKA_V_HEADERS(headers),
        RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY), RD_KAFKA_V_OPAQUE(is_delivered), RD_KAFKA_V_END);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        rd_kafka_headers_destroy(headers);
    return code;
}

/* Gives the library as many more of the messages as its queue takes. */
static void fill_queue(struct sender *sender, const struct bus_message *messages, size_t count,
                       size_t *produced)
{
    for (; *produced < count; ++*produced) {
        const rd_kafka_resp_err_t code =
            produce(sender, &messages[*produced], &sender->is_delivered[*produced]);

        if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
            if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL)
                sender->refusal = code;
            return;
        }
    }
}

static int send_messages(void *handle, const struct bus_message *messages, size_t count,
                         size_t *acknowledged, struct berth_error *err)
{
    struct sender *sender = handle;
    struct kafka_client *client = &sender->client;
    int64_t progress_ms = clock_steady_ms();
    size_t produced = 0;

    if (count == 0) {
        rd_kafka_poll(client->handle, 0);
        return kafka_client_check(client, err);
    }

    arena_free(&sender->arena);
    sender->is_delivered = ARENA_ARRAY(&sender->arena, bool, count);
    sender->delivered = 0;
    for (;;) {
        const size_t delivered_before = sender->delivered;

        fill_queue(sender, messages, count, &produced);
        rd_kafka_flush(client->handle, BUS_GLANCE_MS);
        while (*acknowledged < count && sender->is_delivered[*acknowledged])
            ++*acknowledged;
        if (*acknowledged == count)
            return BERTH_OK;

        if (sender->delivered > delivered_before)
            progress_ms = clock_steady_ms();
        TRY(kafka_client_check(client, err));
        if (sender->refusal != RD_KAFKA_RESP_ERR_NO_ERROR)
            return error_set(err, BERTH_UNAVAILABLE, "Kafka did not take a message for %s: %s",
                             sender->topic, rd_kafka_err2str(sender->refusal));
        TRY(bus_keep_waiting(client->config, progress_ms, "acknowledge a message", err));
    }
}

static int start_receiver(struct receiver *receiver, const struct bus_config *config,
                          struct berth_error *err)
{
    struct kafka_client *client = &receiver->client;
    rd_kafka_conf_t *conf;

    TRY(kafka_client_configure(client, config, RD_KAFKA_CONSUMER, &conf, err));
    TRY(kafka_client_start(client, RD_KAFKA_CONSUMER, conf, err));
    TRY(kafka_client_require_topic(client, config->topics[TOPIC_SNAPSHOTS], err));
    TRY(kafka_client_require_topic(client, config->topics[TOPIC_OUTCOMES], err));
    rd_kafka_poll_set_consumer(client->handle);

    rd_kafka_topic_partition_list_t *topics = rd_kafka_topic_partition_list_new(2);
    rd_kafka_topic_partition_list_add(topics, config->topics[TOPIC_SNAPSHOTS],
                                      RD_KAFKA_PARTITION_UA);
    rd_kafka_topic_partition_list_add(topics, config->topics[TOPIC_OUTCOMES],
                                      RD_KAFKA_PARTITION_UA);
    const rd_kafka_resp_err_t code = rd_kafka_subscribe(client->handle, topics);
    rd_kafka_topic_partition_list_destroy(topics);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return error_set(err, BERTH_UNAVAILABLE, "cannot join the consumer group: %s",
                         rd_kafka_err2str(code));
    receiver->is_subscribed = true;
    return BERTH_OK;
}

static void close_receiver(void *handle)
{
    struct receiver *receiver = handle;

    /* This commits the last offsets and leaves the group, which needs a broker. */
    if (receiver->is_subscribed && !receiver->client.seems_down)
        rd_kafka_consumer_close(receiver->client.handle);
    kafka_client_close(&receiver->client);
    arena_free(&receiver->scratch);
    free(receiver);
}

static int open_receiver(void **handle, const struct bus_config *config, struct berth_error *err)
{
    struct receiver *receiver = calloc(1, sizeof *receiver);

    if (receiver == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for a Kafka consumer");

    const int status = start_receiver(receiver, config, err);
    if (status == BERTH_OK)
        *handle = receiver;
    else
        close_receiver(receiver);
    return status;
}

/* The strings stay the record's. The library ends each value with a NUL. */
static void list_headers(struct arena *arena, const rd_kafka_message_t *record,
                         struct bus_message *message)
{
    VECTOR(struct bus_pair) pairs = {0};
    rd_kafka_headers_t *headers;
    const char *name;
    const void *value;
    size_t size;

    if (rd_kafka_message_headers(record, &headers) != RD_KAFKA_RESP_ERR_NO_ERROR)
        return;
    while (rd_kafka_header_get_all(headers, pairs.count, &name, &value, &size) ==
           RD_KAFKA_RESP_ERR_NO_ERROR)
        VECTOR_PUSH(arena, &pairs, (struct bus_pair){name, value != NULL ? value : ""});
    message->headers = pairs.items;
    message->header_count = pairs.count;
}

static int hand_over(struct receiver *receiver, const rd_kafka_message_t *record,
                     bus_handler *handler, void *context, struct berth_error *err)
{
    if (record->err != RD_KAFKA_RESP_ERR_NO_ERROR)
        return error_set(err, BERTH_UNAVAILABLE, "cannot read from Kafka: %s",
                         rd_kafka_message_errstr(record));

    const char *outcomes = receiver->client.config->topics[TOPIC_OUTCOMES];
    const bool is_outcome = text_equal(rd_kafka_topic_name(record->rkt), outcomes);
    const struct arena_mark mark = arena_mark(&receiver->scratch);
    struct bus_message message = {
        .topic = is_outcome ? TOPIC_OUTCOMES : TOPIC_SNAPSHOTS,
        .body = record->payload != NULL ? record->payload : "",
        .size = record->len,
    };

    list_headers(&receiver->scratch, record, &message);
    TRY(handler(context, &message, err));
    arena_rewind(&receiver->scratch, mark);

    /* This fails if the partition is no longer ours. Its next owner then gets the record again. */
    rd_kafka_offset_store(record->rkt, record->partition, record->offset);
    return BERTH_OK;
}

static int receive(void *handle, bus_handler *handler, void *context, struct berth_error *err)
{
    struct receiver *receiver = handle;
    rd_kafka_message_t *record = rd_kafka_consumer_poll(receiver->client.handle, BUS_GLANCE_MS);

    if (record == NULL)
        return kafka_client_check(&receiver->client, err);

    const int status = hand_over(receiver, record, handler, context, err);
    rd_kafka_message_destroy(record);
    return status;
}

const struct bus_driver kafka_driver = {
    .schemes = "kafka",
    .separator = '.',
    .cloudevents_prefix = "ce_",
    .open_sender = open_sender,
    .send = send_messages,
    .close_sender = close_sender,
    .open_receiver = open_receiver,
    .receive = receive,
    .close_receiver = close_receiver,
};
