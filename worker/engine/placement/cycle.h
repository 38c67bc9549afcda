/* The part of a session that belongs to placing pods: what has happened to each job, and why.
 *
 * Actions work in trials. A trial is a mark of the session's undo log: roll back to it, or keep
 * what was done with cycle_keep(). */
#ifndef BERTH_ENGINE_PLACEMENT_CYCLE_H
#define BERTH_ENGINE_PLACEMENT_CYCLE_H

#include "engine/session.h"
#include "model/gpus.h"
#include "model/node_index.h"
#include "model/pod_index.h"
#include "model/vectors.h"
#include "wire/explain.h"

/* Why a job, or a pod of it, gets no further. */
struct objection {
    enum reason reason;
    const char *plugin; /* set by the frame */
    const char *words;  /* if there are no numbers, or to follow them; may be NULL */

    /* The numbers, unless limit is 0. */
    Berth__V1__Limit limit;
    const char *limit_at;
    const char *resource;
    double need;
    double free;
    double capacity;

    pb_node_misfit *misfit; /* may be NULL */
};

struct queue_limits {
    const double *deserved;
    const double *ceiling;
    const double *allowed; /* whichever of the two it is held to */
    double share;
    bool covers_children; /* the limits are on all that is below the queue too */
};

struct job_progress {
    bool listed;
    struct objection obstacle; /* the first that it met; the reason is REASON_NONE if none */
    uint32_t placed_by_then;
    const char *remark; /* to follow the obstacle's words, or NULL */
    bool sought_victims;
    bool search_was_cut_short;
    struct pod_list ordered_pods; /* read it through job_pods_in_order() */
};

/* Of a pod that is evicted in this cycle. */
struct eviction {
    const struct pod *claimant; /* NULL if it is on behalf of nobody */
    enum eviction_rule rule;
    const char *plugin; /* under shuffle: the one that named it */
    bool is_on_trial;   /* it may yet be placed again */

    /* With a message, the pod is a target of its own. Each of these may be NULL. */
    const char *message;
    pb_queue_standing *victim_side;
    pb_queue_standing *claimant_side;
};

/* Notes for the explanation of one job. */
struct job_watch {
    const struct job *job; /* NULL if nobody watches */
    VECTOR(pb_step *) steps;
    size_t steps_left_out;
    const char **spared_by; /* by pod: a plugin's name; "" if none spared it; NULL if never asked */
};

struct cycle {
    const char *action; /* the one that is running */
    struct node_index *nodes;
    struct pod_index *pods;        /* read it through cycle_ties() */
    struct job_progress *progress; /* by job */
    struct eviction *evictions;    /* by pod; NULL if there is no job */
    struct job_list decided;       /* in the order of their first turn */
    struct fit_cache *fits;
    struct job_watch watch;
};

/* The session has a cluster. */
struct cycle *cycle_create(struct session *session);

const struct pod_ties *cycle_ties(struct session *session, const struct pod *pod);

static inline struct job_progress *job_progress_of(const struct session *session,
                                                   const struct job *job)
{
    return &session->cycle->progress[job->index];
}

/* Gives the job its place in the answer, unless it has one. */
void cycle_list(struct session *session, struct job *job);

void cycle_hinder(struct session *session, const struct job *job, struct objection objection);

/* Adds a step to the job's story, if it is being watched. plugin may be NULL. */
void cycle_tell(struct session *session, const struct job *job, const char *plugin,
                const char *format, ...) PRINTF_LIKE(4);

/* Whether the actions after enqueue see the job: it is in its queue, and valid. */
bool cycle_admits(struct session *session, const struct job *job);

/* Within a trial. state is POD_PLACED or POD_RESERVED, and the node has the room for that. */
void cycle_place(struct session *session, struct pod *pod, enum pod_state state, struct node *node);

/* The same on GPUs of the caller's choice, as gpus_assign() takes them; NULL for the best. */
void cycle_place_on_gpus(struct session *session, struct pod *pod, enum pod_state state,
                         struct node *node, struct gpu *const *choices);
void cycle_evict(struct session *session, struct pod *victim, struct eviction eviction);

/* Ends a trial, keeping what it did. */
static inline void cycle_keep(struct session *session, size_t mark)
{
    session->undo.entries.count = mark;
}

/* Makes the placements of the job's pods final. */
void cycle_bind(struct job *job);

/* Whether an action may try to place it. */
static inline bool pod_awaits_node(const struct pod *pod)
{
    return pod->state == POD_PENDING && !pod->spec->gated;
}

/* Whether it is on its node from before this cycle, and may be chosen as a victim. */
static inline bool pod_can_be_victim(const struct pod *pod)
{
    return pod->state == POD_PLACED && !pod->was_pending && !pod->held && pod->job != NULL &&
           !pod->eviction_failed;
}

static inline bool pod_is_running(const struct pod *pod)
{
    return pod->state == POD_PLACED && pod->spec->phase == PB_ENUM(POD_PHASE, RUNNING);
}

#endif
