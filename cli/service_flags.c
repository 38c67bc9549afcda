#include "service_flags.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"

const struct flag flag_server = {
    .name = "server",
    .value = "URL",
    .fallback = ENDPOINT_DEFAULT,
    .help = "a broker's address, or several with commas: one that fails gives way to the next",
};

const struct flag flag_redis = {
    .name = "redis",
    .value = "URL",
    .fallback = "redis://127.0.0.1:6379",
    .help = "redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], redis+sentinel://HOST,HOST/NAME or "
            "unix://PATH, with options such as ?prefix=NAME&replicas=N; the variable keeps a "
            "password out of the process list",
};

const struct flag flag_listen = {
    .name = "listen",
    .value = "URL",
    .fallback = ENDPOINT_DEFAULT,
    .help = "where to take calls, by tcp:// or tls+tcp://; port 0 picks a free one",
};

const struct flag flag_http = {
    .name = "http",
    .value = "HOST:PORT",
    .help = "serve HTTP there: the web page, the calls by the Connect protocol, probes and metrics",
};

const struct flag flag_insecure = {
    .name = "insecure",
    .help = "allow listening off loopback with no authentication",
};

const struct flag flag_skew = {
    .name = "skew",
    .value = "DURATION",
    .fallback = "2s",
    .help = "how far the clocks of producers and executors may be from Redis's",
};

const struct flag flag_threads = {
    .name = "threads",
    .value = "N",
    .fallback = "4",
    .help = "how many pools a worker decides for at once",
};

const struct flag flag_lease = {
    .name = "lease",
    .value = "DURATION",
    .fallback = "2.5s",
    .help = "how long a silent worker keeps its pools",
};

const struct flag flag_validity = {
    .name = "validity",
    .value = "DURATION",
    .fallback = "30s",
    .help = "how long an executor may act on a decision",
};

const struct flag flag_termination_limit = {
    .name = "termination-limit",
    .value = "DURATION",
    .fallback = "5m",
    .help = "how much longer the room of a terminating victim is kept for its preemptor",
};

const struct flag flag_stale_after = {
    .name = "stale-after",
    .value = "DURATION",
    .fallback = "60s",
    .help = "the age from which a pool's snapshot gets no shared quota",
};

const struct flag flag_pool_filter = {
    .name = "pool",
    .value = "NAME",
    .help = "only this pool's entries",
};

int flag_endpoint(const struct invocation *call, const struct flag *flag, struct endpoint *out,
                  struct berth_error *err)
{
    const bool is_http = text_equal(flag->name, flag_http.name);
    const int status =
        (is_http ? endpoint_parse_http : endpoint_parse)(flag_text(call, flag), out, err);

    if (status != BERTH_OK)
        error_prefix(err, "--%s", flag->name);
    return status;
}

int flag_client(const struct invocation *call, const struct rpc_credentials *credentials,
                struct rpc_client **out, struct berth_error *err)
{
    const int status = rpc_client_create(out, flag_text(call, &flag_server), credentials, err);

    if (status != BERTH_OK)
        error_prefix(err, "--%s", flag_server.name);
    return status;
}

void hint_at_token(const struct rpc_credentials *credentials, int status, struct berth_error *err)
{
    if (status == BERTH_UNAUTHENTICATED && credentials->token == NULL)
        error_format(err, status, "%s; give --token-file, or set BERTH_TOKEN", err->message);
}

int with_client(const struct invocation *call,
                int (*body)(const struct invocation *call, struct rpc_client *client,
                            struct berth_error *err),
                struct berth_error *err)
{
    struct rpc_credentials credentials;
    TRY(flags_credentials(call, &credentials, err));

    struct rpc_client *client;
    TRY(flag_client(call, &credentials, &client, err));

    const int status = body(call, client, err);
    hint_at_token(&credentials, status, err);
    rpc_client_destroy(client);
    return status;
}

int flag_listener(const struct invocation *call, const struct flag *flag, struct endpoint *out,
                  struct berth_error *err)
{
    if (flag_text(call, flag) == NULL)
        return BERTH_OK;
    TRY(flag_endpoint(call, flag, out, err));
    if (endpoint_is_loopback(out) || flag_is_on(call, &flag_insecure))
        return BERTH_OK;

    const struct endpoint_url url = endpoint_format(out);
    if (flag_text(call, &flag_tokens) == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "--%s: %s is not on loopback, and anyone who reaches it could use it. "
                         "Give --tokens, or --insecure to allow that",
                         flag->name, url.text);
    /* No refusal: a mesh or a proxy may encrypt, and whoever then had to add --insecure would be
     * open to all on the day that --tokens got lost. */
    if (!out->has_tls)
        log_warn("access", "%s has no TLS: whoever can read its traffic can read the tokens",
                 url.text);
    return BERTH_OK;
}

int flag_pool_or_all(const struct invocation *call, const char **out, struct berth_error *err)
{
    const char *pool = flag_text(call, &flag_pool_filter);

    *out = pool != NULL ? pool : "";
    return pool != NULL ? pool_name_check(pool, err) : BERTH_OK;
}

static int duration_at_least(const struct invocation *call, const struct flag *flag,
                             int64_t least_ms, int64_t *out, struct berth_error *err)
{
    TRY(flag_duration_ms(call, flag, out, err));
    if (*out < least_ms)
        return error_set(err, BERTH_INVALID_ARGUMENT, "--%s: the least is %" PRId64 "ms",
                         flag->name, least_ms);
    return BERTH_OK;
}

int flags_tune_worker(const struct invocation *call, struct replica_settings *settings,
                      struct berth_error *err)
{
    enum {
        SHORTEST_MS = 100,
        MOST_THREADS = 256,
    };
    int64_t threads = 0;

    TRY(flag_integer(call, &flag_threads, 1, MOST_THREADS, &threads, err));
    settings->thread_count = (size_t)threads;
    TRY(duration_at_least(call, &flag_lease, SHORTEST_MS, &settings->lease_ms, err));
    TRY(duration_at_least(call, &flag_stale_after, SHORTEST_MS, &settings->rules.stale_after_ms,
                          err));
    TRY(duration_at_least(call, &flag_validity, SHORTEST_MS, &settings->rules.validity_ms, err));
    return flag_duration_ms(call, &flag_termination_limit, &settings->rules.termination_limit_ms,
                            err);
}
