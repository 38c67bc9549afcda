/* A producer or consumer of librdkafka, made from the user's settings; and what a bridge asks of
 * the cluster besides messages. One thread uses a client. */
#ifndef BERTH_BRIDGE_KAFKA_CLIENT_H
#define BERTH_BRIDGE_KAFKA_CLIENT_H

#include <librdkafka/rdkafka.h>

#include "bridge/driver.h"

/* librdkafka's callbacks are given its address. */
struct kafka_client {
    rd_kafka_t *handle;
    const struct bus_config *config;
    bool has_answered;   /* the cluster has, at least once */
    bool seems_down;     /* since its last answer, the library has been without any broker */
    char complaint[512]; /* the library's last error since that answer */
};

/* The caller may add to *out, and must give it to kafka_client_start(). */
int kafka_client_configure(struct kafka_client *client, const struct bus_config *config,
                           rd_kafka_type_t type, rd_kafka_conf_t **out, struct berth_error *err);

/* Takes conf, whether or not it succeeds. Nothing is connected yet. */
int kafka_client_start(struct kafka_client *client, rd_kafka_type_t type, rd_kafka_conf_t *conf,
                       struct berth_error *err);

/* Returns once the topic exists. One that does not is created, with the cluster's defaults. */
int kafka_client_require_topic(struct kafka_client *client, const char *topic,
                               struct berth_error *err);

/* The most bytes in a batch of records that both this client and the topic allow. A cluster that
 * will not describe the topic is taken to allow what the client does. */
int kafka_client_size_limit(struct kafka_client *client, const char *topic, size_t *out,
                            struct berth_error *err);

/* Fails if the client is beyond repair, or if no broker can be reached. Quick while all is well. */
int kafka_client_check(struct kafka_client *client, struct berth_error *err);

/* Waits for nothing that is under way. Accepts a client that has not started. */
void kafka_client_close(struct kafka_client *client);

#endif
