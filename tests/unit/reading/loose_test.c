/* Pods in no gang, and what Kueue's workloads need on nodes. */
#include "clusters.h"

READING_SUITE(loose);

#define A_NODE NODE("name: n", "")
#define MARK(key) "kueue.x-k8s.io/" key ": "
#define QUEUED "labels: {" MARK("queue-name") "q}"
#define OWNER(kind, name, uid) \
    "ownerReferences: [{controller: true, kind: " kind ", name: " name ", uid: '" uid "'}]"
#define TEMPLATE(cpu) "template: {spec: {" REQUESTS("cpu: " cpu) "}}"
#define SET(name, cpu) "{name: " name ", " TEMPLATE(cpu) "},"
#define WORKLOAD(metadata, spec) OBJECT("kueue.x-k8s.io/v1beta2", "Workload", metadata, spec)
#define SIMPLE(metadata) WORKLOAD("name: w, " metadata, "podSets: [" SET("main", "1") "]")
#define JOB(metadata, spec) OBJECT("batch/v1", "Job", metadata, spec)
#define OF_W "annotations: {" MARK("workload") "w}"
#define GROUPED(name, spec)                                                              \
    POD("name: " name ", labels: {" MARK("queue-name") "q, " MARK(                       \
            "pod-group-name") "g}, annotations: {" MARK("pod-group-total-count") "'2'}", \
        spec)
#define APART                                                                                      \
    "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " \
    "k, labelSelector: {}}]}}, "

/* "a:w/main b:alone c" */
static const char *pods_shown(const pb_snapshot *snapshot)
{
    struct text text = {.arena = &test_arena};

    for (size_t i = 0; i < snapshot->n_pods; i++) {
        const pb_pod *pod = snapshot->pods[i];

        text_printf(&text, "%s%s%s", i > 0 ? " " : "", pod->name, pod->standalone ? ":alone" : "");
        if (PB_HAS(pod, workload))
            text_printf(&text, ":%s/%s", snapshot->workloads[pod->workload]->name, pod->role);
    }
    return text_string(&text);
}

static void expect_pods(const char *const (*cases)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        expect_text(pods_shown(snapshot_of(cases[i][0])), cases[i][1], cases[i][0]);
}

Test(loose, whose_pod_it_is)
{
    static const char *const cases[][2] = {
        {POD("name: p, " OF_W, "nodeName: n") SIMPLE(""), "p:w/main"},
        {POD("name: p, " OF_W, "schedulerName: other, schedulingGates: [{name: g}]") SIMPLE(""),
         "p:w/main"},
        {POD("name: p, namespace: other, " OF_W, "") SIMPLE(""), "p:alone"},
        {POD("name: p, " OWNER("Job", "j", "u"), "") SIMPLE(OWNER("Job", "j", "u")), "p:w/main"},
        {POD("name: p, " OWNER("Job", "j", ""), "") SIMPLE(OWNER("Job", "j", "u")), "p:w/main"},
        {POD("name: p, " OWNER("Job", "j", "old"), "") SIMPLE(OWNER("Job", "j", "u")), "p:alone"},
        {POD("name: p, uid: u", "") SIMPLE(OWNER("Pod", "p", "u")), "p:w/main"},
        {POD("name: p, " OWNER("Job", "j", ""), "") JOB("name: j, " OWNER("JobSet", "s", ""), "")
             SIMPLE(OWNER("JobSet", "s", "")),
         "p:w/main"},
        {POD("name: p, labels: {jobset.sigs.k8s.io/jobset-name: s}", "")
             SIMPLE(OWNER("JobSet", "s", "u")),
         "p:w/main"},
        {POD("name: p, " OWNER("Job", "j", "u"), "") JOB("name: j, " QUEUED, TEMPLATE("1")),
         "p:job-j/main"},
        {POD("name: p, " QUEUED, REQUESTS("cpu: 1")), "p:pod-p/main"},
        {GROUPED("a", REQUESTS("cpu: 1")) GROUPED("b", REQUESTS("cpu: 2")),
         "a:g/role-1 b:g/role-2"},
        {GROUPED("a", "containers: [{}]") WORKLOAD("name: g", "podSets: [" SET("x", "1") "]"),
         "a:g/x"},
        {POD("name: p, annotations: {" MARK("workload") "w, scheduling.k8s.io/group-name: g}", "")
             SIMPLE("") VOLCANO_GROUP("name: g", ""),
         "p:g/"},
    };

    expect_pods(cases, COUNT_OF(cases));
}

Test(loose, roles)
{
#define TWO_SETS WORKLOAD("name: w", "podSets: [" SET("a", "1") SET("b", "2") "]")
    static const char *const cases[][2] = {
        {POD("name: p, " OF_W, REQUESTS("cpu: 2")) TWO_SETS, "p:w/b"},
        {POD("name: p, " OF_W, REQUESTS("cpu: 3")) TWO_SETS, "p:w/a"},
        {POD("name: p, labels: {" MARK("podset") "b}, " OF_W, REQUESTS("cpu: 1")) TWO_SETS,
         "p:w/b"},
        {POD("name: p, labels: {ray.io/group: b}, " OF_W, REQUESTS("cpu: 1")) TWO_SETS, "p:w/b"},
    };

    expect_pods(cases, COUNT_OF(cases));
}

Test(loose, who_stands_alone)
{
    static const char *const cases[][2] = {
        {POD("name: a", "") POD("name: b", "schedulerName: berth")
             POD("name: c", "schedulerName: default-scheduler, nodeName: n"),
         "a:alone b:alone c:alone"},
        {POD("name: a", "schedulerName: other") POD("name: b", "schedulerName: other, nodeName: n"),
         "b"},
        {POD("name: a, " OWNER("DaemonSet", "d", ""), "")
             POD("name: b, " OWNER("DaemonSet", "d", ""), "nodeName: n"),
         "b"},
        {POD("name: p, annotations: {kubernetes.io/config.mirror: x}", "nodeName: n"), "p"},
        {POD("name: p, labels: {appwrapper.mcad.ibm.com: w}", "nodeName: n"), "p"},
        {POD("name: p", "") "status: {phase: Failed}", ""},
    };

    expect_pods(cases, COUNT_OF(cases));
}

Test(loose, a_bad_pending_pod_is_a_warning_where_there_are_nodes)
{
    static const char *const cases[][3] = {
        {POD("name: p", REQUESTS("cpu: lots")), "", "requests.cpu"},
        {POD("name: p", "") POD("name: p", ""), "", "another pod has its name"},
        {POD("name: p", "containers: [{resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]"), "",
         "above its limit"},
        {POD("name: p, annotations: {gpu-fraction: half}", ""), "p:alone", "gpu-fraction"},
        {POD("name: p", "volumes: [{ephemeral: {a: b}}]"), "p:alone", "volume claims"},
        {WORKLOAD("name: w", "podSets: [{template: {spec: {volumes: [{ephemeral: {a: b}}]}}}]"), "",
         "volume claims"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot = snapshot_of(FORMAT(A_NODE "%s", cases[i][0]));

        expect_text(pods_shown(snapshot), cases[i][1], cases[i][0]);
        cr_assert_eq(snapshot->n_warnings, 1, "%s", cases[i][0]);
        expect_contains(snapshot->warnings[0]->message, cases[i][2]);
        expect_text(warnings_shown(snapshot_of(cases[i][0])), "", cases[i][0]);
    }
}

Test(loose, shares_of_gpus)
{
    const pb_snapshot *snapshot = snapshot_of(
        POD("name: a, annotations: {gpu-fraction: '0.5'}, labels: {runai-gpu-group: g}",
            "nodeName: n")
            POD("name: b, annotations: {gpu-fraction: '0.5'}", "nodeName: n, schedulerName: other")
                WORKLOAD("name: w",
                         "podSets: [{template: {metadata: {annotations: {gpu-memory: '100'}}}}]"));

    cr_expect_str_eq(shown(snapshot->shapes[snapshot->pods[0]->shape]->gpu_share),
                     "{'fraction':0.5,'gpuCount':1}");
    cr_expect_str_eq(snapshot->pods[0]->gpu_ids[0], "g");
    cr_expect_null(snapshot->shapes[snapshot->pods[1]->shape]->gpu_share);
    cr_expect_eq(
        snapshot->shapes[snapshot->workloads[0]->pod_sets[0]->shape]->gpu_share->memory_mib, 100);
}

Test(loose, pod_sets_have_what_matters_on_nodes)
{
    const char *job =
        JOB("name: j, " QUEUED, "template: {metadata: {labels: {app: x}}, spec: {" APART
                                "containers: [{image: i, ports: [{hostPort: 80}]}]}}");
    const pb_snapshot *snapshot = snapshot_of(FORMAT(A_NODE "%s", job));
    const pb_pod_set *set = snapshot->workloads[0]->pod_sets[0];
    const pb_pod_shape *shape = snapshot->shapes[set->shape];

    cr_expect(shape->n_pod_affinities == 1 && shape->n_host_ports == 1 && shape->n_images == 0);
    cr_assert(PB_HAS(set, labels));
    cr_expect_str_eq(shown(snapshot->label_sets[set->labels]),
                     "{'labels':[{'key':'app','value':'x'},"
                     "{'key':'batch.kubernetes.io/job-name','value':'j'},"
                     "{'key':'job-name','value':'j'}]}");
    cr_expect_eq(snapshot_of(job)->n_label_sets, 0);
}

Test(loose, run_times)
{
#define LIMITED(seconds) "activeDeadlineSeconds: " seconds ", "
    static const struct {
        const char *input;
        int64_t seconds;
    } cases[] = {
        {WORKLOAD("name: w", "maximumExecutionTimeSeconds: 7, podSets: [" SET("a", "1") "]"), 7},
        {JOB("name: j, " QUEUED, LIMITED("9") TEMPLATE("1")), 9},
        {JOB("name: j", LIMITED("9") "template: {spec: {schedulerName: volcano}}"), 9},
        {JOB("name: j",
             LIMITED("9") "template: {spec: {schedulerName: kai-scheduler, containers: [{}]}}"),
         9},
        {JOB("name: j, labels: {" MARK("queue-name") "q, " MARK("max-exec-time-seconds") "'5'}",
             LIMITED("9") TEMPLATE("1")),
         5},
        {JOB("name: j, " QUEUED, LIMITED("9") TEMPLATE("1")) SIMPLE(OWNER("Job", "j", "")), 9},
        {JOB("name: j, " QUEUED, "template: {spec: {" LIMITED("9") "containers: [{}]}}"), 0},
        {GROUPED("a", LIMITED("3") "containers: [{}]")
             GROUPED("b", LIMITED("4") "containers: [{}]"),
         4},
        {GROUPED("a", LIMITED("3") "containers: [{}]") GROUPED("b", "containers: [{}]"), 0},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_eq(snapshot_of(cases[i].input)->workloads[0]->max_run_ms, 1000 * cases[i].seconds,
                     "%s", cases[i].input);
    cr_expect_eq(snapshot_of(POD("name: p", LIMITED("2")))->pods[0]->max_run_ms, 2000);
    expect_contains(refusal_of(JOB("name: j, " QUEUED, LIMITED("1h") TEMPLATE("1"))),
                    "spec.activeDeadlineSeconds: expected a whole number of seconds");
}
