/* The pods that take part in placement, and their gangs, from when they are read until the input
 * ends. Only then are their classes known, and whether their groups and nodes exist. All of it
 * lives in the draft's index, but for the messages. Strings that were not given are "". */
#ifndef BERTH_MANIFEST_KUBERNETES_ROSTER_H
#define BERTH_MANIFEST_KUBERNETES_ROSTER_H

#include "manifest/kubernetes/pod.h"
#include "wire/pod.h"

/* A Pod, or the template of some. */
struct member {
    pb_pod *pod;
    struct problem self; /* its kind, name and place */
    uint32_t template;
    uint32_t node_line;
    bool is_stored;      /* the API server has completed it */
    bool has_priority;   /* pod->class_priority is known */
    bool has_rank;       /* pod->priority is known */
    bool is_unready;     /* its condition Ready is there, and not true */
    bool is_best_effort; /* to Gödel */
    const char *priority_class;
    int packing; /* as in PodShape, like the next */
    struct resource_list packing_weights;
    const pb_gpu_share *gpu_share; /* or NULL */
    struct gang *gang;             /* or NULL */
    struct kin *kin;               /* of a Pod in no gang */
};

/* Of two that want one name, that of the earlier kind gets it. */
enum gang_kind {
    GANG_VOLCANO_GROUP,
    GANG_VOLCANO_JOB,
    GANG_GODEL_GROUP,
    GANG_KAI_GROUP,
    GANG_KAI_JOB,       /* made of a job of any kind, or of a part of one */
    GANG_VOLCANO_OWNER, /* the pods of one owner that are in no PodGroup */
    GANG_VOLCANO_POD,
    GANG_GODEL_POD,
    GANG_KAI_POD,
};

/* What becomes a workload with a group. */
struct gang {
    enum gang_kind kind;
    const char *namespace;
    const char *name;
    struct problem self; /* what defines it; without a file while pods only name it */
    pb_workload *workload;
    const char *queue;
    struct problem queue_field; /* where that is written */
    const char *priority_class;
    const struct member *first; /* its oldest Pod, or NULL */
    VECTOR(pb_pod *) pods;
    bool is_void;    /* it does not become a workload after all */
    bool is_missing; /* pods name a PodGroup that is not in the input */
    struct volcano_gang *volcano;
    struct kai_gang *kai;
};

struct roster {
    VECTOR(struct member *) members;
    VECTOR(struct loose *) loose; /* loose.c */
    struct table loose_names;     /* of the pending ones; a name that comes twice has no message */
    struct table gangs;
    VECTOR(struct gang *) in_order; /* by kind, namespace and name, once the input has ended */

    bool has_nodes;
    struct table node_notes; /* nodes.c */
    struct names image_names;
    struct table makers;                         /* templates.c */
    VECTOR(struct fresh_budget *) fresh_budgets; /* budgets.c */

    bool has_volcano;
    struct table volcano_owners; /* volcano/pods.c */

    bool has_kai;
    struct table kai_owned; /* for each KIND/NAME that owns PodGroups, the first by name */
};

struct roster *roster_of(struct draft *draft);

/* A copy that lasts as long as the roster. */
const char *roster_keep(struct object *object, const char *string);

bool roster_stands_in_for(const char *scheduler);

/* Reads object->root, a Pod. Returns NULL if it can take no part. */
struct member *roster_read_pod(struct object *object);

/* Enters one more pod like `first`, which is in a gang and was read from this object, under the
 * name that the object now has. */
void roster_repeat_pod(struct object *object, const struct member *first);

/* After all other workloads have their names. */
void roster_finish(struct draft *draft);

/* Members */

/* Reads what a Pod and a template have in common. */
struct member *member_read(struct object *object, const struct value *spec, uint32_t label_set);

/* The same with the containers that an operator will add. */
struct member *member_read_source(struct object *object, struct pod_source source,
                                  uint32_t label_set);

/* Gives the pod its shape and priorities. Returns why it could not be created, or NULL. */
const char *member_complete(struct draft *draft, struct member *member);

/* The namespace whose LimitRanges still apply to it. */
const char *member_limited_by(const struct member *member);

/* Reads a Pod, and enters it in the roster and the draft. Returns NULL for a duplicate. */
struct member *member_read_pod(struct object *object);

/* The same, but it is entered nowhere. */
struct member *member_read_unlisted(struct object *object);

/* The same for a copy of `first` with the object's name. */
struct member *member_repeat_pod(struct object *object, const struct member *first);

/* Pods in no gang: of one of Kueue's workloads, or standalone, or only taking up room */

/* For a Pod that has just been read, and is on a node. */
void loose_note_placed(struct object *object, struct member *member);

/* Nothing in such a Pod is refused. Returns NULL if it can take no part. */
struct member *loose_read_pending(struct object *object);

/* Once the roster's members are complete, and the gangs have their names. */
void loose_finish(struct draft *draft);

/* Gangs */

/* In the object's namespace. One that is new has a workload with an empty group. */
struct gang *gang_named(struct object *object, enum gang_kind kind, const char *name);

/* The gang that the object itself stands for, or NULL for a duplicate. */
struct gang *gang_define(struct object *object, enum gang_kind kind);

/* Or NULL. */
struct gang *gang_find(struct draft *draft, enum gang_kind kind, const char *namespace,
                       const char *name);

/* Returns whether the member is now the gang's first. */
bool gang_add(struct draft *draft, struct gang *gang, struct member *member);

/* Moves the pods of `from`, which becomes void. */
void gang_merge(struct draft *draft, struct gang *into, struct gang *from);

/* Of several problems, the first in byte order stays. problem may be NULL. */
void gang_set_problem(struct draft *draft, struct gang *gang, const char *problem);

/* The member of map names its queue. `otherwise` must last as long as the roster. */
void gang_read_queue(struct object *object, struct gang *gang, const struct value *map,
                     const char *key, const char *otherwise);

/* Once all objects have been read. queue is the entry for gang->queue. */
void gang_submit(struct draft *draft, struct gang *gang, uint32_t queue);

/* For a check: the class that it names, if it names one, is not in the input. */
void gang_note_missing_class(struct draft *draft, const struct gang *gang);

/* For one that pods name and no PodGroup defines. */
void gang_report_missing(struct draft *draft, struct gang *gang);

void gangs_sort(struct draft *draft);

/* Makes workloads of them, under names that no other has. */
void gangs_publish(struct draft *draft);

#endif
