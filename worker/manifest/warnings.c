#include "manifest/warnings.h"

#include "base/text.h"

static const struct {
    const char *code;
    const char *message;
} wording[WARNING_COUNT] = {
    [WARN_ADMISSION_CHECKS] = {"AdmissionChecksIgnored",
                               "admission checks are not run, so ADMIT means only that quota is "
                               "reserved"},
    [WARN_ADMISSION_FAIR_SHARING] = {"AdmissionFairSharingIgnored",
                                     "workloads are not ordered by their LocalQueue's past usage"},
    [WARN_CONCURRENT_ADMISSION] = {"ConcurrentAdmissionIgnored",
                                   "a workload is admitted to one flavor, and is not moved"},
    [WARN_CONFIGURATION] = {"ConfigurationIgnored",
                            "a scheduler's configuration has no effect among the manifests"},
    [WARN_DRAIN] = {"DrainIgnored", "HoldAndDrain stops admissions, but evicts nobody"},
    [WARN_DYNAMIC_RESOURCES] = {"DynamicResourcesIgnored", "resource claims take no quota"},
    [WARN_ELASTIC_WORKLOADS] = {"ElasticWorkloadsIgnored",
                                "a workload slice needs its whole quota, beside the slice that it "
                                "replaces"},
    [WARN_EMPTY_INPUT] = {"EmptyInput", "the input stands for a cluster with nothing in it"},
    [WARN_JOBS] = {"JobsIgnored", "jobs and pods are not decided, only their Workloads"},
    [WARN_LIMIT_RANGE] = {"LimitRangeIgnored", "LimitRanges neither fill in nor bound requests"},
    [WARN_NODES] = {"NodesIgnored", "decisions are made on quota alone"},
    [WARN_NOT_A_MANIFEST] = {"NotAManifest",
                             "a document in a folder has neither apiVersion nor kind, and was "
                             "skipped"},
    [WARN_POD_LEVEL_RESOURCES] = {"PodLevelResourcesIgnored",
                                  "a pod's request is that of its containers"},
    [WARN_PREEMPTION_GATES] = {"PreemptionGatesIgnored", "preemption gates count as open"},
    [WARN_PRIORITY_CLASS] =
        {"PriorityClassIgnored",
         "a Workload with a priority class and no spec.priority has priority 0"},
    [WARN_REQUEUE_BACKOFF] = {"RequeueBackoffIgnored",
                              "a requeued workload does not wait for its requeueAt"},
    [WARN_RUNTIME_CLASS] = {"RuntimeClassIgnored",
                            "overhead counts only where the pod's own spec states it"},
    [WARN_TOLERATION_OPERATOR] = {"TolerationOperatorIgnored",
                                  "a toleration with the operator Gt or Lt tolerates nothing"},
    [WARN_TOPOLOGY] = {"TopologyIgnored", "topology is not considered, only quota"},
    [WARN_UNKNOWN_KIND] = {"UnknownKind", "its API group has no such kind, so it was skipped"},
    [WARN_UNSUPPORTED_VERSION] = {"UnsupportedVersion",
                                  "this version of its API is not read, so it was skipped"},
};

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
