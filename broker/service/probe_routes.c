/* /healthz says that the process runs, /readyz that it can work, and /metrics how that goes. */
#include "service/gateway.h"

/* Probes that nobody waits for any more are dropped, and do not pile up behind a slow Redis. */
enum {
    READINESS_TIMEOUT_MS = 2000
};

static int say_ok(const struct passage *passage, struct http_response *out, struct berth_error *err)
{
    static uint8_t ok[] = "ok\n";

    (void)passage;
    (void)err;
    *out = (struct http_response){200, "text/plain", {sizeof ok - 1, ok}};
    return BERTH_OK;
}

/* Anybody may ask, but the cause can name hosts and users. */
static int say_whether_ready(const struct passage *passage, int status, struct http_response *out,
                             struct berth_error *err)
{
    if (status == BERTH_OK)
        return say_ok(passage, out, err);
    if (gateway_admit_monitor(passage, out, NULL) != BERTH_OK)
        return error_set(err, BERTH_UNAVAILABLE, "not ready; a token that may read is told why");
    return status;
}

static int ask_redis(const struct passage *passage, struct berth_error *err)
{
    const pb_get_status_request *request = PB_NEW(passage->arena, get_status_request);
    pb_get_status_response *status;

    TRY(passage_call(passage, &request->base, READINESS_TIMEOUT_MS, &status, err));
    if (!status->ready)
        return error_set(err, BERTH_UNAVAILABLE, "%s", status->problem);
    return BERTH_OK;
}

static int say_readiness(const struct passage *passage, struct http_response *out,
                         struct berth_error *err)
{
    return say_whether_ready(passage, ask_redis(passage, err), out, err);
}

static int say_last_readiness(const struct passage *passage, struct http_response *out,
                              struct berth_error *err)
{
    return say_whether_ready(passage, exporter_check_ready(passage->gateway->exporter, err), out,
                             err);
}

static int say_metrics(const struct passage *passage, struct http_response *out,
                       struct berth_error *err)
{
    struct text text = {.arena = passage->arena};

    TRY(exporter_scrape(passage->gateway->exporter, &text, err));

    const char *body = text_string(&text);
    *out = (struct http_response){200, METRICS_CONTENT_TYPE, {strlen(body), (uint8_t *)body}};
    return BERTH_OK;
}

const struct route route_metrics = {"GET", "/metrics", gateway_admit_monitor, say_metrics};

const struct route route_health = {"GET", "/healthz", .serve = say_ok};

/* A broker asks Redis afresh, as a load balancer goes by its answer. */
const struct route route_readiness = {"GET", "/readyz", .serve = say_readiness};

/* A worker or a bridge tells how its latest try at its work went. */
const struct route route_last_readiness = {"GET", "/readyz", .serve = say_last_readiness};
