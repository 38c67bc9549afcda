/* The form of file that Volcano and KAI share: `actions` in one string, and `tiers` of plugins. */
#ifndef BERTH_POLICY_TIERED_H
#define BERTH_POLICY_TIERED_H

#include "policy/config.h"

/* Passes a list, which may be NULL, of maps and nulls. */
int tiered_expect_maps(const struct config *config, const struct value *list,
                       struct berth_error *err);

/* A map of `name` and `arguments`. The name is empty if it has none. */
int tiered_read_entry(const struct config *config, const struct value *map,
                      struct policy_entry *entry, struct berth_error *err);

/* These replace what the policy has. */
int tiered_read_actions(const struct config *config, struct policy *policy,
                        struct berth_error *err);
int tiered_read_tiers(const struct config *config, bool has_switches, struct policy *policy,
                      struct berth_error *err);

/* How many keys, actions and plugins of the document, which is a map, are among the names. These
 * end with NULL. */
size_t tiered_count_names(const struct config *config, const char *const *names);

#endif
