/* A struct berth_unit is a pb_workload. */
#include "api/handle.h"
#include "base/golang.h"
#include "engine/plugins/godel/unit_order.h"

int64_t berth_debug_priority(const char *text)
{
    int64_t priority = 0;

    return text != NULL && go_parse_integer(text, &priority) ? priority : 0;
}

enum berth_comparison berth_compare_debug_priorities(const char *a, const char *b)
{
    const int64_t left = berth_debug_priority(a);
    const int64_t right = berth_debug_priority(b);

    if (left == right)
        return BERTH_EQUAL;
    return left < right ? BERTH_LESS : BERTH_GREATER;
}

const char *berth_unit_order_name(enum berth_unit_order order)
{
    if (order == BERTH_UNIT_ORDER_DEFAULT)
        return "DefaultUnitQueueSort";
    return order == BERTH_UNIT_ORDER_FCFS ? "FCFS" : NULL;
}

int berth_snapshot_find_unit(const struct berth_snapshot *snapshot, const char *name,
                             const struct berth_unit **out, struct berth_error *err)
{
    const pb_workload *workload = snapshot_find_group(handle_message(snapshot), name);

    if (workload == NULL)
        return error_set(err, BERTH_NOT_FOUND, "the snapshot has no unit %s", name);
    *out = (const struct berth_unit *)workload;
    return BERTH_OK;
}

int64_t berth_unit_debug_priority(const struct berth_unit *unit)
{
    return ((const pb_workload *)unit)->debug_priority;
}

bool berth_unit_less(enum berth_unit_order order, const struct berth_unit *a,
                     const struct berth_unit *b)
{
    const bool fcfs = order == BERTH_UNIT_ORDER_FCFS;

    return unit_compare((const pb_workload *)a, (const pb_workload *)b, fcfs) < 0;
}
