/* Manifests of nodes, pods and gangs, and ways to look at what was made of them. The arguments
 * called metadata and spec are the members of those maps, in YAML's flow style. */
#ifndef BERTH_TESTS_READING_CLUSTERS_H
#define BERTH_TESTS_READING_CLUSTERS_H

#include "support.h"

#define OBJECT(api_version, kind, metadata, spec)                                                  \
    "---\napiVersion: " api_version "\nkind: " kind "\nmetadata: {" metadata "}\nspec: {" spec "}" \
    "\n"

#define NODE(metadata, spec) OBJECT("v1", "Node", metadata, spec)
#define POD(metadata, spec) OBJECT("v1", "Pod", metadata, spec)
#define VOLCANO_POD(metadata, spec) POD(metadata, "schedulerName: volcano, " spec)
#define VOLCANO_QUEUE(metadata, spec) \
    OBJECT("scheduling.volcano.sh/v1beta1", "Queue", metadata, spec)
#define VOLCANO_GROUP(metadata, spec) \
    OBJECT("scheduling.volcano.sh/v1beta1", "PodGroup", metadata, spec)
#define VOLCANO_JOB(metadata, spec) OBJECT("batch.volcano.sh/v1alpha1", "Job", metadata, spec)
#define GODEL_POD(metadata, spec) POD(metadata, "schedulerName: godel-scheduler, " spec)
#define GODEL_GROUP(metadata, spec) \
    OBJECT("scheduling.godel.kubewharf.io/v1alpha1", "PodGroup", metadata, spec)
#define KAI_POD(metadata, spec) POD(metadata, "schedulerName: kai-scheduler, " spec)
#define KAI_QUEUE(metadata, spec) OBJECT("scheduling.run.ai/v2", "Queue", metadata, spec)
#define KAI_GROUP(metadata, spec) OBJECT("scheduling.run.ai/v2alpha2", "PodGroup", metadata, spec)
#define CLASS(name, fields)                                                               \
    "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: " name \
    "}, " fields "}\n"

#define IN_GROUP(name) "annotations: {scheduling.k8s.io/group-name: " name "}"
#define REQUESTS(list) "containers: [{resources: {requests: {" list "}}}]"
#define AT_SECOND(second) "creationTimestamp: '1970-01-01T00:00:0" second "Z'"

#define FORMAT(...) arena_printf(&test_arena, __VA_ARGS__)

/* "cpu=1500 memory=2"; "none" for NULL. */
const char *amounts_shown(const pb_snapshot *snapshot, const pb_amounts *amounts);

/* Each workload with its pods, and then the pods in none: "train[a b] lone[lone] c". */
const char *gangs_shown(const pb_snapshot *snapshot);

/* The warnings' codes, with a space between each two. */
const char *warnings_shown(const pb_snapshot *snapshot);

const pb_queue *queue_called(const pb_snapshot *snapshot, const char *name);

/* Unlike cr_expect_str_eq(), it shows both strings, and what they came from. */
void expect_text(const char *found, const char *wanted, const char *input);

#endif
