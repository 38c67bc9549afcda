/* Three plugins that order a job's pods by a label. */
#include "base/golang.h"
#include "engine/placement/cycle.h"
#include "model/labels.h"

static const char *label_of(const struct session *session, const struct pod *pod, const char *key)
{
    const pb_label_set *set = pod_labels(session->cluster, pod);
    const char *value = set != NULL ? labels_get(set->labels, set->n_labels, key) : NULL;

    return value != NULL ? value : "";
}

static bool leads_training(const struct session *session, const struct pod *pod)
{
    const char *role = label_of(session, pod, "training.kubeflow.org/job-role");

    return text_equal(role, "master") || text_equal(role, "launcher");
}

static int order_kubeflow(void *session, const void *a, const void *b)
{
    return COMPARE(leads_training(session, b), leads_training(session, a));
}

const struct plugin plugin_kubeflow = {
    .name = "kubeflow",
    .summary = "a training job's master or launcher goes first",
    .answers[ASK_POD_ORDER].order = order_kubeflow,
};

static bool heads_ray(const struct session *session, const struct pod *pod)
{
    return text_equal(label_of(session, pod, "ray.io/node-type"), "head");
}

static int order_ray(void *session, const void *a, const void *b)
{
    return COMPARE(heads_ray(session, b), heads_ray(session, a));
}

const struct plugin plugin_ray = {
    .name = "ray",
    .summary = "a Ray cluster's head goes first",
    .answers[ASK_POD_ORDER].order = order_ray,
};

static int order_tasks(void *session, const void *a, const void *b)
{
    const char *key = "kai.scheduler/task-priority";
    int64_t a_priority = 0;
    int64_t b_priority = 0;
    const bool a_has = go_parse_integer(label_of(session, a, key), &a_priority);
    const bool b_has = go_parse_integer(label_of(session, b, key), &b_priority);

    return a_has != b_has ? COMPARE(b_has, a_has) : COMPARE(b_priority, a_priority);
}

const struct plugin plugin_taskorder = {
    .name = "taskorder",
    .summary = "pods with a higher task priority go first",
    .answers[ASK_POD_ORDER].order = order_tasks,
};
