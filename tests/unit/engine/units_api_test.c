#include <berth/berth.h>

#include "support.h"

SUITE(units_api);

#define METADATA(name, second, annotations)                                                   \
    "metadata: {name: " name ", namespace: ns, creationTimestamp: '2026-01-01T00:00:0" second \
    "Z', annotations: {" annotations "}}\n"
#define POD(name, second, cpu, annotations)                                              \
    "---\napiVersion: v1\nkind: Pod\n" METADATA(                                         \
        name, second, annotations) "spec: {schedulerName: godel-scheduler, containers: " \
                                   "[{resources: {requests: {cpu: " cpu "}}}]}\n"

static const char *const manifests[] = {
    POD("small", "1", "1", ""),
    POD("member", "2", "1", "godel.bytedance.com/pod-group-name: group"),
    POD("large", "3", "2", ""),
    POD("urgent", "4", "1", BERTH_DEBUG_PRIORITY_ANNOTATION ": '7'"),
    "apiVersion: scheduling.godel.kubewharf.io/v1alpha1\nkind: PodGroup\n"
    "spec: {minMember: 1}\n" METADATA("group", "2", ""),
};

static struct berth_snapshot *read_units(void)
{
    struct berth_reader *reader;
    struct berth_snapshot *snapshot;

    cr_assert_eq(berth_reader_create(&reader, NULL), BERTH_OK);
    for (size_t i = 0; i < COUNT_OF(manifests); i++)
        berth_reader_add_text(reader, "in.yaml", manifests[i], strlen(manifests[i]), NULL);
    cr_assert_eq(berth_reader_finish(reader, &snapshot, NULL), BERTH_OK);
    berth_reader_destroy(reader);
    return snapshot;
}

static const struct berth_unit *unit(const struct berth_snapshot *snapshot, const char *name)
{
    const struct berth_unit *found;

    cr_assert_eq(berth_snapshot_find_unit(snapshot, name, &found, NULL), BERTH_OK, "%s", name);
    return found;
}

Test(units_api, debug_priorities_are_decimal_or_zero)
{
    static const char *const zeros[] = {
        NULL, "", "-0", " 1", "1.5", "1e3", "0x10", "1_000", "9223372036854775808",
    };

    cr_expect_eq(berth_debug_priority("010"), 10);
    cr_expect_eq(berth_debug_priority("+5"), 5);
    cr_expect_eq(berth_debug_priority("-9223372036854775808"), INT64_MIN);
    for (size_t i = 0; i < COUNT_OF(zeros); i++)
        cr_expect_eq(berth_debug_priority(zeros[i]), 0, "text %zu", i);
}

Test(units_api, debug_priorities_compare_with_three_outcomes)
{
    cr_expect_eq(berth_compare_debug_priorities("-1", NULL), 0);
    cr_expect_eq(berth_compare_debug_priorities("nonsense", "0"), 1);
    cr_expect_eq(berth_compare_debug_priorities("10", "9"), 2);
}

Test(units_api, orders_have_names)
{
    cr_expect_str_eq(berth_unit_order_name(BERTH_UNIT_ORDER_DEFAULT), "DefaultUnitQueueSort");
    cr_expect_str_eq(berth_unit_order_name(BERTH_UNIT_ORDER_FCFS), "FCFS");
}

Test(units_api, less_is_godels_relation_with_its_cycle)
{
    static const struct {
        enum berth_unit_order order;
        const char *first;
        const char *second;
    } pairs[] = {
        {BERTH_UNIT_ORDER_DEFAULT, "ns/small", "ns/group"},
        {BERTH_UNIT_ORDER_DEFAULT, "ns/group", "ns/large"},
        {BERTH_UNIT_ORDER_DEFAULT, "ns/large", "ns/small"},
        {BERTH_UNIT_ORDER_DEFAULT, "ns/urgent", "ns/large"},
        {BERTH_UNIT_ORDER_FCFS, "ns/small", "ns/large"},
        {BERTH_UNIT_ORDER_FCFS, "ns/urgent", "ns/small"},
    };
    struct berth_snapshot *snapshot = read_units();

    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const struct berth_unit *first = unit(snapshot, pairs[i].first);
        const struct berth_unit *second = unit(snapshot, pairs[i].second);

        cr_expect(berth_unit_less(pairs[i].order, first, second), "pair %zu", i);
        cr_expect_not(berth_unit_less(pairs[i].order, second, first), "pair %zu", i);
        cr_expect_not(berth_unit_less(pairs[i].order, first, first), "pair %zu", i);
    }
    berth_snapshot_destroy(snapshot);
}

Test(units_api, a_unit_is_found_by_its_name)
{
    struct berth_snapshot *snapshot = read_units();
    const struct berth_unit *none;

    cr_expect_eq(berth_unit_debug_priority(unit(snapshot, "ns/urgent")), 7);
    cr_expect_eq(berth_snapshot_find_unit(snapshot, "ns/member", &none, NULL), BERTH_NOT_FOUND);
    cr_expect_eq(berth_snapshot_find_unit(snapshot, "ns", &none, NULL), BERTH_NOT_FOUND);
    berth_snapshot_destroy(snapshot);
}
