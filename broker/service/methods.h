/* The methods of berth.v1.Scheduler. They know no transport; service.proto says what each does. */
#ifndef BERTH_SERVICE_METHODS_H
#define BERTH_SERVICE_METHODS_H

#include "bus/feed.h"
#include "ledger/ledger.h"
#include "wire/service.h"

/* What all calls share. It does not change while they run. */
struct service {
    const struct redis_url *redis;
    struct feed *snapshots;
    int64_t skew_ms;
    const char *broker_id;
};

struct service_call {
    const struct service *service;
    struct ledger *ledger; /* the running thread's */
    struct arena *arena;   /* under a guard */
    const char *idempotency_key;
    int64_t deadline_ms; /* by the steady clock */

    /* A method never blocks to wait for an entry. It sets this instead: the response has no news,
     * and the caller would rather wait this long, from the call's arrival, and have the method run
     * again when the journal grows. */
    int64_t wait_ms;
};

/* NULL if there is no such method. */
const ProtobufCMethodDescriptor *service_find_method(const char *name);

/* request is of the method's input type; *response, of its output type, lives in the arena. */
int service_invoke(struct service_call *call, const ProtobufCMethodDescriptor *method,
                   const ProtobufCMessage *request, ProtobufCMessage **response,
                   struct berth_error *err);

/* Each takes its method's request, and fills its response. */
typedef int method_handler(struct service_call *call, const void *request_message,
                           void *response_message, struct berth_error *err);

method_handler method_allocate;
method_handler method_apply_quota;
method_handler method_explain;
method_handler method_forget_pool;
method_handler method_get_input;
method_handler method_get_quota;
method_handler method_get_status;
method_handler method_publish_snapshot;
method_handler method_read_decisions;
method_handler method_release;
method_handler method_repair_quota;
method_handler method_report_outcome;
method_handler method_schedule;

#endif
