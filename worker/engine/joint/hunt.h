/* A search for the victims of one unit in one option: its state, and what a set of victims costs.
 */
#ifndef BERTH_ENGINE_JOINT_HUNT_H
#define BERTH_ENGINE_JOINT_HUNT_H

#include "engine/joint/seating.h"

struct eviction_limits {
    int64_t min_runtime_ms;
    int64_t max_evictions; /* in one cycle; 0 for any number */
    int64_t search_steps;  /* in one cycle */
};

/* Compared member by member. */
struct toll {
    int64_t overdraft;    /* pods beyond what disruption budgets allow */
    int64_t top_priority; /* INT64_MIN if nobody is evicted */
    __int128 gpu_work;    /* thousandths of a GPU times seconds */
    __int128 cpu_work;
    int64_t evicted;
    int64_t displaced; /* admissions of this cycle that are taken back */
};

/* A tenant that the unit's queue may evict, as things stood when the search began. */
struct quarry {
    struct unit *unit;
    enum eviction_rule rule;
    bool needs_nominal; /* only if the unit then borrows nothing */
    bool is_owed;       /* the unit takes back what is its own */
    struct unit_list dependents;
    struct toll toll; /* with those */
    uint32_t rank;    /* by that */
    bool is_taken;
};

/* Whether it matters for taking this one how much the unit's own queue goes on using. */
static inline bool quarry_has_terms(const struct quarry *quarry)
{
    return quarry->needs_nominal || quarry->rule == EVICT_FAIR_SHARING;
}

struct quarry_list {
    VECTOR_OF(struct quarry *);
};

struct hunt {
    struct joint *joint;
    struct seating *seating;
    bool looks_ahead; /* to the next cycle, when the plans of this one can be evicted */
    bool displaces_by_right_alone; /* no admission is taken back on a condition, or for fairness */

    const struct eviction_limits *limits;
    int64_t last_step;           /* of the cycle's count, that it may take */
    struct usage contested;      /* the cells in which others' borrowing is in its way */
    struct quarry_list quarries; /* the cheapest first */

    /* As things stood when it began. */
    bool lacks_nodes;
    const struct queue *coverer; /* see quota_coverer() */
    bool could_be_within_nominal;
    bool has_borrowers_terms; /* some quarry is in another queue, and does not owe it the room */

    /* Of what is taken now. */
    struct quarry_list taken;
    size_t taken_on_condition; /* those with needs_nominal */
    int64_t overdraft;
    struct seat_count *seats; /* by party */
    bool is_on_paper;         /* see joint/seats.h */

    struct quarry_list best; /* empty until a set works */
    struct toll best_toll;
    struct node **best_nodes; /* where the pods then fitted; may be NULL */
    struct setback setback;
};

/* What the plugin for ASK_EVICTIONS does. */
struct eviction_method {
    const struct eviction_limits *(*limits)(void *state);
    void (*search)(struct hunt *hunt); /* calls hunt_consider() */
};

/* Returns whether some victims make the seating fit the planned state; they are then in `best`.
 * It leaves the state as it was. The caller sets the first group of members. */
bool hunt_run(struct hunt *hunt);

/* Takes out the best set. */
void hunt_take_best(struct hunt *hunt);

/* Takes it out with its dependents, unless the rules forbid that beside those that are taken. */
bool hunt_take(struct hunt *hunt, struct quarry *quarry);
void hunt_take_regardless(struct hunt *hunt, struct quarry *quarry);
void hunt_spare(struct hunt *hunt, struct quarry *quarry);
void hunt_spare_from(struct hunt *hunt, size_t count); /* leaves so many taken */

/* Whether it cannot stay anyway, because of another that is taken. */
bool hunt_goes_with_another(const struct hunt *hunt, const struct quarry *quarry);

/* How much more of the cell the unit needs than it can have now. */
int64_t hunt_shortage(struct hunt *hunt, struct cell_amount need);
bool hunt_has_quota(struct hunt *hunt);
bool hunt_has_nodes(struct hunt *hunt);

static inline bool hunt_fits(struct hunt *hunt)
{
    return hunt_has_quota(hunt) && hunt_has_nodes(hunt);
}

/* What is taken makes it fit. This spares all that it can do without, and keeps the rest as the
 * best if it is. */
void hunt_consider(struct hunt *hunt);

bool hunt_is_out_of_steps(struct hunt *hunt);

/* joint/toll.c */

int toll_compare(const struct toll *a, const struct toll *b);

/* Sets its dependents and its toll. */
void quarry_price(struct joint *joint, struct quarry *quarry);

/* Of what is taken now. */
struct toll hunt_toll(const struct hunt *hunt);

/* joint/rights.c */

/* Whether the queue may evict at all for that usage: for what is short of it now, or with
 * if_all_is_short for any of it. */
bool hunt_is_entitled(const struct joint *joint, const struct queue *queue,
                      const struct usage *usage, bool if_all_is_short);

/* Why a tenant is no quarry; FATE_OPEN if it is one, and *quarry then has its terms. */
enum fate hunt_judge(const struct hunt *hunt, struct unit *tenant, struct quarry *quarry);

/* Before it is taken: whether its queue still borrows. */
bool hunt_is_exposed(const struct hunt *hunt, const struct quarry *quarry);

/* Whether none of those that are taken would have the better right to the room, once it is back.
 * Until the set is final, a small victim that a later large one has made needless is overlooked. */
bool hunt_is_fair(const struct hunt *hunt, bool is_final);

/* Whether the claimant could evict the other, were both to run. others_usage is NULL if it is a
 * tenant already. With at_once, no limit on evictions may stand in the way either. */
bool ask_could_evict(struct joint *joint, const struct unit *claimant, const struct usage *usage,
                     const struct unit *other, const struct usage *others_usage, bool at_once);

/* NULL if the policy evicts nobody. */
const struct eviction_limits *ask_eviction_limits(const struct frame *frame);

#endif
