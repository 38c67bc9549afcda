/* MCAD's REST protocol; docs/mcad.md describes it. Its client takes any status but 200 for an
 * allocation, and 204 for a release, as a plain no. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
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

/* The trees */

static int ask_trees(const struct http_request *request, const ProtobufCMessage **out,
                     struct berth_error *err)
{
    (void)err;
    *out = pb_new(request->arena, PB_DESCRIPTOR(get_quota_request));
    return BERTH_OK;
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

static int tell_trees(struct arena *arena, const void *asked, const void *answered,
                      struct http_response *out, struct berth_error *err)
{
    (void)asked;
    return answer_in_json(arena, 200, print_trees, answered, out, err);
}

const struct route route_mcad_trees = {"GET", REST_TREES_PATH, .ask = ask_trees, tell_trees};

/* Allocation */

struct verdict {
    const pb_allocate_request *request;
    const pb_allocate_response *response;
};

static int ask_allocation(const struct http_request *request, const ProtobufCMessage **out,
                          struct berth_error *err)
{
    pb_allocate_request *allocation;

    TRY(rest_read_request(request->arena, request->body, &allocation, err));
    *out = &allocation->base;
    return BERTH_OK;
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

static int tell_allocation(struct arena *arena, const void *asked, const void *answered,
                           struct http_response *out, struct berth_error *err)
{
    const struct verdict verdict = {asked, answered};

    if (verdict.response->fits)
        return answer_in_json(arena, 200, print_grant, &verdict, out, err);
    return answer_in_json(arena, 409, print_refusal, &verdict, out, err);
}

const struct route route_mcad_allocate = {"POST", REST_ALLOCATE_PATH, .ask = ask_allocation,
                                          tell_allocation};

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

static int ask_release(const struct http_request *request, const ProtobufCMessage **out,
                       struct berth_error *err)
{
    pb_release_request *release = PB_NEW(request->arena, release_request);

    *out = &release->base;
    return unescape_id(request->arena, request->target + strlen(REST_RELEASE_PATH), &release->id,
                       err);
}

static int tell_release(struct arena *arena, const void *asked, const void *answered,
                        struct http_response *out, struct berth_error *err)
{
    (void)arena;
    if (!((const pb_release_response *)answered)->released)
        return error_set(err, BERTH_NOT_FOUND, "%s holds no quota",
                         ((const pb_release_request *)asked)->id);
    *out = (struct http_response){204};
    return BERTH_OK;
}

const struct route route_mcad_release = {"DELETE", REST_RELEASE_PATH, .ask = ask_release,
                                         tell_release};
