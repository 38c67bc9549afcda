#include "bridge/nats_receiver.h"

#include <stdlib.h>

#include "base/text.h"
#include "bridge/nats_streams.h"

#define CONSUMER "bridge"

enum {
    /* How long the message that a killed bridge had in hand keeps the next bridge waiting. One that
     * merely takes longer does no harm: if another bridge gets it too, it counts once. */
    ACK_WAIT_S = 2,
};

/* With more than one message out at a time, newer ones would overtake those that a killed bridge
 * had, and an old snapshot could replace a new one. */
static int ensure_consumer(struct nats_client *client, const char *stream, struct berth_error *err)
{
    jsConsumerInfo *info = NULL;
    natsStatus result = js_GetConsumerInfo(&info, client->jetstream, stream, CONSUMER, NULL, NULL);

    if (result == NATS_NOT_FOUND) {
        jsConsumerConfig consumer;

        jsConsumerConfig_Init(&consumer);
        consumer.Durable = CONSUMER;
        consumer.AckPolicy = js_AckExplicit;
        consumer.AckWait = ACK_WAIT_S * SECOND_NS;
        consumer.MaxAckPending = 1;
        result = js_AddConsumer(&info, client->jetstream, stream, &consumer, NULL, NULL);
    }
    jsConsumerInfo_Destroy(info);
    return nats_check(result, "the consumer " CONSUMER, err);
}

static int prepare_receiver(struct nats_client *client, struct berth_error *err)
{
    struct nats_stream stream;
    jsSubOptions binding;

    TRY(nats_stream_ensure(client, TOPIC_SNAPSHOTS, &stream, err));
    TRY(ensure_consumer(client, stream.name, err));
    jsSubOptions_Init(&binding);
    binding.Stream = stream.name;
    binding.Consumer = CONSUMER;
    return nats_check(js_PullSubscribe(&client->subscription, client->jetstream, NULL, CONSUMER,
                                       NULL, &binding, NULL),
                      "subscribing", err);
}

int nats_receiver_open(void **receiver, const struct bus_config *config, struct berth_error *err)
{
    struct nats_client *client;
    TRY(nats_client_open(&client, config, err));

    const int status = prepare_receiver(client, err);
    if (status != BERTH_OK)
        nats_client_close(client);
    else
        *receiver = client;
    return status;
}

static void read_headers(struct arena *arena, natsMsg *received, struct bus_message *message)
{
    const char **names;
    int count;

    if (natsMsgHeader_Keys(received, &names, &count) != NATS_OK)
        return; /* it has none */

    struct bus_pair *headers = ARENA_ARRAY(arena, struct bus_pair, (size_t)count);
    for (int i = 0; i < count; i++) {
        headers[i] = (struct bus_pair){names[i], ""};
        natsMsgHeader_Get(received, names[i], &headers[i].value);
    }
    free((void *)names);
    message->headers = headers;
    message->header_count = (size_t)count;
}

static int hand_over(struct nats_client *client, natsMsg *received, bus_handler *handler,
                     void *context, struct berth_error *err)
{
    const struct arena_mark mark = arena_mark(&client->arena);
    const bool is_outcome =
        text_starts_with(natsMsg_GetSubject(received), client->config->topics[TOPIC_OUTCOMES]);
    struct bus_message message = {
        .topic = is_outcome ? TOPIC_OUTCOMES : TOPIC_SNAPSHOTS,
        .body = natsMsg_GetData(received),
        .size = (size_t)natsMsg_GetDataLength(received),
    };

    read_headers(&client->arena, received, &message);

    const int status = handler(context, &message, err);
    arena_rewind(&client->arena, mark);
    if (status != BERTH_OK) {
        natsMsg_Nak(received, NULL);
        return status;
    }
    return nats_check(natsMsg_Ack(received, NULL), "acknowledging", err);
}

int nats_receiver_receive(void *receiver, bus_handler *handler, void *context,
                          struct berth_error *err)
{
    struct nats_client *client = receiver;
    natsMsgList list = {0};
    const natsStatus result =
        natsSubscription_Fetch(&list, client->subscription, 1, 2L * BUS_GLANCE_MS, NULL);

    if (result == NATS_TIMEOUT)
        return nats_client_check(client, err);
    TRY(nats_check(result, "fetching", err));

    const int status = hand_over(client, list.Msgs[0], handler, context, err);
    natsMsgList_Destroy(&list);
    return status;
}
