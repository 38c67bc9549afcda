/* /healthz says that the broker runs, and /readyz that it can use Redis. */
#include "service/gateway.h"
#include "wire/service.h"

static int say_ok(struct arena *arena, const void *asked, const void *answered,
                  struct http_response *out, struct berth_error *err)
{
    static uint8_t ok[] = "ok\n";
    const pb_get_status_response *status = answered;

    (void)arena;
    (void)asked;
    if (status != NULL && !status->ready)
        return error_set(err, BERTH_UNAVAILABLE, "%s", status->problem);
    *out = (struct http_response){200, "text/plain", {sizeof ok - 1, ok}};
    return BERTH_OK;
}

static int ask_status(const struct http_request *request, const ProtobufCMessage **out,
                      struct berth_error *err)
{
    (void)err;
    *out = pb_new(request->arena, PB_DESCRIPTOR(get_status_request));
    return BERTH_OK;
}

const struct route route_health = {"GET", "/healthz", .respond = say_ok};

/* Probes that nobody waits for any more are dropped, and do not pile up behind a slow Redis. */
const struct route route_readiness = {"GET", "/readyz", .timeout_ms = 2000, ask_status, say_ok};
