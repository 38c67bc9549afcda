#include "bridge/kafka_client.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"
#include "bridge/patience.h"

/* A request for metadata cannot be interrupted, so this is how long a stop may take. */
enum {
    METADATA_WAIT_MS = 2000
};

/* What the guarantees rest on, by all their names. */
static const char RESERVED[] =
    "bootstrap.servers metadata.broker.list acks request.required.acks enable.idempotence "
    "enable.gapless.guarantee transactional.id delivery.report.only.error enable.auto.commit "
    "auto.commit.enable enable.auto.offset.store enable.partition.eof log.queue "
    "message.timeout.ms delivery.timeout.ms";

/* The user's settings come after these, and may change those that are not reserved. */
static const struct bus_pair PRODUCER_SETTINGS[] = {
    {"acks", "all"},
    {"enable.idempotence", "true"},
    {"enable.gapless.guarantee", "true"}, /* after a batch has failed, no later one is kept */
    {"message.timeout.ms", "0"},          /* never, as that guarantee does not cover timeouts */
    {"partitioner", "murmur2"},           /* as Java's clients place a key */
    {"socket.nagle.disable", "true"},
    {NULL, NULL},
};

static const struct bus_pair CONSUMER_SETTINGS[] = {
    /* The library commits in the background, but only the offsets that we have stored. */
    {"enable.auto.offset.store", "false"},
    {"enable.auto.commit", "true"},
    {"auto.commit.interval.ms", "100"},
    {"auto.offset.reset", "earliest"},
    {"session.timeout.ms", "10000"}, /* for so long, a killed bridge keeps its partitions */
    {NULL, NULL},
};

/* Called on the library's threads. Levels are syslog's. */
static void on_log(const rd_kafka_t *handle, int level, const char *facility, const char *line)
{
    enum {
        WARNING = 4
    };
    /* One file of settings serves both kinds of client. */
    const bool is_for_other_kind = strstr(line, "will be ignored by this") != NULL;
    const bool is_about_our_choice = strstr(line, "gapless.guarantee is experimental") != NULL;
    const bool reaches_on_error = text_equal(facility, "FAIL");

    if (is_for_other_kind || is_about_our_choice || reaches_on_error)
        return;
    if (level <= WARNING)
        log_warn("kafka", "%s: %s", rd_kafka_name(handle), line);
    else
        log_info("kafka", "%s: %s", rd_kafka_name(handle), line);
}

static void on_error(rd_kafka_t *handle, int code, const char *reason, void *context)
{
    struct kafka_client *client = context;

    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
        client->seems_down = true;
        return;
    }
    snprintf(client->complaint, sizeof client->complaint, "%s", reason);
    if (client->has_answered) /* or else opening fails, and says this */
        log_warn("kafka", "%s: %s", rd_kafka_name(handle), reason);
}

static int set(rd_kafka_conf_t *conf, const char *name, const char *value, struct berth_error *err)
{
    char reason[512]; /* not shown, as it quotes the value */

    switch (rd_kafka_conf_set(conf, name, value, reason, sizeof reason)) {
    case RD_KAFKA_CONF_OK:
        return BERTH_OK;
    case RD_KAFKA_CONF_UNKNOWN:
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "unknown setting %s; Kafka's are the properties of librdkafka %s", name,
                         rd_kafka_version_str());
    default:
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "librdkafka %s does not support the setting %s, or not with that value",
                         rd_kafka_version_str(), name);
    }
}

static int set_for_user(rd_kafka_conf_t *conf, const struct bus_pair *setting,
                        struct berth_error *err)
{
    /* The library takes a topic's properties with this prefix too. */
    const char *name =
        setting->name + (text_starts_with(setting->name, "topic.") ? strlen("topic.") : 0);

    if (words_include(RESERVED, name))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the setting %s is the bridge's to choose; leave it out", setting->name);
    if (text_equal(name, "partitioner") && strcasecmp(setting->value, "random") == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the setting partitioner must go by key, to keep a pool in order");
    return set(conf, setting->name, setting->value, err);
}

static int set_all(rd_kafka_conf_t *conf, const struct bus_config *config, rd_kafka_type_t type,
                   struct berth_error *err)
{
    const struct bus_pair *own = type == RD_KAFKA_PRODUCER ? PRODUCER_SETTINGS : CONSUMER_SETTINGS;

    TRY(set(conf, "bootstrap.servers", config->address, err));
    TRY(set(conf, "client.id", config->name, err));
    TRY(set(conf, "group.id", config->name, err));
    for (; own->name != NULL; own++)
        TRY(set(conf, own->name, own->value, err));
    for (size_t i = 0; i < config->setting_count; i++)
        TRY(set_for_user(conf, &config->settings[i], err));
    return BERTH_OK;
}

int kafka_client_configure(struct kafka_client *client, const struct bus_config *config,
                           rd_kafka_type_t type, rd_kafka_conf_t **out, struct berth_error *err)
{
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    const int status = set_all(conf, config, type, err);

    *client = (struct kafka_client){.config = config};
    if (status != BERTH_OK) {
        rd_kafka_conf_destroy(conf);
        return status;
    }
    rd_kafka_conf_set_opaque(conf, client);
    rd_kafka_conf_set_log_cb(conf, on_log);
    rd_kafka_conf_set_error_cb(conf, on_error);
    *out = conf;
    return BERTH_OK;
}

int kafka_client_start(struct kafka_client *client, rd_kafka_type_t type, rd_kafka_conf_t *conf,
                       struct berth_error *err)
{
    char reason[512];

    client->handle = rd_kafka_new(type, conf, reason, sizeof reason);
    if (client->handle != NULL)
        return BERTH_OK;
    rd_kafka_conf_destroy(conf);
    return error_set(err, BERTH_INVALID_ARGUMENT, "librdkafka does not accept the settings: %s",
                     reason);
}

static int fail_unreachable(const struct kafka_client *client, struct berth_error *err)
{
    return error_set(err, BERTH_UNAVAILABLE, "cannot reach Kafka at %s: %s",
                     client->config->address,
                     client->complaint[0] != '\0' ? client->complaint : "no broker answers");
}

/* Returns false if no broker answered. Otherwise *state is the topic's error code, if there is a
 * topic. */
static bool ask_for_metadata(struct kafka_client *client, const char *name,
                             rd_kafka_resp_err_t *state)
{
    rd_kafka_topic_t *topic = name != NULL ? rd_kafka_topic_new(client->handle, name, NULL) : NULL;
    const struct rd_kafka_metadata *metadata;
    const rd_kafka_resp_err_t code =
        rd_kafka_metadata(client->handle, false, topic, &metadata, METADATA_WAIT_MS);

    if (topic != NULL)
        rd_kafka_topic_destroy(topic);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return false;

    *state = metadata->topic_cnt == 1 ? metadata->topics[0].err : RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION;
    rd_kafka_metadata_destroy(metadata);
    client->has_answered = true;
    client->seems_down = false;
    client->complaint[0] = '\0';
    return true;
}

/* Waits for the answer to a request of the admin API, and destroys its queue. */
static int await_answer(struct kafka_client *client, rd_kafka_queue_t *queue, const char *what,
                        rd_kafka_event_t **out, struct berth_error *err)
{
    const int64_t since_ms = clock_steady_ms();
    int status = BERTH_OK;

    while (status == BERTH_OK && (*out = rd_kafka_queue_poll(queue, BUS_GLANCE_MS)) == NULL)
        status = bus_keep_waiting(client->config, since_ms, what, err);
    rd_kafka_queue_destroy(queue);
    return status;
}

static int create_topic(struct kafka_client *client, const char *name, struct berth_error *err)
{
    enum {
        CLUSTER_DEFAULT = -1
    };
    rd_kafka_NewTopic_t *topic =
        rd_kafka_NewTopic_new(name, CLUSTER_DEFAULT, CLUSTER_DEFAULT, NULL, 0);
    rd_kafka_queue_t *queue = rd_kafka_queue_new(client->handle);
    rd_kafka_event_t *answer;
    size_t count = 0;
    int status = BERTH_OK;

    rd_kafka_CreateTopics(client->handle, &topic, 1, NULL, queue);
    rd_kafka_NewTopic_destroy(topic);
    TRY(await_answer(client, queue, "create a topic", &answer, err));

    rd_kafka_resp_err_t code = rd_kafka_event_error(answer);
    const char *reason = rd_kafka_event_error_string(answer);
    const rd_kafka_topic_result_t **results = rd_kafka_CreateTopics_result_topics(answer, &count);
    if (count == 1) {
        code = rd_kafka_topic_result_error(results[0]);
        reason = rd_kafka_topic_result_error_string(results[0]);
    }

    if (code == RD_KAFKA_RESP_ERR_NO_ERROR)
        log_info("kafka", "created the topic %s", name);
    else if (code != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS)
        status = error_set(err, BERTH_FAILED_PRECONDITION,
                           "the topic %s does not exist, and Kafka refused to create it: %s", name,
                           reason != NULL ? reason : rd_kafka_err2str(code));
    rd_kafka_event_destroy(answer);
    return status;
}

int kafka_client_require_topic(struct kafka_client *client, const char *topic,
                               struct berth_error *err)
{
    const int64_t since_ms = clock_steady_ms();
    bool is_created = false;

    for (;;) {
        rd_kafka_resp_err_t state;

        TRY(bus_keep_waiting(client->config, since_ms, "describe a topic", err));
        if (!ask_for_metadata(client, topic, &state)) {
            rd_kafka_poll(client->handle, 0); /* to hear why */
            if (client->seems_down)
                return fail_unreachable(client, err);
        } else if (state == RD_KAFKA_RESP_ERR_NO_ERROR) {
            return BERTH_OK;
        } else if (state == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART && !is_created) {
            TRY(create_topic(client, topic, err));
            is_created = true;
        } else if (state == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART ||
                   state == RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE) {
            poll(NULL, 0, BUS_GLANCE_MS); /* news of it is still spreading */
        } else {
            return error_set(err, BERTH_FAILED_PRECONDITION, "cannot use the topic %s: %s", topic,
                             rd_kafka_err2str(state));
        }
    }
}

/* Returns SIZE_MAX if the answer does not say. */
static size_t described_size_limit(rd_kafka_event_t *answer)
{
    size_t count = 0;
    const rd_kafka_ConfigResource_t **topics =
        rd_kafka_DescribeConfigs_result_resources(answer, &count);

    if (count != 1)
        return SIZE_MAX;

    const rd_kafka_ConfigEntry_t **entries = rd_kafka_ConfigResource_configs(topics[0], &count);
    for (size_t i = 0; i < count; i++) {
        const char *value = rd_kafka_ConfigEntry_value(entries[i]);

        if (text_equal(rd_kafka_ConfigEntry_name(entries[i]), "max.message.bytes") && value != NULL)
            return strtoul(value, NULL, 10);
    }
    return SIZE_MAX;
}

int kafka_client_size_limit(struct kafka_client *client, const char *topic, size_t *out,
                            struct berth_error *err)
{
    rd_kafka_ConfigResource_t *resource =
        rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic);
    rd_kafka_queue_t *queue = rd_kafka_queue_new(client->handle);
    rd_kafka_event_t *answer;
    char digits[24] = "";
    size_t room = sizeof digits;

    rd_kafka_DescribeConfigs(client->handle, &resource, 1, NULL, queue);
    rd_kafka_ConfigResource_destroy(resource);
    TRY(await_answer(client, queue, "describe a topic", &answer, err));
    const size_t topic_limit = described_size_limit(answer);
    rd_kafka_event_destroy(answer);

    rd_kafka_conf_get(rd_kafka_conf(client->handle), "message.max.bytes", digits, &room);
    const size_t own_limit = strtoul(digits, NULL, 10);
    *out = topic_limit < own_limit ? topic_limit : own_limit;
    return BERTH_OK;
}

int kafka_client_check(struct kafka_client *client, struct berth_error *err)
{
    char reason[512];
    rd_kafka_resp_err_t state;

    if (rd_kafka_fatal_error(client->handle, reason, sizeof reason) != RD_KAFKA_RESP_ERR_NO_ERROR)
        return error_set(err, BERTH_UNAVAILABLE, "Kafka: %s", reason);
    /* Brokers close idle connections, which looks the same until we ask. */
    if (client->seems_down && !ask_for_metadata(client, NULL, &state))
        return fail_unreachable(client, err);
    return BERTH_OK;
}

void kafka_client_close(struct kafka_client *client)
{
    if (client->handle == NULL)
        return;
    if (rd_kafka_type(client->handle) == RD_KAFKA_PRODUCER) {
        rd_kafka_purge(client->handle, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
        rd_kafka_poll(client->handle, 0);
    }
    rd_kafka_destroy_flags(client->handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
    client->handle = NULL;
}
