/* Flavors, cohorts, queues and namespaces, from manifest to snapshot. */
#include "support.h"

READING_SUITE(queues);

static const char *queue_with(const char *spec)
{
    return arena_printf(&test_arena, KUEUE("ClusterQueue") "metadata: {name: q}\nspec: {%s}\n",
                        spec);
}

static const char *queue_with_quotas(const char *cohort, const char *quotas)
{
    return queue_with(arena_printf(&test_arena,
                                   "cohortName: '%s', resourceGroups: [{coveredResources: "
                                   "[memory, cpu], flavors: [{name: f, resources: [%s]}]}]",
                                   cohort, quotas));
}

Test(queues, policies_and_their_defaults)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"queueingStrategy: BestEffortFIFO, stopPolicy: None, cohortName: '', flavorFungibility: "
         "{whenCanBorrow: MayStopSearch, whenCanPreempt: TryNextFlavor}, preemption: "
         "{withinClusterQueue: Never, borrowWithinCohort: {policy: Never}}",
         ""},
        {"queueingStrategy: StrictFIFO, stopPolicy: Hold", ",'stopped':true,'strictFifo':true"},
        {"fairSharing: {weight: 0}", ",'weight':0"},
        {"fairSharing: {weight: 1100m}", ",'weight':1.1"},
        {"namespaceSelector: {}", ",'namespaceSelector':{}"},
        {"namespaceSelector: {matchLabels: {a: true}, matchExpressions: [{key: b, operator: "
         "Exists}]}",
         ",'namespaceSelector':{'requirements':[{'key':'a','operator':'OPERATOR_IN','values':"
         "['true']},{'key':'b','operator':'OPERATOR_EXISTS'}]}"},
        {"flavorFungibility: {whenCanPreempt: MayStopSearch}", ",'preemptBeforeTryingNext':true"},
        {"flavorFungibility: {whenCanBorrow: TryNextFlavor, preference: PreemptionOverBorrowing}",
         ",'tryNextBeforeBorrowing':true,'preferPreemptingToBorrowing':true"},
        {"preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: Any, "
         "borrowWithinCohort: {policy: LowerPriority, maxPriorityThreshold: 0}}",
         ",'preemptWithinQueue':'PREEMPTION_LOWER_PRIORITY','reclaimWithinCohort':'PREEMPTION_ANY',"
         "'preemptWhileBorrowing':true,'maxPriorityThreshold':0"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(shown(snapshot_of(queue_with(cases[i][0]))),
                        arena_printf(&test_arena, "{'queues':[{'name':'q'%s}],'dialect':'kueue'}",
                                     cases[i][1]));
}

Test(queues, quotas_and_what_they_only_name)
{
    cr_assert_str_eq(
        shown(snapshot_of(queue_with_quotas("q", "{name: cpu, nominalQuota: 1.5, lendingLimit: 0},"
                                                 "{name: memory, nominalQuota: 1e30, "
                                                 "borrowingLimit: 1Ki}"))),
        "{'resources':['cpu','memory'],'flavors':[{'name':'f','missing':true}],'queues':["
        "{'name':'q','cohort':true,'missing':true},{'name':'q','parent':0,'resourceGroups':[{"
        "'resources':[1,0],'flavors':[0],'quotas':[{'resource':1,'nominal':'9223372036854775807',"
        "'borrowingLimit':'1024'},{'nominal':'1500','lendingLimit':'0'}]}]}],'dialect':'kueue'}");
}

Test(queues, a_flavor)
{
    cr_assert_str_eq(
        shown(snapshot_of(KUEUE("ResourceFlavor") "metadata: {name: f}\n"
                                                  "spec:\n"
                                                  "  nodeLabels: {b: 2, a: ''}\n"
                                                  "  nodeTaints: [{key: t, effect: NoExecute}]\n"
                                                  "  tolerations: [{operator: Exists}]\n")),
        "{'flavors':[{'name':'f','nodeLabels':[{'key':'a'},{'key':'b','value':'2'}],'nodeTaints':"
        "[{'key':'t','effect':'TAINT_EFFECT_NO_EXECUTE'}],'tolerations':[{'anyValue':true}]}]}");
}

Test(queues, a_local_queue_brings_its_namespace)
{
    cr_assert_str_eq(
        shown(snapshot_of(KUEUE("LocalQueue") "metadata: {name: l}\n"
                                              "spec: {clusterQueue: q, stopPolicy: Hold}")),
        "{'queues':[{'name':'q','missing':true}],'namespaces':[{'name':'default','labels':[{'key':"
        "'kubernetes.io/metadata.name','value':'default'}]}],'localQueues':[{'name':'l','stopped':"
        "true}],'dialect':'kueue'}");
}

Test(queues, a_namespace_is_labelled_with_its_own_name)
{
    cr_assert_str_eq(
        shown(snapshot_of("{apiVersion: v1, kind: Namespace, metadata: {name: n, labels: "
                          "{z: 1, kubernetes.io/metadata.name: other, a: 2}}}")),
        "{'namespaces':[{'name':'n','labels':[{'key':'a','value':'2'},{'key':"
        "'kubernetes.io/metadata.name','value':'n'},{'key':'z','value':'1'}]}]}");
}

Test(queues, policies_that_kueue_refuses)
{
    static const char *const cases[][2] = {
        {"queueingStrategy: FIFO",
         "queueingStrategy: expected BestEffortFIFO or StrictFIFO, found \"FIFO\""},
        {"preemption: {withinClusterQueue: Any}", "preemption.withinClusterQueue: expected Never,"},
        {"preemption: {borrowWithinCohort: {policy: LowerPriority}}",
         "preemption.borrowWithinCohort.policy: needs reclaimWithinCohort"},
        {"flavorFungibility: {preference: BorrowingOverPreemption}",
         "flavorFungibility.preference: needs both"},
        {"fairSharing: {weight: -1}", "fairSharing.weight: expected a quantity of 0 or more"},
        {"cohort: c", "cohort: is called cohortName in v1beta2"},
        {"cohortName: [c]", "cohortName: expected a string, found a list"},
        {"namespaceSelector: {team: a}", "namespaceSelector.team: a selector has only"},
        {"namespaceSelector: {matchExpressions: [{key: a, operator: In}]}",
         "namespaceSelector.matchExpressions[0].values: is missing"},
        {"resourceGroups: {}", "resourceGroups: expected a list, found a map"},
        {"resourceGroups: [{coveredResources: [cpu]}]", "resourceGroups[0].flavors: is missing"},
        {"resourceGroups: [&g {coveredResources: [cpu], flavors: [{name: f, resources: [{name: "
         "cpu, nominalQuota: 1}]}]}, *g]",
         "resourceGroups[1].coveredResources[0]: \"cpu\" comes twice"},
        {"resourceGroups: [{coveredResources: [cpu], flavors: [&f {name: f, resources: [{name: "
         "cpu, nominalQuota: 1}]}, *f]}]",
         "resourceGroups[0].flavors[1].name: \"f\" comes twice"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(
            refusal_of(queue_with(cases[i][0])),
            arena_printf(&test_arena, "in.yaml:5: ClusterQueue q: spec.%s", cases[i][1]));
}

Test(queues, quotas_that_kueue_refuses)
{
    static const char *const cases[][3] = {
        {"", "", "resources: lists 1, and coveredResources lists 2"},
        {"", "{name: gpu, nominalQuota: 1}", "[1].name: \"gpu\" is not in coveredResources"},
        {"", "{name: memory, nominalQuota: 1}", "[1].name: \"memory\" comes twice"},
        {"", "{name: cpu}", "[1].nominalQuota: is missing"},
        {"", "{name: cpu, nominalQuota: 2 cores}", "[1].nominalQuota: expected a quantity"},
        {"", "{name: cpu, nominalQuota: 1, borrowingLimit: 0}", "Limit: needs spec.cohortName"},
        {"c", "{name: cpu, nominalQuota: 1, lendingLimit: 2}", "Limit: is more than nominalQuota"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *quotas =
            arena_printf(&test_arena, "{name: memory, nominalQuota: 1}, %s", cases[i][1]);

        expect_contains(refusal_of(queue_with_quotas(cases[i][0], quotas)), cases[i][2]);
    }
}

#define COHORT(name, parent) \
    KUEUE("Cohort") "metadata: {name: " name "}\nspec: {parentName: " parent "}\n"

Test(queues, a_cycle_of_cohorts_is_spelt_out)
{
    cr_expect_str_eq(
        refusal_of(COHORT("leaf", "a") COHORT("a", "b") COHORT("b", "a")),
        "in.yaml:10: Cohort a: spec.parentName: the cohorts form a cycle: a -> b -> a");
    expect_contains(refusal_of(COHORT("a", "a")), "cycle: a -> a");
    cr_expect_eq(snapshot_of(COHORT("a", "b") COHORT("b", "c") COHORT("d", "b"))->n_queues, 4);
}

Test(queues, a_duplicate_names_both_places)
{
    cr_assert_str_eq(refusal_of(COHORT("a", "b") COHORT("a", "c")),
                     "in.yaml:9: Cohort a: metadata.name: is a duplicate of the one at in.yaml:4");
}
