/* Small clusters of KAI's, written as manifests and opened through the public headers. A test has
 * one cluster, and all its jobs are in the namespace `ns`. */
#ifndef BERTH_TESTS_KAI_CLUSTER_H
#define BERTH_TESTS_KAI_CLUSTER_H

#include <berth/berth.h>

#include "support.h"

#define KAI_SUITE(name) TestSuite(name, .fini = free_cluster, .timeout = TIMEOUT_SECONDS)

/* In the place of a pod's node. */
#define PENDING_POD "-"
#define GATED_POD "|"

/* Its pods are NAME-0, NAME-1 and so on, with their names for UIDs. A later job is younger. */
struct test_job {
    const char *name;
    const char *queue;
    const char *nodes[4]; /* one for each pod */
    int priority;         /* from 100 on, it is not preemptible */
    int min_pods;         /* 0: all */
    int gpus;             /* whole ones for each pod; 0: one, unless it has a share */
    const char *share;    /* annotations, such as "gpu-fraction: '0.5'" */
    const char *gpu_id;   /* of the shared GPU that its pods run on */
    bool is_stale;
};

/* Each GPU has 1,000 MiB. */
void add_node(const char *name, int gpus);
void add_cordoned_node(const char *name, int gpus);

/* Its quota is in GPUs, and it has no limit. parent is "" at the top. */
void add_queue(const char *name, const char *parent, int quota);
void add_job(struct test_job job);

/* Of all that has been added. They last until the next call, or the end of the test. */
const struct berth_snapshot *cluster_snapshot(void);
struct berth_session *cluster_session(void);
void free_cluster(void);

const struct berth_job *job_called(const struct berth_session *session, const char *name);

/* Without their namespace, and with spaces between them. */
const char *names_of(const struct berth_job *const *jobs, size_t count);

/* Whether the job's next step is placed. */
bool allocates(struct berth_session *session, const struct berth_job *job);

#endif
