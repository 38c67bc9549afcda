/* A map from a workload, known by `namespace/name` and UID together, to any pointer. */
#ifndef BERTH_WIRE_WORKLOAD_INDEX_H
#define BERTH_WIRE_WORKLOAD_INDEX_H

#include "base/names.h"
#include "base/text.h"

struct workload_index {
    struct names keys;
    VECTOR(void *) values; /* by the key's number */
    struct text key;       /* scratch */
};

struct workload_index workload_index_in(struct arena *arena);

/* Replaces any earlier value. */
void workload_index_put(struct workload_index *index, const char *workload, const char *uid,
                        void *value);

/* NULL if there is none. */
void *workload_index_get(struct workload_index *index, const char *workload, const char *uid);

#endif
