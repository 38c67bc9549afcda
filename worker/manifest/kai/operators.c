#include "manifest/kai/operators.h"

#include "manifest/paths.h"
#include "manifest/spelling.h"

#define KUBEFLOW_GANGS "MPIJob PyTorchJob TFJob XGBoostJob JAXJob"
#define RAY_KINDS "RayCluster RayJob RayService"

static bool field_is(struct object *job, const char *path, const char *word)
{
    return text_equal(path_string(job, job->root, path), word);
}

static int64_t kubeflow_minimum(struct object *job)
{
    const int32_t elastic = text_equal(job->kind, "PyTorchJob")
                                ? path_count(job, job->root, "spec.elasticPolicy.minReplicas", 0)
                                : 0;

    return path_count(job, job->root, "spec.runPolicy.schedulingPolicy.minAvailable", elastic);
}

static bool delays_launcher(struct object *job)
{
    return text_equal(job->kind, "MPIJob") &&
           field_is(job, "spec.launcherCreationPolicy", "WaitForWorkersReady");
}

struct job_plan operator_plan_job(struct object *job)
{
    if (text_equal(job->kind, "Job"))
        return (struct job_plan){GANG_OF_POD, 1};
    if (text_equal(job->kind, "Deployment"))
        return (struct job_plan){GANG_OF_POD, 1, .default_class = "inference"};
    if (text_equal(job->kind, "JobSet")) {
        const bool in_order = field_is(job, "spec.startupPolicy.startupPolicyOrder", "InOrder");

        return (struct job_plan){in_order ? GANG_OF_SET : GANG_OF_JOB};
    }
    if (words_include(KUBEFLOW_GANGS, job->kind)) {
        const int64_t stated = kubeflow_minimum(job);

        return (struct job_plan){GANG_OF_JOB,
                                 stated > 1 && delays_launcher(job) ? stated - 1 : stated};
    }
    if (words_include(RAY_KINDS, job->kind)) {
        const char *class =
            field_name(job, object_marks(job, "labels"), "ray.io/priority-class-name");

        return (struct job_plan){GANG_OF_JOB, .class = *class != '\0' ? class : NULL};
    }
    return (struct job_plan){GANG_OF_JOB, 1};
}

/* Pod sets */

static void add_label(struct set_plan *plan, const char *key, const char *value)
{
    BERTH_ASSERT(plan->label_count < MOST_ADDED_LABELS);
    plan->labels[plan->label_count][0] = key;
    plan->labels[plan->label_count++][1] = value;
}

static void plan_kubeflow(struct object *job, const struct found_pods *pods, struct set_plan *plan)
{
    add_label(plan, "training.kubeflow.org/job-name", job->name);
    add_label(plan, "training.kubeflow.org/replica-type", pods->name);
    if (text_equal(job->kind, "MPIJob"))
        add_label(plan, "training.kubeflow.org/job-role", pods->name);
    else if (words_include("master chief", pods->name))
        add_label(plan, "training.kubeflow.org/job-role", "master");
    plan->is_absent = text_equal(pods->name, "launcher") && delays_launcher(job);
}

static void plan_ray(struct object *job, const struct found_pods *pods, struct set_plan *plan)
{
    const bool is_worker = pods->row->is_list;

    add_label(plan, "ray.io/node-type", is_worker ? "worker" : "head");
    add_label(plan, "ray.io/group", is_worker ? pods->name : "headgroup");
    if (!is_worker) {
        plan->is_absent = text_equal(pods->name, "submitter"); /* until the cluster is up */
        return;
    }

    const int64_t least = path_count(job, pods->base, "minReplicas", 0);
    const int64_t hosts = path_count(job, pods->base, "numOfHosts", 1);
    plan->is_absent = field_bool(job, pods->base, "suspend", false);
    if (least > 0)
        plan->min_pods = least * (hosts > 0 ? hosts : 1);
}

struct set_plan operator_plan_set(struct object *job, const struct found_pods *pods)
{
    struct set_plan plan = {.min_pods = pods->count};

    if (text_equal(job->kind, "Job")) {
        add_label(&plan, "job-name", job->name);
        add_label(&plan, "batch.kubernetes.io/job-name", job->name);
    } else if (text_equal(job->kind, "JobSet")) {
        add_label(&plan, "jobset.sigs.k8s.io/jobset-name", job->name);
        add_label(&plan, "jobset.sigs.k8s.io/replicatedjob-name", pods->name);
    } else if (words_include(KUBEFLOW_GANGS " PaddleJob", job->kind)) {
        plan_kubeflow(job, pods, &plan);
    } else if (words_include(RAY_KINDS, job->kind)) {
        plan_ray(job, pods, &plan);
    }
    return plan;
}
