/* Kueue's kinds. */
#include "manifest/kinds.h"
#include "manifest/kueue/kueue.h"

void kueue_notice_job(struct object *object)
{
    const struct value *spec = value_get(object->root, "spec");
    const struct value *const labelled[] = {object->root, value_get(spec, "jobTemplate"),
                                            value_get(spec, "template")};

    for (size_t i = 0; i < COUNT_OF(labelled); i++)
        object_warn_of(object, value_get(value_get(labelled[i], "metadata"), "labels"),
                       "kueue.x-k8s.io/queue-name", WARN_JOBS);
}

static void notice_configuration(struct object *object)
{
    object_warn(object, WARN_CONFIGURATION);
}

static const char *const versions[] = {"v1beta2", NULL};

static const struct kind kinds[] = {
    {"Workload", SCOPE_NAMESPACE, kueue_read_workload},
    {"LocalQueue", SCOPE_NAMESPACE, kueue_read_local_queue},
    {"ClusterQueue", SCOPE_CLUSTER, kueue_read_cluster_queue},
    {"Cohort", SCOPE_CLUSTER, kueue_read_cohort},
    {"ResourceFlavor", SCOPE_CLUSTER, kueue_read_flavor},
    /* These matter only through the objects that name them, which get the warning. */
    {"AdmissionCheck"},
    {"MultiKueueCluster"},
    {"MultiKueueConfig"},
    {"ProvisioningRequestConfig"},
    {"Topology"},
    {"WorkloadPriorityClass"},
    {0},
};

static const struct kind configuration_kinds[] = {
    {"Configuration", .notice = notice_configuration},
    {0},
};

const struct api_group kueue_group = {"kueue.x-k8s.io", versions, kinds, .complete = true};
const struct api_group kueue_configuration = {"config.kueue.x-k8s.io", versions,
                                              configuration_kinds};
