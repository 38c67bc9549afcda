/* The state of one decision: the model, who stands in line, and how far each workload has come.
 * Actions change it; plugins only read it. */
#ifndef BERTH_ENGINE_SESSION_H
#define BERTH_ENGINE_SESSION_H

#include "engine/admission/ask.h"
#include "model/undo.h"

enum stage {
    STAGE_OUTSIDE, /* running or granted before, or pending and kept out of line */
    STAGE_IN_LINE,
    STAGE_PARKED, /* tried, and out of line until the cluster changes */
    STAGE_ADMITTED,
    STAGE_DISPLACED, /* admitted, and then chosen as a victim, so never started */
};

/* What last kept a workload from a plan that would have worked on its own. */
struct obstacle {
    const char *rival;             /* the key of the workload that came first; may be empty */
    const char *rival_pool;        /* NULL if it is this one */
    const struct workload *victim; /* that the rival had claimed; NULL if it had booked quota */
    struct cell_amount need;
    int64_t free;
    const struct queue *limiter;
};

/* Workloads of one queue that have the same priority and pod sets. */
struct twins {
    const struct workload *parked_with; /* once one is parked for want of quota, all are */
};

struct progress {
    enum stage stage;
    bool listed;        /* in session.decided */
    uint32_t plan_turn; /* the turn at which `plan` was first made */
    uint32_t turns;     /* how many plans of its have been played */
    uint32_t demand;    /* the same for workloads of one queue with the same pod sets */
    struct twins *twins;
    uint32_t *cursors;               /* see engine/admission/assignment.h; NULL when all are 0 */
    const struct plan *plan;         /* by which it is admitted, or preempts */
    struct obstacle *obstacle;       /* or NULL */
    struct workload *preemptor;      /* whose plan evicts it, or has displaced it */
    const struct workload *claimant; /* who wants it evicted, in the round being played */
};

struct lineup {
    struct workload_list line; /* in workload order */
    size_t head;               /* none before it is still in line */

    /* Possible victims. Read them through session_running(). */
    struct workload_list running;
    bool running_is_sorted;
    int32_t lowest_priority; /* none of them has a lower one */
};

/* Shows an explanation one plan of one workload, on the state on which it was made. */
struct watch {
    const struct workload *workload; /* NULL if nobody watches */
    uint32_t turn;
    void (*notify)(struct session *session, const struct plan *plan, void *context);
    void *context;
};

struct session {
    struct arena *arena;
    struct arena *scratch;       /* rewound by whoever marks it; for plans and searches */
    struct arena *outer_scratch; /* likewise, for what grows while `scratch` is under a mark */
    const struct frame *frame;
    struct model *model;
    struct undo_log undo;

    /* In a dialect that places pods; else NULL. See engine/placement/cycle.h. */
    struct cluster *cluster;
    struct cycle *cycle;

    void *own; /* in a dialect with a procedure of its own: its state */

    /* In a dialect that admits whole workloads. */
    struct lineup *lineups;    /* by queue */
    struct progress *progress; /* by workload */
    size_t demand_count;
    struct workload_list decided;    /* in the order of their first verdict */
    struct workload_list preemptors; /* pending, with room promised by the ledger; in order */
    VECTOR(pb_target *) evictions;   /* for claims */
    struct watch watch;

    bool skips_shortcuts; /* see engine_input */
};

/* A mark of both scratch arenas, for work that may use either. */
struct scratch_mark {
    struct arena_mark inner;
    struct arena_mark outer;
};

static inline struct scratch_mark scratch_mark(const struct session *session)
{
    return (struct scratch_mark){arena_mark(session->scratch), arena_mark(session->outer_scratch)};
}

static inline void scratch_rewind(struct session *session, struct scratch_mark mark)
{
    arena_rewind(session->outer_scratch, mark.outer);
    arena_rewind(session->scratch, mark.inner);
}

/* Puts the pending workloads in line. The plugins must be open. */
void session_form_lines(struct session *session);

static inline struct progress *progress_of(const struct session *session,
                                           const struct workload *workload)
{
    return &session->progress[workload->index];
}

/* Why a pending workload cannot even stand in line, or REASON_NONE. why may be NULL. */
enum reason session_exclusion(const struct session *session, const struct workload *workload,
                              struct text *why);

/* The first in the queue's line, or NULL. */
struct workload *session_head(struct session *session, const struct queue *queue);

/* Those that were told to stop come first, and then all in victim order. */
const struct workload_list *session_running(struct session *session, const struct queue *queue);

/* Sorts by workload order. */
void session_sort(const struct session *session, struct workload_list *workloads);

/* For a running workload. It moves among the queue's running ones. */
void session_mark_evicted(struct session *session, struct workload *workload);

/* Gives the workload its place in the answer, unless it has one. */
void session_list(struct session *session, struct workload *workload);

/* Call it once for each plan that is going to be played, before anything is booked. */
void session_count_turn(struct session *session, const struct plan *plan);

/* The verdicts. These last, so none may be given under an open mark of the undo log. Those that
 * take a plan copy it. */
void session_admit(struct session *session, const struct plan *plan);
void session_park(struct session *session, struct workload *workload, bool with_twins);
/* Returns whether it changed more than the preemptor's own plan. */
bool session_preempt(struct session *session, const struct plan *plan);

#endif
