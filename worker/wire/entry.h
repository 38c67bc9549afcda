/* The stored inputs that an entry names. */
#ifndef BERTH_WIRE_ENTRY_H
#define BERTH_WIRE_ENTRY_H

#include "wire/service.h"

enum {
    ENTRY_INPUT_LIMIT = 2
};

/* A snapshot and a policy, in that order; or a declaration; or none. */
struct entry_inputs {
    const char *digests[ENTRY_INPUT_LIMIT];
    size_t count;
};

static inline struct entry_inputs entry_inputs_of(const pb_entry *entry)
{
    if (entry->decisions != NULL)
        return (struct entry_inputs){{entry->snapshot_digest, entry->policy_digest}, 2};
    if (entry->quota_change != NULL && entry->quota_change->declaration_digest[0] != '\0')
        return (struct entry_inputs){{entry->quota_change->declaration_digest}, 1};
    return (struct entry_inputs){0};
}

#endif
