/* What the engine makes of earlier decisions that the snapshot does not show. */
#include "cluster.h"

SUITE(holds);

#define HOLD(kind, name, queue, cpu, rest)                                                       \
    "{'kind': 'HOLD_KIND_" kind "', 'workload': 'ns/" name "', 'uid': '" name                    \
    "', 'queue': '" queue "', 'usage': [{'flavor': 'default', 'resource': 'cpu', 'amount': " cpu \
    "000}]" rest "}"
#define VICTIM(name) "{'workload': 'ns/" name "', 'uid': '" name "'}"
#define ADMITTED(name, queue, cpu) HOLD("ADMIT", name, queue, cpu, "")
#define PREEMPTING(name, queue, cpu, victims) \
    HOLD("PREEMPT", name, queue, cpu, ", 'victims': [" victims "]")

#define ALONE FLAVOR("default") QUEUE("a", "4", "preemption: {withinClusterQueue: LowerPriority}")
#define COHORT_OF_TWO                                                          \
    FLAVOR("default")                                                          \
    QUEUE("a", "4", "cohortName: org, preemption: {reclaimWithinCohort: Any}") \
    QUEUE("b", "0", "cohortName: org")

static const struct {
    const char *name;
    const char *cluster;
    const char *holds;
    const char *summary;
} cases[] = {
    {"an admission is not granted twice, and keeps its quota",
     ALONE PENDING("w", "a", "3", "0") PENDING("x", "a", "2", "0"), ADMITTED("w", "a", "3"),
     "x=InsufficientQuota w=Held"},
    {"an admission counts even if its workload is absent", ALONE PENDING("x", "a", "2", "0"),
     ADMITTED("w", "a", "3"), "x=InsufficientQuota"},
    {"an admission that the snapshot shows counts once",
     ALONE RUNNING("w", "a", "2", "0") PENDING("x", "a", "2", "0"), ADMITTED("w", "a", "2"),
     "x=WithinQuota"},
    {"a hold is not about a later workload of the same name", ALONE PENDING("w", "a", "1", "0"),
     "{'kind': 'HOLD_KIND_ADMIT', 'workload': 'ns/w', 'uid': 'older', 'queue': 'a'}",
     "w=WithinQuota"},
    {"a hold on a queue that has gone takes no quota", ALONE PENDING("x", "a", "4", "0"),
     ADMITTED("w", "gone", "3"), "x=WithinQuota"},
    {"an admission that has not started is no victim",
     ALONE PENDING("w", "a", "4", "0") PENDING("x", "a", "2", "9"), ADMITTED("w", "a", "4"),
     "x=InsufficientQuota w=Held"},
    {"nor is a run that may be from before the admission",
     ALONE RUNNING("w", "a", "2", "0") RUNNING("r", "a", "2", "1") PENDING("x", "a", "2", "9"),
     ADMITTED("w", "a", "2"), "x=NeedsVictims(r)"},
    {"a preemptor does not evict again, and still heads its line",
     ALONE RUNNING("r", "a", "3", "0") PENDING("w", "a", "2", "9") PENDING("x", "a", "1", "0"),
     PREEMPTING("w", "a", "2", VICTIM("r")), "w=Held x=BehindHead"},
    {"nobody else evicts its victims",
     ALONE RUNNING("r", "a", "4", "0") PENDING("w", "a", "2", "5") PENDING("x", "a", "2", "9"),
     PREEMPTING("w", "a", "2", VICTIM("r")), "x=VictimsClaimed w=Held"},
    {"not even if the preemptor has gone",
     ALONE RUNNING("r", "a", "4", "0") PENDING("x", "a", "2", "9"),
     PREEMPTING("w", "a", "2", VICTIM("r")), "x=VictimsClaimed"},
    {"room that one victim has left is kept while another goes",
     COHORT_OF_TWO RUNNING("r", "b", "2", "0") PENDING("w", "a", "4", "0")
         PENDING("back", "b", "2", "9"),
     PREEMPTING("w", "a", "4", VICTIM("r") "," VICTIM("gone")), "w=Held back=QuotaReserved"},
    {"a preemptor starts before a more urgent workload takes its room",
     ALONE PENDING("w", "a", "4", "5") PENDING("x", "a", "4", "5") PENDING("u", "a", "4", "5"),
     PREEMPTING("x", "a", "4", VICTIM("gone")),
     "x=WithinQuota u=InsufficientQuota w=InsufficientQuota"},
    {"a preemptor that still does not fit once its victims have gone looks for more",
     ALONE RUNNING("r", "a", "2", "0") PENDING("w", "a", "4", "9"),
     PREEMPTING("w", "a", "4", VICTIM("gone")), "w=NeedsVictims(r)"},
    {"a preemptor does not shrink because a victim is slow",
     ALONE RUNNING("r", "a", "2", "0") PENDING("w", "a", "4, minCount: 1", "9"),
     HOLD("PREEMPT", "w", "a", "4",
          ", 'podSets': [{'name': 'main', 'count': 4}], 'victims': [" VICTIM("r") "]"),
     "w=Held"},
    {"a preemptor that planned to shrink starts at that size",
     ALONE PENDING("w", "a", "9, minCount: 1", "0") PENDING("u", "a", "1", "0"),
     HOLD("PREEMPT", "w", "a", "4",
          ", 'podSets': [{'name': 'main', 'count': 4}], 'victims': [" VICTIM("gone") "]"),
     "w=WithinQuota u=InsufficientQuota"},
    {"an admission takes over from a preemption",
     ALONE RUNNING("r", "a", "1", "0") PENDING("w", "a", "2", "9") PENDING("x", "a", "1", "0"),
     PREEMPTING("w", "a", "2", VICTIM("r")) "," ADMITTED("w", "a", "2"), "x=WithinQuota w=Held"},
    {"a victim that could not be evicted is not chosen again",
     ALONE RUNNING("r", "a", "2", "0") RUNNING("s", "a", "2", "1") PENDING("w", "a", "2", "9"),
     HOLD("FAILED", "w", "a", "2", ", 'victims': [" VICTIM("r") "]"), "w=NeedsVictims(s)"},
    {"a flavor in which the start failed is closed to that workload alone",
     ALONE PENDING("w", "a", "1", "0") PENDING("x", "a", "1", "0"),
     HOLD("FAILED", "w", "a", "1",
          ", 'podSets': [{'name': 'main', 'flavors': {'cpu': 'default'}}]"),
     "w=NoFlavorSuits x=WithinQuota"},
};

Test(holds, change_the_answer)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct engine_output output = decide_with_holds(cases[i].cluster, cases[i].holds);

        cr_expect_str_eq(summary_of(&output), cases[i].summary, "%s: got %s", cases[i].name,
                         summary_of(&output));
    }
}

static const char *charges_of(const char *cluster, const char *holds)
{
    const struct engine_output output = decide_with_holds(cluster, holds);
    struct text text = {.arena = &test_arena};

    for (size_t i = 0; i < output.charge_count; i++)
        text_printf(&text, "%s %d->%d; ", output.charges[i]->queue,
                    (int)output.charges[i]->used / 1000, (int)output.charges[i]->planned / 1000);
    return text_string(&text);
}

Test(holds, charges_are_the_same_before_and_after_a_decision_is_held)
{
    const char *admission = ALONE RUNNING("r", "a", "1", "0") PENDING("w", "a", "2", "0");
    const char *preemption = COHORT_OF_TWO RUNNING("r", "b", "3", "0") PENDING("w", "a", "2", "0");

    cr_expect_str_eq(charges_of(admission, ""), "a 3->3; ");
    cr_expect_str_eq(charges_of(admission, ADMITTED("w", "a", "2")), "a 3->3; ");
    cr_expect_str_eq(charges_of(preemption, ""), "a 0->2; b 3->0; ");
    cr_expect_str_eq(charges_of(preemption, PREEMPTING("w", "a", "2", VICTIM("r"))),
                     "a 0->2; b 3->0; ");
}
