/* Small clusters for the engine's tests, written as manifests. Every queue has `cpu` in the flavor
 * `default`, and every workload is in the namespace `ns`, with its name for a UID. */
#ifndef BERTH_TESTS_CLUSTER_H
#define BERTH_TESTS_CLUSTER_H

#include "engine/engine.h"
#include "support.h"

#define FLAVOR(name) KUEUE("ResourceFlavor") "metadata: {name: " name "}\n"

#define QUOTA(flavor, fields) \
    "{name: " flavor ", resources: [{name: cpu, nominalQuota: " fields "}]}"
#define GROUPS(quotas) "resourceGroups: [{coveredResources: [cpu], flavors: [" quotas "]}]"

#define COHORT(name, spec) KUEUE("Cohort") "metadata: {name: " name "}\nspec: {" spec "}\n"

#define QUEUE_WITH(name, quotas, spec)                                                        \
    KUEUE("ClusterQueue")                                                                     \
    "metadata: {name: " name "}\n"                                                            \
    "spec: {namespaceSelector: {}, " GROUPS(quotas) ", " spec "}\n" KUEUE(                    \
        "LocalQueue") "metadata: {name: " name ", namespace: ns}\nspec: {clusterQueue: " name \
                      "}\n"
#define QUEUE(name, cpu, spec) QUEUE_WITH(name, QUOTA("default", cpu), spec)

/* pods is the pod set's count, with any further fields; each pod asks for 1 cpu. */
#define PENDING(name, queue, pods, priority)                                       \
    KUEUE("Workload")                                                              \
    "metadata: {name: " name ", namespace: ns, uid: " name "}\n"                   \
    "spec: {queueName: " queue ", priority: " priority ", podSets: [{count: " pods \
    ", template: {spec: {containers: [{resources: {requests: {cpu: 1}}}]}}}]}\n"

#define RUNNING(name, queue, pods, priority)                                                 \
    PENDING(name, queue, pods, priority)                                                     \
    "status: {conditions: [{type: QuotaReserved, status: 'True'}], admission: "              \
    "{clusterQueue: " queue                                                                  \
    ", podSetAssignments: [{name: main, flavors: {cpu: default}, resourceUsage: {cpu: " pods \
    "}}]}}\n"

/* From JSON with ' for ". */
void *message_of(const ProtobufCMessageDescriptor *type, const char *json);

/* holds are the elements of LedgerView.holds, as for message_of(). */
struct engine_output decide_with_holds(const char *manifests, const char *holds);

/* "NAME=REASON" for each decision, with "(VICTIM ...)" after a PREEMPT. */
const char *summary_of(const struct engine_output *output);

#endif
