/* What the engine makes of earlier placements and evictions of pods. Every node has 4 cpu. */
#include "cluster.h"

SUITE(pod_holds);

#define NODE(name)                                                  \
    "---\napiVersion: v1\nkind: Node\nmetadata: {name: " name "}\n" \
    "status: {allocatable: {cpu: 4, pods: 9}}\n"
#define VOLCANO(kind) "---\napiVersion: scheduling.volcano.sh/v1beta1\nkind: " kind "\n"
#define COMMON_OBJECTS                                             \
    VOLCANO("Queue")                                               \
    "metadata: {name: default}\n"                                  \
    "---\napiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\n" \
    "metadata: {name: high}\nvalue: 9\n"

#define GROUP_WITH(name, spec) \
    VOLCANO("PodGroup") "metadata: {name: " name ", namespace: ns}\nspec: {" spec "}\n"
#define GROUP(name, min_pods) GROUP_WITH(name, "minMember: " min_pods)
#define URGENT(name, min_pods) GROUP_WITH(name, "priorityClassName: high, minMember: " min_pods)

/* A pod's group is named by one letter, and the pod by that and a digit, which is its UID too. */
#define POD_WITH(group, digit, cpu, metadata, spec, phase)                                        \
    "---\napiVersion: v1\nkind: Pod\nmetadata: {name: " group digit ", uid: " group digit         \
    ", namespace: ns, annotations: {scheduling.k8s.io/group-name: " group "}, " metadata "}\n"    \
    "spec: {schedulerName: volcano, containers: [{resources: {requests: {cpu: " cpu "}}}], " spec \
    "}\nstatus: {phase: " phase "}\n"
#define POD(group, digit, cpu) POD_WITH(group, digit, cpu, "", "", "Pending")
#define POD_ON(node, group, digit, cpu) \
    POD_WITH(group, digit, cpu, "", "nodeName: " node, "Running")
#define LONE(group, cpu) GROUP(group, "1") POD(group, "0", cpu)
#define LONE_ON(node, group, cpu) GROUP(group, "1") POD_ON(node, group, "0", cpu)
#define LONE_URGENT(group, cpu) URGENT(group, "1") POD(group, "0", cpu)

#define HOLD(kind, placements, victims)                                              \
    "{'kind': 'HOLD_KIND_" kind "', 'podSets': [{'placements': [" placements "]}], " \
    "'victims': [" victims "]}"
#define AT_WITH_UID(node, pod, uid, cpu)                                    \
    "{'node': '" node "', 'pods': ['ns/" pod "'], 'podUids': ['" uid "'], " \
    "'requests': [{'resource': 'cpu', 'amount': " cpu "000}]}"
#define AT(node, pod, cpu) AT_WITH_UID(node, pod, pod, cpu)
#define VICTIM(pod) "{'pod': 'ns/" pod "', 'podUid': '" pod "'}"

#define ONE NODE("n1")
#define TWO NODE("n1") NODE("n2")

static const char config[] =
    "actions: enqueue, allocate, preempt\n"
    "tiers: [{plugins: [{name: priority}, {name: gang, enablePreemptable: false}]},\n"
    "        {plugins: [{name: predicates}]}]\n";

static const struct {
    const char *name;
    const char *cluster;
    const char *holds;
    const char *summary;
} cases[] = {
    {"a placed pod is not placed again, and takes its room", TWO LONE("a", "3") LONE("b", "3"),
     HOLD("ADMIT", AT("n1", "a0", "3"), ""), "b=Placed b0@n2 a=Held"},
    {"it takes its room even if it is absent", TWO LONE("b", "3"),
     HOLD("ADMIT", AT("n1", "a0", "3"), ""), "b=Placed b0@n2"},
    {"it counts once if the snapshot shows it there", ONE LONE_ON("n1", "a", "2") LONE("b", "2"),
     HOLD("ADMIT", AT("n1", "a0", "2"), ""), "b=Placed b0@n1"},
    {"it counts on both nodes if the snapshot shows it on another",
     TWO NODE("n3") LONE_ON("n1", "a", "3") LONE("b", "3"), HOLD("ADMIT", AT("n2", "a0", "3"), ""),
     "b=Placed b0@n3"},
    {"it is not placed again if its node has gone", ONE LONE("a", "3"),
     HOLD("ADMIT", AT("gone", "a0", "3"), ""), "a=Held"},
    {"a hold is not about a later pod of the same name", TWO LONE("a", "3"),
     HOLD("ADMIT", AT_WITH_UID("n1", "a0", "older", "3"), ""), "a=Placed a0@n2"},
    {"a hold with no UID goes by the name", TWO LONE("a", "3"),
     HOLD("ADMIT", AT_WITH_UID("n1", "a0", "", "3"), ""), "a=Held"},
    {"placed pods count towards their gang",
     ONE GROUP("a", "2") POD("a", "0", "1") POD("a", "1", "1"),
     HOLD("ADMIT", AT("n1", "a0", "1"), ""), "a=Placed a1@n1"},
    {"a placed pod is no victim", ONE LONE("a", "4") LONE_URGENT("u", "4"),
     HOLD("ADMIT", AT("n1", "a0", "4"), ""), "u=NoNodeFits a=Held"},
    {"nor is a run that may be from before the placement",
     ONE LONE_ON("n1", "a", "4") LONE_URGENT("u", "4"), HOLD("ADMIT", AT("n1", "a0", "4"), ""),
     "u=NoNodeFits"},

    {"a preemptor does not evict again",
     TWO LONE_ON("n1", "v", "4") LONE_ON("n2", "w", "4") LONE_URGENT("u", "4"),
     HOLD("PREEMPT", AT("n2", "u0", "4"), VICTIM("w0")), "u=Held"},
    {"another preemptor takes neither its victim nor its room",
     TWO LONE_ON("n1", "v", "4") LONE_ON("n2", "w", "4") LONE_URGENT("u", "4")
         LONE_URGENT("a", "4"),
     HOLD("PREEMPT", AT("n1", "u0", "4"), VICTIM("v0")), "u=Held a=NeedsVictims a0@n2 -w0"},
    {"a victim stays marked if its preemptor has gone",
     ONE LONE_ON("n1", "v", "4") LONE_URGENT("a", "4"),
     HOLD("PREEMPT", AT("n1", "u0", "4"), VICTIM("v0")), "a=AwaitsRoom a0@n1"},
    {"a gang keeps the room that one victim has left while another goes",
     TWO LONE_ON("n2", "w", "4") GROUP("g", "2") POD("g", "0", "4") POD("g", "1", "4")
         LONE("a", "1"),
     HOLD("PREEMPT", AT("n1", "g0", "4") "," AT("n2", "g1", "4"), VICTIM("v0") "," VICTIM("w0")),
     "g=Held a=NoNodeFits"},
    {"it starts on the promised node, before all others", TWO LONE("g", "4") LONE_URGENT("a", "4"),
     HOLD("PREEMPT", AT("n1", "g0", "4"), VICTIM("v0")), "g=Placed g0@n1 a=Placed a0@n2"},
    {"it looks elsewhere if that node has been filled", TWO LONE_ON("n1", "x", "4") LONE("g", "4"),
     HOLD("PREEMPT", AT("n1", "g0", "4"), VICTIM("v0")), "g=Placed g0@n2"},
    {"a gang gives up a promise that is no longer enough",
     ONE GROUP("g", "2") POD("g", "0", "4") POD("g", "1", "4") LONE("a", "4"),
     HOLD("PREEMPT", AT("n1", "g0", "4") "," AT("gone", "g1", "4"), ""),
     "a=Placed a0@n1 g=NoNodeFits"},

    {"a node on which the start failed is closed to that pod alone",
     TWO LONE("a", "4") LONE("b", "4"), HOLD("FAILED", AT("n1", "a0", "4"), ""),
     "a=Placed a0@n2 b=Placed b0@n1"},
    {"a pod that could not be evicted is not chosen again",
     ONE LONE_ON("n1", "v", "2") LONE_ON("n1", "w", "2") LONE_URGENT("u", "2"),
     HOLD("FAILED", AT("n1", "u0", "2"), VICTIM("v0")), "u=NeedsVictims u0@n1 -w0"},
    {"whichever it is", ONE LONE_ON("n1", "v", "2") LONE_ON("n1", "w", "2") LONE_URGENT("u", "2"),
     HOLD("FAILED", AT("n1", "u0", "2"), VICTIM("w0")), "u=NeedsVictims u0@n1 -v0"},
};

static const char *short_name(const char *key)
{
    return key + strlen("ns/");
}

/* "GROUP=REASON POD@NODE -VICTIM" */
static void describe(struct text *out, const pb_decision *decision)
{
    text_printf(out, "%s%s=%s", out->length > 0 ? " " : "", short_name(decision->workload),
                decision->reason);
    for (size_t i = 0; i < decision->n_pod_sets; i++) {
        for (size_t k = 0; k < decision->pod_sets[i]->n_placements; k++) {
            const pb_placement *placement = decision->pod_sets[i]->placements[k];

            for (size_t p = 0; p < placement->n_pods; p++)
                text_printf(out, " %s@%s", short_name(placement->pods[p]), placement->node);
        }
    }
    for (size_t i = 0; i < decision->n_targets; i++) {
        for (size_t p = 0; p < decision->targets[i]->n_pods; p++)
            text_printf(out, " -%s", short_name(decision->targets[i]->pods[p]));
    }
}

static const char *answer_to(const char *cluster, const char *holds)
{
    pb_policy *policy = PB_NEW(&test_arena, policy);
    const struct engine_input input = {
        .snapshot = snapshot_of(arena_printf(&test_arena, "%s%s", COMMON_OBJECTS, cluster)),
        .policy = policy,
        .view = message_of(PB_DESCRIPTOR(ledger_view),
                           arena_printf(&test_arena, "{'holds': [%s]}", holds)),
    };
    struct text summary = {.arena = &test_arena};
    struct engine_output output;
    struct berth_error err;

    policy->config = pb_string(config);
    cr_assert_eq(engine_decide(&test_arena, &input, &output, &err), BERTH_OK, "%s", err.message);
    for (size_t i = 0; i < output.decisions->n_decisions; i++)
        describe(&summary, output.decisions->decisions[i]);
    return text_string(&summary);
}

Test(pod_holds, change_the_answer)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *summary = answer_to(cases[i].cluster, cases[i].holds);

        cr_expect_str_eq(summary, cases[i].summary, "%s: got %s", cases[i].name, summary);
    }
}
