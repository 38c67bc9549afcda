/* The two kinds of struct berth_forest. A struct berth_app_wrapper is a handle on an
 * AllocateRequest. */
#ifndef BERTH_API_FOREST_H
#define BERTH_API_FOREST_H

#include "api/handle.h"
#include "forest/state.h"

struct string_list {
    VECTOR_OF(const char *);
};

/* Each runs under a guard of the arena, in which its results live. */
struct forest_backend {
    /* Gives an allocation or a release its response. */
    int (*perform)(void **state, struct arena *arena, pb_forest_change *change,
                   struct berth_error *err);
    int (*list_labels)(void *state, struct arena *arena, struct string_list *out,
                       struct berth_error *err);
    void (*destroy)(void *state);
};

extern const struct forest_backend forest_behind_url;

int forest_url_open(const char *url, void **state, struct berth_error *err);

/* From "namespace/name" to MCAD's id. */
int app_wrapper_id(struct arena *arena, const char *name, char **id, struct berth_error *err);

#endif
