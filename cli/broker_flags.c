#include "broker_flags.h"

#include "base/quantity.h"
#include "base/text.h"

const struct flag flag_listen_snapshots = {
    .name = "listen-snapshots",
    .value = "URL",
    .help = "where workers subscribe to snapshots; without it, a free port of --listen's host, "
            "which off loopback needs mutual TLS",
};

const struct flag flag_listen_decisions = {
    .name = "listen-decisions",
    .value = "URL",
    .help = "where consumers subscribe to decisions; without it, as for --listen-snapshots",
};

const struct flag flag_advertise = {
    .name = "advertise",
    .value = "HOST",
    .help = "the name by which others reach this process; without it, the host that it listens on, "
            "or the machine's name",
};

const struct flag flag_http_hosts = {
    .name = "http-hosts",
    .value = "NAMES",
    .help = "what Host may name, with commas, besides addresses, localhost and the broker's own "
            "name; * allows any",
};

const struct flag flag_keep_for = {
    .name = "keep-for",
    .value = "DURATION",
    .fallback = "14d",
    .help = "trim entries of the journal that are older; 0 for never",
};

const struct flag flag_keep_size = {
    .name = "keep-size",
    .value = "BYTES",
    .fallback = "1Gi",
    .help = "trim the oldest entries while history takes more of Redis; 0 for never",
};

const struct flag flag_mcad_routes = {
    .name = "mcad-routes",
    .value = "guarded|open|off",
    .help = "whether MCAD's REST routes need the usual tokens, need none, or are not served; "
            "without it, guarded on loopback and otherwise off",
};

static bool is_mutual(const struct endpoint *endpoint, const struct tls_identity *tls)
{
    return endpoint->has_tls && tls->authority != NULL;
}

/* A subscriber sends nothing, so no token can guard a feed: only its place or a certificate can. */
static bool feed_is_guarded(const struct endpoint *feed, const struct tls_identity *tls)
{
    return is_mutual(feed, tls) || endpoint_is_loopback(feed);
}

/* Beside the RPC socket, or shut. With tokens, --insecure opens only a feed that is asked for. */
static struct endpoint default_feed(const struct invocation *call,
                                    const struct broker_settings *settings)
{
    const bool all_is_open =
        flag_is_on(call, &flag_insecure) && flag_text(call, &flag_tokens) == NULL;
    struct endpoint feed = settings->rpc;

    feed.port = 0;
    feed.has_tls = is_mutual(&settings->rpc, &settings->tls);
    return all_is_open || feed_is_guarded(&feed, &settings->tls) ? feed : (struct endpoint){0};
}

static int read_feed(const struct invocation *call, const struct flag *flag,
                     const struct broker_settings *settings, struct endpoint *out,
                     struct berth_error *err)
{
    if (flag_text(call, flag) == NULL) {
        *out = default_feed(call, settings);
        return BERTH_OK;
    }
    TRY(flag_endpoint(call, flag, out, err));
    if (!feed_is_guarded(out, &settings->tls) && !flag_is_on(call, &flag_insecure))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "--%s: %s is not on loopback, and anyone who reaches it could subscribe. "
                         "Use tls+tcp:// with --tls-ca, or give --insecure to allow that",
                         flag->name, endpoint_format(out).text);
    return BERTH_OK;
}

static int check_tls_is_used(const struct broker_settings *settings, struct berth_error *err)
{
    const bool is_wanted = settings->rpc.has_tls || settings->snapshots.has_tls ||
                           settings->decisions.has_tls || settings->http.address.has_tls;

    if (is_wanted && settings->tls.certificate == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "to listen with TLS, give --tls-cert and --tls-key");
    if (!is_wanted && (settings->tls.certificate != NULL || settings->tls.authority != NULL))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "TLS files are given, but no listener would use them: write its address "
                         "with tls+tcp:// or https://");
    return BERTH_OK;
}

static int read_http_hosts(const struct invocation *call, struct http_settings *http,
                           struct berth_error *err)
{
    const char *list = flag_text(call, &flag_http_hosts);
    char *rest = arena_strdup(call->arena, list != NULL ? list : "");
    VECTOR(const char *) names = {0};

    http->takes_any_host = flag_is_on(call, &flag_insecure);
    for (const char *name; (name = strtok_r(rest, ", ", &rest)) != NULL;) {
        if (text_equal(name, "*"))
            http->takes_any_host = true;
        else if (strchr(name, ':') != NULL ||
                 endpoint_set_host(&(struct endpoint){0}, name, NULL) != BERTH_OK)
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "--%s: \"%s\" is not a host's name, with no scheme or port",
                             flag_http_hosts.name, name);
        else
            VECTOR_PUSH(call->arena, &names, name);
    }
    http->names = names.items;
    http->name_count = names.count;
    return BERTH_OK;
}

static int read_mcad_routes(const struct invocation *call, struct broker_settings *settings,
                            struct berth_error *err)
{
    static const char *const words[] = {
        [MCAD_ROUTES_GUARDED] = "guarded",
        [MCAD_ROUTES_OPEN] = "open",
        [MCAD_ROUTES_OFF] = "off",
    };
    const char *word = flag_text(call, &flag_mcad_routes);
    const struct endpoint *http = &settings->http.address;

    if (word == NULL) {
        const bool is_on_loopback = http->host[0] != '\0' && endpoint_is_loopback(http);

        settings->mcad = is_on_loopback ? MCAD_ROUTES_GUARDED : MCAD_ROUTES_OFF;
        return BERTH_OK;
    }
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_equal(word, words[i])) {
            settings->mcad = (enum mcad_exposure)i;
            return BERTH_OK;
        }
    }
    return error_set(err, BERTH_INVALID_ARGUMENT, "--%s: \"%s\" is not one of %s",
                     flag_mcad_routes.name, word, flag_mcad_routes.value);
}

static int read_retention(const struct invocation *call, struct retention *out,
                          struct berth_error *err)
{
    const char *size = flag_text(call, &flag_keep_size);
    struct quantity bytes;

    if (!text_equal(flag_text(call, &flag_keep_for), "0"))
        TRY(flag_duration_ms(call, &flag_keep_for, &out->age_ms, err));
    if (!quantity_parse(size, &bytes) || !quantity_to_units(bytes, &out->bytes) || out->bytes < 0)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "--%s: \"%s\" is not a number of bytes, such as 500Mi or 2Gi",
                         flag_keep_size.name, size);
    return BERTH_OK;
}

int flags_broker(const struct invocation *call, struct broker_settings *settings,
                 struct berth_error *err)
{
    settings->advertised_host = flag_text(call, &flag_advertise);
    TRY(flag_duration_ms(call, &flag_skew, &settings->skew_ms, err));
    TRY(read_retention(call, &settings->retention, err));
    TRY(flags_tls(call, &settings->tls, err));
    settings->http.tls = settings->tls;
    TRY(flag_listener(call, &flag_listen, &settings->rpc, err));
    TRY(flag_listener(call, &flag_http, &settings->http.address, err));
    TRY(read_http_hosts(call, &settings->http, err));
    TRY(read_mcad_routes(call, settings, err));
    TRY(read_feed(call, &flag_listen_snapshots, settings, &settings->snapshots, err));
    TRY(read_feed(call, &flag_listen_decisions, settings, &settings->decisions, err));
    return check_tls_is_used(settings, err);
}
