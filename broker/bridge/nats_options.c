#include "bridge/nats_options.h"

#include <stdlib.h>

#include "base/text.h"
#include "base/vector.h"

enum {
    PING_EVERY_MS = 5000
};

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

static int check_pair(const char *const *values, enum setting one, enum setting other,
                      struct berth_error *err)
{
    if ((values[one] == NULL) != (values[other] == NULL))
        return error_set(err, BERTH_INVALID_ARGUMENT, "the settings %s and %s go together",
                         setting_names[one], setting_names[other]);
    return BERTH_OK;
}

static int set_credentials(natsOptions *options, const char *const *values, struct berth_error *err)
{
    TRY(check_pair(values, SETTING_USER, SETTING_PASSWORD, err));
    TRY(check_pair(values, SETTING_NKEY, SETTING_NKEY_SEED, err));
    if (values[SETTING_USER] != NULL)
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
    const bool has_identity = values[SETTING_CERTIFICATE] != NULL;
    const bool is_implied =
        has_identity || values[SETTING_CA] != NULL || values[SETTING_SERVER_NAME] != NULL;
    const char *wish = values[SETTING_TLS] != NULL ? values[SETTING_TLS]
                       : is_implied                ? "true"
                                                   : "false";

    TRY(check_pair(values, SETTING_CERTIFICATE, SETTING_KEY, err));
    if (!text_equal(wish, "true") && (is_implied || !text_equal(wish, "false")))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the setting tls is true, or else false with no other setting of TLS");
    if (text_equal(wish, "true"))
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

/* libnats would find a bad port only on connecting, where it looks like a server that is down. */
static bool has_usable_port(const char *server)
{
    const char *colon = strrchr(server, ':');
    char *end;

    if (colon == NULL || strchr(colon, ']') != NULL)
        return true;

    const long port = strtol(colon + 1, &end, 10);
    return *end == '\0' && port >= 1 && port <= UINT16_MAX;
}

static int set_servers(struct arena *arena, const char *address, natsOptions *options,
                       struct berth_error *err)
{
    VECTOR(const char *) servers = {0};

    for (char *rest = arena_strdup(arena, address); rest != NULL;) {
        const char *server = strsep(&rest, ",");

        if (!has_usable_port(server))
            return error_set(err, BERTH_INVALID_ARGUMENT, "--bus: a port is from 1 to 65535");
        VECTOR_PUSH(arena, &servers, server);
    }
    return check_setting(natsOptions_SetServers(options, servers.items, (int)servers.count),
                         "the URL", err);
}

/* Without a handler libnats prints to stderr. nats_client_check() tells of these errors instead. */
static void ignore_error(natsConnection *connection, natsSubscription *subscription,
                         natsStatus error, void *context)
{
    (void)connection;
    (void)subscription;
    (void)error;
    (void)context;
}

int nats_options_fill(struct arena *arena, const struct bus_config *config, natsOptions *options,
                      struct berth_error *err)
{
    const char *values[SETTING_COUNT] = {0};

    TRY(sort_settings(config, values, err));
    TRY(set_servers(arena, config->address, options, err));
    TRY(set_credentials(options, values, err));
    TRY(set_tls(options, values, err));

    /* After a reconnection libnats would go on behind the messages that were lost. */
    natsOptions_SetAllowReconnect(options, false);
    natsOptions_SetPingInterval(options, PING_EVERY_MS);
    natsOptions_SetWriteDeadline(options, BUS_PATIENCE_MS);
    natsOptions_SetErrorHandler(options, ignore_error, NULL);
    return check_setting(natsOptions_SetName(options, "berth bridge"), "its name", err);
}
