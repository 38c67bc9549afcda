/* MCAD's quota forest. It reads no clock and does no I/O, and lives in one arena. docs/mcad.md has
 * the rules.
 *
 * In each tree a consumer has a leaf, and a seat at some node on the way from there to the root. A
 * node's `used` is the sum of the demands that are seated at it or below it. Each node lists the
 * consumers seated at it in the order of their arrival, and that order picks the victims. */
#ifndef BERTH_FOREST_FOREST_H
#define BERTH_FOREST_FOREST_H

#include <sys/queue.h>

#include "base/names.h"
#include "wire/message.h"

#define FOREST_DIALECT "mcad"
#define FOREST_DEFAULT_LEAF "default"

enum {
    FOREST_LEVEL_LIMIT = 64,
    FOREST_TREE_LIMIT = 64,
};

enum forest_resource {
    FOREST_CPU,
    FOREST_MEMORY,
    FOREST_GPU,
    FOREST_RESOURCE_COUNT,
};

/* Their names in manifests, which are in byte order. */
extern const char *const forest_resources[FOREST_RESOURCE_COUNT];

struct forest_amounts {
    int64_t of[FOREST_RESOURCE_COUNT];
};

/* NULL unless the workload is an AppWrapper. */
static inline const pb_wrapper *forest_wrapper_of(const pb_workload *workload)
{
    return workload->group != NULL ? workload->group->wrapper : NULL;
}

/* NULL is all 0. */
struct forest_amounts forest_amounts_of(const pb_forest_amounts *message);
pb_forest_amounts *forest_amounts_message(struct arena *arena, struct forest_amounts amounts);

struct seat {
    TAILQ_ENTRY(seat) link;
    struct consumer *consumer;
    const char *label;        /* the leaf that it asks for */
    struct forest_node *leaf; /* the node of that name; or NULL, until it is forced on the root */
    struct forest_node *node; /* NULL while it holds nothing in this tree */
};

struct consumer {
    const char *id;
    struct forest_amounts demand;
    int32_t priority;
    bool preemptable;
    struct seat *seats; /* by tree */
    void *owner;        /* for the caller */
};

struct consumer_list {
    VECTOR_OF(struct consumer *);
};

struct forest_node {
    const pb_forest_node *spec;
    const struct forest_tree *tree;
    struct forest_node *parent;
    VECTOR(struct forest_node *) children; /* by name */
    uint32_t depth;                        /* 0 at the root */
    uint32_t index;                        /* in tree.nodes; those below it follow, up to `end` */
    uint32_t end;
    struct forest_amounts quota;
    __int128 used[FOREST_RESOURCE_COUNT]; /* wide, so that taking off what was added restores it */
    TAILQ_HEAD(, seat) seated;
};

struct forest_tree {
    const char *name;
    uint32_t index;
    VECTOR(struct forest_node *) nodes; /* the root first; none if the tree has no root */
    struct names node_names;            /* numbered like nodes */
};

/* Is told of each step of an allocation, in a sentence. */
struct forest_narrator {
    void (*tell)(void *context, const char *sentence);
    void *context;
};

struct forest {
    struct arena *arena;
    VECTOR(struct forest_tree *) trees; /* by name */
    VECTOR(const pb_forest_node *) dangling;
    VECTOR(struct seat_move) moves;         /* since the last allocation began */
    const struct forest_narrator *narrator; /* optional */
};

/* An empty forest, which points into nodes. They may come from anywhere. */
int forest_build(struct arena *arena, pb_forest_node *const *nodes, size_t count,
                 struct forest **out, struct berth_error *err);

/* Why a node dangles: "there is no node "x" in the tree t". */
const char *forest_why_dangling(const struct forest *forest, const pb_forest_node *node);

/* These yield NULL for what does not exist. */
const struct forest_tree *forest_find_tree(const struct forest *forest, const char *name);
struct forest_node *forest_find_node(const struct forest_tree *tree, const char *name);

static inline bool forest_node_covers(const struct forest_node *node,
                                      const struct forest_node *below)
{
    return node->index <= below->index && below->index < node->end;
}

/* Whether all that is below it is charged to it, so that its quota is a limit. */
static inline bool forest_node_binds(const struct forest_node *node)
{
    return node->spec->hard || node->parent == NULL;
}

/* Refuses a negative amount, and a key that is there twice. */
int forest_check_request(struct arena *arena, const pb_forest_amounts *demand,
                         pb_label *const *labels, size_t count, struct berth_error *err);

/* A copy of the model, with the leaves that the labels pick and no seat yet. Where no label names a
 * tree, its leaf is the default one. */
struct consumer *forest_new_consumer(const struct forest *forest, struct consumer model,
                                     pb_label *const *labels, size_t count);

/* Its seat in the first tree in which its label names no leaf; or NULL. */
const struct seat *forest_find_stray(const struct forest *forest, const struct consumer *consumer);

struct allocation {
    struct consumer_list victims;      /* in the order in which they were preempted */
    const struct forest_node *blocker; /* NULL if the request is granted */
};

/* The request has a leaf in every tree. Victims lose their seats in all. After a refusal every list
 * is as it was, and there are no victims. */
struct allocation forest_allocate(struct forest *forest, struct consumer *request);

/* Takes back the allocation that has just been granted, order included. */
void forest_undo(struct forest *forest);

/* Frees its seats, and lets borrowers come down. */
void forest_release(struct forest *forest, struct consumer *consumer);

/* Seats it at its leaves with no check, as MCAD does at start-up; at the root, where it has none.
 */
void forest_force(struct forest *forest, struct consumer *consumer);

/* Seats it where a grant that preempted nobody would have. Trees that would refuse it are forced.
 */
void forest_restore(struct forest *forest, struct consumer *consumer);

/* The first root or hard node above its leaves that it does not fit as things are; or NULL. */
const struct forest_node *forest_find_limit(const struct forest *forest,
                                            const struct consumer *request);

#endif
