/* An idempotent producer with acks=all, and otherwise the library's own batching and queue. */
#include <librdkafka/rdkafka.h>
#include <stdio.h>
#include <string.h>

#include "bare.h"

enum {
    PATIENCE_MS = 30000,
    POLL_EVERY = 1000, /* messages */
    WHOLE_STRING = -1,
};

static rd_kafka_t *producer;
static size_t acknowledged;

static void on_delivery(rd_kafka_t *handle, const rd_kafka_message_t *report, void *context)
{
    (void)handle;
    (void)context;
    require(report->err == RD_KAFKA_RESP_ERR_NO_ERROR, "delivery");
    acknowledged++;
}

static void set(rd_kafka_conf_t *conf, const char *name, const char *value)
{
    require(rd_kafka_conf_set(conf, name, value, NULL, 0) == RD_KAFKA_CONF_OK, name);
}

static const char *topic_name;
static rd_kafka_topic_t *topic;

void bare_address(struct message *message, const char *name)
{
    snprintf(message->topic, sizeof message->topic, "%s.decisions", name);
    topic_name = message->topic;
}

void bare_connect(const char *host, int port)
{
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    const struct rd_kafka_metadata *metadata;
    char address[64];

    snprintf(address, sizeof address, "%s:%d", host, port);
    set(conf, "bootstrap.servers", address);
    set(conf, "log_level", "3"); /* errors */
    set(conf, "acks", "all");
    set(conf, "enable.idempotence", "true");
    set(conf, "enable.gapless.guarantee", "true");
    set(conf, "partitioner", "murmur2");
    set(conf, "socket.nagle.disable", "true");
    rd_kafka_conf_set_dr_msg_cb(conf, on_delivery);
    producer = rd_kafka_new(RD_KAFKA_PRODUCER, conf, NULL, 0);
    require(producer != NULL, "making a producer");

    topic = rd_kafka_topic_new(producer, topic_name, NULL);
    require(rd_kafka_metadata(producer, false, topic, &metadata, PATIENCE_MS) == 0, "connecting");
    rd_kafka_metadata_destroy(metadata);
    /* The library may take half a second to get its producer id, which is not to be timed. */
    rd_kafka_poll(producer, 1000);
}

static rd_kafka_resp_err_t produce(const struct message *message)
{
    return rd_kafka_producev(
        producer, RD_KAFKA_V_RKT(topic), RD_KAFKA_V_KEY(message->pool, strlen(message->pool)),
        RD_KAFKA_V_VALUE((void *)message->body, message->size),
        RD_KAFKA_V_HEADER("content-type", CONTENT_TYPE, WHOLE_STRING),
        RD_KAFKA_V_HEADER("berth-id", message->id, WHOLE_STRING),
        RD_KAFKA_V_HEADER("berth-type", ENTRY_TYPE, WHOLE_STRING), RD_KAFKA_V_END);
}

void bare_send(const struct message *messages, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rd_kafka_resp_err_t code;

        while ((code = produce(&messages[i])) == RD_KAFKA_RESP_ERR__QUEUE_FULL)
            rd_kafka_poll(producer, 1);
        require(code == RD_KAFKA_RESP_ERR_NO_ERROR, "producing");
        if (i % POLL_EVERY == 0)
            rd_kafka_poll(producer, 0);
    }
    rd_kafka_flush(producer, PATIENCE_MS);
    require(acknowledged == count, "all acknowledged");
}
