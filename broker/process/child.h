/* Child processes that cannot outlive this one, however it ends. */
#ifndef BERTH_PROCESS_CHILD_H
#define BERTH_PROCESS_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct child {
    const char *name;        /* for messages */
    const char *const *argv; /* ends with NULL; the program is looked for in PATH */
    bool logs_to_stdout;     /* then that goes to stderr; otherwise it is dropped */
    pid_t pid;               /* 0 while it is not running */
};

/* Only from the main thread, while it is the only one. BERTH_NOT_FOUND: no such program. */
int child_start(struct child *child, struct berth_error *err);

/* If the child has ended since the last call, returns true and says how, in err. */
bool child_has_ended(struct child *child, struct berth_error *err);

/* Asks them all to stop, kills those that have not after a few seconds, and waits for them. */
void children_stop(struct child *children, size_t count);

#endif
