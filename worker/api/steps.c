/* What a program asks and supposes about a session's jobs: their steps, and evictions. */
#include "api/session.h"
#include "engine/actions/kai/allocate.h"
#include "engine/scenario/notice.h"
#include "engine/turns/jobs_order.h"
#include "engine/turns/spare.h"

struct step_call {
    const struct berth_job *job;
    bool is_real;
    bool *answer;
};

/* In the scratch arena. All that a session has evicted is on trial, and so is part of a step,
 * unless this says otherwise. */
static const struct bid *step_of(struct session *session, struct job *job, bool is_real)
{
    struct eviction *evictions = session->cycle->evictions;

    VECTOR_EACH (pod, &job->pods)
        evictions[(*pod)->index].is_on_trial = !is_real;

    const struct bid *step = bid_for_step(session, session->scratch, job);
    VECTOR_EACH (pod, &job->pods)
        evictions[(*pod)->index].is_on_trial = true;
    return step;
}

static int check_gpus(struct session *session, void *context, struct berth_error *err)
{
    const struct step_call *call = context;
    struct job *job;

    TRY(session_own_job(session, call->job, &job, err));
    *call->answer =
        cluster_has_gpus_for(session->cluster, &step_of(session, job, call->is_real)->pods);
    return BERTH_OK;
}

int berth_session_has_gpus_for(struct berth_session *session, const struct berth_job *job,
                               bool real_allocation, bool *out, struct berth_error *err)
{
    return session_call(session, check_gpus, &(struct step_call){job, real_allocation, out}, err);
}

static int allocate(struct session *session, void *context, struct berth_error *err)
{
    const struct step_call *call = context;
    struct job *job;

    TRY(session_own_job(session, call->job, &job, err));
    *call->answer = job_waiting(job) > 0 && job_is_ready(job) &&
                    jobs_order_refusal(job->queue) == REASON_NONE &&
                    allocate_step(session, step_of(session, job, call->is_real));
    return BERTH_OK;
}

int berth_session_allocate(struct berth_session *session, const struct berth_job *job, bool *placed,
                           struct berth_error *err)
{
    return session_call(session, allocate, &(struct step_call){job, true, placed}, err);
}

struct eviction_call {
    const struct berth_pod *victim;

    /* For a message. */
    const char *action;
    const struct berth_job *claimant;
    const char **message;
};

static int own_pod(const struct session *session, const struct berth_pod *pod, struct pod **out,
                   struct berth_error *err)
{
    struct job *job;

    if (pod == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT, "a pod is needed, and none is given");
    TRY(session_own_job(session, public_job(as_pod(pod)->job), &job, err));
    *out = session->cluster->pods.items[as_pod(pod)->index];
    return BERTH_OK;
}

static int evict(struct session *session, void *context, struct berth_error *err)
{
    const struct eviction_call *call = context;
    const size_t trial = undo_mark(&session->undo);
    struct pod *victim;

    TRY(own_pod(session, call->victim, &victim, err));
    if (victim->state != POD_PLACED)
        return error_set(err, BERTH_FAILED_PRECONDITION,
                         "the pod %s is bound to no node, or is leaving it", victim->key);
    cycle_evict(session, victim, (struct eviction){.is_on_trial = true});
    cycle_keep(session, trial);
    return BERTH_OK;
}

int berth_session_evict(struct berth_session *session, const struct berth_pod *pod,
                        struct berth_error *err)
{
    return session_call(session, evict, &(struct eviction_call){pod}, err);
}

/* EVICTION_RULE_COUNT if the action evicts for no claimant. */
static enum eviction_rule rule_of(const char *action)
{
    if (text_equal(action, "preempt"))
        return EVICT_PREEMPT;
    if (text_equal(action, "reclaim"))
        return EVICT_RECLAIM_POD;
    return text_equal(action, "consolidation") ? EVICT_CONSOLIDATE : EVICTION_RULE_COUNT;
}

static int word_eviction(struct session *session, void *context, struct berth_error *err)
{
    const struct eviction_call *call = context;
    const enum eviction_rule rule = rule_of(call->action);
    struct job *claimant = NULL;
    struct pod *victim;

    TRY(own_pod(session, call->victim, &victim, err));
    if (rule == EVICTION_RULE_COUNT) {
        *call->message = "";
        return BERTH_OK;
    }
    if (rule != EVICT_CONSOLIDATE)
        TRY(session_own_job(session, call->claimant, &claimant, err));

    struct herald herald = herald_of(session, rule, claimant);
    *call->message = herald_notice(&herald, victim).message;
    return BERTH_OK;
}

int berth_session_eviction_message(struct berth_session *session, const char *action,
                                   const struct berth_pod *victim, const struct berth_job *claimant,
                                   const char **out, struct berth_error *err)
{
    struct eviction_call call = {victim, action, claimant, out};

    return session_call(session, word_eviction, &call, err);
}
