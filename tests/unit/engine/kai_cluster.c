#include "kai_cluster.h"

static struct text manifests = {.arena = &test_arena};
static int jobs_added;
static struct berth_snapshot *last_snapshot;
static struct berth_session *last_session;

static void begin_object(const char *api_version, const char *kind)
{
    text_printf(&manifests, "---\napiVersion: %s\nkind: %s\n", api_version, kind);
}

void add_node(const char *name, int gpus)
{
    begin_object("v1", "Node");
    text_printf(&manifests,
                "metadata: {name: %s, labels: {nvidia.com/gpu.memory: '1000'}}\n"
                "status: {allocatable: {pods: 99, nvidia.com/gpu: %d}}\n",
                name, gpus);
}

void add_cordoned_node(const char *name, int gpus)
{
    add_node(name, gpus);
    text_add(&manifests, "spec: {unschedulable: true}\n");
}

void add_queue(const char *name, const char *parent, int quota)
{
    begin_object("scheduling.run.ai/v2", "Queue");
    text_printf(&manifests,
                "metadata: {name: %s}\n"
                "spec: {parentQueue: '%s', resources: {gpu: {quota: %d, limit: -1}}}\n",
                name, parent, quota);
}

static void add_pod(const struct test_job *job, int index)
{
    const char *node = job->nodes[index];
    const bool is_gated = text_equal(node, GATED_POD);
    const bool is_running = !is_gated && !text_equal(node, PENDING_POD);
    const int gpus = job->gpus == 0 && job->share == NULL ? 1 : job->gpus;

    begin_object("v1", "Pod");
    text_printf(&manifests,
                "metadata:\n  name: %s-%d\n  uid: %s-%d\n  namespace: ns\n"
                "  annotations: {pod-group-name: %s, %s}\n",
                job->name, index, job->name, index, job->name,
                job->share != NULL ? job->share : "");
    if (job->gpu_id != NULL)
        text_printf(&manifests, "  labels: {runai-gpu-group: '%s'}\n", job->gpu_id);
    text_printf(&manifests,
                "status: {phase: %s}\nspec:\n  schedulerName: kai-scheduler\n"
                "  containers: [{resources: {requests: {nvidia.com/gpu: %d}}}]\n",
                is_running ? "Running" : "Pending", gpus);
    if (is_running)
        text_printf(&manifests, "  nodeName: %s\n", node);
    if (is_gated)
        text_add(&manifests, "  schedulingGates: [{name: later}]\n");
}

void add_job(struct test_job job)
{
    int pods = 0;

    while (pods < (int)COUNT_OF(job.nodes) && job.nodes[pods] != NULL)
        add_pod(&job, pods++);
    begin_object("scheduling.k8s.io/v1", "PriorityClass");
    text_printf(&manifests, "metadata: {name: %s}\nvalue: %d\n", job.name, job.priority);
    begin_object("scheduling.run.ai/v2alpha2", "PodGroup");
    text_printf(&manifests,
                "spec: {queue: %s, minMember: %d, priorityClassName: %s}\n"
                "metadata:\n  name: %s\n  namespace: ns\n"
                "  creationTimestamp: '2026-01-01T00:00:%02dZ'\n",
                job.queue, job.min_pods > 0 ? job.min_pods : pods, job.name, job.name,
                jobs_added++);
    if (job.is_stale)
        text_add(&manifests, "  annotations: {kai.scheduler/stale-podgroup-timestamp: "
                             "'2020-01-01T00:00:00Z'}\n");
}

const struct berth_snapshot *cluster_snapshot(void)
{
    const char *text = text_string(&manifests);
    struct berth_reader *reader;
    struct berth_error err;

    berth_snapshot_destroy(last_snapshot);
    last_snapshot = NULL;
    cr_assert_eq(berth_reader_create(&reader, NULL), BERTH_OK);
    cr_assert_eq(berth_reader_add_text(reader, "in.yaml", text, strlen(text), &err), BERTH_OK, "%s",
                 err.message);
    cr_assert_eq(berth_reader_finish(reader, &last_snapshot, &err), BERTH_OK, "%s", err.message);
    berth_reader_destroy(reader);
    return last_snapshot;
}

struct berth_session *cluster_session(void)
{
    struct berth_error err;

    berth_session_destroy(last_session);
    last_session = NULL;
    cr_assert_eq(berth_session_create(cluster_snapshot(), NULL, NULL, 1, &last_session, &err),
                 BERTH_OK, "%s", err.message);

    /* So that every test shows that a session does not need it. */
    berth_snapshot_destroy(last_snapshot);
    last_snapshot = NULL;
    return last_session;
}

void free_cluster(void)
{
    berth_session_destroy(last_session);
    berth_snapshot_destroy(last_snapshot);
    free_test_arena();
}

const struct berth_job *job_called(const struct berth_session *session, const char *name)
{
    const char *key = arena_printf(&test_arena, "ns/%s", name);
    const struct berth_job *job;

    cr_assert_eq(berth_session_find_job(session, key, &job, NULL), BERTH_OK, "%s", name);
    return job;
}

const char *names_of(const struct berth_job *const *jobs, size_t count)
{
    struct text names = {.arena = &test_arena};

    for (size_t i = 0; i < count; i++)
        text_printf(&names, "%s%s", i > 0 ? " " : "", berth_job_name(jobs[i]) + strlen("ns/"));
    return text_string(&names);
}

bool allocates(struct berth_session *session, const struct berth_job *job)
{
    bool placed;

    cr_assert_eq(berth_session_allocate(session, job, &placed, NULL), BERTH_OK);
    return placed;
}
