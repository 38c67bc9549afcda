/* Kueue's kinds. */
#include "manifest/kinds.h"
#include "manifest/kubernetes/classes.h"
#include "manifest/kueue/kueue.h"

static void notice_configuration(struct object *object)
{
    object_warn(object, WARN_CONFIGURATION);
}

#define VERSIONS "v1beta2 v1beta1"

static const struct kind kinds[] = {
    {"Workload", SCOPE_NAMESPACE, kueue_read_workload, .numbers_itself = true},
    {"LocalQueue", SCOPE_NAMESPACE, kueue_read_local_queue},
    {"ClusterQueue", SCOPE_CLUSTER, kueue_read_cluster_queue},
    {"Cohort", SCOPE_CLUSTER, kueue_read_cohort, .versions = VERSIONS " v1alpha1"},
    {"ResourceFlavor", SCOPE_CLUSTER, kueue_read_flavor},
    {"WorkloadPriorityClass", SCOPE_CLUSTER, priority_class_read},
    /* These matter only through the objects that name them, which get the warning. */
    {"AdmissionCheck"},
    {"MultiKueueCluster"},
    {"MultiKueueConfig"},
    {"ProvisioningRequestConfig"},
    {"Topology"},
    {0},
};

static const struct kind configuration_kinds[] = {
    {"Configuration", .notice = notice_configuration},
    {0},
};

const struct api_group kueue_group = {"kueue.x-k8s.io", VERSIONS, kinds, .complete = true,
                                      .finish = kueue_finish};
const struct api_group kueue_configuration = {"config.kueue.x-k8s.io", VERSIONS,
                                              configuration_kinds};
