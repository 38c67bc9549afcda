/* Which pods are listed, their state, and where they may run. */
#include "clusters.h"

READING_SUITE(pods);

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"
#define NODE_TERM(term) \
    "affinity: {nodeAffinity: {" REQUIRED ": {nodeSelectorTerms: [{" term "}]}}}"
#define KUEUE_LABEL "labels: {kueue.x-k8s.io/queue-name: q}"

static const char *pod_with(const char *spec)
{
    return FORMAT(VOLCANO_POD("name: p, labels: {app: x, run: y}", "%s"), spec);
}

Test(pods, who_is_listed)
{
    static const char *const cases[][4] = {
        {POD("name: p", "schedulerName: other"), "", "", ""},
        {POD("name: p", "nodeName: n"), "p", "", ""},
        {VOLCANO_POD("name: p", ""), "p[p]", "volcano", ""},
        {GODEL_POD("name: p", ""), "p[p]", "godel", ""},
        {GODEL_POD("name: p", "") VOLCANO_QUEUE("name: q", ""), "p[p]", "volcano", ""},
        {VOLCANO_POD("name: p", "") KUEUE("ClusterQueue") "metadata: {name: q}", "p[p]", "kueue",
         ""},
        {POD("name: p, " IN_GROUP("g"), "") VOLCANO_GROUP("name: g", ""), "g[p]", "volcano", ""},
        {POD("name: p, " IN_GROUP("g"), "schedulerName: other") VOLCANO_GROUP("name: g", ""), "g[]",
         "volcano", "OtherScheduler"},
        {POD("name: p, " IN_GROUP("g"), "schedulerName: other, nodeName: n")
             VOLCANO_GROUP("name: g", "") NODE("name: n", ""),
         "g[p]", "volcano", ""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot = snapshot_of(cases[i][0]);

        expect_text(gangs_shown(snapshot), cases[i][1], cases[i][0]);
        expect_text(snapshot->dialect, cases[i][2], cases[i][0]);
        expect_text(warnings_shown(snapshot), cases[i][3], cases[i][0]);
    }
}

Test(pods, state)
{
    const pb_snapshot *snapshot =
        snapshot_of(POD("name: p, namespace: kube-system, uid: u, deletionTimestamp: "
                        "'2026-01-01T00:00:00Z', " AT_SECOND("1"),
                        "nodeName: n, priority: 7, preemptionPolicy: Never, schedulingGates: "
                        "[{name: g}]") "status: {phase: Unknown, startTime: "
                                       "'1970-01-01T00:00:03Z', conditions: ["
                                       "{type: PodScheduled, status: 'True', lastTransitionTime: "
                                       "'1970-01-01T00:00:02Z'},"
                                       "{type: DisruptionTarget, status: 'True', reason: "
                                       "PreemptionByScheduler}]}");

    cr_expect_str_eq(
        shown(snapshot->pods[0]),
        "{'name':'p','uid':'u','phase':'POD_PHASE_RUNNING','node':0,'terminating':true,"
        "'preempted':true,'gated':true,'priority':7,'classPriority':7,"
        "'createdMs':'1000','scheduledMs':'2000','startedMs':'3000',"
        "'neverPreempts':true,'critical':true,'standalone':true}");
}

Test(pods, a_class_fills_in_what_the_api_server_would)
{
    static const char *const cases[][3] = {
        {"", "", "'priority':1}"},
        {"priority: 0", CLASS("d", "value: 5, globalDefault: true"), "'workload':0}"},
        {"", CLASS("d", "value: 5, globalDefault: true"), "'priority':5,'classPriority':5}"},
        {"priorityClassName: c", CLASS("c", "value: 9, preemptionPolicy: Never"),
         "'priority':9,'classPriority':9,'neverPreempts':true}"},
        {"priorityClassName: system-node-critical", "", "2000001000,'critical':true}"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(
            shown(snapshot_of(FORMAT("%s%s", pod_with(cases[i][0]), cases[i][1]))->pods[0]),
            cases[i][2]);
}

Test(pods, where_it_may_run)
{
    static const char *const cases[][2] = {
        {NODE_TERM(""),
         "{'nodeAffinity':[{'requirements':[{'key':'metadata.name','operator':'OPERATOR_IN',"
         "'onName':true}]}]}"},
        {NODE_TERM("matchExpressions: [{key: k, operator: Exists}], "
                   "matchFields: [{key: metadata.name, operator: NotIn, values: [n]}]"),
         "{'nodeAffinity':[{'requirements':[{'key':'k','operator':'OPERATOR_EXISTS'},{'key':"
         "'metadata.name','operator':'OPERATOR_NOT_IN','values':['n'],'onName':true}]}]}"},
        {"affinity: {nodeAffinity: {" PREFERRED ": [{weight: 0, preference: {}}, {weight: 9, "
         "preference: {matchExpressions: [{key: k, operator: Gt, values: ['1']}]}}]}}",
         "{'nodePreferences':[{'weight':9,'selector':{'requirements':[{'key':'k','operator':"
         "'OPERATOR_GT','values':['1']}]}}]}"},
        {"affinity: {podAffinity: {" PREFERRED ": [{weight: 3, podAffinityTerm: {topologyKey: z, "
         "namespaces: [a], namespaceSelector: {}, matchLabelKeys: [app]}}]}}",
         "{'podAffinities':[{'weight':3,'namespaces':['a'],'namespaceSelector':{},"
         "'topologyKey':'z'}]}"},
        {"affinity: {podAntiAffinity: {" REQUIRED ": [{topologyKey: z, labelSelector: {}, "
         "matchLabelKeys: [app, absent], mismatchLabelKeys: [run]}]}}",
         "{'podAffinities':[{'anti':true,'selector':{'requirements':[{'key':'app','operator':"
         "'OPERATOR_IN','values':['x']},{'key':'run','operator':'OPERATOR_NOT_IN','values':"
         "['y']}]},'topologyKey':'z'}]}"},
        {"topologySpreadConstraints: [{topologyKey: z, maxSkew: 1, whenUnsatisfiable: "
         "DoNotSchedule}]",
         "{'spreads':[{'topologyKey':'z','maxSkew':1}]}"},
        {"topologySpreadConstraints: [{topologyKey: z, maxSkew: 2, whenUnsatisfiable: "
         "ScheduleAnyway, minDomains: 3, nodeAffinityPolicy: Ignore, nodeTaintsPolicy: Honor, "
         "labelSelector: {}, matchLabelKeys: [run]}]",
         "{'spreads':[{'topologyKey':'z','maxSkew':2,'preferred':true,'selector':{'requirements':"
         "[{'key':'run','operator':'OPERATOR_IN','values':['y']}]},'minDomains':3,"
         "'ignoreNodeAffinity':true,'honorTaints':true}]}"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_text(shown(snapshot_of(pod_with(cases[i][0]))->shapes[0]), cases[i][1], cases[i][0]);
}

Test(pods, what_containers_bring)
{
    static const char *const cases[][2] = {
        {"containers: [{ports: [{containerPort: 1}, {hostPort: 2, hostIP: 0.0.0.0}, "
         "{hostPort: 3, protocol: UDP, hostIP: 10.0.0.1}]}]",
         "{'hostPorts':[{'port':2,'protocol':'TCP'},{'port':3,'protocol':'UDP','address':"
         "'10.0.0.1'}],"},
        {"hostNetwork: true, initContainers: [{ports: [{containerPort: 1}]}, "
         "{restartPolicy: Always, ports: [{containerPort: 2}]}]",
         "{'hostPorts':[{'port':2,'protocol':'TCP'}],"},
        {"containers: [{image: 'host:5000/a'}, {image: 'b:1'}], initContainers: [{image: c}]",
         "'images':['host:5000/a:latest','b:1','c:latest']"},
        {"containers: [{}, {resources: {limits: {cpu: 1}, requests: {memory: 0}}}]",
         "'amounts':['1000','0'],'assumedCpu':'100','assumedMemory':'209715200'}"},
        {"containers: [{}], initContainers: [{resources: {requests: {cpu: 30m, memory: 1Gi}}}]",
         "'assumedCpu':'70'}"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(shown(snapshot_of(pod_with(cases[i][0]))->shapes[0]), cases[i][1]);
}

Test(pods, a_limit_range_applies_until_a_pod_is_stored)
{
    const pb_snapshot *snapshot = snapshot_of(
        OBJECT("v1", "LimitRange", "name: l", "limits: [{type: Container, max: {cpu: 2}}]")
            VOLCANO_POD("name: a", "containers: [{}]") VOLCANO_POD("name: b, resourceVersion: '1'",
                                                                   "containers: [{}]")
                VOLCANO_POD("name: c", "containers: [{name: big, resources: {limits: {cpu: 3}}}]"));

    expect_contains(shown(snapshot->shapes[snapshot->pods[0]->shape]), "'amounts':['2000']");
    cr_expect_eq(snapshot->shapes[snapshot->pods[1]->shape]->n_amounts, 0);
    expect_contains(snapshot->workloads[2]->problem,
                    "in pod c, container \"big\" requests 3 of cpu");
}

Test(pods, pods_that_are_alike_share_a_shape_and_labels)
{
    const pb_snapshot *snapshot = snapshot_of(
        VOLCANO_POD("name: a, labels: {k: v, l: w}", "priority: 1, " REQUESTS("cpu: 1"))
            POD("name: b, labels: {l: w, k: v}", "nodeName: n, " REQUESTS("cpu: 1000m")));

    cr_expect_eq(snapshot->n_pods, 2);
    cr_expect_eq(snapshot->n_shapes, 1);
    cr_expect_eq(snapshot->n_label_sets, 1);
}

Test(pods, images_do_not_part_kueues_twins)
{
    const pb_snapshot *snapshot =
        snapshot_of(VOLCANO_POD("name: a, " KUEUE_LABEL, "containers: [{image: a}]")
                        VOLCANO_POD("name: b, " KUEUE_LABEL, "containers: [{image: b}]"));

    cr_assert_str_eq(gangs_shown(snapshot), "a[a] b[b] pod-a[] pod-b[]");
    cr_expect_neq(snapshot->pods[0]->shape, snapshot->pods[1]->shape);
    cr_expect_eq(snapshot->workloads[2]->pod_sets[0]->shape,
                 snapshot->workloads[3]->pod_sets[0]->shape);
}

Test(pods, a_name_that_is_taken_gets_a_number)
{
    const pb_snapshot *snapshot = snapshot_of(
        VOLCANO_POD("name: x", "") VOLCANO_POD("name: x-2", "") VOLCANO_GROUP("name: x", "")
            VOLCANO_POD("name: m, " IN_GROUP("x"), "")
                KUEUE("Workload") "metadata: {name: x}\nspec: {podSets: [{template: {spec: {}}}]}");

    cr_expect_str_eq(gangs_shown(snapshot), "x[] x-2[x-2] x-3[m] x-4[x]");
}

Test(pods, bad_constraints_are_refused)
{
    static const char *const cases[][2] = {
        {NODE_TERM("matchFields: [{key: spec.x, operator: In, values: [n]}]"),
         "matchFields[0].key: the only field of a node is metadata.name"},
        {"affinity: {nodeAffinity: {" PREFERRED ": [{weight: 101}]}}", "weight: is more than 100"},
        {"affinity: {podAffinity: {" REQUIRED ": [{}]}}", "[0].topologyKey: is missing"},
        {"affinity: {podAffinity: {" PREFERRED ": [{weight: 1}]}}", "podAffinityTerm: is missing"},
        {"topologySpreadConstraints: [{topologyKey: z, maxSkew: 0}]", "maxSkew: expected a whole"},
        {"containers: [{ports: [{hostPort: 65536}]}]", "hostPort: is more than 65535"},
        {"containers: [{ports: [{hostPort: 1, protocol: tcp}]}]", "expected TCP, UDP or SCTP"},
        {"preemptionPolicy: Sometimes", "expected PreemptLowerPriority or Never"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(refusal_of(pod_with(cases[i][0])), cases[i][1]);
}

Test(pods, only_a_pod_that_is_yet_to_be_placed_warns)
{
    static const char *const cases[][2] = {
        {"volumes: [{persistentVolumeClaim: {claimName: c}}]", "VolumesIgnored"},
        {"volumes: [{emptyDir: {}}]", ""},
        {"resourceClaims: [{name: c}]", "DynamicResourcesIgnored"},
        {REQUESTS("volcano.sh/vgpu-memory: 1"), "SharedGpusIgnored"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *placed =
            FORMAT(NODE("name: n", "") VOLCANO_POD("name: p", "nodeName: n, %s"), cases[i][0]);

        expect_text(warnings_shown(snapshot_of(pod_with(cases[i][0]))), cases[i][1], cases[i][0]);
        expect_text(warnings_shown(snapshot_of(placed)), "", placed);
    }
}

Test(pods, the_order_of_objects_changes_no_byte)
{
#define OWNED "ownerReferences: [{kind: StatefulSet, name: s, uid: u, controller: true}]"
    const char *objects[] = {
        NODE("name: b", "") "status: {allocatable: {z: 1, cpu: 2}}\n",
        NODE("name: a", "") "status: {allocatable: {y: 1}, images: [{names: ['i:latest']}]}\n",
        POD("name: other, namespace: z, labels: {k: w}", "nodeName: b, " REQUESTS("x: 1")),
        VOLCANO_QUEUE("name: q", "parent: r, deserved: {w: 1}"),
        VOLCANO_QUEUE("name: r", "parent: q, capability: {v: 1}"),
        VOLCANO_GROUP("name: g", "queue: q, minResources: {u: 1}"),
        VOLCANO_POD("name: m, labels: {k: v}, " IN_GROUP("g"), "nodeName: a"),
        VOLCANO_POD("name: lost-1, " IN_GROUP("gone"), "containers: [{image: i}]"),
        VOLCANO_POD("name: lost-2, " IN_GROUP("gone"), "") "status: {nominatedNodeName: b}\n",
        VOLCANO_POD("name: s-0, " OWNED, REQUESTS("t: 1")),
        VOLCANO_POD("name: s-1, annotations: {scheduling.volcano.sh/queue-name: no}, " OWNED, ""),
        VOLCANO_JOB("generateName: j-, " AT_SECOND("1"), "tasks: [{replicas: 2}]"),
        VOLCANO_JOB("generateName: j-, " AT_SECOND("2"), "tasks: [{replicas: 2}]"),
        GODEL_GROUP("name: g", "minMember: 1"),
        OBJECT("v1", "ResourceQuota", "name: q, namespace: y", "hard: {s: 1}"),
        OBJECT("policy/v1", "PodDisruptionBudget", "name: b, namespace: x", ""),
    };
    const char *first = NULL;
    uint64_t seed = 4;

    for (int round = 0; round < 30; round++) {
        struct text text = {.arena = &test_arena};

        for (uint32_t left = COUNT_OF(objects); left > 0; left--) {
            const uint32_t pick = random_below(&seed, left);
            const char *object = objects[pick];

            objects[pick] = objects[left - 1];
            objects[left - 1] = object;
            text_add(&text, object);
        }

        const char *found = shown(snapshot_of(text_string(&text)));
        first = first != NULL ? first : found;
        cr_assert_str_eq(found, first, "%s\n%s", found, first);
    }
}
