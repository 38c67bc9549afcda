/* The frame: actions drive a decision, and put questions to the policy's plugins.
 *
 * Each question has a panel, the plugins that answer it in the order in which the policy lists
 * them, and one way of combining their answers, which only frame.c knows. */
#ifndef BERTH_ENGINE_FRAME_H
#define BERTH_ENGINE_FRAME_H

#include "base/text.h"
#include "engine/reasons.h"
#include "model/model.h"
#include "policy/policy.h"

struct session;
struct plan;
struct round;
struct search;

enum question {
    /* `order`. The first plugin that tells the two apart decides. */
    ASK_WORKLOAD_ORDER, /* which of two pending workloads goes first */
    ASK_VICTIM_ORDER,   /* which of two running workloads is evicted first */
    ASK_PLAN_ORDER,     /* which of two plans is played first; then ASK_WORKLOAD_ORDER */

    /* `workload_gate` and `flavor_gate`. The first plugin that objects decides. */
    ASK_WORKLOAD_GATE,
    ASK_FLAVOR_GATE,

    /* `pick` and `search`. Only the first plugin is asked. */
    ASK_NEXT_PLAN,
    ASK_VICTIMS,

    QUESTION_COUNT,
};

struct victim_search {
    /* Fills search->victims, and may leave them taken out. Returns whether the need then fits. */
    bool (*run)(void *state, struct search *search);
    /* Whether it is worth a search for what the queue would have to borrow from the root. */
    bool (*serves_borrowers)(const struct queue *queue);
    /* Whether a queue or cohort, off the preemptor's path, protects all below it from the start. */
    bool (*shields)(const struct search *search, const struct queue *node);
};

/* A gate that objects says why, unless `why` is NULL. */
union answer {
    int (*order)(const void *a, const void *b); /* negative if a goes first */
    enum reason (*workload_gate)(const struct workload *workload, struct text *why);
    bool (*flavor_gate)(const pb_pod_shape *shape, const pb_flavor *flavor, struct text *why);
    struct plan *(*pick)(void *state, const struct round *round); /* one that is not played yet */
    const struct victim_search *search;
};

struct plugin {
    const char *name;
    const char *summary;
    /* Optional. Checks the arguments, a map or NULL, and makes the state of one decision. A plugin
     * without it takes no arguments. */
    int (*open)(struct arena *arena, const struct value *arguments, void **state,
                struct berth_error *err);
    union answer answers[QUESTION_COUNT];
};

struct action {
    const char *name;
    const char *summary;
    void (*run)(struct session *session);
};

struct panelist {
    union answer answer;
    void *state;
};

/* A policy with its names looked up and its plugins opened. */
struct frame {
    const struct policy *policy;
    VECTOR(const struct action *) actions;
    VECTOR(struct panelist) panels[QUESTION_COUNT];
};

int frame_open(struct arena *arena, const struct policy *policy, struct frame *frame,
               struct berth_error *err);

/* Total orders: what no plugin tells apart goes by UID. */
int ask_workload_order(const struct frame *frame, const struct workload *a,
                       const struct workload *b);
int ask_victim_order(const struct frame *frame, const struct workload *a, const struct workload *b);
int ask_plan_order(const struct frame *frame, const struct plan *a, const struct plan *b);

/* REASON_NONE if it may be tried. */
enum reason ask_workload_gate(const struct frame *frame, const struct workload *workload,
                              struct text *why);
bool ask_flavor_gate(const struct frame *frame, const pb_pod_shape *shape, const pb_flavor *flavor,
                     struct text *why);

/* With no plugin to ask, plans are played in their order, and nobody is evicted. */
struct plan *ask_next_plan(const struct frame *frame, const struct round *round);
bool ask_victims(const struct frame *frame, struct search *search);
bool ask_serves_borrowers(const struct frame *frame, const struct queue *queue);
bool ask_is_shielded(const struct frame *frame, const struct search *search,
                     const struct queue *queue);

#endif
