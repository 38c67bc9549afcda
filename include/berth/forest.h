/* MCAD's quota manager: on a forest in this process, or on a server of MCAD's REST protocol, such
 * as a broker. berth.h has the conventions. An AppWrapper is named as "namespace/name". */
#ifndef BERTH_FOREST_H
#define BERTH_FOREST_H

#include <berth/snapshot.h>
#include <stdbool.h>
#include <stdint.h>

BERTH_BEGIN_DECLARATIONS

struct berth_app_wrapper;
struct berth_forest;

/* Indexes into an array of amounts, which has these three. */
enum berth_forest_resource {
    BERTH_FOREST_MILLICORES = 0,
    BERTH_FOREST_BYTES = 1,
    BERTH_FOREST_GPUS = 2,
};

/* labels has a key and its value in turn, and then NULL. A local forest refuses an AppWrapper that
 * lacks a label for one of its trees. */
BERTH_EXPORT int berth_app_wrapper_create(const char *name, const char *const *labels,
                                          const int64_t demand[3], int32_t priority,
                                          struct berth_app_wrapper **out, struct berth_error *err);

/* As MCAD's controller would ask for it: with its demand, and with the leaf `default` in each tree
 * for which it has no label. BERTH_NOT_FOUND if the snapshot has no such AppWrapper. */
BERTH_EXPORT int berth_app_wrapper_find(const struct berth_snapshot *snapshot, const char *name,
                                        struct berth_app_wrapper **out, struct berth_error *err);
BERTH_EXPORT void berth_app_wrapper_destroy(struct berth_app_wrapper *wrapper);

BERTH_EXPORT int64_t berth_app_wrapper_demand(const struct berth_app_wrapper *wrapper,
                                              enum berth_forest_resource resource);

/* A local forest of the snapshot's trees, none of whose nodes may dangle. The AppWrappers that are
 * dispatched hold quota from the start, at their leaves. preemption is MCAD's global switch: it
 * makes all of this forest's consumers preemptable. */
BERTH_EXPORT int berth_forest_create(const struct berth_snapshot *snapshot, bool preemption,
                                     struct berth_forest **out, struct berth_error *err);

/* The forest behind a URL such as "http://127.0.0.1:7480". Nothing is sent yet. Calls then fail
 * with BERTH_UNAVAILABLE if the server cannot answer; such a call may have taken effect. It starts
 * threads, and cannot be used after fork(). */
BERTH_EXPORT int berth_forest_connect(const char *url, bool preemption, struct berth_forest **out,
                                      struct berth_error *err);
BERTH_EXPORT void berth_forest_destroy(struct berth_forest *forest);

/* Not a query: if it fits, it has taken the quota, and its victims have lost theirs. Stop each of
 * them, and release it. cluster_room may be NULL; if not, a local forest also refuses what needs
 * more than that plus its victims' demands.
 *
 * *victims ends with NULL, and *message is empty if it fits. Both last until the next call of this
 * function on the forest. */
BERTH_EXPORT int berth_forest_fits(struct berth_forest *forest,
                                   const struct berth_app_wrapper *wrapper,
                                   const int64_t cluster_room[3], bool *fits,
                                   const char *const **victims, const char **message,
                                   struct berth_error *err);

/* *released says whether it held quota; a victim does not. */
BERTH_EXPORT int berth_forest_release(struct berth_forest *forest, const char *name, bool *released,
                                      struct berth_error *err);

/* As in MCAD: of a local forest the names of its trees, and of a server those of all nodes,
 * children before their parent. *labels ends with NULL, and lasts until the next call of this
 * function on the forest. */
BERTH_EXPORT int berth_forest_labels(struct berth_forest *forest, const char *const **labels,
                                     struct berth_error *err);

BERTH_END_DECLARATIONS

#endif
