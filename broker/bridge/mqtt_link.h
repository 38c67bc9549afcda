/* One connection to an MQTT 5 server, made from the user's settings.
 *
 * libmosquitto queues a message's PUBACK before it shows us the message. A link therefore writes
 * nothing except in mqtt_link_turn() and mqtt_link_leave(), and there before it reads: a message is
 * unacknowledged for as long as its owner calls neither. */
#ifndef BERTH_BRIDGE_MQTT_LINK_H
#define BERTH_BRIDGE_MQTT_LINK_H

#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <stdint.h>

#include "bridge/mqtt_settings.h"

/* libmosquitto's callbacks are given its address. Zeroed, it is ready for mqtt_link_prepare(). */
struct mqtt_link {
    struct mosquitto *client;
    const struct bus_config *config;
    struct mqtt_settings settings; /* once accepted, with the server's limits where lower */
    bool has_session;
    bool is_accepted;

    struct berth_error failure; /* the first; callbacks leave theirs here */
    char complaint[300];        /* the library's first error, which says more than its codes */
};

/* Makes the client, so that the caller can add callbacks. With a role, which ends the client id,
 * the server forgets the link when it ends. With NULL, it is the bridge's persistent session. */
int mqtt_link_prepare(struct mqtt_link *link, const struct bus_config *config, const char *role,
                      struct berth_error *err);

/* Returns once the server has accepted the link. */
int mqtt_link_connect(struct mqtt_link *link, struct berth_error *err);

/* Writes what is queued, waits up to wait_ms for the server, and reads, which runs callbacks. */
int mqtt_link_turn(struct mqtt_link *link, int wait_ms, struct berth_error *err);

/* A turn, for a caller that has been waiting for `what` since since_ms on the steady clock. */
int mqtt_link_await(struct mqtt_link *link, int64_t since_ms, const char *what,
                    struct berth_error *err);

/* For callbacks: makes the present turn fail, and all later ones. */
void mqtt_link_fail(struct mqtt_link *link, const char *format, ...) PRINTF_LIKE(2);

/* Says what a result of libmosquitto means. */
const char *mqtt_link_explain(const struct mqtt_link *link, int result);

/* Writes what is queued, and says goodbye. Optional. */
void mqtt_link_leave(struct mqtt_link *link);

/* Writes nothing. */
void mqtt_link_close(struct mqtt_link *link);

#endif
