/* Gödel's orders of units, for a program that keeps its own queue. berth.h has the conventions. */
#ifndef BERTH_UNITS_H
#define BERTH_UNITS_H

#include <berth/snapshot.h>
#include <stdbool.h>
#include <stdint.h>

BERTH_BEGIN_DECLARATIONS

#define BERTH_DEBUG_PRIORITY_ANNOTATION "godel.bytedance.com/customized-priority-for-debug"

enum berth_comparison {
    BERTH_LESS = 0,
    BERTH_EQUAL = 1,
    BERTH_GREATER = 2,
};

/* Each text is the value of that annotation, or NULL if it is absent. All but a signed decimal
 * integer of 64 bits counts as 0. */
BERTH_EXPORT int64_t berth_debug_priority(const char *text);
BERTH_EXPORT enum berth_comparison berth_compare_debug_priorities(const char *a, const char *b);

enum berth_unit_order {
    BERTH_UNIT_ORDER_DEFAULT = 0,
    BERTH_UNIT_ORDER_FCFS = 1,
};

/* "DefaultUnitQueueSort" or "FCFS", which is static; NULL for any other value. */
BERTH_EXPORT const char *berth_unit_order_name(enum berth_unit_order order);

struct berth_unit; /* a pod group, or a pod that is in none */

/* name is "namespace/name", as in decisions. *out belongs to the snapshot. Fails with
 * BERTH_NOT_FOUND. It takes time in proportion to the number of workloads. */
BERTH_EXPORT int berth_snapshot_find_unit(const struct berth_snapshot *snapshot, const char *name,
                                          const struct berth_unit **out, struct berth_error *err);

BERTH_EXPORT int64_t berth_unit_debug_priority(const struct berth_unit *unit);

/* Whether a goes before b. This is Gödel's own relation, which is not transitive where groups and
 * single pods mix, so do not hand it to qsort(). */
BERTH_EXPORT bool berth_unit_less(enum berth_unit_order order, const struct berth_unit *a,
                                  const struct berth_unit *b);

BERTH_END_DECLARATIONS

#endif
