/* What a pod set needs on nodes, and which pod set a pod is of. */
#include "manifest/kai/kai.h"
#include "manifest/kubernetes/labels.h"
#include "manifest/kubernetes/placement.h"
#include "manifest/kueue/kueue.h"

/* Templates */

static bool looks_at_other_pods(const struct value *spec)
{
    const struct value *affinity = value_get(spec, "affinity");

    return value_get(affinity, "podAffinity") != NULL ||
           value_get(affinity, "podAntiAffinity") != NULL ||
           value_get(spec, "topologySpreadConstraints") != NULL;
}

/* A Job's name would give each Job a set of its own, so it is added only where a rule may ask. */
static uint32_t read_labels(struct object *object, const struct value *metadata,
                            const struct value *spec, const char *job_name)
{
    const char *const added[][2] = {{"job-name", job_name},
                                    {"batch.kubernetes.io/job-name", job_name}};

    if (job_name != NULL && looks_at_other_pods(spec))
        return label_set_read(object, metadata, added, COUNT_OF(added));
    return metadata != NULL ? label_set_read(object, metadata, NULL, 0) : NO_NAME;
}

struct set_template kueue_read_template(struct object *object, const struct value *template,
                                        struct pod_source source, const char *job_name,
                                        struct problem_list *node_warnings)
{
    const struct value *metadata = value_get(template, "metadata");
    const struct value *annotations = value_get(metadata, "annotations");
    const uint32_t labels = read_labels(object, metadata, source.spec, job_name);
    pb_gpu_share share = BERTH__V1__GPU_SHARE__INIT;
    const char *problem = kai_parse_gpu_share(object, annotations, &share);

    if (node_warnings != NULL) {
        struct object aside = *object;

        aside.held = node_warnings;
        aside.table = NULL;
        placement_warn_of_room(&aside, source.spec);
        if (problem != NULL)
            object_warn_at(&aside, annotations, WARN_GPU_SHARE, problem);
    }
    source.is_pod_set = true;
    source.labels = label_set_at(object->draft, labels);
    source.gpu_share = share.gpu_count > 0 ? &share : NULL;
    return (struct set_template){pod_read(object, &source), labels};
}

void kueue_set_template(pb_pod_set *set, struct set_template template)
{
    set->shape = template.spec;
    if (template.labels != NO_NAME)
        PB_SET(set, labels, template.labels);
}

/* Roles */

/* Kueue names most pod sets as the job's operator labels their pods. */
static bool is_named_by_operator(const pb_pod_set *set, const pb_label_set *labels)
{
    static const char *const keys[] = {
        "jobset.sigs.k8s.io/replicatedjob-name",
        "training.kubeflow.org/replica-type",
        "training.kubeflow.org/job-role",
        "ray.io/group",
        "ray.io/node-type",
    };

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const pb_label *label = labels_find(labels, keys[i]);

        if (label != NULL && text_equal(label->value, set->name))
            return true;
    }
    return false;
}

static bool have_same_request(const struct draft *draft, uint32_t first, uint32_t second)
{
    const pb_pod_shape *a = draft->shapes.entries.items[first].message;
    const pb_pod_shape *b = draft->shapes.entries.items[second].message;
    bool same = a->n_resources == b->n_resources;

    for (size_t i = 0; same && i < a->n_resources; i++)
        same = a->resources[i] == b->resources[i] && a->amounts[i] == b->amounts[i];
    return same;
}

static bool has_labels_of(const struct draft *draft, const pb_pod_set *set,
                          const pb_label_set *labels)
{
    const pb_label_set *wanted = label_set_at(draft, PB_HAS(set, labels) ? set->labels : NO_NAME);

    for (size_t i = 0; i < wanted->n_labels; i++) {
        const pb_label *label = labels_find(labels, wanted->labels[i]->key);

        if (label == NULL || !text_equal(label->value, wanted->labels[i]->value))
            return false;
    }
    return true;
}

/* A webhook may have changed the pod's request, so no sign is required. Each outweighs all later
 * ones together, and of equal pod sets the first is taken. */
char *kueue_find_role(const struct draft *draft, const pb_workload *workload, const pb_pod *pod,
                      const char *hint)
{
    const pb_label_set *labels = label_set_at(draft, PB_HAS(pod, labels) ? pod->labels : NO_NAME);
    char *role = pb_string("");
    int best = -1;

    for (size_t i = 0; i < workload->n_pod_sets; i++) {
        const pb_pod_set *set = workload->pod_sets[i];
        const bool signs[] = {
            text_equal(set->name, hint),
            is_named_by_operator(set, labels),
            have_same_request(draft, set->shape, pod->shape),
            has_labels_of(draft, set, labels),
        };
        int likeness = 0;

        for (size_t k = 0; k < COUNT_OF(signs); k++)
            likeness = 2 * likeness + signs[k];
        if (likeness > best) {
            best = likeness;
            role = set->name;
        }
    }
    return role;
}
