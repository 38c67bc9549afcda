/* One system's queues in terms that all systems have, on the way to their twins. */
#ifndef BERTH_MODEL_OUTLINE_H
#define BERTH_MODEL_OUTLINE_H

#include "base/amount.h"
#include "base/names.h"
#include "wire/message.h"

/* Stands for no bound where there are no nodes. Dozens of them add up without saturating. */
#define PRACTICALLY_UNBOUNDED INT64_C(100000000000000000)

/* Of a number that is not negative. It saturates. */
static inline int64_t amount_floor(double number)
{
    return number < (double)AMOUNT_MAX ? (int64_t)number : AMOUNT_MAX;
}

enum entitlement {
    ENTITLED_TO_AMOUNT,
    ENTITLED_BY_WEIGHT, /* to its part of what its other siblings leave */
    ENTITLED_TO_ALL,
};

/* What a queue says of one resource. */
struct stake {
    enum entitlement entitlement;
    int64_t deserved; /* with ENTITLED_TO_AMOUNT */
    int64_t guarantee;
    int64_t limit; /* AMOUNT_MAX: none */
};

/* What comes of that. Each counts the queues below it too. */
struct portion {
    int64_t firm;     /* what is asked for by amount */
    int64_t wanted;   /* the same, with what is asked for without bound */
    int64_t amount;   /* what it gets: at least the sum of its children's, and at most its limit */
    int64_t kept;     /* the part of that which is not lent */
    bool is_flexible; /* its weight may still raise its amount */
};

struct branch {
    const char *name;
    struct branch *parent;
    VECTOR(struct branch *) children; /* by name */
    const pb_queue *queue;            /* the original, unless it is: */
    const pb_forest_node *node;       /* with neither, it is a root that berth adds */
    bool is_leaf;
    bool is_stopped;  /* or is below one that is */
    bool is_built_in; /* Volcano's `default`, as Volcano makes it */
    double weight;
    double claim; /* its weight when amounts are divided */

    struct stake stake; /* these two are of the resource at hand */
    struct portion portion;

    pb_queue *twin; /* NULL if it gets none */
    uint32_t index; /* of its twin, or of what stands for that */
};

struct outline {
    VECTOR(struct branch *) branches; /* the root first, and parents before their children */
    VECTOR(const char *) resources;   /* those that the twins cover, by name */
    struct stake (*stake_of)(const pb_snapshot *, const struct branch *, const char *resource);
    const char *left_out; /* the first by name of MCAD's other trees, or NULL */
};

/* What the nodes have. */
struct supply {
    bool has_nodes;
    struct names resources; /* with `GPUs` */
    int64_t *totals;
};

struct supply supply_of(struct arena *arena, const pb_snapshot *snapshot);

/* Without nodes it is practically unbounded. */
int64_t supply_total(const struct supply *supply, const char *resource);

/* Each has no branches if the snapshot has no such queues. */
struct outline outline_of_volcano(struct arena *arena, const pb_snapshot *snapshot,
                                  const struct supply *supply);
struct outline outline_of_kai(struct arena *arena, const pb_snapshot *snapshot);
struct outline outline_of_mcad(struct arena *arena, const pb_snapshot *snapshot);

/* Sets each branch's portion from the stakes. total is the supply's. */
void outline_divide(struct outline *outline, int64_t total);

#endif
