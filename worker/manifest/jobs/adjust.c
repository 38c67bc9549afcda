#include "manifest/jobs/adjust.h"

#include "base/amount.h"
#include "base/text.h"
#include "manifest/kueue/marks.h"
#include "manifest/paths.h"

/* Jobs */

static void read_min_parallelism(struct object *object, const struct value *annotations,
                                 struct found_pods *pods)
{
    pods->min_count = field_int32(object, annotations, MARK_MIN_PARALLELISM, 1, 0);
    if (pods->min_count > 0 && pods->min_count >= pods->count)
        object_refuse(object, annotations, MARK_MIN_PARALLELISM,
                      "must be less than the job's %lld pod%s", (long long)pods->count,
                      plural((size_t)pods->count));
}

/* Near its end, a job needs fewer pods than it may run at once. */
bool adjust_job(struct object *object, struct found_pods *pods)
{
    const int32_t parallelism = path_count(object, pods->base, "parallelism", 1);
    const int64_t completions = path_count(object, pods->base, "completions", parallelism);
    const int64_t succeeded = path_count(object, pods->job, "status.succeeded", 0);

    read_min_parallelism(object, path_map(object, pods->job, "metadata.annotations"), pods);
    if (parallelism > 1)
        pods->count = amount_min(pods->count, amount_max(completions - succeeded, 0));
    pods->min_count = (int32_t)amount_min(pods->min_count, pods->count);
    return true;
}

bool adjust_cron_job(struct object *object, struct found_pods *pods)
{
    read_min_parallelism(
        object, path_map(object, pods->job, "spec.jobTemplate.metadata.annotations"), pods);
    return true;
}

/* One that is scaled to nothing has no workload. */
bool adjust_stateful_set(struct object *object, struct found_pods *pods)
{
    (void)object;
    return pods->count > 0;
}

/* Ray. KubeRay adds containers of its own, with these resources unless it is told otherwise. */

#define SCALAR(name, scalar)                                  \
    {                                                         \
        .kind = VALUE_SCALAR, .key = (name), .text = (scalar) \
    }
/* Each level is an array of its own: clang-tidy takes minutes over nested initializers. */
#define GROUP(type, name, array)                                                  \
    {                                                                             \
        .kind = (type), .key = (name), .count = COUNT_OF(array), .items = (array) \
    }

static struct value autoscaler_amounts[] = {SCALAR("cpu", "500m"), SCALAR("memory", "512Mi")};
static struct value autoscaler_lists[] = {
    GROUP(VALUE_MAP, "requests", autoscaler_amounts),
    GROUP(VALUE_MAP, "limits", autoscaler_amounts),
};
static const struct value autoscaler_resources = GROUP(VALUE_MAP, "resources", autoscaler_lists);

static struct value submitter_requests[] = {SCALAR("cpu", "500m"), SCALAR("memory", "200Mi")};
static struct value submitter_limits[] = {SCALAR("cpu", "1"), SCALAR("memory", "1Gi")};
static struct value submitter_lists[] = {
    GROUP(VALUE_MAP, "requests", submitter_requests),
    GROUP(VALUE_MAP, "limits", submitter_limits),
};
static const struct value submitter_resources = GROUP(VALUE_MAP, "resources", submitter_lists);

static struct value submitter_container[] = {
    SCALAR("name", "ray-job-submitter"),
    GROUP(VALUE_MAP, "resources", submitter_lists),
};
static struct value submitter_containers[] = {GROUP(VALUE_MAP, NULL, submitter_container)};
static struct value submitter_fields[] = {GROUP(VALUE_LIST, "containers", submitter_containers)};
static const struct value submitter_spec = GROUP(VALUE_MAP, "spec", submitter_fields);

static const char *submission_mode(struct object *object, const struct found_pods *pods)
{
    const char *mode = path_string(object, pods->job, "spec.submissionMode");

    return *mode != '\0' ? mode : "K8sJobMode";
}

static const struct value *ray_cluster_spec(const struct found_pods *pods)
{
    const struct value *spec = value_get(pods->job, "spec");
    const struct value *of_job = value_get(spec, "rayClusterSpec");
    const struct value *of_service = value_get(spec, "rayClusterConfig");

    if (of_job != NULL)
        return of_job;
    return of_service != NULL ? of_service : spec;
}

bool adjust_ray_head(struct object *object, struct found_pods *pods)
{
    const struct value *cluster = ray_cluster_spec(pods);

    if (field_bool(object, cluster, "enableInTreeAutoscaling", false)) {
        const struct value *given = path_map(object, cluster, "autoscalerOptions.resources");

        pods->source.added[0] = given != NULL ? given : &autoscaler_resources;
    }
    if (text_equal(submission_mode(object, pods), "SidecarMode"))
        pods->source.added[1] = &submitter_resources;
    return true;
}

/* A numOfHosts of 0 means 1. */
bool adjust_ray_workers(struct object *object, struct found_pods *pods)
{
    if (path_count(object, pods->base, "numOfHosts", 1) == 0)
        pods->count = path_count(object, pods->base, "replicas", 1);
    return true;
}

bool adjust_ray_submitter(struct object *object, struct found_pods *pods)
{
    if (pods->template == NULL)
        pods->source.spec = &submitter_spec;
    return text_equal(submission_mode(object, pods), "K8sJobMode");
}
