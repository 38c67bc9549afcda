/* Finding a node for a pod. Every node is judged, and among equal scores the first by name wins.
 *
 * What the filters and scores make of a node depends only on the node and the pod's kind, so it is
 * kept, and worked out again only for nodes that have changed since. A pod then costs one pass over
 * a small array, and as many judgements as there were changes. */
#ifndef BERTH_ENGINE_PLACEMENT_FIT_H
#define BERTH_ENGINE_PLACEMENT_FIT_H

#include "engine/placement/ask.h"

struct fit_cache *fit_cache_create(const struct cluster *cluster);

/* The argument by which an action lets a node that failed one pod fail the others of its role. */
#define ERROR_CACHE_PARAMETER                               \
    {                                                       \
        "predicateErrorCacheEnable", PARAMETER_BOOL, "true" \
    }

/* The nodes that have failed a job's pods, within one trial. It lives in the scratch arena. */
struct failures {
    bool enabled;
    VECTOR(struct role_failures) roles;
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
 * ROOM_NONE, a node with idle room beats all that have none. If there is none, the job is told. */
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

/* For pods that are of no job. The first is as fit_best(); the second lists all that would do, the
 * best first, in the scratch arena; the third says why none does. */
struct node *fit_choose(struct session *session, const struct pod *pod, enum room least);
struct option_list fit_all(struct session *session, const struct pod *pod, enum room least);
pb_node_misfit *fit_misfit(struct session *session, const struct pod *pod, enum room least);

/* By node, in the scratch arena: whether the kind has no failure there but such as evictions cure.
 * Rules between pods are not looked at. */
bool *fit_open_nodes(struct session *session, const struct pod_kind *kind);

/* What the filters make of one node. Room is not looked at. */
enum cause fit_test(struct session *session, const struct pod *pod, const struct node *node);

/* NULL if it has none, or that is missing. */
struct node *fit_nominated(const struct session *session, const struct pod *pod);

#endif
