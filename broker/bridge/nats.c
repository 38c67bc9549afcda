/* NATS with JetStream. A bridge named berth uses three streams, and makes those that are missing:
 * berth-inbox, berth-decisions and berth-dead-letters. */
#include <nats/nats.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "bridge/driver.h"

#define SECOND_NS INT64_C(1000000000)
#define DAY_NS (SECOND_NS * 24 * 3600)
#define CONSUMER "bridge"

enum {
    MOST_SERVERS = 32,
    PING_EVERY_MS = 5000,
    /* How long the message that a killed bridge had in hand keeps the next bridge waiting. One that
     * merely takes longer does no harm: if another bridge gets it too, it counts once. */
    ACK_WAIT_S = 2,
};

/* A sender or a receiver. */
struct client {
    const struct bus_config *config;
    struct arena arena;
    natsConnection *connection;
    jsCtx *jetstream;
    natsSubscription *subscription; /* to acknowledgements, or to the consumer */
    natsInbox *inbox;               /* a sender's */
};

/* Connecting */

enum setting {
    SETTING_USER,
    SETTING_PASSWORD,
    SETTING_TOKEN,
    SETTING_CREDENTIALS,
    SETTING_NKEY,
    SETTING_NKEY_SEED,
    SETTING_TLS,
    SETTING_CA,
    SETTING_CERTIFICATE,
    SETTING_KEY,
    SETTING_SERVER_NAME,
    SETTING_COUNT,
};

static const char *const setting_names[SETTING_COUNT] = {
    [SETTING_USER] = "user",
    [SETTING_PASSWORD] = "password",
    [SETTING_TOKEN] = "token",
    [SETTING_CREDENTIALS] = "credentials_file",
    [SETTING_NKEY] = "nkey",
    [SETTING_NKEY_SEED] = "nkey_seed_file",
    [SETTING_TLS] = "tls",
    [SETTING_CA] = "ca_file",
    [SETTING_CERTIFICATE] = "cert_file",
    [SETTING_KEY] = "key_file",
    [SETTING_SERVER_NAME] = "server_name",
};

/* libnats keeps more than the status of this thread's last failure, after its source line. */
static int fail(struct berth_error *err, int status, const char *action, natsStatus failure)
{
    natsStatus last;
    const char *detail = nats_GetLastError(&last);
    const char *after_line = last == failure && detail != NULL ? strstr(detail, "): ") : NULL;

    return error_set(err, status, "%s: %s", action,
                     after_line != NULL ? after_line + 3 : natsStatus_GetText(failure));
}

static int check(natsStatus result, const char *action, struct berth_error *err)
{
    return result == NATS_OK ? BERTH_OK : fail(err, BERTH_UNAVAILABLE, action, result);
}

static int check_setting(natsStatus result, const char *names, struct berth_error *err)
{
    if (result == NATS_OK)
        return BERTH_OK;
    return error_set(err, BERTH_INVALID_ARGUMENT, "NATS cannot use %s: %s", names,
                     natsStatus_GetText(result));
}

static int sort_settings(const struct bus_config *config, const char **values,
                         struct berth_error *err)
{
    for (size_t i = 0; i < config->setting_count; i++) {
        enum setting setting = 0;

        while (setting < SETTING_COUNT &&
               !text_equal(setting_names[setting], config->settings[i].name))
            setting++;
        if (setting == SETTING_COUNT)
            return error_set(err, BERTH_INVALID_ARGUMENT, "NATS has no setting \"%s\"",
                             config->settings[i].name);
        values[setting] = config->settings[i].value;
    }
    return BERTH_OK;
}

static int set_credentials(natsOptions *options, const char *const *values, struct berth_error *err)
{
    if (values[SETTING_USER] != NULL || values[SETTING_PASSWORD] != NULL)
        TRY(check_setting(
            natsOptions_SetUserInfo(options, values[SETTING_USER], values[SETTING_PASSWORD]),
            "user and password", err));
    if (values[SETTING_TOKEN] != NULL)
        TRY(check_setting(natsOptions_SetToken(options, values[SETTING_TOKEN]), "token", err));
    if (values[SETTING_CREDENTIALS] != NULL)
        TRY(check_setting(
            natsOptions_SetUserCredentialsFromFiles(options, values[SETTING_CREDENTIALS], NULL),
            "credentials_file", err));
    if (values[SETTING_NKEY] != NULL)
        TRY(check_setting(
            natsOptions_SetNKeyFromSeed(options, values[SETTING_NKEY], values[SETTING_NKEY_SEED]),
            "nkey and nkey_seed_file", err));
    return BERTH_OK;
}

static int set_tls(natsOptions *options, const char *const *values, struct berth_error *err)
{
    const bool has_identity = values[SETTING_CERTIFICATE] != NULL || values[SETTING_KEY] != NULL;

    if (values[SETTING_TLS] != NULL && !text_equal(values[SETTING_TLS], "true"))
        return error_set(err, BERTH_INVALID_ARGUMENT, "the setting tls can only be true");
    if (values[SETTING_TLS] != NULL || values[SETTING_CA] != NULL ||
        values[SETTING_SERVER_NAME] != NULL || has_identity)
        TRY(check_setting(natsOptions_SetSecure(options, true), "tls", err));
    if (values[SETTING_CA] != NULL)
        TRY(check_setting(natsOptions_LoadCATrustedCertificates(options, values[SETTING_CA]),
                          "ca_file", err));
    if (has_identity)
        TRY(check_setting(natsOptions_LoadCertificatesChain(options, values[SETTING_CERTIFICATE],
                                                            values[SETTING_KEY]),
                          "cert_file and key_file", err));
    if (values[SETTING_SERVER_NAME] != NULL)
        TRY(check_setting(natsOptions_SetExpectedHostname(options, values[SETTING_SERVER_NAME]),
                          "server_name", err));
    return BERTH_OK;
}

static int set_servers(struct client *client, natsOptions *options, struct berth_error *err)
{
    const char *servers[MOST_SERVERS];
    char *rest = arena_strdup(&client->arena, client->config->address);
    int count = 0;

    while (rest != NULL && count < MOST_SERVERS)
        servers[count++] = strsep(&rest, ",");
    return check_setting(natsOptions_SetServers(options, servers, count), "the URL", err);
}

/* Without a handler libnats prints to stderr. check_connection() tells of these errors instead. */
static void ignore_error(natsConnection *connection, natsSubscription *subscription,
                         natsStatus error, void *context)
{
    (void)connection;
    (void)subscription;
    (void)error;
    (void)context;
}

static int set_options(struct client *client, natsOptions *options, struct berth_error *err)
{
    const char *values[SETTING_COUNT] = {0};

    TRY(sort_settings(client->config, values, err));
    TRY(set_servers(client, options, err));
    TRY(set_credentials(options, values, err));
    TRY(set_tls(options, values, err));

    /* After a reconnection libnats would go on behind the messages that were lost. */
    natsOptions_SetAllowReconnect(options, false);
    natsOptions_SetPingInterval(options, PING_EVERY_MS);
    natsOptions_SetWriteDeadline(options, BUS_PATIENCE_MS);
    natsOptions_SetErrorHandler(options, ignore_error, NULL);
    return check(natsOptions_SetName(options, "berth bridge"), "naming the connection", err);
}

static int connect_client(struct client *client, struct berth_error *err)
{
    natsOptions *options;
    TRY(check(natsOptions_Create(&options), "starting libnats", err));

    int status = set_options(client, options, err);
    if (status == BERTH_OK) {
        const natsStatus result = natsConnection_Connect(&client->connection, options);

        if (result != NATS_OK)
            status =
                fail(err, result == NATS_INVALID_ARG ? BERTH_INVALID_ARGUMENT : BERTH_UNAVAILABLE,
                     "connecting", result);
    }
    natsOptions_Destroy(options);
    TRY(status);
    return check(natsConnection_JetStream(&client->jetstream, client->connection, NULL),
                 "starting JetStream", err);
}

/* A lack of permission is told only in this way. */
static int check_connection(const struct client *client, struct berth_error *err)
{
    const char *detail;

    if (natsConnection_IsClosed(client->connection))
        return error_set(err, BERTH_UNAVAILABLE, "the connection is lost");
    if (natsConnection_GetLastError(client->connection, &detail) == NATS_NOT_PERMITTED)
        return error_set(err, BERTH_UNAVAILABLE, "%s", detail);
    return BERTH_OK;
}

static void close_client(void *context)
{
    struct client *client = context;

    natsSubscription_Destroy(client->subscription);
    jsCtx_Destroy(client->jetstream);
    natsConnection_Destroy(client->connection);
    natsInbox_Destroy(client->inbox);
    arena_free(&client->arena);
    free(client);
}

static int open_client(struct client **out, const struct bus_config *config,
                       struct berth_error *err)
{
    struct client *client = calloc(1, sizeof *client);
    if (client == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for a connection");
    client->config = config;

    const int status = connect_client(client, err);
    if (status != BERTH_OK)
        close_client(client);
    else
        *out = client;
    return status;
}

/* Streams */

static const char *with_levels(struct client *client, enum bus_topic topic)
{
    return arena_printf(&client->arena, "%s.>", client->config->topics[topic]);
}

static jsStreamConfig describe_stream(struct client *client, enum bus_topic topic)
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

/* One that exists stays as its owner made it. *size_limit is lowered to the stream's own. */
static int ensure_stream(struct client *client, jsStreamConfig *stream, size_t *size_limit,
                         struct berth_error *err)
{
    jsStreamInfo *info;
    natsStatus result = js_GetStreamInfo(&info, client->jetstream, stream->Name, NULL, NULL);

    if (result == NATS_NOT_FOUND)
        result = js_AddStream(&info, client->jetstream, stream, NULL, NULL);
    if (result == NATS_NO_RESPONDERS)
        return error_set(err, BERTH_UNAVAILABLE, "JetStream is not enabled, or not ready");
    if (result == NATS_TIMEOUT)
        TRY(check_connection(client, err));
    TRY(check(result, stream->Name, err));

    const int32_t own_limit = info->Config->MaxMsgSize;
    if (size_limit != NULL && own_limit > 0 && (size_t)own_limit < *size_limit)
        *size_limit = (size_t)own_limit;
    jsStreamInfo_Destroy(info);
    return BERTH_OK;
}

/* Sending
 *
 * Acknowledgements are read from an inbox of our own. js_PublishAsync() would hand them to a
 * callback on another thread, which can still run after the connection is destroyed. */

static int prepare_sender(struct client *client, enum bus_topic topic, size_t *size_limit,
                          struct berth_error *err)
{
    jsStreamConfig stream = describe_stream(client, topic);

    *size_limit = (size_t)natsConnection_GetMaxPayload(client->connection);
    TRY(ensure_stream(client, &stream, size_limit, err));
    TRY(check(natsInbox_Create(&client->inbox), "making an inbox", err));
    TRY(check(natsConnection_SubscribeSync(&client->subscription, client->connection,
                                           arena_printf(&client->arena, "%s.*", client->inbox)),
              "subscribing", err));
    /* There are never more than we have sent. */
    return check(natsSubscription_SetPendingLimits(client->subscription, -1, -1), "subscribing",
                 err);
}

static int open_sender(void **sender, const struct bus_config *config, enum bus_topic topic,
                       size_t *size_limit, struct berth_error *err)
{
    struct client *client;
    TRY(open_client(&client, config, err));

    const int status = prepare_sender(client, topic, size_limit, err);
    if (status != BERTH_OK)
        close_client(client);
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

static int publish(struct client *client, const struct bus_message *messages, size_t index,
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
    return check(result, "publishing", err);
}

static int await_reply(struct client *client, natsMsg **reply, struct berth_error *err)
{
    const int64_t deadline_ms = clock_steady_ms() + BUS_PATIENCE_MS;
    natsStatus result;

    while ((result = natsSubscription_NextMsg(reply, client->subscription, BUS_GLANCE_MS)) ==
           NATS_TIMEOUT) {
        TRY(check_connection(client, err));
        if (*client->config->stopping || clock_steady_ms() > deadline_ms)
            break;
    }
    return check(result, "awaiting an acknowledgement", err);
}

/* *index is that of the message which was acknowledged. */
static int await_acknowledgement(struct client *client, size_t *index, struct berth_error *err)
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

static int send_messages(void *sender, const struct bus_message *messages, size_t count,
                         size_t *acknowledged, struct berth_error *err)
{
    struct client *client = sender;

    TRY(check_connection(client, err));
    for (size_t i = 0; i < count; i++)
        TRY(publish(client, messages, i, err));
    for (size_t i = 0; i < count; i++) {
        size_t index;

        TRY(await_acknowledgement(client, &index, err));
        *acknowledged += index == *acknowledged;
    }
    return BERTH_OK;
}

/* Receiving */

/* With more than one message out at a time, newer ones would overtake those that a killed bridge
 * had, and an old snapshot could replace a new one. */
static int ensure_consumer(struct client *client, const char *stream, struct berth_error *err)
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
    return check(result, "the consumer " CONSUMER, err);
}

static int prepare_receiver(struct client *client, struct berth_error *err)
{
    jsStreamConfig stream = describe_stream(client, TOPIC_SNAPSHOTS);
    jsSubOptions binding;

    TRY(ensure_stream(client, &stream, NULL, err));
    TRY(ensure_consumer(client, stream.Name, err));
    jsSubOptions_Init(&binding);
    binding.Stream = stream.Name;
    binding.Consumer = CONSUMER;
    return check(js_PullSubscribe(&client->subscription, client->jetstream, NULL, CONSUMER, NULL,
                                  &binding, NULL),
                 "subscribing", err);
}

static int open_receiver(void **receiver, const struct bus_config *config, struct berth_error *err)
{
    struct client *client;
    TRY(open_client(&client, config, err));

    const int status = prepare_receiver(client, err);
    if (status != BERTH_OK)
        close_client(client);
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

static int hand_over(struct client *client, natsMsg *received, bus_handler *handler, void *context,
                     struct berth_error *err)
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
    return check(natsMsg_Ack(received, NULL), "acknowledging", err);
}

static int receive(void *receiver, bus_handler *handler, void *context, struct berth_error *err)
{
    struct client *client = receiver;
    natsMsgList list = {0};
    const natsStatus result =
        natsSubscription_Fetch(&list, client->subscription, 1, 2L * BUS_GLANCE_MS, NULL);

    if (result == NATS_TIMEOUT)
        return check_connection(client, err);
    TRY(check(result, "fetching", err));

    const int status = hand_over(client, list.Msgs[0], handler, context, err);
    natsMsgList_Destroy(&list);
    return status;
}

const struct bus_driver nats_driver = {
    .schemes = "nats",
    .separator = '.',
    .cloudevents_prefix = "ce-",
    .open_sender = open_sender,
    .send = send_messages,
    .close_sender = close_client,
    .open_receiver = open_receiver,
    .receive = receive,
    .close_receiver = close_client,
};
