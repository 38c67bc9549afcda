/* What a bridge needs of a message bus. Each bus has one file that fills in a struct bus_driver;
 * formats, ids, splitting, retries, dead letters and the cursor are the same for all, and not its
 * concern.
 *
 * A bridge has one receiver and two senders, for decisions and for dead letters. Each is a
 * connection of its own, which one thread uses. After any failure the bridge closes it, pauses and
 * opens another, so a driver need never reconnect. Only BERTH_INVALID_ARGUMENT from an `open` ends
 * the bridge: it is for an address or setting that can never work. No error quotes a setting's
 * value.
 *
 * A call that waits for the bus gives up after BUS_PATIENCE_MS without progress, and should look at
 * `stopping` every BUS_GLANCE_MS. */
#ifndef BERTH_BRIDGE_DRIVER_H
#define BERTH_BRIDGE_DRIVER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum {
    BUS_PATIENCE_MS = 10000,
    BUS_GLANCE_MS = 100,
};

enum bus_topic {
    TOPIC_SNAPSHOTS, /* received */
    TOPIC_OUTCOMES,
    TOPIC_DECISIONS, /* sent */
    TOPIC_DEAD_LETTERS,
    TOPIC_COUNT,
};

/* A header, or a setting. */
struct bus_pair {
    const char *name;
    const char *value;
};

/* It outlives all senders and receivers. */
struct bus_config {
    const char *scheme;  /* of the URL: one of the driver's */
    const char *address; /* what follows "://"; it has no credentials */
    /* Of letters, digits, '-' and '_'. It starts each topic, and names what the bus keeps for the
     * receiver: a durable consumer, a consumer group, a session. */
    const char *name;
    const char *topics[TOPIC_COUNT]; /* "berth.snapshots", with the driver's separator */
    /* The bus's own, such as credentials and TLS, in the order of the user's file. A driver refuses
     * a name that it does not know. */
    const struct bus_pair *settings;
    size_t setting_count;
    const atomic_bool *stopping;
};

/* All strings of a message that is sent are printable ASCII, but for `pool`. A message that was
 * received has only topic, headers and body. */
struct bus_message {
    enum bus_topic topic;
    /* Decisions only, else NULL. Messages of one pool must stay in order. `pool` is users' text, to
     * partition by, and is empty for an entry of no pool. `pool_level` stands for it as the last
     * level of a topic, on a bus whose topics have levels: never empty, and with no wildcard. */
    const char *pool;
    const char *pool_level;
    const char *id;           /* for a bus that drops repeats; the headers have it too */
    const char *content_type; /* to go wherever this bus's users expect it */
    const struct bus_pair *headers;
    size_t header_count;
    const void *body;
    size_t size;
};

/* Returns BERTH_OK once the message may be acknowledged, which can take as long as berth is away.
 * The message is borrowed for the call. */
typedef int bus_handler(void *context, const struct bus_message *message, struct berth_error *err);

struct bus_driver {
    const char *schemes;            /* of its URLs, with spaces between: "mqtt mqtts" */
    char separator;                 /* between the levels of a topic */
    const char *cloudevents_prefix; /* of an attribute's header, in CloudEvents' binding for it */

    /* For one topic. Succeeds only if the bus answers. *size_limit is the most bytes that it takes
     * in one message; the bridge leaves 4 KiB of that for topic, headers and framing. */
    int (*open_sender)(void **sender, const struct bus_config *config, enum bus_topic topic,
                       size_t *size_limit, struct berth_error *err);

    /* Sends all the messages, without waiting between them, and returns BERTH_OK when the bus has
     * acknowledged every one. On failure *acknowledged, which starts as 0, may say how many from
     * the start it did; the rest are sent again. So that this keeps the order, the bus must never
     * keep a message without all those of its pool before it.
     *
     * An idle bridge calls it every second or so with a count of 0: that is the time to keep the
     * connection alive, and to fail if it is known to be lost. */
    int (*send)(void *sender, const struct bus_message *messages, size_t count,
                size_t *acknowledged, struct berth_error *err);

    void (*close_sender)(void *sender);

    /* For TOPIC_SNAPSHOTS and TOPIC_OUTCOMES, with any levels below them. Succeeds only if the bus
     * answers. From the first time on, the bus keeps what is sent while no bridge runs. */
    int (*open_receiver)(void **receiver, const struct bus_config *config, struct berth_error *err);

    /* Waits up to about BUS_GLANCE_MS for messages, and hands over those that came, in order, on
     * the calling thread. Each is acknowledged only after the handler has returned BERTH_OK. If the
     * handler fails, so does this, with its error: that message and all later ones must then come
     * again to the next receiver. It holds a bounded number of bytes meanwhile. */
    int (*receive)(void *receiver, bus_handler *handler, void *context, struct berth_error *err);

    void (*close_receiver)(void *receiver);
};

/* Each exists if the build has BERTH_WITH_NATS, BERTH_WITH_KAFKA or BERTH_WITH_MQTT. */
extern const struct bus_driver nats_driver;
extern const struct bus_driver kafka_driver;
extern const struct bus_driver mqtt_driver;

#endif
