/* Every system's work in one form: Kueue's workloads, in one tree of queues, with pods on nodes.
 *
 * Such a workload starts or is evicted as a whole, and a group of pods does not: it may run and
 * wait at once, and have more pods than it needs. So each of the snapshot's workloads, an *origin*,
 * becomes one or more *parts*, each a workload of the common form. One part keeps the origin's name
 * and index; the others come after all origins, with a suffix. */
#ifndef BERTH_MODEL_COMMON_FORM_H
#define BERTH_MODEL_COMMON_FORM_H

#include "model/model.h"

/* For work that has no queue. It has no quota, and so no limit. */
#define COMMON_NO_QUEUE "(no queue)"

enum part_kind {
    PART_NONE, /* a group of which nothing is left */

    PART_CORE,    /* running pods that go only together with all the rest */
    PART_SURPLUS, /* one running pod that its group can do without */
    PART_LEAVING, /* pods that have been told to stop */

    PART_GANG,     /* pending pods that start together */
    PART_EXTRA,    /* one that may start once its group has enough */
    PART_UNPLACED, /* those of a workload that has its quota already */
};

/* Why an origin's pending pods are in no part. */
enum standstill {
    STANDSTILL_NONE,
    STANDSTILL_HELD, /* an earlier answer has placed them */
    STANDSTILL_TOO_FEW,
    STANDSTILL_GATED,
    STANDSTILL_INNER_QUEUE,
};

/* Into the snapshot's pods, or workloads. */
struct indexes {
    VECTOR_OF(uint32_t);
};

struct origin {
    const pb_workload *spec; /* made up for a standalone pod */
    const char *key;
    const char *queue; /* the name that answers give; may be empty */
    struct indexes parts;
    uint32_t core;       /* its PART_CORE; or NONE */
    struct indexes pods; /* in the order in which they start, and are spared */
    uint32_t living_pods;
    enum standstill standstill;
    bool has_live_grant;    /* an executor may yet start pods of it */
    const pb_hold *promise; /* of a preemption, with the nodes; or NULL */
};

struct part {
    enum part_kind kind;
    struct origin *origin;
    struct indexes pods;  /* if it runs */
    struct indexes *sets; /* if it is pending, for each pod set; NULL if it needs no node */
    bool is_nameless;     /* its pods do not exist yet, and each set has one as a pattern */
    int64_t max_run_ms;   /* 0 if it declares none */

    bool is_firm;          /* it is nobody's victim */
    bool is_unreclaimable; /* or no other queue's */
    bool never_borrows;
    bool never_preempts;
};

struct common_form {
    pb_snapshot *snapshot;     /* all indexes of the original hold in it */
    pb_ledger_view *view;      /* the holds, for that snapshot */
    VECTOR(struct part) parts; /* numbered like its workloads */
    VECTOR(struct origin *) origins;
    bool has_nodes;
};

/* The snapshot is valid, and has a queue for pod sets in the name of each other queue: see
 * model/common_tree.h. That of the form is valid too. view may be NULL. */
int common_form_build(struct arena *arena, struct arena *scratch, const pb_snapshot *snapshot,
                      const pb_ledger_view *view, struct common_form **out,
                      struct berth_error *err);

static inline bool part_is_pending(const struct part *part)
{
    return part->kind >= PART_GANG;
}

#endif
