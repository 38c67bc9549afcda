#include "bridge/nats_streams.h"

#include "base/text.h"

#define DAY_NS (SECOND_NS * 24 * 3600)

static const char *with_levels(struct nats_client *client, enum bus_topic topic)
{
    return arena_printf(&client->arena, "%s.>", client->config->topics[topic]);
}

static jsStreamConfig describe_stream(struct nats_client *client, enum bus_topic topic)
{
    const char *const *topics = client->config->topics;
    const char *role;
    jsStreamConfig stream;

    jsStreamConfig_Init(&stream);
    stream.Subjects = ARENA_ARRAY(&client->arena, const char *, 4);
    stream.MaxAge = 7 * DAY_NS;
    if (topic == TOPIC_DECISIONS) {
        role = "decisions";
        stream.Subjects[stream.SubjectsLen++] = with_levels(client, topic);
        stream.MaxAge = DAY_NS;
    } else if (topic == TOPIC_DEAD_LETTERS) {
        role = "dead-letters";
        stream.Subjects[stream.SubjectsLen++] = topics[topic];
    } else {
        role = "inbox";
        for (enum bus_topic each = TOPIC_SNAPSHOTS; each <= TOPIC_OUTCOMES; each++) {
            stream.Subjects[stream.SubjectsLen++] = topics[each];
            stream.Subjects[stream.SubjectsLen++] = with_levels(client, each);
        }
        stream.Retention = js_WorkQueuePolicy;
    }
    stream.Name = arena_printf(&client->arena, "%s-%s", client->config->name, role);
    return stream;
}

int nats_stream_ensure(struct nats_client *client, enum bus_topic topic, struct nats_stream *out,
                       struct berth_error *err)
{
    jsStreamConfig stream = describe_stream(client, topic);
    jsStreamInfo *info;
    natsStatus result = js_GetStreamInfo(&info, client->jetstream, stream.Name, NULL, NULL);

    if (result == NATS_NOT_FOUND)
        result = js_AddStream(&info, client->jetstream, &stream, NULL, NULL);
    if (result == NATS_NO_RESPONDERS)
        return error_set(err, BERTH_UNAVAILABLE, "JetStream is not enabled, or not ready");
    if (result == NATS_TIMEOUT)
        TRY(nats_client_check(client, err));
    TRY(nats_check(result, stream.Name, err));

    const int64_t own_limit = info->Config->MaxMsgSize;
    const int64_t server_limit = natsConnection_GetMaxPayload(client->connection);
    out->name = stream.Name;
    out->size_limit =
        (size_t)(own_limit > 0 && own_limit < server_limit ? own_limit : server_limit);
    jsStreamInfo_Destroy(info);
    return BERTH_OK;
}
