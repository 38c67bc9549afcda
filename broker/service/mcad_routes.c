/* MCAD's REST protocol; docs/mcad.md describes it. Its client takes any status but 200 for an
 * allocation, and 204 for a release, as a plain no. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "bus/sizes.h"
#include "forest/forest.h"
#include "forest/rest.h"
#include "service/gateway.h"
#include "wire/explain.h"
#include "wire/service.h"

static int answer_in_json(struct arena *arena, uint16_t status, printer_body *print,
                          const void *context, struct http_response *out, struct berth_error *err)
{
    *out = (struct http_response){status, "application/json"};
    return printer_capture(arena, print, context, &out->body, err);
}

static int admit(const struct passage *passage, const char *method, struct berth_error *err)
{
    const struct gateway *gateway = passage->gateway;

    if (gateway->mcad == MCAD_ROUTES_OFF)
        return error_set(err, BERTH_NOT_FOUND,
                         "this broker serves MCAD's routes only if it is given --mcad-routes");
    if (gateway->mcad == MCAD_ROUTES_OPEN)
        return BERTH_OK;
    return service_admit(gateway->access, passage->token, method, err);
}

/* The trees */

static int admit_trees(const struct passage *passage, struct http_response *refusal,
                       struct berth_error *err)
{
    (void)refusal;
    return admit(passage, "GetQuota", err);
}

static void print_vector(struct printer *printer, const char *key, struct forest_amounts amounts)
{
    char text[80];

    snprintf(text, sizeof text, "[%" PRId64 " %" PRId64 " %" PRId64 "]", amounts.of[FOREST_CPU],
             amounts.of[FOREST_MEMORY] / REST_MEGABYTE, amounts.of[FOREST_GPU]);
    printer_member(printer, key, text);
}

/* Prints the nodes of this depth from `at` on, with all below them. Returns where they end. */
static size_t print_siblings(struct printer *printer, const pb_get_quota_response *quota, size_t at,
                             uint32_t depth)
{
    printer_open(printer, "[]");
    while (at < quota->n_forest && quota->forest[at]->depth == depth) {
        const pb_queue_state *node = quota->forest[at];
        struct forest_amounts limit;
        struct forest_amounts seated;

        for (int i = 0; i < FOREST_RESOURCE_COUNT; i++) {
            limit.of[i] = node->quotas[i]->nominal;
            seated.of[i] = node->quotas[i]->used - node->quotas[i]->borrowed;
        }
        printer_item(printer);
        printer_open(printer, "{}");
        printer_member(printer, "name", node->name);
        printer_member(printer, "parent", node->parent);
        print_vector(printer, "quota", limit);
        print_vector(printer, "allocation", seated);
        printer_key(printer, "hard");
        printer_literal(printer, node->hard ? "true" : "false");
        printer_key(printer, "children");
        at = print_siblings(printer, quota, at + 1, depth + 1);
        printer_close(printer, "{}");
    }
    printer_close(printer, "[]");
    return at;
}

static void print_trees(struct printer *printer, const void *quota)
{
    print_siblings(printer, quota, 0, 0);
}

static int serve_trees(const struct passage *passage, struct http_response *out,
                       struct berth_error *err)
{
    const pb_get_quota_request *request = PB_NEW(passage->arena, get_quota_request);
    pb_get_quota_response *quota;

    TRY(passage_call(passage, &request->base, 0, &quota, err));
    return answer_in_json(passage->arena, 200, print_trees, quota, out, err);
}

const struct route route_mcad_trees = {"GET", REST_TREES_PATH, admit_trees, serve_trees};

/* Allocation */

struct verdict {
    const pb_allocate_request *request;
    const pb_allocate_response *response;
};

static int admit_allocation(const struct passage *passage, struct http_response *refusal,
                            struct berth_error *err)
{
    (void)refusal;
    return admit(passage, "Allocate", err);
}

static void print_grant(struct printer *printer, const void *context)
{
    const struct verdict *verdict = context;

    printer_open(printer, "{}");
    rest_print_request(printer, verdict->request);
    printer_key(printer, "preemptedIds");
    printer_open(printer, "[]");
    for (size_t i = 0; i < verdict->response->n_victims; i++) {
        printer_item(printer);
        printer_string(printer, verdict->response->victims[i]);
    }
    printer_close(printer, "[]");
    printer_member(printer, "dateCreated", timestamp_format(clock_wall_ms()).text);
    printer_close(printer, "{}");
}

static void print_refusal(struct printer *printer, const void *context)
{
    const struct verdict *verdict = context;

    printer_open(printer, "{}");
    printer_member(printer, "reason", verdict->response->reason);
    printer_member(printer, "message", verdict->response->message);
    printer_close(printer, "{}");
}

static int serve_allocation(const struct passage *passage, struct http_response *out,
                            struct berth_error *err)
{
    pb_allocate_request *request;
    pb_allocate_response *response;

    TRY(rest_read_request(passage->arena, passage->request->body, &request, err));
    TRY(passage_call(passage, &request->base, 0, &response, err));

    const struct verdict verdict = {request, response};
    if (response->fits)
        return answer_in_json(passage->arena, 200, print_grant, &verdict, out, err);
    return answer_in_json(passage->arena, 409, print_refusal, &verdict, out, err);
}

const struct route route_mcad_allocate = {"POST", REST_ALLOCATE_PATH, admit_allocation,
                                          serve_allocation, MCAD_BODY_LIMIT};

/* Release. The client leaves a slash or a question mark in an id as it is, so the id is all the
 * rest of the target. */

static int unescape_id(struct arena *arena, const char *escaped, char **out,
                       struct berth_error *err)
{
    struct text id = {.arena = arena};

    for (const char *at = escaped; *at != '\0'; at++) {
        char byte = *at;

        if (byte == '%') {
            if (!isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
                return error_set(err, BERTH_INVALID_ARGUMENT, "id: a %% starts no escape");
            byte = (char)strtol((const char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        if (byte == '\0')
            return error_set(err, BERTH_INVALID_ARGUMENT, "id: it has a NUL");
        text_add_bytes(&id, &byte, 1);
    }
    *out = text_string(&id);
    return BERTH_OK;
}

static int admit_release(const struct passage *passage, struct http_response *refusal,
                         struct berth_error *err)
{
    (void)refusal;
    return admit(passage, "Release", err);
}

static int serve_release(const struct passage *passage, struct http_response *out,
                         struct berth_error *err)
{
    const char *escaped_id = passage->request->target + strlen(REST_RELEASE_PATH);
    pb_release_request *request = PB_NEW(passage->arena, release_request);
    pb_release_response *response;

    TRY(unescape_id(passage->arena, escaped_id, &request->id, err));
    TRY(passage_call(passage, &request->base, 0, &response, err));
    if (!response->released)
        return error_set(err, BERTH_NOT_FOUND, "%s holds no quota", request->id);
    *out = (struct http_response){204};
    return BERTH_OK;
}

const struct route route_mcad_release = {"DELETE", REST_RELEASE_PATH, admit_release, serve_release,
                                         MCAD_BODY_LIMIT};
