/* berth's own way of deciding: quota, nodes and victims together. It works on the common form
 * (model/common_form.h), whose parts are its *units*.
 *
 * There are two states. The *planned* one has all that are told to stop gone, and all that are
 * promised room present: it is the model's quota while the actions run, and the nodes' future room.
 * The *present* one has neither. A plan must fit the first; to start now, it must fit both. */
#ifndef BERTH_ENGINE_JOINT_H
#define BERTH_ENGINE_JOINT_H

#include "engine/admission/plan.h"
#include "engine/joint/node_roll.h"
#include "engine/placement/cycle.h"
#include "model/common_form.h"

enum unit_state {
    UNIT_IDLE, /* it takes no part: finished, leaving, held, or kept out of line */
    UNIT_RUNNING,
    UNIT_EVICTED,
    UNIT_WAITING,
    UNIT_STARTED,
    UNIT_PROMISED,
};

/* What evicting costs beyond the work that is lost: pods that count against one budget. */
struct budget_draw {
    uint32_t budget;
    uint32_t pods;
};

/* What searches need of a tenant's pod, packed so that they need not fetch the pod. */
struct foothold {
    uint32_t node;
    uint32_t kind;
};

struct footholds {
    VECTOR_OF(struct foothold);
};

struct unit_list {
    VECTOR_OF(struct unit *);
};

/* Why a unit's last turn came to nothing, as far as its WAIT cannot tell by looking. */
struct setback {
    bool sought_victims;
    bool search_was_cut_short;
    bool hit_eviction_cap;
    bool met_settled_plans; /* of this cycle, which it might otherwise have taken back */
    bool can_never_fit;
};

/* Waiting units of which, when one fails, the later ones would too. */
struct kindred {
    uint32_t failed_in_pass; /* 0 if it never has */
    struct setback setback;
    bool would_evict_in_vain; /* see joint/futility.h */
    bool has_been_sized;      /* can_never_fit is known */

    /* Once all is decided. */
    const pb_decision *wait;
    const struct unit *spokesman; /* for whom that was worked out */
};

struct unit {
    struct workload *workload;
    const struct part *part;
    enum unit_state state;

    /* While it is a tenant: running, started or promised. */
    struct pod_list pods;       /* on nodes, and not leaving */
    struct footholds footholds; /* see tenant_footholds() */
    const struct usage *usage;
    bool is_listed;         /* among its queue's tenants */
    bool is_alone;          /* its origin has no other part */
    bool shares_gpus;       /* one of its pods does */
    bool is_seized;         /* taken out in a trial; see joint/tenants.h */
    struct unit *seized_by; /* if that is only because this one is */
    bool knows_draws;
    VECTOR(struct budget_draw) draws;
    bool knows_work; /* that would be lost with it; see struct toll */
    int64_t gpu_work;
    int64_t cpu_work;
    uint32_t place_by_price; /* if it ran, once the joint has its prices */

    /* If it was pending. */
    struct pod_list *sets; /* by pod set: its pods, or the copies of a pattern made so far */
    struct kindred *kindred;
    struct plan *plan;
    uint32_t turn; /* at which it got its plan, or else first failed; 0 if it has had none */
    uint32_t times_displaced;
    size_t eviction_count;         /* of its plan, as the cap counts them */
    bool is_resumed;               /* its promise is an earlier answer's */
    const struct unit *blocked_by; /* the head of its strict line */
    struct reservation *reservation;
    bool is_claiming; /* room is kept for it while other pools evict; `pods` are on those nodes */

    /* If it is evicted, or was displaced. */
    const struct unit *preemptor;
};

/* A plan of this cycle. It is over if its unit has another turn now, or is no tenant. */
struct arrival {
    struct unit *unit;
    uint32_t turn;
};

/* How many more pods nodes allow; see seating_look_ahead(). */
struct headroom {
    double pods;
    uint64_t as_of; /* the cluster's node_clock; 0 at first */
};

struct joint {
    struct session *session;
    const struct common_form *form;
    struct unit *units;          /* by workload */
    struct unit_list *tenants;   /* by queue; those that no longer are stay listed */
    int32_t *lowest_priority;    /* by queue: no tenant has a lower one */
    struct queue **present;      /* by queue: twins that keep the present state */
    struct quota **found_quotas; /* by queue: as the model had them before the actions */
    int64_t *budgets_left;       /* by disruption budget */
    struct pod_list leavers;     /* pods that have been told to stop */
    bool has_leavers;            /* those, or workloads that have no pods */
    struct headroom headroom;    /* on their nodes */

    const struct pod_kind **own_kinds; /* by pod: without any flavor */
    struct names flavored_keys;
    VECTOR(const struct pod_kind *) flavored_kinds;
    VECTOR(struct reservation *) reservations;

    uint32_t pass;     /* from 1 */
    bool is_last_pass; /* in which nobody is evicted or displaced any more */
    uint32_t turns;
    uint32_t last_evicting_turn;
    struct unit_list removed; /* tenants, in the order in which they were */
    size_t eviction_count;
    VECTOR(struct arrival) arrivals; /* in the order of their turns */

    /* Of the searches for victims. */
    int64_t search_steps;      /* spent so far */
    int64_t reserve_spent;     /* see search_shortlists() */
    struct price_list *prices; /* NULL until it is needed */
    struct paper *paper;       /* likewise */
    struct node_roll nodes;    /* for one step of a search at a time */

    struct story *story; /* NULL unless a unit is being explained */
};

extern const struct procedure joint_procedure;

static inline struct joint *joint_of(const struct session *session)
{
    return session->own;
}

static inline struct unit *unit_of(const struct joint *joint, const struct workload *workload)
{
    return &joint->units[workload->index];
}

static inline const char *unit_name(const struct unit *unit)
{
    return unit->part->origin->key;
}

static inline bool unit_is_tenant(const struct unit *unit)
{
    return unit->state == UNIT_RUNNING || unit->state == UNIT_STARTED ||
           unit->state == UNIT_PROMISED;
}

/* The part without which the rest of the unit's group does not run; NULL if there is none. */
static inline const struct unit *unit_core(const struct joint *joint, const struct unit *unit)
{
    const uint32_t core = unit->part->origin->core;

    return core != NONE ? &joint->units[core] : NULL;
}

/* The stages of joint_procedure that have files of their own. */
void joint_resume(struct joint *joint);
void joint_release_claimants(struct joint *joint);
bool joint_seat_claimant(struct session *session, struct workload *workload, uint32_t shrink,
                         const struct usage *room, struct assignment *out);
void joint_prepare_waits(struct joint *joint);
void joint_report(struct session *session, pb_decision_set *set);
void joint_explain(struct session *session, const struct workload *workload,
                   pb_explanation *explanation);

/* For an origin none of whose parts gets anywhere; NULL if it has no pending pod. */
pb_decision *joint_wait_of(struct joint *joint, const struct origin *origin);

#endif
