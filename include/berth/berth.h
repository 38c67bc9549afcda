/* libberth: Kubernetes manifests in, scheduling decisions out, with no server.
 *
 * A function that can fail returns an enum berth_status, and writes to its `out` only on BERTH_OK.
 * Whatever comes back through an `out` is the caller's, until its _destroy(), which accepts NULL.
 * No object but an order of jobs keeps a pointer to another, and none to a caller's string. All but
 * readers, sessions, orders and forests are read-only, so any number of threads may use them at
 * once. */
#ifndef BERTH_BERTH_H
#define BERTH_BERTH_H

#include <berth/decisions.h>
#include <berth/error.h>
#include <berth/forest.h>
#include <berth/jobs_order.h>
#include <berth/policy.h>
#include <berth/preemption.h>
#include <berth/session.h>
#include <berth/snapshot.h>
#include <berth/units.h>

BERTH_BEGIN_DECLARATIONS

/* Of the library in use, such as "0.1.0". */
BERTH_EXPORT const char *berth_version(void);

BERTH_END_DECLARATIONS

#endif
