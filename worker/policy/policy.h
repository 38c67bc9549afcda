/* A policy, as plain data: the names of actions and plugins, which the engine looks up. It comes
 * from a built-in profile, with at most one configuration file laid over it. */
#ifndef BERTH_POLICY_POLICY_H
#define BERTH_POLICY_POLICY_H

#include "document/value.h"
#include "model/requests.h"
#include "policy/switches.h"
#include "wire/message.h"

enum {
    POLICY_CONFIG_LIMIT = 1 << 20
}; /* bytes */

/* An action or a plugin, as a policy lists it. */
struct policy_entry {
    const char *name;
    const struct value *arguments; /* a map, or NULL */
    const char *file;              /* where it was written, for messages */
    uint32_t line;
    struct switches switches; /* of a plugin */
};

struct policy_entries {
    VECTOR_OF(struct policy_entry);
};

struct policy {
    const char *profile;
    const char *dialect; /* whose actions and plugins the names mean */
    struct policy_entries actions;
    struct policy_entries skipped_actions; /* listed, and the system's own, but not in berth */
    VECTOR(struct policy_entries) tiers;

    struct request_rules request_rules;
    const struct value *resources; /* request_rules as they were written, or NULL */

    /* Where Volcano gets node load from: a map of strings under dotted keys, or NULL. It may hold a
     * password. berth takes load from the snapshot, and only passes this on. */
    const struct value *metrics;

    const char *file; /* of the configuration, for messages; NULL if there is none */
    /* Volcano's, KAI's or Gödel's own file, with the keys that loading passed over; otherwise NULL.
     */
    const struct value *document;

    VECTOR(pb_warning *) warnings; /* what the configuration asks for and berth does not do */
};

/* source may be NULL. file names source->config in messages, and may be NULL. dialect is the
 * snapshot's, or empty. The policy lives in the arena. */
int policy_load(struct arena *arena, const pb_policy *source, const char *file, const char *dialect,
                const struct policy **out, struct berth_error *err);

/* The first of that name, or NULL. */
const struct policy_entry *policy_entries_find(const struct policy_entries *entries,
                                               const char *name);

/* Even one that berth skips. */
bool policy_lists_action(const struct policy *policy, const char *name);

#endif
