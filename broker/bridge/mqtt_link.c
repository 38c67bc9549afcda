#include "bridge/mqtt_link.h"

#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "bridge/patience.h"

void mqtt_link_fail(struct mqtt_link *link, const char *format, ...)
{
    va_list arguments;

    if (link->failure.status != BERTH_OK)
        return;
    link->failure.status = BERTH_UNAVAILABLE;
    va_start(arguments, format);
    vsnprintf(link->failure.message, sizeof link->failure.message, format, arguments);
    va_end(arguments);
}

const char *mqtt_link_explain(const struct mqtt_link *link, int result)
{
    if (link->complaint[0] != '\0')
        return link->complaint;
    return result == MOSQ_ERR_EAI ? "its name does not resolve" : mosquitto_strerror(result);
}

static void on_log(struct mosquitto *client, void *context, int level, const char *line)
{
    struct mqtt_link *link = context;

    (void)client;
    if (level == MOSQ_LOG_DEBUG) /* a line for each packet */
        return;
    if (level == MOSQ_LOG_ERR && link->complaint[0] == '\0')
        snprintf(link->complaint, sizeof link->complaint, "%s", line);
    else if (level == MOSQ_LOG_ERR || level == MOSQ_LOG_WARNING)
        log_warn("mqtt", "%s", line);
    else
        log_info("mqtt", "%s", line);
}

static void on_connect(struct mosquitto *client, void *context, int reason, int flags,
                       const mosquitto_property *properties)
{
    struct mqtt_link *link = context;
    struct mqtt_settings *settings = &link->settings;
    uint16_t window = UINT16_MAX;
    uint32_t packet_size = UINT32_MAX;

    (void)client;
    (void)flags;
    if (reason != MQTT_RC_SUCCESS) {
        mqtt_link_fail(link, "the MQTT server refused the connection: %s",
                       mosquitto_reason_string(reason));
        return;
    }
    mosquitto_property_read_int16(properties, MQTT_PROP_RECEIVE_MAXIMUM, &window, false);
    mosquitto_property_read_int32(properties, MQTT_PROP_MAXIMUM_PACKET_SIZE, &packet_size, false);
    if (window < settings->send_maximum)
        settings->send_maximum = window;
    if (packet_size < settings->maximum_packet_size)
        settings->maximum_packet_size = packet_size;
    link->is_accepted = true;
}

static void on_disconnect(struct mosquitto *client, void *context, int reason)
{
    (void)client;
    /* Lower numbers are the library's own results, which the turn reports. */
    if (reason >= MQTT_RC_UNSPECIFIED)
        mqtt_link_fail(context, "the MQTT server ended the connection: %s",
                       mosquitto_reason_string(reason));
}

/* Without this, OpenSSL would ask at the terminal. */
static int give_key_password(char *buffer, int size, int is_for_writing, void *client)
{
    const struct mqtt_link *link = mosquitto_userdata(client);
    const char *password = link->settings.key_password;

    (void)is_for_writing;
    snprintf(buffer, (size_t)size, "%s", password != NULL ? password : "");
    return (int)strlen(buffer);
}

static int check_settings(int result, const char *names, struct berth_error *err)
{
    if (result == MOSQ_ERR_SUCCESS)
        return BERTH_OK;
    return error_set(err, BERTH_INVALID_ARGUMENT, "libmosquitto does not accept the setting %s: %s",
                     names, mosquitto_strerror(result));
}

static int set_tls(struct mqtt_link *link, struct berth_error *err)
{
    enum {
        VERIFY_PEER = 1
    };
    const struct mqtt_settings *settings = &link->settings;
    const char *capath = settings->capath;

    if (settings->cafile == NULL && capath == NULL) {
        mosquitto_int_option(link->client, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
        capath = "/etc/ssl/certs"; /* mosquitto_tls_set() insists on one */
    }
    TRY(check_settings(mosquitto_tls_set(link->client, settings->cafile, capath, settings->certfile,
                                         settings->keyfile, give_key_password),
                       "cafile, certfile or keyfile", err));
    TRY(check_settings(
        mosquitto_tls_opts_set(link->client, VERIFY_PEER, settings->tls_version, settings->ciphers),
        "tls_version", err));
    if (settings->alpn == NULL)
        return BERTH_OK;
    return check_settings(mosquitto_string_option(link->client, MOSQ_OPT_TLS_ALPN, settings->alpn),
                          "alpn", err);
}

static void start_library(void)
{
    mosquitto_lib_init();
}

int mqtt_link_prepare(struct mqtt_link *link, const struct bus_config *config, const char *role,
                      struct berth_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct mqtt_settings *settings = &link->settings;
    char *id;

    pthread_once(&once, start_library);
    link->config = config;
    link->has_session = role == NULL;
    TRY(mqtt_settings_read(config, &link->settings, err));

    if (asprintf(&id, "%s%s", settings->client_id, role != NULL ? role : "") < 0)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for an MQTT client");
    link->client = mosquitto_new(id, !link->has_session, link);
    free(id);
    if (link->client == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "cannot make an MQTT client; is the setting client_id UTF-8?");

    /* Told that another thread does the writing, the library only queues packets. */
    mosquitto_threaded_set(link->client, true);
    mosquitto_int_option(link->client, MOSQ_OPT_PROTOCOL_VERSION, MQTT_PROTOCOL_V5);
    mosquitto_int_option(link->client, MOSQ_OPT_SEND_MAXIMUM, (int)settings->send_maximum);
    mosquitto_int_option(link->client, MOSQ_OPT_TCP_NODELAY, 1);
    mosquitto_log_callback_set(link->client, on_log);
    mosquitto_connect_v5_callback_set(link->client, on_connect);
    mosquitto_disconnect_callback_set(link->client, on_disconnect);
    TRY(check_settings(
        mosquitto_username_pw_set(link->client, settings->username, settings->password), "username",
        err));
    return settings->uses_tls ? set_tls(link, err) : BERTH_OK;
}

/* Returns a result of libmosquitto, once TCP has connected. The form that does not block takes no
 * properties, and tries only the first address of a name. */
static int dial(struct mqtt_link *link, const mosquitto_property *properties)
{
    /* The library sets up its globals for TLS during the first connection, with no lock. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const struct mqtt_settings *settings = &link->settings;

    pthread_mutex_lock(&lock);
    const int result = mosquitto_connect_bind_v5(link->client, settings->host, settings->port,
                                                 (int)settings->keepalive_s, NULL, properties);
    pthread_mutex_unlock(&lock);
    return result;
}

int mqtt_link_connect(struct mqtt_link *link, struct berth_error *err)
{
    const struct mqtt_settings *settings = &link->settings;
    mosquitto_property *properties = NULL;
    int result = MOSQ_ERR_SUCCESS;

    if (link->has_session)
        result = mosquitto_property_add_int32(&properties, MQTT_PROP_SESSION_EXPIRY_INTERVAL,
                                              settings->session_expiry_s);
    if (result == MOSQ_ERR_SUCCESS)
        result = dial(link, properties);
    if (result != MOSQ_ERR_SUCCESS)
        mqtt_link_fail(link, "cannot connect to the MQTT server at %s: %s", link->config->address,
                       mqtt_link_explain(link, result));
    mosquitto_property_free_all(&properties);

    const int64_t since_ms = clock_steady_ms();
    while (!link->is_accepted)
        TRY(mqtt_link_await(link, since_ms, "accept the connection", err));
    return BERTH_OK;
}

/* Returns a result of libmosquitto. */
static int exchange(struct mqtt_link *link, int wait_ms)
{
    int result = mosquitto_loop_misc(link->client);

    if (result == MOSQ_ERR_SUCCESS && mosquitto_want_write(link->client))
        result = mosquitto_loop_write(link->client, 1);
    if (result != MOSQ_ERR_SUCCESS)
        return result;

    struct pollfd watched = {
        .fd = mosquitto_socket(link->client),
        .events = mosquitto_want_write(link->client) ? POLLIN | POLLOUT : POLLIN,
    };
    if (poll(&watched, 1, wait_ms) <= 0 || watched.revents == POLLOUT)
        return MOSQ_ERR_SUCCESS;
    return mosquitto_loop_read(link->client, 1);
}

int mqtt_link_turn(struct mqtt_link *link, int wait_ms, struct berth_error *err)
{
    if (link->failure.status == BERTH_OK) {
        const int result = exchange(link, wait_ms);

        if (result != MOSQ_ERR_SUCCESS)
            mqtt_link_fail(link, "%s the MQTT server at %s: %s",
                           link->is_accepted ? "lost" : "cannot connect to", link->config->address,
                           mqtt_link_explain(link, result));
    }
    if (link->failure.status != BERTH_OK)
        return error_set(err, link->failure.status, "%s", link->failure.message);
    return BERTH_OK;
}

int mqtt_link_await(struct mqtt_link *link, int64_t since_ms, const char *what,
                    struct berth_error *err)
{
    TRY(bus_keep_waiting(link->config, since_ms, what, err));
    return mqtt_link_turn(link, BUS_GLANCE_MS, err);
}

void mqtt_link_leave(struct mqtt_link *link)
{
    if (link->is_accepted && mosquitto_disconnect(link->client) == MOSQ_ERR_SUCCESS)
        mosquitto_loop_write(link->client, 1);
}

void mqtt_link_close(struct mqtt_link *link)
{
    mosquitto_destroy(link->client);
}
