/* From a PodSpec, wherever an object keeps one, to a shape. */
#ifndef BERTH_MANIFEST_KUBERNETES_POD_H
#define BERTH_MANIFEST_KUBERNETES_POD_H

#include "manifest/object.h"

struct pod {
    uint32_t shape;
    const char *problem; /* why it cannot start, or NULL; it lives as long as the object */
};

/* spec may be NULL: that pod asks for nothing. */
struct pod pod_read(struct object *object, const struct value *spec);

#endif
