/* The address and settings of an MQTT bridge, checked. docs/buses.md describes them. */
#ifndef BERTH_BRIDGE_MQTT_SETTINGS_H
#define BERTH_BRIDGE_MQTT_SETTINGS_H

#include <stdint.h>

#include "bridge/driver.h"

enum {
    MQTT_WINDOW_LIMIT = 256
};

/* The strings are the config's, and NULL where the user gave none. */
struct mqtt_settings {
    char host[256];
    uint16_t port;
    bool uses_tls;

    const char *client_id; /* never NULL */
    const char *username;
    const char *password;

    const char *cafile;
    const char *capath;
    const char *certfile;
    const char *keyfile;
    const char *key_password;
    const char *tls_version;
    const char *ciphers;
    const char *alpn;

    uint32_t keepalive_s;
    uint32_t session_expiry_s;
    uint32_t send_maximum; /* messages that may await their PUBACK */
    uint32_t maximum_packet_size;
};

int mqtt_settings_read(const struct bus_config *config, struct mqtt_settings *out,
                       struct berth_error *err);

#endif
