/* What is behind a berth_session. A berth_job is a struct job, and a berth_pod a struct pod. */
#ifndef BERTH_API_SESSION_H
#define BERTH_API_SESSION_H

#include "api/handle.h"
#include "engine/run.h"

struct berth_session {
    struct arena arena; /* has copies of the inputs too */
    struct run run;
    bool is_spoilt; /* memory has run out in the middle of a change */

    /* Each has room for all jobs. */
    const struct berth_job **jobs;
    const struct berth_job **pending_jobs;
};

/* The way in for every call that allocates. */
int session_call(struct berth_session *session, session_job job, void *context,
                 struct berth_error *err);

/* Fails unless the job is one of the session's. */
int session_own_job(const struct session *session, const struct berth_job *job, struct job **out,
                    struct berth_error *err);

static inline const struct job *as_job(const struct berth_job *job)
{
    return (const struct job *)job;
}

static inline const struct berth_job *public_job(const struct job *job)
{
    return (const struct berth_job *)job;
}

static inline const struct pod *as_pod(const struct berth_pod *pod)
{
    return (const struct pod *)pod;
}

#endif
