/* A Snapshot while it is being read. Each table is in order of first mention, and references are
 * numbers in that order, until draft_finish() sorts the tables and renumbers them. */
#ifndef BERTH_MANIFEST_DRAFT_H
#define BERTH_MANIFEST_DRAFT_H

#include "base/names.h"
#include "base/text.h"
#include "document/limits.h"
#include "manifest/implied.h"
#include "manifest/problems.h"

struct entry {
    void *message;        /* for a resource, its name */
    struct place defined; /* without a file while the entry is only named */
    uint32_t parent_line; /* where a cohort or queue names its parent */
    bool refused;         /* its definition has a problem, and only a check goes on with it */
    bool stands_in;       /* a workload for pods whose PodGroup is not in the input */
    const struct problem *origin; /* of a workload that berth has named: what it was made of */
};

struct table {
    struct names keys; /* they give the final order */
    VECTOR(struct entry) entries;
};

/* A key of draft->owners, and the workload that speaks for that owner. */
struct tie {
    uint32_t key;
    pb_workload *workload;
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
    struct table nodes;
    struct table listed_pods;
    struct table label_sets;
    struct table disruption_budgets;
    struct table namespace_quotas;
    struct table forest;

    /* What waits for the end of the input. Until then, a pod set's shape is its template. */
    struct table templates;            /* kubernetes/pod.h */
    struct table pods;                 /* the templates that have been completed */
    struct table classes;              /* kubernetes/classes.h */
    struct table generated;            /* how often each name has been made up */
    struct names owners;               /* jobs/owners.c */
    struct table named_jobs;           /* by namespace and "KIND/NAME" */
    VECTOR(struct tie) ties;           /* jobs/owners.c */
    struct problem_list node_warnings; /* they count only if the input has nodes */
    struct roster *roster;             /* kubernetes/roster.h */
    struct table run_times;            /* run_times.h */
    VECTOR(struct job *) jobs;
    VECTOR(struct twin *) twins;        /* jobs/twins.c */
    VECTOR(struct unranked *) unranked; /* kueue/finish.c */
    VECTOR(struct nameless *) nameless;
    VECTOR(struct reference *) references;

    struct recall *recall; /* recall.h; NULL if each value is to be read afresh */
    const struct limits *limits;
    const char *dialect;
    struct problems problems;

    bool is_fragment;       /* reader.h */
    struct implied implied; /* of a fragment, once it is finished */
};

/* An entry's number, by a key of two parts. One that is new has no message. */
uint32_t table_enter(struct draft *draft, struct table *table, const char *first,
                     const char *second);

/* The same by any bytes. The entry moves when the table grows. */
struct entry *table_entry(struct draft *draft, struct table *table, const void *key, size_t size);

/* The entry's message, or NULL. */
void *table_find(struct draft *draft, const struct table *table, const char *first,
                 const char *second);

/* Whether an object of the input defines the entry. */
bool table_defines(struct draft *draft, const struct table *table, const char *first,
                   const char *second);

/* These return an entry's number. One that is new gets a message with just its name, and with
 * `missing` set if it has that field. */
uint32_t draft_resource(struct draft *draft, const char *name);
uint32_t draft_flavor(struct draft *draft, const char *name);
uint32_t draft_queue(struct draft *draft, const char *name);
uint32_t draft_cohort(struct draft *draft, const char *name);
uint32_t draft_allotted_queue(struct draft *draft, const char *name); /* Volcano's kind */
uint32_t draft_queue_on_terms(struct draft *draft, const char *name); /* KAI's */
uint32_t draft_node(struct draft *draft, const char *name);
uint32_t draft_namespace(struct draft *draft, const char *name);
uint32_t draft_local_queue(struct draft *draft, const char *namespace, const char *name);
uint32_t draft_workload(struct draft *draft, const char *namespace, const char *name);

static inline pb_queue *draft_queue_at(const struct draft *draft, uint32_t number)
{
    return draft->queues.entries.items[number].message;
}

/* The message is all that draft->arena has been given since the mark. If the table has its key
 * already, that memory is taken back. */
uint32_t draft_share(struct draft *draft, struct table *table, const struct text *key,
                     void *message, struct arena_mark mark);

/* The same for a shape, whose resources are in the order of their names. */
uint32_t draft_shape(struct draft *draft, pb_pod_shape *shape, struct arena_mark mark);

/* A copy to be changed, and given to draft_shape(). Its resources and amounts are its own. */
pb_pod_shape *draft_copy_shape(struct draft *draft, uint32_t number);

/* Reports any cycle of cohorts as a problem, and breaks it. Nothing can be added afterwards. */
pb_snapshot *draft_finish(struct draft *draft);

#endif
