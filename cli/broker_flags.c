#include "broker_flags.h"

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

int flags_broker(const struct invocation *call, struct broker_settings *settings,
                 struct berth_error *err)
{
    settings->advertised_host = flag_text(call, &flag_advertise);
    settings->http.takes_any_host = flag_is_on(call, &flag_insecure);
    TRY(flag_duration_ms(call, &flag_skew, &settings->skew_ms, err));
    TRY(flags_tls(call, &settings->tls, err));
    settings->http.tls = settings->tls;
    TRY(flag_listener(call, &flag_listen, &settings->rpc, err));
    TRY(flag_listener(call, &flag_http, &settings->http.address, err));
    TRY(read_feed(call, &flag_listen_snapshots, settings, &settings->snapshots, err));
    TRY(read_feed(call, &flag_listen_decisions, settings, &settings->decisions, err));
    return check_tls_is_used(settings, err);
}
