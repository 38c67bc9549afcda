/* The state of a decision on AppWrappers, which is made on the snapshot's own quota forest.
 *
 * In MCAD a victim loses its quota at once, though it runs on for a while. So there are two
 * forests. `planned` is MCAD's: it picks seats and victims. `actual` has what runs or may start
 * now, victims included, and nothing starts that would take one of its roots or hard nodes over
 * quota. */
#ifndef BERTH_ENGINE_DISPATCH_DISPATCH_H
#define BERTH_ENGINE_DISPATCH_DISPATCH_H

#include "engine/session.h"
#include "forest/forest.h"

enum wrapper_stage {
    WRAPPER_PENDING, /* it has had no turn, or was refused */
    WRAPPER_RUNNING,
    WRAPPER_GRANTED, /* by an earlier answer */
    WRAPPER_ADMITTED,
    WRAPPER_AWAITING_ROOM, /* it has its seats, and starts once victims have gone */
    WRAPPER_DISPLACED,     /* it had its seats, and lost them within this answer */
};

struct wrapper_list {
    VECTOR_OF(struct wrapper *);
};

struct wrapper {
    const struct workload *workload;
    enum wrapper_stage stage;
    struct consumer *planned; /* its owner is this */
    struct consumer *actual;

    struct wrapper_list targets;       /* the running ones that this answer evicts for it */
    const struct wrapper *preemptor;   /* that evicts or has displaced it */
    const struct forest_node *blocker; /* that refused it at its turn */

    /* What the ledger says. */
    const char *evicted_for;      /* the key of a preemptor, or NULL */
    const struct wrapper *victim; /* of those that still run and are evicted for it, the first */
    bool promised;
    bool start_failed;
};

struct dispatch {
    struct forest *planned;
    struct forest *actual;
    struct wrapper **by_workload; /* NULL for one of another dialect */
    struct wrapper_list line;     /* all that are not dispatched */
    bool is_sorted;

    const struct wrapper *watched; /* optional: whose turn the narrator hears of */
    struct forest_narrator narrator;
};

extern const struct procedure dispatch_procedure;
extern const struct action action_dispatch;

static inline struct dispatch *dispatch_of(const struct session *session)
{
    return session->own;
}

/* Those to which the ledger has promised room come first, and then all in workload order. */
const struct wrapper_list *dispatch_line(struct session *session);

/* Why a pending AppWrapper gets no turn, or REASON_NONE. why may be NULL. */
enum reason dispatch_exclusion(const struct dispatch *dispatch, const struct wrapper *wrapper,
                               struct text *why);

/* Of one in the line, after the actions. */
pb_decision *dispatch_decision(struct session *session, const struct wrapper *wrapper);

pb_target *dispatch_target(struct session *session, const struct wrapper *victim);
pb_usage **dispatch_usage(struct arena *arena, const struct wrapper *wrapper, size_t *count);

/* "TREE=LEAF,TREE=LEAF" */
char *dispatch_queue_name(const struct forest *forest, const struct wrapper *wrapper);

/* Members of dispatch_procedure. */
void dispatch_report(struct session *session, pb_decision_set *set);
void dispatch_explain(struct session *session, const struct workload *workload,
                      pb_explanation *explanation);

#endif
