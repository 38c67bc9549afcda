#include "bridge/mqtt_settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <mqtt_protocol.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

enum {
    MQTT_PORT = 1883,
    MQTT_TLS_PORT = 8883
};

/* It has either a text or a number. */
struct setting {
    const char *name;
    const char **text;
    uint32_t *number;
    uint32_t least;
    uint32_t most;
    bool needs_tls;
    bool is_path;
};

static bool parse_number(const char *text, uint32_t least, uint32_t most, uint32_t *out)
{
    char *end;
    const unsigned long long number = strtoull(text, &end, 10);

    if (!isdigit((unsigned char)text[0]) || *end != '\0' || number < least || number > most)
        return false;
    *out = (uint32_t)number;
    return true;
}

/* HOST or [IPV6], with :PORT or without. */
static int read_address(const char *address, struct mqtt_settings *out, struct berth_error *err)
{
    const bool has_brackets = address[0] == '[';
    const char *host = address + has_brackets;
    const size_t length = strcspn(host, has_brackets ? "]" : ":/,?");
    const bool is_closed = has_brackets && host[length] == ']';
    const char *rest = host + length + is_closed;
    uint32_t port = out->uses_tls ? MQTT_TLS_PORT : MQTT_PORT;

    const bool has_host = length > 0 && length < sizeof out->host && has_brackets == is_closed;
    const bool has_port =
        rest[0] == '\0' || (rest[0] == ':' && parse_number(rest + 1, 1, UINT16_MAX, &port));
    if (!has_host || !has_port)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the address of an MQTT server is HOST or HOST:PORT, not %s", address);
    snprintf(out->host, sizeof out->host, "%.*s", (int)length, host);
    out->port = (uint16_t)port;
    return BERTH_OK;
}

static int take_value(const struct setting *setting, const char *value, bool uses_tls,
                      struct berth_error *err)
{
    /* Whoever gives a CA expects encryption, and must not go without. */
    if (setting->needs_tls && !uses_tls)
        return error_set(err, BERTH_INVALID_ARGUMENT, "the setting %s needs an mqtts:// address",
                         setting->name);
    if (setting->is_path && access(value, R_OK) != 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "cannot read what the setting %s names: %s",
                         setting->name, strerror(errno));

    if (setting->text != NULL)
        *setting->text = value;
    else if (!parse_number(value, setting->least, setting->most, setting->number))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the setting %s must be a whole number from %" PRIu32 " to %" PRIu32,
                         setting->name, setting->least, setting->most);
    return BERTH_OK;
}

static int read_setting(const struct bus_pair *given, struct mqtt_settings *out,
                        struct berth_error *err)
{
    const struct setting known[] = {
        {"client_id", .text = &out->client_id},
        {"username", .text = &out->username},
        {"password", .text = &out->password},
        {"cafile", .text = &out->cafile, .needs_tls = true, .is_path = true},
        {"capath", .text = &out->capath, .needs_tls = true, .is_path = true},
        {"certfile", .text = &out->certfile, .needs_tls = true, .is_path = true},
        {"keyfile", .text = &out->keyfile, .needs_tls = true, .is_path = true},
        {"key_password", .text = &out->key_password, .needs_tls = true},
        {"tls_version", .text = &out->tls_version, .needs_tls = true},
        {"ciphers", .text = &out->ciphers, .needs_tls = true},
        {"alpn", .text = &out->alpn, .needs_tls = true},
        {"keepalive", .number = &out->keepalive_s, .least = 5, .most = UINT16_MAX},
        {"session_expiry", .number = &out->session_expiry_s, .least = 1, .most = UINT32_MAX},
        {"send_maximum", .number = &out->send_maximum, .least = 1, .most = MQTT_WINDOW_LIMIT},
        {"maximum_packet_size", .number = &out->maximum_packet_size, .least = 8192,
         .most = MQTT_MAX_PAYLOAD},
    };
    char names[300] = "";
    size_t length = 0;

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (text_equal(known[i].name, given->name))
            return take_value(&known[i], given->value, out->uses_tls, err);
        length += (size_t)snprintf(names + length, sizeof names - length, " %s", known[i].name);
        BERTH_ASSERT(length < sizeof names);
    }
    return error_set(err, BERTH_INVALID_ARGUMENT, "unknown setting %s; MQTT has:%s", given->name,
                     names);
}

int mqtt_settings_read(const struct bus_config *config, struct mqtt_settings *out,
                       struct berth_error *err)
{
    *out = (struct mqtt_settings){
        .uses_tls = text_equal(config->scheme, "mqtts"),
        .client_id = config->name,
        .keepalive_s = 30,
        .session_expiry_s = UINT32_MAX, /* never */
        .send_maximum = MQTT_WINDOW_LIMIT,
        .maximum_packet_size = MQTT_MAX_PAYLOAD,
    };
    TRY(read_address(config->address, out, err));
    for (size_t i = 0; i < config->setting_count; i++)
        TRY(read_setting(&config->settings[i], out, err));

    if ((out->certfile == NULL) != (out->keyfile == NULL))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the settings certfile and keyfile go together");
    if (out->client_id[0] == '\0')
        return error_set(err, BERTH_INVALID_ARGUMENT, "the setting client_id is empty");
    return BERTH_OK;
}
