/* Fields by their path, such as "spec.replicatedJobs[0].template". These read as the field_*()
 * functions do, and also warn where a key is absent and another looks like a slip for it.
 * The path "" leads to `from`, and NULL leads nowhere. */
#ifndef BERTH_MANIFEST_PATHS_H
#define BERTH_MANIFEST_PATHS_H

#include "manifest/object.h"

/* Of any kind. Default: NULL. */
const struct value *path_value(struct object *object, const struct value *from, const char *path);

const struct value *path_map(struct object *object, const struct value *from, const char *path);
const struct value *path_maps(struct object *object, const struct value *from, const char *path);
const char *path_string(struct object *object, const struct value *from, const char *path);

/* 0 or more. */
int32_t path_count(struct object *object, const struct value *from, const char *path,
                   int32_t otherwise);

#endif
