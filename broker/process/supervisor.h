/* The whole service on one machine: a private Redis, a broker and workers, as child processes. */
#ifndef BERTH_PROCESS_SUPERVISOR_H
#define BERTH_PROCESS_SUPERVISOR_H

#include "base/vector.h"
#include "bus/endpoint.h"

struct words {
    VECTOR_OF(const char *);
};

struct supervisor_settings {
    const char *data_path; /* NULL: a temporary folder */
    struct endpoint listen;
    struct endpoint http; /* the broker's; workers take free ports there */
    size_t worker_count;
    bool passes_hangup_on;     /* to all but Redis; or else SIGHUP stops them all */
    struct words broker_flags; /* passed on as they are */
    struct words worker_flags;
};

typedef void supervisor_ready(const char *rpc_url, const char *http_url);

/* Runs until a signal tells the process to stop, and restarts any child that ends. ready is called
 * once all of them are in touch with Redis; a child that ends before then is a failure. It changes
 * the working directory, and the process must have no other thread. */
int supervisor_run(struct arena *arena, const struct supervisor_settings *settings,
                   supervisor_ready *ready, struct berth_error *err);

#endif
