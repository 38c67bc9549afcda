/* The frame: actions drive a decision, and put questions to the policy's plugins.
 *
 * Each question has a panel, the plugins that answer it in the order in which the policy lists
 * them, and one way of combining their answers, which only the ask_ functions know. */
#ifndef BERTH_ENGINE_FRAME_H
#define BERTH_ENGINE_FRAME_H

#include "base/text.h"
#include "engine/reasons.h"
#include "model/cluster.h"
#include "policy/arguments.h"
#include "policy/policy.h"
#include "wire/explain.h"

struct assignment;
struct bid;
struct engine_input;
struct eviction_method;
struct gpu;
struct loss_list;
struct objection;
struct option_list;
struct plan;
struct queue_limits;
struct round;
struct search;
struct session;
struct sieve;
struct standing;

/* Under each heading: the member of `union answer`, and how answers are combined. */
enum question {
    /* `order`. The first plugin that tells the two apart decides. */
    ASK_WORKLOAD_ORDER, /* which of two workloads goes first */
    ASK_VICTIM_ORDER,   /* which of two running workloads is evicted first */
    ASK_PLAN_ORDER,     /* which of two plans is played first; then ASK_WORKLOAD_ORDER */
    ASK_QUEUE_ORDER,
    ASK_POD_ORDER,
    ASK_BID_ORDER,    /* of two bids of one queue; see engine/turns/ */
    ASK_BRANCH_ORDER, /* of two sibling queues, each with the bid that heads it */

    /* `victim_queue_order`. Likewise. */
    ASK_VICTIM_QUEUE_ORDER,

    /* `workload_gate`, `flavor_gate`, `job_gate` and `pod_gate`. Yes, unless a plugin objects. */
    ASK_WORKLOAD_GATE,
    ASK_FLAVOR_GATE,
    ASK_VALID,    /* may the job be tried at all */
    ASK_READY,    /* may its placed pods be bound */
    ASK_ALLOWED,  /* may the queue take this pod */
    ASK_ENTITLED, /* may the queue reclaim for this pod */

    /* `cost_gate`, `victim_gate` and `loss_gate`. Likewise. */
    ASK_AFFORDABLE,  /* may the job's queue take on this cost */
    ASK_MAY_PREEMPT, /* may the job evict within its queue for it */
    ASK_MAY_TAKE,    /* may that many pods of a job be evicted; with 0, is it a candidate at all */
    ASK_FAIR_LOSSES, /* may other queues lose this much to the job */

    /* `cost_gate`. Likewise, but with no plugin, no. */
    ASK_MAY_RECLAIM,

    /* `job_gate`. Yes if all say so in the first tier that answers; with none, no. */
    ASK_STARVING, /* may the job evict */

    /* `queue_test`. Yes if any says so. */
    ASK_OVERUSED, /* is the queue passed over */

    /* `vote`. Tier by tier: a rejection means no; else a permit means yes. With neither, yes. */
    ASK_ENQUEUE, /* may the job into its queue */
    ASK_VIABLE,  /* is what was done for the job kept */

    /* `notice`. All are told. */
    TELL_ENQUEUED,

    /* `sieve`. The first tier whose plugins have some candidates in common. */
    ASK_PREEMPTABLE,
    ASK_RECLAIMABLE,

    /* `sieve`. All that any plugin names, in the first tier that names some. */
    ASK_SHUFFLED,

    /* `node_filter` and `neighbour_filter`. The first failure that no eviction cures; else the
     * first of any. The former may look only at the node, so that its answer can be kept. */
    ASK_NODE_FILTER,
    ASK_NEIGHBOUR_FILTER,

    /* `node_score`, `ranking` and `gpu_score`. The sum. The first may look only at the node. */
    ASK_NODE_SCORE,
    ASK_RANKING,
    ASK_GPU_SCORE,

    /* `pick`, `search`, `evictions`, `fairer`, `limits` and `standing`. Only the first plugin is
     * asked. */
    ASK_NEXT_PLAN,
    ASK_VICTIMS,
    ASK_EVICTIONS,    /* victims for quota and nodes at once; see engine/joint/ */
    ASK_FAIRER,       /* is the first queue's share so much lower that it may take from the other */
    ASK_QUEUE_LIMITS, /* for reports */
    ASK_STANDING,     /* likewise */

    QUESTION_COUNT,
};

enum vote {
    VOTE_ABSTAIN,
    VOTE_PERMIT,
    VOTE_REJECT,
};

struct victim_search {
    /* Fills search->victims, and may leave them taken out. Returns whether the need then fits. */
    bool (*run)(void *state, struct search *search);
    /* Whether it is worth a search for what the queue would have to borrow from the root. */
    bool (*serves_borrowers)(const struct queue *queue);
    /* Whether a queue or cohort, off the preemptor's path, protects all below it from the start. */
    bool (*shields)(const struct search *search, const struct queue *node);
};

/* Scores that depend on other nodes. */
struct ranking {
    bool (*applies)(void *state, const struct pod *pod); /* else it adds the same to all */
    void (*add_scores)(void *state, const struct pod *pod, struct option_list *options);
};

/* One that objects says why, unless `why` is NULL. */
union answer {
    int (*order)(void *state, const void *a, const void *b); /* negative if a goes first */
    int (*victim_queue_order)(const struct queue *claimant, const struct queue *a,
                              const struct queue *b);
    enum reason (*workload_gate)(const struct workload *workload, struct text *why);
    bool (*flavor_gate)(const pb_pod_shape *shape, const pb_flavor *flavor, struct text *why);
    bool (*job_gate)(void *state, const struct job *job);
    bool (*pod_gate)(void *state, const struct pod *pod, struct objection *why);
    bool (*cost_gate)(void *state, const struct job *job, struct cost cost, struct objection *why);
    bool (*victim_gate)(void *state, enum eviction_rule rule, const struct job *claimant,
                        const struct job *victim, uint32_t taken);
    bool (*loss_gate)(void *state, const struct bid *claim, const struct loss_list *losses);
    bool (*queue_test)(void *state, const struct queue *queue, struct objection *why);
    enum vote (*vote)(void *state, const struct job *job, struct objection *why);
    void (*notice)(void *state, const struct job *job);
    void (*sieve)(void *state, struct sieve *sieve);
    enum cause (*node_filter)(void *state, const struct pod_kind *kind, const struct node *node);
    /* An enum cause for each node, in the scratch arena; NULL if all pass. */
    const uint8_t *(*neighbour_filter)(void *state, const struct pod *pod);
    double (*node_score)(void *state, const struct pod_kind *kind, const struct node *node);
    const struct ranking *ranking;
    /* gpu is NULL for a whole one. */
    double (*gpu_score)(void *state, const struct pod_kind *kind, const struct node *node,
                        const struct gpu *gpu);
    struct plan *(*pick)(void *state, const struct round *round); /* one that is not played yet */
    const struct victim_search *search;
    const struct eviction_method *evictions;
    bool (*fairer)(const struct queue *claimants, const struct queue *victims);
    void (*limits)(void *state, const struct queue *queue, struct queue_limits *out);
    const struct standing *(*standing)(void *state, const struct queue *queue);
};

/* What a policy says of one action or plugin. */
struct setup {
    struct arguments arguments;
    struct switches switches;
};

#define QUESTION_BIT(question) ((uint64_t)1 << (question))

struct plugin {
    const char *name;
    const char *summary;
    const struct parameter *parameters; /* optional */
    /* Optional: refuses arguments that make no sense, before any snapshot is seen. */
    int (*check)(const struct arguments *arguments, struct berth_error *err);
    /* Optional: returns its state for one decision. Without it, the state is the session. */
    void *(*open)(struct session *session, const struct setup *setup);
    union answer answers[QUESTION_COUNT];

    /* What the switch for hierarchy does to it. */
    bool knows_hierarchy;
    uint64_t only_with_hierarchy; /* the questions, by QUESTION_BIT, that it otherwise leaves */
    /* Volcano keeps its state for trial evictions with that of the predicates. */
    bool tries_with_predicates;
};

struct action {
    const char *name;
    const char *summary;
    const struct parameter *parameters; /* optional */
    void (*run)(struct session *session, const struct arguments *arguments);
    int (*check)(const struct arguments *arguments, struct berth_error *err); /* as a plugin's */
};

/* The stages of a session, for a dialect that does more than admit on quota or place pods. */
struct procedure {
    /* Optional, for one that works on the common form: sets the session's model and cluster. */
    int (*build_model)(struct session *session, const struct engine_input *input,
                       struct berth_error *err);
    /* Sets up session->own. view may be NULL. No question may be asked yet. */
    int (*open)(struct session *session, const pb_ledger_view *view, struct berth_error *err);
    void (*begin)(struct session *session); /* optional: before the actions */
    void (*end)(struct session *session);   /* optional: after them */
    void (*report)(struct session *session, pb_decision_set *set);      /* after that */
    void (*describe)(struct session *session, pb_queue_report *report); /* optional */
    /* It runs the actions itself. */
    void (*explain)(struct session *session, const struct workload *workload,
                    pb_explanation *explanation);
    /* Optional, for one that also needs nodes. Finds flavors for a claim, within `room` or if that
     * is NULL within what the workload owns, and reserves nodes of those in the undo log. */
    bool (*seat_claimant)(struct session *session, struct workload *workload, uint32_t shrink,
                          const struct usage *room, struct assignment *out);
};

/* What one system's actions and plugins have in common. */
struct dialect {
    const char *name;
    const struct cluster_rules *cluster; /* NULL if it places no pods */
    const struct plugin *core; /* what no policy can leave out; it answers last. May be NULL */
    bool is_lenient;           /* unknown plugins and arguments are passed over, not refused */
    int (*last_resort)(const struct workload *a, const struct workload *b); /* a total order */
    const struct procedure *procedure;                                      /* usually NULL */
    bool shares_quota; /* it honours quota that is declared for all pools */
};

/* Whether it sees every system's work as workloads and pods; see model/common_form.h. */
static inline bool dialect_has_common_form(const struct dialect *dialect)
{
    return dialect->procedure != NULL && dialect->procedure->build_model != NULL;
}

/* Whether it admits whole workloads on the quota of the model's queues. */
static inline bool dialect_admits(const struct dialect *dialect)
{
    return dialect_has_common_form(dialect) ||
           (dialect->cluster == NULL && dialect->procedure == NULL);
}

static inline bool dialect_decides(const struct dialect *dialect, const struct workload *workload)
{
    const pb_group *group = workload->spec->group;

    if (dialect_has_common_form(dialect))
        return !workload->is_fragment;
    return group != NULL ? text_equal(group->dialect, dialect->name) : dialect_admits(dialect);
}

/* Whether its queues share out the nodes by their Terms. */
static inline bool dialect_has_terms(const struct dialect *dialect)
{
    return dialect->cluster != NULL && dialect->cluster->queue_sort == QUEUE_WITH_TERMS;
}

struct step {
    const struct action *action;
    struct arguments arguments;
};

/* A plugin, as one entry of a tier. */
struct member {
    const struct plugin *plugin;
    struct setup setup;
    size_t tier;
    void *state;
};

struct panelist {
    union answer answer;
    const struct member *member;
};

struct panel {
    VECTOR_OF(struct panelist);
};

/* A policy with its names looked up. */
struct frame {
    const struct policy *policy;
    const struct dialect *dialect;
    VECTOR(struct step) steps;
    VECTOR(struct member *) members;
    struct panel panels[QUESTION_COUNT];
    VECTOR(pb_warning *) warnings;
};

int frame_open(struct arena *arena, const struct policy *policy, struct frame *frame,
               struct berth_error *err);

/* Opens the plugins. No question may be asked before. */
void frame_begin(const struct frame *frame, struct session *session);

bool frame_has_action(const struct frame *frame, const struct action *action);

enum plugin_switch question_switch(enum question question);

/* What the plugins alone say: 0 if none tells the two apart. */
int ask_order(const struct frame *frame, enum question question, const void *a, const void *b);

/* A total order. */
int ask_workload_order(const struct frame *frame, const struct workload *a,
                       const struct workload *b);

/* NULL if none answers. */
static inline const struct panelist *first_panelist(const struct frame *frame,
                                                    enum question question)
{
    return frame->panels[question].count > 0 ? &frame->panels[question].items[0] : NULL;
}

#endif
