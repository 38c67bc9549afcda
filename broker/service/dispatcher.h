/* Runs calls on a few threads of its own, whichever transport brought them. A call that waits for
 * the journal is parked and takes no thread, so long polls cannot starve the others. */
#ifndef BERTH_SERVICE_DISPATCHER_H
#define BERTH_SERVICE_DISPATCHER_H

#include "service/methods.h"

/* More long polls than this are refused. A transport has to take more calls at once. */
enum {
    DISPATCHER_PARKING_LIMIT = 256
};

struct dispatcher;

struct call_manner {
    bool is_json; /* the request and the response, which are otherwise encoded */
    bool
        is_trusted; /* it needs no token: a route has made it, for a request that it has admitted */
};

/* reply lasts only as long as the callback runs. */
typedef void reply_callback(void *context, const pb_reply *reply);

int dispatcher_create(struct dispatcher **out, const struct service *service,
                      struct berth_error *err);

/* Answers every open call, and later ones at once, with BERTH_UNAVAILABLE. */
void dispatcher_stop(struct dispatcher *dispatcher);

/* After dispatcher_stop(), once no transport can submit. */
void dispatcher_destroy(struct dispatcher *dispatcher);

/* Never blocks. done is called exactly once, on any thread; call must last until then.
 * A call that service_admit() refuses is answered at once, and takes no place in a queue. */
void dispatcher_submit(struct dispatcher *dispatcher, const pb_call *call,
                       struct call_manner manner, reply_callback *done, void *context);

int64_t call_timeout_ms(const pb_call *call);

/* Tells parked calls that the journal has changed. */
void dispatcher_wake(struct dispatcher *dispatcher);

#endif
