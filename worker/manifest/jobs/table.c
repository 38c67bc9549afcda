#include "manifest/jobs/table.h"

#include "base/text.h"
#include "manifest/jobs/adjust.h"

/* The pods of a JobSpec, and those of a Deployment or StatefulSet. */
#define JOB_PODS(spec) \
    spec, .name = "main", .template = "template", .count = "parallelism", .at_most = "completions"
#define REPLICAS "spec", .name = "main", .template = "template", .count = "replicas"

#define ROLE(specs, key, set) \
    "spec." specs "." key, .name = (set), .template = "template", .count = "replicas"
#define KUBEFLOW                                                         \
    .ending = {"Succeeded Failed"}, .suspend = "spec.runPolicy.suspend", \
    .deadline_in = "spec.runPolicy",                                     \
    .priority_class = "spec.runPolicy.schedulingPolicy.priorityClass"

#define RAY_HEAD(spec) \
    spec ".headGroupSpec", .name = "head", .template = "template", .adjust = adjust_ray_head
#define RAY_WORKERS(spec)                                                                        \
    spec ".workerGroupSpecs", .is_list = true, .name_path = "groupName", .template = "template", \
                              .count = "replicas", .times = "numOfHosts",                        \
                              .adjust = adjust_ray_workers

const struct job_kind job_kinds[] = {
    {
        "v1",
        "Pod",
        FORM_POD,
        {{"", .name = "main", .template = ""}},
        .ending = {"Succeeded Failed", "status.phase"},
        .deadline_in = "spec",
        .wrappable = true,
    },
    {
        "batch/v1",
        "Job",
        FORM_GANG,
        {{JOB_PODS("spec"), .adjust = adjust_job}},
        .ending = {"Complete Failed"},
        .suspend = "spec.suspend",
        .deadline_in = "spec",
        .spec_fields = "template parallelism completions suspend activeDeadlineSeconds "
                       "backoffLimit backoffLimitPerIndex completionMode managedBy manualSelector "
                       "maxFailedIndexes podFailurePolicy podReplacementPolicy selector "
                       "successPolicy ttlSecondsAfterFinished",
        .wrappable = true,
    },
    {
        "batch/v1",
        "CronJob",
        FORM_SERIES,
        {{JOB_PODS("spec.jobTemplate.spec"), .adjust = adjust_cron_job}},
        .labelled = "jobTemplate",
        .deadline_in = "spec.jobTemplate.spec",
        .not_managed_if = "spec.suspend",
        .spec_fields = "schedule jobTemplate concurrencyPolicy failedJobsHistoryLimit "
                       "startingDeadlineSeconds successfulJobsHistoryLimit suspend timeZone",
    },
    {
        "apps/v1",
        "Deployment",
        FORM_REPLICAS,
        {{REPLICAS}},
        .spec_fields = "replicas selector template minReadySeconds paused progressDeadlineSeconds "
                       "revisionHistoryLimit strategy",
        .wrappable = true,
    },
    {
        "apps/v1",
        "StatefulSet",
        FORM_GANG,
        {{REPLICAS, .adjust = adjust_stateful_set}},
        .spec_fields = "replicas selector template minReadySeconds ordinals "
                       "persistentVolumeClaimRetentionPolicy podManagementPolicy "
                       "revisionHistoryLimit serviceName updateStrategy volumeClaimTemplates",
        .wrappable = true,
    },
    {
        "jobset.x-k8s.io/v1alpha2",
        "JobSet",
        FORM_GANG,
        {{
            "spec.replicatedJobs",
            .is_list = true,
            .name_path = "name",
            .template = "template.spec.template",
            .count = "template.spec.parallelism",
            .at_most = "template.spec.completions",
            .times = "replicas",
        }},
        .ending = {"Completed Failed"},
        .suspend = "spec.suspend",
        .wrappable = true,
    },
    {
        "kubeflow.org/v2beta1",
        "MPIJob",
        FORM_GANG,
        {
            {ROLE("mpiReplicaSpecs", "Launcher", "launcher")},
            {ROLE("mpiReplicaSpecs", "Worker", "worker")},
        },
        KUBEFLOW,
    },
    {
        "kubeflow.org/v1",
        "PyTorchJob",
        FORM_GANG,
        {
            {ROLE("pytorchReplicaSpecs", "Master", "master")},
            {ROLE("pytorchReplicaSpecs", "Worker", "worker")},
        },
        KUBEFLOW,
        .wrappable = true,
    },
    {
        "kubeflow.org/v1",
        "TFJob",
        FORM_GANG,
        {
            {ROLE("tfReplicaSpecs", "Chief", "chief")},
            {ROLE("tfReplicaSpecs", "Master", "master")},
            {ROLE("tfReplicaSpecs", "PS", "ps")},
            {ROLE("tfReplicaSpecs", "Worker", "worker")},
            {ROLE("tfReplicaSpecs", "Evaluator", "evaluator")},
        },
        KUBEFLOW,
    },
    {
        "kubeflow.org/v1",
        "XGBoostJob",
        FORM_GANG,
        {
            {ROLE("xgbReplicaSpecs", "Master", "master")},
            {ROLE("xgbReplicaSpecs", "Worker", "worker")},
        },
        KUBEFLOW,
    },
    {
        "kubeflow.org/v1",
        "PaddleJob",
        FORM_GANG,
        {
            {ROLE("paddleReplicaSpecs", "Master", "master")},
            {ROLE("paddleReplicaSpecs", "Worker", "worker")},
        },
        KUBEFLOW,
    },
    {
        "kubeflow.org/v1",
        "JAXJob",
        FORM_GANG,
        {{ROLE("jaxReplicaSpecs", "Worker", "worker")}},
        KUBEFLOW,
    },
    {
        "ray.io/v1",
        "RayCluster",
        FORM_GANG,
        {{RAY_HEAD("spec")}, {RAY_WORKERS("spec")}},
        .suspend = "spec.suspend",
        .wrappable = true,
    },
    {
        "ray.io/v1",
        "RayJob",
        FORM_GANG,
        {
            {RAY_HEAD("spec.rayClusterSpec")},
            {RAY_WORKERS("spec.rayClusterSpec")},
            {"spec", .name = "submitter", .template = "submitterPodTemplate",
             .adjust = adjust_ray_submitter, .only_unwrapped = true},
        },
        .ending = {"Complete Failed ValidationFailed", "status.jobDeploymentStatus"},
        .suspend = "spec.suspend",
        .deadline_in = "spec",
        .not_managed_if = "spec.clusterSelector",
        .wrappable = true,
    },
    {
        "ray.io/v1",
        "RayService",
        FORM_GANG,
        {{RAY_HEAD("spec.rayClusterConfig")}, {RAY_WORKERS("spec.rayClusterConfig")}},
    },
    {
        "workload.codeflare.dev/v1beta2",
        "AppWrapper",
        FORM_WRAPPER,
        .ending = {"Succeeded Failed", "status.phase"},
        .suspend = "spec.suspend",
    },
    {0},
};

const struct job_kind *job_kind_find(const char *api_version, const char *name)
{
    for (const struct job_kind *kind = job_kinds; kind->name != NULL; kind++) {
        if (text_equal(kind->name, name) && text_equal(kind->api_version, api_version))
            return kind;
    }
    return NULL;
}
