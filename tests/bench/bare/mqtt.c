/* MQTT 5 at QoS 1, with as many messages under way as the server allows. */
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <stdio.h>

#include "bare.h"

enum {
    AT_LEAST_ONCE = 1,
    KEEPALIVE_S = 30,
    WAIT_MS = 1000,
};

static struct mosquitto *client;
static uint16_t window; /* 0 until connected */
static size_t acknowledged;

static void on_connect(struct mosquitto *handle, void *context, int reason, int flags,
                       const mosquitto_property *properties)
{
    (void)handle;
    (void)context;
    (void)flags;
    require(reason == MQTT_RC_SUCCESS, "being accepted");
    window = UINT16_MAX;
    mosquitto_property_read_int16(properties, MQTT_PROP_RECEIVE_MAXIMUM, &window, false);
}

static void on_acknowledgement(struct mosquitto *handle, void *context, int packet_id, int reason,
                               const mosquitto_property *properties)
{
    (void)handle;
    (void)context;
    (void)packet_id;
    (void)properties;
    require(reason == MQTT_RC_SUCCESS, "delivery");
    acknowledged++;
}

static void turn(void)
{
    require(mosquitto_loop(client, WAIT_MS, 1) == MOSQ_ERR_SUCCESS, "the connection");
}

void bare_address(struct message *message, const char *name)
{
    snprintf(message->topic, sizeof message->topic, "%s/decisions/%s", name, message->pool);
}

void bare_connect(const char *host, int port)
{
    mosquitto_lib_init();
    client = mosquitto_new(NULL, true, NULL);
    require(client != NULL, "making a client");
    mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION, MQTT_PROTOCOL_V5);
    mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1);
    mosquitto_connect_v5_callback_set(client, on_connect);
    mosquitto_publish_v5_callback_set(client, on_acknowledgement);
    require(mosquitto_connect(client, host, port, KEEPALIVE_S) == MOSQ_ERR_SUCCESS, "connecting");
    while (window == 0)
        turn();
}

static void publish(const struct message *message)
{
    mosquitto_property *properties = NULL;

    mosquitto_property_add_string(&properties, MQTT_PROP_CONTENT_TYPE, CONTENT_TYPE);
    mosquitto_property_add_string_pair(&properties, MQTT_PROP_USER_PROPERTY, "berth-id",
                                       message->id);
    mosquitto_property_add_string_pair(&properties, MQTT_PROP_USER_PROPERTY, "berth-type",
                                       ENTRY_TYPE);

    const int result = mosquitto_publish_v5(client, NULL, message->topic, (int)message->size,
                                            message->body, AT_LEAST_ONCE, false, properties);
    require(result == MOSQ_ERR_SUCCESS, "publishing");
    mosquitto_property_free_all(&properties);
}

void bare_send(const struct message *messages, size_t count)
{
    for (size_t published = 0; acknowledged < count; turn()) {
        while (published < count && published - acknowledged < window)
            publish(&messages[published++]);
    }
}
