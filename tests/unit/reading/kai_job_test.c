/* Jobs of other kinds, as KAI's pod-grouper sees them. */
#include "clusters.h"

READING_SUITE(kai_jobs);

#define SPEC "spec: {schedulerName: kai-scheduler, containers: [{name: c}]}"
#define TEMPLATE "template: {" SPEC "}"
#define JOB(metadata, spec) OBJECT("batch/v1", "Job", "name: j, " metadata, spec)
#define KUBEFLOW(kind, spec) OBJECT("kubeflow.org/v1", kind, "name: j", spec)
#define MPI(spec) OBJECT("kubeflow.org/v2beta1", "MPIJob", "name: j", spec)
#define JOB_SET(spec) OBJECT("jobset.x-k8s.io/v1alpha2", "JobSet", "name: j", spec)
#define RAY(kind, metadata, spec) OBJECT("ray.io/v1", kind, "name: j, " metadata, spec)

#define ROLES(key, first) key ": {" first ": {" TEMPLATE "}, Worker: {replicas: 2, " TEMPLATE "}}"
#define TORCH_ROLES ROLES("pytorchReplicaSpecs", "Master")
#define MPI_ROLES ROLES("mpiReplicaSpecs", "Launcher")
#define TWO_SETS                                                     \
    "replicatedJobs: [{name: a, template: {spec: {" TEMPLATE "}}}, " \
    "{name: b, replicas: 2, template: {spec: {parallelism: 2, " TEMPLATE "}}}]"
#define RAY_GROUPS(workers) \
    "headGroupSpec: {" TEMPLATE "}, workerGroupSpecs: [{groupName: w, " workers ", " TEMPLATE "}]"
#define OWNED_BY(kind) "ownerReferences: [{kind: " kind ", name: j, controller: true}]"

/* For each workload "NAME MINIMUM/PODS @PRIORITY". */
static const char *sizes_shown(const pb_snapshot *snapshot)
{
    struct text text = {.arena = &test_arena};

    for (size_t i = 0; i < snapshot->n_workloads; i++) {
        const pb_workload *workload = snapshot->workloads[i];
        size_t pods = 0;

        for (size_t p = 0; p < snapshot->n_pods; p++)
            pods += PB_HAS(snapshot->pods[p], workload) && snapshot->pods[p]->workload == i;
        text_printf(&text, "%s%s %u/%zu @%d", i > 0 ? ", " : "", workload->name,
                    workload->group->min_pods, pods, workload->priority);
    }
    return text_string(&text);
}

Test(kai_jobs, each_kind_is_grouped_by_its_own_rule)
{
    static const char *const cases[][2] = {
        {JOB("", "parallelism: 3, completions: 2, " TEMPLATE), "job-j-0 1/1 @50, job-j-1 1/1 @50"},
        {OBJECT("apps/v1", "Deployment", "name: j", "replicas: 2, " TEMPLATE),
         "deployment-j-0 1/1 @125, deployment-j-1 1/1 @125"},
        {OBJECT("apps/v1", "StatefulSet", "name: j", "replicas: 3, " TEMPLATE),
         "statefulset-j 1/3 @50"},
        {OBJECT("batch/v1", "CronJob", "name: j",
                "jobTemplate: {spec: {parallelism: 2, " TEMPLATE "}}"),
         "cronjob-j 1/2 @50"},
        {JOB_SET(TWO_SETS), "jobset-j 5/5 @50"},
        {JOB_SET("startupPolicy: {startupPolicyOrder: InOrder}, " TWO_SETS),
         "jobset-j.a 1/1 @50, jobset-j.b 4/4 @50"},
        {KUBEFLOW("PyTorchJob", TORCH_ROLES), "pytorchjob-j 3/3 @50"},
        {KUBEFLOW("PyTorchJob", "elasticPolicy: {minReplicas: 1}, " TORCH_ROLES),
         "pytorchjob-j 1/3 @50"},
        {KUBEFLOW("PyTorchJob", "elasticPolicy: {minReplicas: 1}, " TORCH_ROLES
                                ", runPolicy: {schedulingPolicy: {minAvailable: 2}}"),
         "pytorchjob-j 2/3 @50"},
        {KUBEFLOW("TFJob", ROLES("tfReplicaSpecs", "Chief")), "tfjob-j 3/3 @50"},
        {KUBEFLOW("PaddleJob", ROLES("paddleReplicaSpecs", "Master")), "paddlejob-j 1/3 @50"},
        {MPI(MPI_ROLES), "mpijob-j 3/3 @50"},
        {MPI("launcherCreationPolicy: WaitForWorkersReady, " MPI_ROLES), "mpijob-j 2/2 @50"},
        {RAY("RayCluster", "", RAY_GROUPS("replicas: 3")), "raycluster-j 4/4 @50"},
        {RAY("RayCluster", "labels: {ray.io/priority-class-name: build}",
             RAY_GROUPS("replicas: 3, minReplicas: 1, numOfHosts: 2")),
         "raycluster-j 3/7 @100"},
        {RAY("RayJob", "", "rayClusterSpec: {" RAY_GROUPS("replicas: 1") "}"), "rayjob-j 2/2 @50"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot =
            snapshot_of(FORMAT(KAI_QUEUE("name: default-queue", "") "%s", cases[i][0]));

        expect_text(sizes_shown(snapshot), cases[i][1], cases[i][0]);
        expect_text(warnings_shown(snapshot), "", cases[i][0]);
    }
}

Test(kai_jobs, pods_get_their_operators_role_labels)
{
    static const char *const cases[][2] = {
        {KUBEFLOW("PyTorchJob", TORCH_ROLES), "job-role','value':'master'"},
        {MPI(MPI_ROLES), "job-role','value':'launcher'"},
        {RAY("RayCluster", "", RAY_GROUPS("replicas: 1")), "node-type','value':'head'"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot = snapshot_of(cases[i][0]);
        const pb_pod *worker = snapshot->pods[snapshot->n_pods - 1];

        expect_contains(shown(snapshot->label_sets[snapshot->pods[0]->labels]), cases[i][1]);
        cr_expect_null(strstr(shown(snapshot->label_sets[worker->labels]), cases[i][1]));
    }
}

Test(kai_jobs, the_jobs_labels_go_before_its_templates)
{
    const pb_snapshot *snapshot = snapshot_of(
        JOB("labels: {kai.scheduler/queue: outer}",
            "parallelism: 2, template: {metadata: {annotations: {gpu-fraction: '0.5'}, "
            "labels: {kai.scheduler/queue: inner, priorityClassName: build}}, " SPEC "}"));

    cr_expect_str_eq(sizes_shown(snapshot), "job-j-0 1/1 @100, job-j-1 1/1 @100");
    for (size_t i = 0; i < 2; i++) {
        cr_expect_str_eq(snapshot->queues[snapshot->workloads[i]->queue]->name, "outer");
        cr_expect_not_null(snapshot->shapes[snapshot->pods[i]->shape]->gpu_share);
    }
}

Test(kai_jobs, a_job_counts_once_in_any_order)
{
    static const char *const cases[][3] = {
        {JOB("", TEMPLATE), KAI_POD("name: p, " OWNED_BY("Job"), ""), "p 1/1 @50"},
        {JOB_SET(TWO_SETS), KAI_POD("name: p, labels: {jobset.sigs.k8s.io/jobset-name: j}", ""),
         "p 1/1 @50"},
        {MPI(MPI_ROLES),
         KAI_GROUP("name: g, ownerReferences: [{kind: MPIJob, name: j}]", "minMember: 2"),
         "g 2/3 @50"},
        {JOB("",
             "parallelism: 2, template: {metadata: {annotations: {pod-group-name: g}}, " SPEC "}"),
         KAI_GROUP("name: g", "minMember: 2"), "g 2/2 @50"},
        {JOB("", TEMPLATE) "status: {active: 1}\n", "", ""},
        {KUBEFLOW("PyTorchJob", "runPolicy: {suspend: true}, " TORCH_ROLES), "", ""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot = snapshot_of(FORMAT("%s%s", cases[i][0], cases[i][1]));

        expect_text(sizes_shown(snapshot), cases[i][2], cases[i][0]);
        expect_text(shown(snapshot_of(FORMAT("%s%s", cases[i][1], cases[i][0]))), shown(snapshot),
                    cases[i][0]);
    }
}

Test(kai_jobs, a_forgotten_scheduler_name_gets_a_warning)
{
    const pb_snapshot *half = snapshot_of(KAI_QUEUE("name: default-queue", "") MPI(
        "mpiReplicaSpecs: {Launcher: {template: {spec: {}}}, Worker: {" TEMPLATE "}}"));
    const pb_snapshot *none = snapshot_of(
        JOB("labels: {kai.scheduler/queue: q}", "template: {spec: {containers: [{}]}}"));

    cr_expect_str_eq(sizes_shown(half), "mpijob-j 2/1 @50");
    cr_expect_str_eq(warnings_shown(half), "OtherScheduler");
    cr_expect_str_eq(warnings_shown(none), "MissingSchedulerName");
}

Test(kai_jobs, a_bad_job_is_refused_with_its_field)
{
    expect_contains(refusal_of(JOB("", "parallelism: many, " TEMPLATE)), "Job default/j: spec.par");
    expect_contains(refusal_of(JOB("", "parallelism: 2000000, " TEMPLATE)), "more than the limit");
}
