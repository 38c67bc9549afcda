/* /targets lists the members' listeners, for Prometheus's HTTP service discovery. */
#include "service/gateway.h"
#include "wire/json_printer.h"

enum {
    TIMEOUT_MS = 5000
};

static void print_members(struct printer *printer, pb_member *const *members, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct endpoint listener;

        if (endpoint_parse_http(members[i]->http_url, &listener, NULL) != BERTH_OK)
            continue; /* it has none */

        const struct endpoint_url url = endpoint_format(&listener);
        printer_item(printer);
        printer_open(printer, "{}");
        printer_key(printer, "targets");
        printer_open(printer, "[]");
        printer_item(printer);
        printer_string(printer, strstr(url.text, "://") + strlen("://"));
        printer_close(printer, "[]");
        printer_key(printer, "labels");
        printer_open(printer, "{}");
        printer_member(printer, "__scheme__", listener.has_tls ? "https" : "http");
        printer_close(printer, "{}");
        printer_close(printer, "{}");
    }
}

static void print_targets(struct printer *printer, const void *context)
{
    const pb_get_status_response *status = context;

    printer_open(printer, "[]");
    print_members(printer, status->brokers, status->n_brokers);
    print_members(printer, status->workers, status->n_workers);
    printer_close(printer, "[]");
}

static int serve(const struct passage *passage, struct http_response *out, struct berth_error *err)
{
    const pb_get_status_request *request = PB_NEW(passage->arena, get_status_request);
    pb_get_status_response *status;

    TRY(passage_call(passage, &request->base, TIMEOUT_MS, &status, err));
    /* Prometheus keeps its list after a failure, and would drop every target for an empty one. */
    if (!status->ready)
        return error_set(err, BERTH_UNAVAILABLE, "%s", status->problem);
    *out = (struct http_response){200, "application/json"};
    return printer_capture(passage->arena, print_targets, status, &out->body, err);
}

const struct route route_targets = {"GET", "/targets", gateway_admit_monitor, serve};
