/* What is wrong with the input. Code that finds a problem reports it here and carries on with a
 * harmless value, so it has no status to pass up, and one pass can find every problem. */
#ifndef BERTH_MANIFEST_PROBLEMS_H
#define BERTH_MANIFEST_PROBLEMS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct place {
    const char *file;
    uint32_t line;
};

/* The parts that are NULL are left out of the message. */
struct problem {
    struct place place;
    const char *kind;
    const char *namespace;
    const char *name;
    const char *field;
    const char *what;
};

/* A zeroed one has none. */
struct problems {
    struct berth_error first;
};

/* Whether another report would be kept; if not, it need not be worded. */
static inline bool problems_wanted(const struct problems *problems)
{
    return problems->first.status == BERTH_OK;
}

void problems_report(struct problems *problems, const struct problem *problem);

/* The first problem as an error, or BERTH_OK. */
int problems_status(const struct problems *problems, struct berth_error *err);

#endif
