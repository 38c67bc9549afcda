/* How to decide. berth.h has the conventions. */
#ifndef BERTH_POLICY_H
#define BERTH_POLICY_H

#include <berth/error.h>
#include <berth/export.h>
#include <stdbool.h>
#include <stddef.h>

BERTH_BEGIN_DECLARATIONS

struct berth_policy;
struct berth_policy_entry; /* an action or a plugin, as a policy lists it */

/* profile names a built-in policy, such as "kueue", and config is the text of a configuration file
 * to lay over it. Either may be NULL: the configuration, or else the snapshot, then picks the
 * profile. */
BERTH_EXPORT int berth_policy_create(const char *profile, const char *config,
                                     struct berth_policy **out, struct berth_error *err);
BERTH_EXPORT void berth_policy_destroy(struct berth_policy *policy);

/* Entries and strings below belong to the policy. An index counts from 0, and past the end yields
 * NULL. A policy with neither profile nor configuration answers as the default profile. */

/* The actions that run, in their order. */
BERTH_EXPORT const struct berth_policy_entry *berth_policy_action(const struct berth_policy *policy,
                                                                  size_t index);

/* Whether the policy lists the action, even one that berth skips with a warning. */
BERTH_EXPORT bool berth_policy_has_action(const struct berth_policy *policy, const char *name);

/* A tier may be empty. Plugins that berth skips with a warning are listed too. */
BERTH_EXPORT size_t berth_policy_tier_count(const struct berth_policy *policy);
BERTH_EXPORT const struct berth_policy_entry *berth_policy_plugin(const struct berth_policy *policy,
                                                                  size_t tier, size_t index);

/* Volcano's `metrics`, under dotted keys such as "tls.insecureSkipVerify"; NULL if it is not set.
 * A password comes back as it was written. */
BERTH_EXPORT const char *berth_policy_metric(const struct berth_policy *policy, const char *key);
BERTH_EXPORT const char *berth_policy_metric_key(const struct berth_policy *policy, size_t index);

BERTH_EXPORT const char *berth_policy_entry_name(const struct berth_policy_entry *entry);

/* Whether a plugin's switch is on. Fails with BERTH_NOT_FOUND unless name is spelt as in Volcano,
 * such as "enabledOverused". */
BERTH_EXPORT int berth_policy_entry_switch(const struct berth_policy_entry *entry, const char *name,
                                           bool *out, struct berth_error *err);

/* The value that holds: the one given, if it has the right type, or else the default; NULL if there
 * is neither. Integers are decimal, booleans are "true" or "false", and a map or a list is one line
 * of YAML. A plugin that berth skips has its arguments as they were given. */
BERTH_EXPORT const char *berth_policy_entry_argument(const struct berth_policy_entry *entry,
                                                     const char *key);
BERTH_EXPORT const char *berth_policy_entry_argument_key(const struct berth_policy_entry *entry,
                                                         size_t index);

BERTH_END_DECLARATIONS

#endif
