/* Whether a process can use Redis. The log is told once for each change, not for each try. */
#ifndef BERTH_LEDGER_READINESS_H
#define BERTH_LEDGER_READINESS_H

#include <stdbool.h>

#include "ledger/ledger.h"

/* Ready for use as `(struct readiness){.component = name}`. */
struct readiness {
    const char *component;
    bool ready;
    struct berth_error cause;
    struct redis_address primary; /* as the sentinels named it */
};

/* status and err are those of the latest try. On gaining Redis, it also warns of each setting there
 * that can lose the ledger. */
void readiness_update(struct readiness *readiness, struct ledger *ledger, int status,
                      const struct berth_error *err);

/* Fails unless Redis takes writes: a replica does not, nor a server whose disk has failed. The
 * replicas that the URL asks for must take them too. */
int ledger_check_writable(struct ledger *ledger, struct berth_error *err);

#endif
