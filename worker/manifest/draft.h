/* A Snapshot while it is being read. Each table is in order of first mention, and references are
 * numbers in that order, until draft_finish() sorts the tables and renumbers them. */
#ifndef BERTH_MANIFEST_DRAFT_H
#define BERTH_MANIFEST_DRAFT_H

#include "base/names.h"
#include "manifest/problems.h"
#include "manifest/warnings.h"

struct entry {
    void *message;        /* for a resource, its name */
    struct place defined; /* without a file while the entry is only named */
    uint32_t parent_line; /* where a cohort names its parent */
};

struct table {
    struct names keys; /* they give the final order */
    VECTOR(struct entry) entries;
};

struct draft {
    struct arena *arena;   /* the snapshot's messages */
    struct arena *shared;  /* its resource names, which outlive a shape that is taken back */
    struct arena *index;   /* the tables, which are not needed once it is finished */
    struct arena *scratch; /* rewound after each object */

    struct table resources;
    struct table flavors;
    struct table queues;
    struct table namespaces;
    struct table local_queues;
    struct table shapes;
    struct table workloads;

    const char *dialect;
    struct problems problems;
    struct warnings warnings;
};

/* These return an entry's number. One that is new gets a message with just its name, and with
 * `missing` set if it has that field. */
uint32_t draft_resource(struct draft *draft, const char *name);
uint32_t draft_flavor(struct draft *draft, const char *name);
uint32_t draft_queue(struct draft *draft, const char *name);
uint32_t draft_cohort(struct draft *draft, const char *name);
uint32_t draft_namespace(struct draft *draft, const char *name);
uint32_t draft_local_queue(struct draft *draft, const char *namespace, const char *name);
uint32_t draft_workload(struct draft *draft, const char *namespace, const char *name);

/* The shape, with its resources in the order of their names, is all that draft->arena has been
 * given since the mark. If there is an equal one already, that memory is taken back. */
uint32_t draft_shape(struct draft *draft, pb_pod_shape *shape, struct arena_mark mark);

/* Reports any cycle of cohorts as a problem. Nothing can be added afterwards. */
pb_snapshot *draft_finish(struct draft *draft);

#endif
