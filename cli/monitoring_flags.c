#include "monitoring_flags.h"

const struct flag flag_monitoring = {
    .name = "http",
    .value = "HOST:PORT",
    .help = "serve /healthz, /readyz and /metrics there; https://HOST:PORT for TLS",
};

int flags_monitoring(const struct invocation *call, struct monitoring_settings *out,
                     struct berth_error *err)
{
    struct http_settings *http = &out->http;

    *out = (struct monitoring_settings){0};
    TRY(flags_tls(call, &http->tls, err));
    TRY(flag_listener(call, &flag_monitoring, &http->address, err));
    if (http->address.has_tls && http->tls.certificate == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "to listen with TLS, give --tls-cert and --tls-key");

    /* Checking Host protects what needs no token, and off loopback that is only the probes. */
    http->takes_any_host = flag_is_on(call, &flag_insecure) ||
                           (http->address.host[0] != '\0' && !endpoint_is_loopback(&http->address));
    return flag_access(call, &out->access, err);
}
