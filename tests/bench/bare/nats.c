/* JetStream's asynchronous publishing. Each message has an id, and names the one before it. */
#include <nats/nats.h>
#include <stdio.h>

#include "bare.h"

enum {
    WINDOW = 4096,
    PATIENCE_MS = 30000,
};

static jsCtx *jetstream;

static void on_refusal(jsCtx *handle, jsPubAckErr *refusal, void *context)
{
    (void)handle;
    (void)context;
    require(false, refusal->ErrText);
}

void bare_address(struct message *message, const char *name)
{
    snprintf(message->topic, sizeof message->topic, "%s.decisions.%s", name, message->pool);
}

void bare_connect(const char *host, int port)
{
    natsConnection *connection;
    jsOptions options;
    char url[64];

    snprintf(url, sizeof url, "nats://%s:%d", host, port);
    require(natsConnection_ConnectTo(&connection, url) == NATS_OK, "connecting");
    jsOptions_Init(&options);
    options.PublishAsync.MaxPending = WINDOW;
    options.PublishAsync.StallWait = PATIENCE_MS;
    options.PublishAsync.ErrHandler = on_refusal;
    require(natsConnection_JetStream(&jetstream, connection, &options) == NATS_OK, "JetStream");
}

static void publish(const struct message *message, const char *previous_id)
{
    jsPubOptions options = {.MsgId = message->id, .ExpectLastMsgId = previous_id};
    natsMsg *out;

    require(natsMsg_Create(&out, message->topic, NULL, message->body, (int)message->size) ==
                NATS_OK,
            "making a message");
    natsMsgHeader_Set(out, "Content-Type", CONTENT_TYPE);
    natsMsgHeader_Set(out, "berth-id", message->id);
    natsMsgHeader_Set(out, "berth-type", ENTRY_TYPE);
    require(js_PublishMsgAsync(jetstream, &out, &options) == NATS_OK, "publishing");
}

void bare_send(const struct message *messages, size_t count)
{
    jsPubOptions options = {.MaxWait = PATIENCE_MS};

    for (size_t i = 0; i < count; i++)
        publish(&messages[i], i > 0 ? messages[i - 1].id : NULL);
    require(js_PublishAsyncComplete(jetstream, &options) == NATS_OK, "all acknowledged");
}
