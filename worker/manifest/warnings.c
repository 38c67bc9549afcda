#include "manifest/warnings.h"

#include "base/text.h"

static const struct warning_wording wording[WARNING_COUNT] = {
    [WARN_ADMISSION_CHECKS] =
        {"AdmissionChecksIgnored",
         "admission checks are not run, so ADMIT does not mean that they pass"},
    [WARN_ADMISSION_FAIR_SHARING] = {"AdmissionFairSharingIgnored",
                                     "workloads are not ordered by their LocalQueue's past usage"},
    [WARN_BIND_REQUESTS] = {"BindRequestIgnored", "a pod that is being bound counts as pending"},
    [WARN_CONCURRENT_ADMISSION] = {"ConcurrentAdmissionIgnored",
                                   "a workload is admitted to one flavor, and is not moved"},
    [WARN_CONFIGURATION] = {"ConfigurationIgnored",
                            "a scheduler's configuration has no effect among the manifests; "
                            "give it with --config"},
    [WARN_DANGLING_NODE] = {"DanglingQuotaNode",
                            "a node that does not lead to its tree's root is left out",
                            .is_mistake = true},
    [WARN_DRAIN] = {"DrainIgnored", "HoldAndDrain stops admissions, but evicts nobody"},
    [WARN_DYNAMIC_RESOURCES] = {"DynamicResourcesIgnored", "resource claims take no quota"},
    [WARN_ELASTIC_WORKLOADS] = {"ElasticWorkloadsIgnored",
                                "a workload slice needs its whole quota, beside the slice that it "
                                "replaces"},
    [WARN_EMPTY_INPUT] = {"EmptyInput", "the input stands for a cluster with nothing in it"},
    [WARN_GPU_SHARE] = {"GpuShareIgnored", "a share of a GPU that cannot be read is not asked for"},
    [WARN_JOBS] =
        {"JobsIgnored",
         "jobs of this kind or version are not read, so its Workload must be in the input"},
    [WARN_MIG] = {"MigIgnored", "MIG devices count as plain resources, and take no GPU quota"},
    [WARN_MISPLACED_LABEL] = {"MisplacedLabel",
                              "a job with its queue label elsewhere is not queued"},
    [WARN_MISSING_NODE] = {"MissingNode",
                           "a pod on a node that is not in the input takes up no room"},
    [WARN_MISSING_POD_GROUP] = {"MissingPodGroup", "pods wait until their PodGroup exists",
                                .is_mistake = true},
    [WARN_MISSING_PODS] = {"MissingPods",
                           "a running Job whose pods are not in the input takes up no room"},
    [WARN_MISSING_QUEUE] = {"MissingQueue",
                            "what names a queue that is not in the input waits for it"},
    [WARN_MISSING_SCHEDULER] =
        {"MissingSchedulerName",
         "KAI's queue label has no effect on pods whose schedulerName is not "
         "kai-scheduler"},
    [WARN_MISSING_TREE] = {"MissingTreeLabel", "a QuotaSubtree without the label `tree` is skipped",
                           .is_mistake = true},
    [WARN_MISSPELT_FIELD] = {"MisspeltField", "a misspelt field has no effect", .is_mistake = true},
    [WARN_MISSPELT_KIND] = {"MisspeltKind",
                            "an object with a misspelt kind or apiVersion was skipped",
                            .is_mistake = true},
    [WARN_NETWORK_TOPOLOGY] = {"NetworkTopologyIgnored",
                               "a gang's pods are not kept within a network domain"},
    [WARN_NODE_POOLS] = {"NodePoolsIgnored", "all nodes, queues and jobs count as one pool"},
    [WARN_NOT_A_MANIFEST] = {"NotAManifest",
                             "a document in a folder has neither apiVersion nor kind, and was "
                             "skipped"},
    [WARN_OTHER_SCHEDULER] = {"OtherScheduler",
                              "pods of a group that name another scheduler are not placed"},
    [WARN_POD] = {"PodIgnored", "a pending pod that Kubernetes would refuse is left out"},
    [WARN_POD_TEMPLATE] =
        {"PodTemplateIgnored",
         "pods are not made from a template of this kind, so they must be in the input"},
    [WARN_PREEMPTION_GATES] = {"PreemptionGatesIgnored", "preemption gates count as open"},
    [WARN_PRIORITY_CLASS] =
        {"PriorityClassIgnored",
         "a Workload with no spec.priority, whose class is not in the input, has priority 0"},
    [WARN_QUEUE_CYCLE] = {"QueueCycle",
                          "one queue of a cycle of parents counts as having a missing parent",
                          .is_mistake = true},
    [WARN_REQUEUE_BACKOFF] = {"RequeueBackoffIgnored",
                              "a requeued workload does not wait for its requeueAt"},
    [WARN_SHARED_GPUS] = {"SharedGpusIgnored",
                          "shares of a GPU count against their node's total, not against one card"},
    [WARN_STARTED_JOB] =
        {"StartedJobWithoutWorkload",
         "a job that has started counts as pending, as only its Workload says what it holds"},
    [WARN_SUBGROUPS] = {"SubGroupsIgnored", "a gang is placed as a whole, not by its subgroups"},
    [WARN_TOLERATION_OPERATOR] = {"TolerationOperatorIgnored",
                                  "a toleration with the operator Gt or Lt tolerates nothing"},
    [WARN_TOPOLOGY] = {"TopologyIgnored",
                       "a workload's pods are not kept within a topology domain"},
    [WARN_UNKNOWN_FIELD] = {"UnknownField",
                            "a field that its kind does not have there has no effect"},
    [WARN_UNKNOWN_KIND] = {"UnknownKind", "its API group has no such kind, so it was skipped"},
    [WARN_UNSUPPORTED_VERSION] = {"UnsupportedVersion",
                                  "this version of its API is not read, so it was skipped"},
    [WARN_VOLUMES] = {"VolumesIgnored", "volume claims rule out no node"},
};

const struct warning_wording *warning_wording(enum warning warning)
{
    return &wording[warning];
}

void warnings_add(struct warnings *warnings, enum warning warning, const char *subject)
{
    struct sighting *sighting = &warnings->by_code[warning];
    const size_t length =
        utf8_valid_prefix(subject, strnlen(subject, sizeof sighting->example - 1));
    char example[sizeof sighting->example];

    memcpy(example, subject, length);
    example[length] = '\0';
    if (sighting->count++ == 0 || strcmp(example, sighting->example) < 0)
        memcpy(sighting->example, example, length + 1);
}

void warnings_publish(const struct warnings *warnings, struct arena *arena, pb_snapshot *snapshot)
{
    snapshot->warnings = ARENA_ARRAY(arena, pb_warning *, WARNING_COUNT);
    for (size_t i = 0; i < WARNING_COUNT; i++) {
        const struct sighting *sighting = &warnings->by_code[i];
        if (sighting->count == 0)
            continue;

        pb_warning *warning = PB_NEW(arena, warning);
        const char *others =
            sighting->count > 1 ? arena_printf(arena, " and %zu more", sighting->count - 1) : "";
        warning->code = pb_string(wording[i].code);
        warning->message =
            arena_printf(arena, "%s (%s%s)", wording[i].message, sighting->example, others);
        snapshot->warnings[snapshot->n_warnings++] = warning;
    }
}
