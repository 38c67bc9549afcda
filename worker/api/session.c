/* A session's life, and reading its jobs and pods. */
#include "api/session.h"

#include <stdlib.h>

#include "engine/placement/resume.h"
#include "engine/turns/bid.h"

struct creation {
    struct berth_session *session;
    const void *snapshot;
    const void *policy;
    const void *view;
    int64_t now_ms;
};

/* out points to a pointer, which stays as it is if there is no handle. */
static int copy_message(struct arena *arena, const void *handle, void *out, struct berth_error *err)
{
    if (handle == NULL)
        return BERTH_OK;

    const ProtobufCMessage *message = handle_message(handle);
    size_t size;
    const void *bytes = handle_bytes(handle, &size);
    return pb_unpack(arena, message->descriptor, bytes, size, out, err);
}

static int open_session(void *context, struct berth_error *err)
{
    const struct creation *creation = context;
    struct berth_session *session = creation->session;
    struct arena *arena = &session->arena;
    struct session *inner = &session->run.session;
    struct engine_input input = {.now_ms = creation->now_ms};

    TRY(copy_message(arena, creation->snapshot, &input.snapshot, err));
    TRY(copy_message(arena, creation->policy, &input.policy, err));
    TRY(copy_message(arena, creation->view, &input.view, err));
    TRY(run_open(&session->run, arena, &input, err));
    if (!dialect_has_terms(inner->frame->dialect))
        return error_set(err, BERTH_UNIMPLEMENTED, "the profile %s has no order of jobs by queues",
                         inner->frame->policy->profile);

    resume_promised_pods(inner);
    const struct job_list *jobs = &inner->cluster->jobs;
    session->jobs = ARENA_ARRAY(arena, const struct berth_job *, jobs->count);
    session->pending_jobs = ARENA_ARRAY(arena, const struct berth_job *, jobs->count);
    for (size_t i = 0; i < jobs->count; i++)
        session->jobs[i] = public_job(jobs->items[i]);
    return BERTH_OK;
}

int berth_session_create(const struct berth_snapshot *snapshot, const struct berth_policy *policy,
                         const struct berth_ledger_view *view, int64_t now_ms,
                         struct berth_session **out, struct berth_error *err)
{
    struct berth_session *session = calloc(1, sizeof *session);
    if (session == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");

    struct creation creation = {session, snapshot, policy, view, now_ms};
    const int status = arena_guard(&session->arena, open_session, &creation, err);
    if (status == BERTH_OK)
        *out = session;
    else
        berth_session_destroy(session);
    return status;
}

void berth_session_destroy(struct berth_session *session)
{
    if (session == NULL)
        return;
    run_close(&session->run);
    arena_free(&session->arena);
    free(session);
}

int session_call(struct berth_session *session, session_job job, void *context,
                 struct berth_error *err)
{
    if (session->is_spoilt)
        return error_set(err, BERTH_FAILED_PRECONDITION, "the session has run out of memory");

    const int status = run_job(&session->run, job, context, err);
    session->is_spoilt |= status == BERTH_RESOURCE_EXHAUSTED;
    return status;
}

int session_own_job(const struct session *session, const struct berth_job *job, struct job **out,
                    struct berth_error *err)
{
    const struct job_list *jobs = &session->cluster->jobs;

    if (job == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT, "a job is needed, and none is given");
    if (as_job(job)->index >= jobs->count || jobs->items[as_job(job)->index] != as_job(job))
        return error_set(err, BERTH_INVALID_ARGUMENT, "the job %s is of another session",
                         berth_job_name(job));
    *out = jobs->items[as_job(job)->index];
    return BERTH_OK;
}

const struct berth_job *const *berth_session_jobs(const struct berth_session *session,
                                                  size_t *count)
{
    *count = session->run.session.cluster->jobs.count;
    return session->jobs;
}

int berth_session_find_job(const struct berth_session *session, const char *name,
                           const struct berth_job **out, struct berth_error *err)
{
    const struct workload *workload = model_find_workload(session->run.session.model, name);

    if (workload == NULL || workload->job == NULL)
        return error_set(err, BERTH_NOT_FOUND, "the session has no job %s", name);
    *out = public_job(workload->job);
    return BERTH_OK;
}

const struct berth_job *const *berth_session_pending_jobs(struct berth_session *session,
                                                          size_t *count)
{
    *count = 0;
    VECTOR_EACH (job, &session->run.session.cluster->jobs) {
        if (job_waiting(*job) > 0)
            session->pending_jobs[(*count)++] = public_job(*job);
    }
    return session->pending_jobs;
}

const char *berth_job_name(const struct berth_job *job)
{
    return as_job(job)->workload->key;
}

const char *berth_job_queue(const struct berth_job *job)
{
    return as_job(job)->queue->name;
}

int32_t berth_job_priority(const struct berth_job *job)
{
    return as_job(job)->workload->priority;
}

bool berth_job_is_preemptible(const struct berth_job *job)
{
    return as_job(job)->spec->preemptable;
}

uint32_t berth_job_min_pods(const struct berth_job *job)
{
    return job_min(as_job(job));
}

uint32_t berth_job_active_pods(const struct berth_job *job)
{
    return job_active(as_job(job));
}

uint32_t berth_job_pending_pods(const struct berth_job *job)
{
    return job_waiting(as_job(job));
}

const struct berth_pod *berth_job_pod(const struct berth_job *job, size_t index)
{
    const struct pod_list *pods = &as_job(job)->pods;

    return index < pods->count ? (const struct berth_pod *)pods->items[index] : NULL;
}

const char *berth_pod_name(const struct berth_pod *pod)
{
    return as_pod(pod)->key;
}

const char *berth_pod_node(const struct berth_pod *pod)
{
    const struct node *node = as_pod(pod)->node;
    const bool is_active = as_pod(pod)->state == POD_PLACED || as_pod(pod)->state == POD_RESERVED;

    return is_active && node != NULL ? node->name : NULL;
}
