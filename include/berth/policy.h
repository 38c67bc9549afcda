/* How to decide. berth.h has the conventions. */
#ifndef BERTH_POLICY_H
#define BERTH_POLICY_H

#include <berth/error.h>
#include <berth/export.h>

BERTH_BEGIN_DECLARATIONS

struct berth_policy;

/* profile names a built-in policy, such as "kueue", and config is the text of a configuration file
 * to lay over it. Either may be NULL: the configuration, or else the snapshot, then picks the
 * profile. */
BERTH_EXPORT int berth_policy_create(const char *profile, const char *config,
                                     struct berth_policy **out, struct berth_error *err);
BERTH_EXPORT void berth_policy_destroy(struct berth_policy *policy);

BERTH_END_DECLARATIONS

#endif
