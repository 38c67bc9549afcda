/* Which kinds are read, and by what. Each system has a folder, with a table of its API groups.
 * The kinds that make pods are in jobs/table.c. */
#ifndef BERTH_MANIFEST_KINDS_H
#define BERTH_MANIFEST_KINDS_H

#include "manifest/object.h"

enum scope {
    SCOPE_CLUSTER,
    SCOPE_NAMESPACE,
};

/* With neither function, objects of the kind are known and have no bearing on decisions. */
struct kind {
    const char *name;
    enum scope scope;
    void (*read)(struct object *object);   /* the object has a good name and version */
    void (*notice)(struct object *object); /* only warns; the object may be anything */
    const char *versions;                  /* if they are not the group's */
    bool numbers_itself;                   /* `read` gets a generateName as it is */
};

struct api_group {
    const char *name;
    const char *versions;     /* those that are read, as words */
    const struct kind *kinds; /* the last has no name */
    bool complete;            /* any other kind gets a warning, or is refused */

    /* Optional: what had to wait until all objects were read. */
    void (*finish)(struct draft *draft);
};

extern const struct api_group kubernetes_core;
extern const struct api_group kubernetes_metrics;
extern const struct api_group kubernetes_node;
extern const struct api_group kubernetes_policy;
extern const struct api_group kubernetes_scheduling;
extern const struct api_group kueue_group;
extern const struct api_group kueue_configuration;
extern const struct api_group volcano_batch;
extern const struct api_group volcano_scheduling;
extern const struct api_group volcano_topology;
extern const struct api_group godel_scheduling;
extern const struct api_group kai_scheduling;
extern const struct api_group kai_settings;
extern const struct api_group mcad_quota;
extern const struct api_group mcad_workload;

/* Reads object->root, an item of `list` or else a document, into object->draft. */
void kinds_read(struct object *object, const struct value *list);

/* Sets the object's metadata, namespace and name. Returns whether the name is good. */
bool kinds_read_name(struct object *object, enum scope scope);

/* The same, but a name is made up from a generateName. */
bool kinds_give_name(struct object *object, enum scope scope);

void kinds_finish(struct draft *draft);

#endif
