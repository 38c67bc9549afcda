/* Which kinds are read, and by what. Each system has a folder, with a table of its API groups. */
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
};

struct api_group {
    const char *name;
    const char *const *versions; /* those that are read, and then NULL */
    const struct kind *kinds;    /* the last has no name */
    bool complete;               /* any other kind gets a warning, or is refused */
};

extern const struct api_group kubernetes_core;
extern const struct api_group kubernetes_node;
extern const struct api_group kueue_group;
extern const struct api_group kueue_configuration;

/* Sees the objects that no table has, since a job of any kind can be meant for Kueue. */
void kueue_notice_job(struct object *object);

/* Reads object->root, an item of `list` or else a document, into object->draft. */
void kinds_read(struct object *object, const struct value *list);

#endif
