/* The methods of berth.v1.Scheduler. They know no transport; service.proto says what each does. */
#ifndef BERTH_SERVICE_METHODS_H
#define BERTH_SERVICE_METHODS_H

#include "bus/feed.h"
#include "ledger/retention.h"
#include "metrics/registry.h"
#include "service/access.h"
#include "wire/service.h"

/* What all calls share. It does not change while they run. */
struct service {
    const struct redis_url *redis;
    struct feed *snapshots;
    int64_t skew_ms;
    struct retention retention;
    const char *broker_id;
    struct access *access; /* NULL if there are no tokens */
    struct metrics *metrics;
};

struct service_call {
    const struct service *service;
    struct ledger *ledger; /* the running thread's */
    struct arena *arena;   /* under a guard */
    const char *idempotency_key;
    int64_t deadline_ms; /* by the steady clock */
    bool answers_in_json;

    /* A method never blocks to wait for an entry. It sets this instead: the response has no news,
     * and the caller would rather wait this long, from the call's arrival, and have the method run
     * again when the journal grows. */
    int64_t wait_ms;

    /* The service's tokens, or NULL if this call needs none. A method of the role ACCESS_PUBLISH
     * calls access_check_pool() as soon as it knows its pool. */
    struct access *access;
    const char *token;
    const char *holder; /* the token's name, which has no colon; empty if there are no tokens */
};

/* NULL if there is no such method. */
const ProtobufCMethodDescriptor *service_find_method(const char *name);

/* Whether the token may call the method of that name, as far as can be told without the request.
 * It is cheap. Fails as access_check(), or with BERTH_UNIMPLEMENTED if there is no such method. */
int service_admit(struct access *access, const char *token, const char *method,
                  struct berth_error *err);

/* Checks the token again, since the call may have waited. request is of the method's input type;
 * *response, of its output type, lives in the arena. */
int service_invoke(struct service_call *call, const ProtobufCMethodDescriptor *method,
                   const ProtobufCMessage *request, ProtobufCMessage **response,
                   struct berth_error *err);

/* Each takes its method's request, and fills its response. */
typedef int method_handler(struct service_call *call, const void *request_message,
                           void *response_message, struct berth_error *err);

method_handler method_allocate;
method_handler method_apply_quota;
method_handler method_describe_pool;
method_handler method_explain;
method_handler method_forget_pool;
method_handler method_get_input;
method_handler method_get_quota;
method_handler method_get_status;
method_handler method_import_journal;
method_handler method_keep_cursor;
method_handler method_keep_part;
method_handler method_publish_snapshot;
method_handler method_read_decisions;
method_handler method_release;
method_handler method_repair_quota;
method_handler method_report_outcome;
method_handler method_schedule;

#endif
