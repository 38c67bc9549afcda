/* Finding a node for a pod. Every node is judged, and among equal scores the first by name wins.
 *
 * Most pods are plain: their kind's judgements say all, and their node is the best of those, which
 * is at hand. The others cost a pass over the judgements. */
#ifndef BERTH_ENGINE_PLACEMENT_FIT_H
#define BERTH_ENGINE_PLACEMENT_FIT_H

#include "engine/placement/ask.h"

/* The argument by which an action lets a node that failed one pod fail the others of its role. */
#define ERROR_CACHE_PARAMETER                               \
    {                                                       \
        "predicateErrorCacheEnable", PARAMETER_BOOL, "true" \
    }

/* The nodes that have failed a job's pods, within one trial. It lives in the scratch arena. */
struct failures {
    bool enabled;
    VECTOR(struct role_failures) roles;

    /* While plain pods of one role and kind follow each other, a node that fails one stays as it is
     * and fails the rest. So the failures are written down only when something else comes. */
    struct streak {
        const struct pod *pod;   /* the last of them; NULL if nothing is unwritten */
        const struct node *node; /* where that went */
        enum room least;
    } streak;
};

struct role_failures {
    const struct role *role;
    bool *nodes;
};

static inline struct failures failures_begin(const struct arguments *arguments)
{
    return (struct failures){argument_bool(arguments, "predicateErrorCacheEnable")};
}

/* By node, or NULL if none are remembered. The first call for a role allocates them. */
bool *failures_of(struct session *session, struct failures *failures, const struct role *role);

struct fit {
    struct node *node; /* NULL if there is none */
    enum room room;
};

/* The best node that passes the filters and has at least that much room. Unless `least` is
 * ROOM_NONE, a node with idle room beats all that have none. If there is none, the job is told.
 * Between calls with the same failures and some `least` room, the pod is placed on that node, and
 * nothing else changes. */
struct fit fit_best(struct session *session, const struct pod *pod, enum room least,
                    struct failures *failures);

/* The node with the best score among those that pass the filters and will have room, idle or not;
 * NULL if there is none. `among` is by node, and may be NULL for all. */
struct node *fit_top_score(struct session *session, const struct pod *pod, const bool *among);

/* Tells the job that no node will have room for the pod and pass the filters. */
void fit_tell_failure(struct session *session, const struct pod *pod);

/* The nodes with no failure but such as evictions can cure, in the scratch arena: the best first if
 * `scored`, and else by name. */
struct option_list fit_curable(struct session *session, const struct pod *pod, bool scored,
                               struct failures *failures);

/* For pods that are of no job. The first is as fit_best(); the second lists all that would do, in
 * the scratch arena, the best first if `scored` and else by name; the third says why none does. */
struct node *fit_choose(struct session *session, const struct pod *pod, enum room least);
struct option_list fit_all(struct session *session, const struct pod *pod, enum room least,
                           bool scored);
pb_node_misfit *fit_misfit(struct session *session, const struct pod *pod, enum room least);

/* By node, in the scratch arena: whether the kind has no failure there but such as evictions cure.
 * Rules between pods are not looked at. */
bool *fit_open_nodes(struct session *session, const struct pod_kind *kind);

/* What the filters make of one node. Room is not looked at. */
enum cause fit_test(struct session *session, const struct pod *pod, const struct node *node);

/* NULL if it has none, or that is missing. */
struct node *fit_nominated(const struct session *session, const struct pod *pod);

#endif
