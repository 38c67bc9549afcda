/* Acknowledgements are read from an inbox of our own. js_PublishAsync() would hand them to a
 * callback on another thread, which can still run after the connection is destroyed. */
#include "bridge/nats_sender.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "bridge/nats_streams.h"

static int prepare_sender(struct nats_client *client, enum bus_topic topic, size_t *size_limit,
                          struct berth_error *err)
{
    struct nats_stream stream;

    TRY(nats_stream_ensure(client, topic, &stream, err));
    *size_limit = stream.size_limit;
    TRY(nats_check(natsInbox_Create(&client->inbox), "making an inbox", err));
    TRY(nats_check(
        natsConnection_SubscribeSync(&client->subscription, client->connection,
                                     arena_printf(&client->arena, "%s.*", client->inbox)),
        "subscribing", err));
    /* There are never more than we have sent. */
    return nats_check(natsSubscription_SetPendingLimits(client->subscription, -1, -1),
                      "subscribing", err);
}

int nats_sender_open(void **sender, const struct bus_config *config, enum bus_topic topic,
                     size_t *size_limit, struct berth_error *err)
{
    struct nats_client *client;
    TRY(nats_client_open(&client, config, err));

    const int status = prepare_sender(client, topic, size_limit, err);
    if (status != BERTH_OK)
        nats_client_close(client);
    else
        *sender = client;
    return status;
}

/* JetStream may refuse one message, as when its stream is full or changes leader, and take the
 * next. So each decision names the one before it, and is refused unless that is the stream's last.
 */
static natsStatus set_headers(natsMsg *out, const struct bus_message *message,
                              const struct bus_message *previous)
{
    natsStatus result = natsMsgHeader_Set(out, "Nats-Msg-Id", message->id);

    if (result == NATS_OK)
        result = natsMsgHeader_Set(out, "Content-Type", message->content_type);
    if (result == NATS_OK && previous != NULL && message->topic == TOPIC_DECISIONS)
        result = natsMsgHeader_Set(out, "Nats-Expected-Last-Msg-Id", previous->id);
    for (size_t i = 0; result == NATS_OK && i < message->header_count; i++)
        result = natsMsgHeader_Set(out, message->headers[i].name, message->headers[i].value);
    return result;
}

static int publish(struct nats_client *client, const struct bus_message *messages, size_t index,
                   struct berth_error *err)
{
    const struct bus_message *message = &messages[index];
    const struct arena_mark mark = arena_mark(&client->arena);
    const char *topic = client->config->topics[message->topic];
    const char *subject = message->pool_level != NULL
                              ? arena_printf(&client->arena, "%s.%s", topic, message->pool_level)
                              : topic;
    const char *reply = arena_printf(&client->arena, "%s.%zu", client->inbox, index);
    natsMsg *out = NULL;
    natsStatus result = natsMsg_Create(&out, subject, reply, message->body, (int)message->size);

    if (result == NATS_OK)
        result = set_headers(out, message, index > 0 ? message - 1 : NULL);
    if (result == NATS_OK)
        result = natsConnection_PublishMsg(client->connection, out);
    natsMsg_Destroy(out);
    arena_rewind(&client->arena, mark);
    return nats_check(result, "publishing", err);
}

static int await_reply(struct nats_client *client, natsMsg **reply, struct berth_error *err)
{
    const int64_t deadline_ms = clock_steady_ms() + BUS_PATIENCE_MS;
    natsStatus result;

    while ((result = natsSubscription_NextMsg(reply, client->subscription, BUS_GLANCE_MS)) ==
           NATS_TIMEOUT) {
        TRY(nats_client_check(client, err));
        if (*client->config->stopping || clock_steady_ms() > deadline_ms)
            break;
    }
    return nats_check(result, "awaiting an acknowledgement", err);
}

/* *index is that of the message which was acknowledged. */
static int await_acknowledgement(struct nats_client *client, size_t *index, struct berth_error *err)
{
    natsMsg *reply;
    TRY(await_reply(client, &reply, err));

    const char *json = natsMsg_GetDataLength(reply) > 0 ? natsMsg_GetData(reply) : "";
    int status = BERTH_OK;
    if (strstr(json, "\"error\":") != NULL || strstr(json, "\"stream\":") == NULL)
        status = error_set(err, BERTH_UNAVAILABLE, "JetStream refuses a message: %s",
                           json[0] != '\0' ? json : "no stream takes its subject");
    *index = strtoull(strrchr(natsMsg_GetSubject(reply), '.') + 1, NULL, 10);
    natsMsg_Destroy(reply);
    return status;
}

int nats_sender_send(void *sender, const struct bus_message *messages, size_t count,
                     size_t *acknowledged, struct berth_error *err)
{
    struct nats_client *client = sender;

    TRY(nats_client_check(client, err));
    for (size_t i = 0; i < count; i++)
        TRY(publish(client, messages, i, err));
    for (size_t i = 0; i < count; i++) {
        size_t index;

        TRY(await_acknowledgement(client, &index, err));
        *acknowledged += index == *acknowledged;
    }
    return BERTH_OK;
}
