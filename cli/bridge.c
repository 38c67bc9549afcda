#include "bridge/bridge.h"

#include "base/text.h"
#include "bridge/bus_config.h"
#include "commands.h"
#include "monitoring_flags.h"
#include "process/signals.h"

static const struct flag flag_bus = {
    .name = "bus",
    .value = "URL",
    .help = "nats://, kafka://, mqtt:// or mqtts://, then HOST:PORT; required",
};

static const struct flag flag_bus_settings = {
    .name = "bus-settings",
    .value = "FILE",
    .help = "the bus's own settings, such as credentials and TLS, as NAME=VALUE lines",
};

static const struct flag flag_name = {
    .name = "name",
    .value = "NAME",
    .fallback = "berth",
    .help = "starts every topic, and names the bridge's place in the journal",
};

static const struct flag flag_encoding = {
    .name = "encoding",
    .value = "FORMAT",
    .fallback = "proto",
    .choices = "proto json",
    .help = "proto or json, for the decisions; what is received may be either",
};

static const struct flag flag_cloudevents = {
    .name = "cloudevents",
    .help = "add CloudEvents attributes to what is sent",
};

static int blame(const struct flag *flag, int status, struct berth_error *err)
{
    if (status != BERTH_OK)
        error_prefix(err, "--%s", flag->name);
    return status;
}

static int read_flags(const struct invocation *call, struct bridge_settings *settings,
                      struct berth_error *err)
{
    const char *url = flag_text(call, &flag_bus);
    const char *path = flag_text(call, &flag_bus_settings);
    const char *encoding = flag_text(call, &flag_encoding);
    struct bus_config *bus = &settings->bus;

    if (url == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT, "--bus is required");
    TRY(blame(&flag_bus, bus_config_read_url(call->arena, url, bus, &settings->driver, err), err));
    TRY(blame(
        &flag_name,
        bus_config_read_name(call->arena, flag_text(call, &flag_name), settings->driver, bus, err),
        err));
    /* Bridges to two kinds of bus may well both keep the default name. */
    settings->cursor_name =
        arena_printf(call->arena, "%s/%s", bus_config_kind(bus->scheme), bus->name);
    if (path != NULL)
        TRY(blame(&flag_bus_settings, bus_config_read_settings(call->arena, path, bus, err), err));
    if (!words_include(flag_encoding.choices, encoding))
        return error_set(err, BERTH_INVALID_ARGUMENT, "--encoding is proto or json");
    settings->json = text_equal(encoding, "json");
    settings->cloudevents = flag_is_on(call, &flag_cloudevents);
    return BERTH_OK;
}

static int run(const struct invocation *call, struct berth_error *err)
{
    struct bridge_settings settings = {0};
    struct rpc_credentials credentials;
    int status = BERTH_OK;

    TRY(read_flags(call, &settings, err));
    TRY(flags_credentials(call, &credentials, err));
    TRY(flags_monitoring(call, &settings.monitoring, err));
    signals_hold();
    for (size_t i = 0; i < BRIDGE_THREAD_COUNT && status == BERTH_OK; i++)
        status = flag_client(call, &credentials, &settings.clients[i], err);
    if (status == BERTH_OK)
        status = bridge_run(&settings, err);
    for (size_t i = 0; i < BRIDGE_THREAD_COUNT; i++)
        rpc_client_destroy(settings.clients[i]);
    access_close(settings.monitoring.access);
    return status;
}

const struct command command_bridge = {
    .name = "bridge",
    .summary = "connect the service to NATS, Kafka or MQTT",
    .description = "Carries snapshots and outcomes from a message bus to the brokers, and the\n"
                   "journal's entries back: at least once, and in order within a pool. What it\n"
                   "cannot deliver goes to a dead-letter topic. It keeps nothing itself, and may\n"
                   "be killed at any time.",
    .example = "berth bridge --bus nats://127.0.0.1:4222 --encoding json",
    .flags = (const struct flag *const[]){&flag_bus, &flag_bus_settings, &flag_name, &flag_encoding,
                                          &flag_cloudevents, CLIENT_FLAGS, MONITORING_FLAGS,
                                          &flag_log_format, NULL},
    .run = run,
};
