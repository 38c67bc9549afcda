/* MCAD's kinds. The AppWrapper of v1beta2 is a job for Kueue, and is in jobs/table.c. */
#include "manifest/kinds.h"
#include "manifest/mcad/mcad.h"

static const struct kind quota_kinds[] = {
    {"QuotaSubtree", SCOPE_NAMESPACE, mcad_read_subtree},
    {0},
};

static const struct kind workload_kinds[] = {
    {"AppWrapper", SCOPE_NAMESPACE, mcad_read_wrapper},
    {"SchedulingSpec"},
    {0},
};

const struct api_group mcad_quota = {"quota.codeflare.dev", "v1alpha1", quota_kinds,
                                     .complete = true, .finish = mcad_finish_trees};
const struct api_group mcad_workload = {"workload.codeflare.dev", "v1beta1", workload_kinds,
                                        .complete = true};
