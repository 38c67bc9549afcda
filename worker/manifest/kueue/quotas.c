/* The resourceGroups of a ClusterQueue or Cohort. */
#include <string.h>

#include "manifest/kueue/kueue.h"
#include "manifest/spelling.h"

struct quota_reading {
    struct object *object;
    const pb_queue *queue;
    const char *parent_key;
    /* Those of all groups so far. A group's own resources are the last of them. */
    struct names resources;
    struct names flavors;
};

static void claim(struct quota_reading *reading, struct names *names, const struct value *name)
{
    const char *text = scalar_string(reading->object, name);
    bool added;

    names_intern(names, text, &added);
    if (*text == '\0')
        object_refuse(reading->object, name, NULL, "is empty");
    else if (!added)
        object_refuse(reading->object, name, NULL, "\"%.300s\" comes twice in resourceGroups",
                      text);
}

/* Returns whether the limit is given. */
static bool read_limit(struct quota_reading *reading, const struct value *item, const char *key,
                       const char *resource, int64_t *amount)
{
    const struct value *limit = value_get(item, key);

    if (limit != NULL && !PB_HAS(reading->queue, parent))
        object_refuse(reading->object, limit, NULL, "needs spec.%s", reading->parent_key);
    *amount = quantity_to_amount(scalar_quantity(reading->object, limit), resource);
    return limit != NULL;
}

static pb_quota *read_quota(struct quota_reading *reading, const struct value *item,
                            const char *resource)
{
    struct object *object = reading->object;
    pb_quota *quota = PB_NEW(object->draft->arena, quota);
    int64_t limit;

    spelling_check(object, item, "name nominalQuota borrowingLimit lendingLimit");
    field_require(object, item, "nominalQuota");
    quota->resource = draft_resource(object->draft, resource);
    quota->nominal =
        quantity_to_amount(scalar_quantity(object, value_get(item, "nominalQuota")), resource);
    if (read_limit(reading, item, "borrowingLimit", resource, &limit))
        PB_SET(quota, borrowing_limit, limit);
    if (read_limit(reading, item, "lendingLimit", resource, &limit))
        PB_SET(quota, lending_limit, limit);

    /* A cohort may also lend what its children bring. */
    if (!reading->queue->cohort && limit > quota->nominal)
        object_refuse(object, item, "lendingLimit", "is more than nominalQuota");
    return quota;
}

/* Adds the flavor, with a quota for each of the group's resources, in their order. */
static void read_flavor(struct quota_reading *reading, const struct value *flavor,
                        const struct value *covered, pb_resource_group *group)
{
    struct object *object = reading->object;
    const struct value *items = field_list(object, flavor, "resources", VALUE_MAP);
    const size_t first = reading->resources.list.count - covered->count;
    pb_quota **quotas = &group->quotas[group->n_quotas];

    spelling_check(object, flavor, "name resources");
    if (!field_require(object, flavor, "name"))
        return;
    claim(reading, &reading->flavors, value_get(flavor, "name"));

    const uint32_t number = draft_flavor(object->draft, field_name(object, flavor, "name"));
    object_refer(object, flavor, "name", &kueue_flavors, &object->draft->flavors, number);
    if (items->count != covered->count) {
        object_refuse(object, flavor, "resources", "lists %u, and coveredResources lists %u",
                      items->count, covered->count);
        return;
    }
    for (uint32_t i = 0; i < items->count; i++) {
        const struct value *item = &items->items[i];
        const char *resource = field_string(object, item, "name");
        const uint32_t known = names_find(&reading->resources, resource);

        field_require(object, item, "name");
        if (known == NO_NAME || known < first || quotas[known - first] != NULL) {
            object_refuse(object, item, "name", "\"%.300s\" %s", resource,
                          known == NO_NAME || known < first ? "is not in coveredResources"
                                                            : "comes twice");
            memset(quotas, 0, items->count * sizeof *quotas);
            return;
        }
        quotas[known - first] = read_quota(reading, item, resource);
        quotas[known - first]->flavor = number;
    }
    group->flavors[group->n_flavors++] = number;
    group->n_quotas += items->count;
}

static size_t count_quotas(const struct value *flavors)
{
    size_t count = 0;

    for (uint32_t i = 0; i < flavors->count; i++) {
        const struct value *items = value_get(&flavors->items[i], "resources");

        count += items != NULL ? items->count : 0;
    }
    return count;
}

static pb_resource_group *read_group(struct quota_reading *reading, const struct value *map)
{
    struct object *object = reading->object;
    struct arena *arena = object->draft->arena;
    const struct value *covered = field_list(object, map, "coveredResources", VALUE_SCALAR);
    const struct value *flavors = field_list(object, map, "flavors", VALUE_MAP);
    const size_t known_before = reading->resources.list.count;
    pb_resource_group *group = PB_NEW(arena, resource_group);

    spelling_check(object, map, "coveredResources flavors");
    field_require(object, map, "coveredResources");
    field_require(object, map, "flavors");
    group->n_resources = covered->count;
    group->resources = ARENA_ARRAY(arena, uint32_t, covered->count);
    for (uint32_t i = 0; i < covered->count; i++) {
        claim(reading, &reading->resources, &covered->items[i]);
        group->resources[i] = draft_resource(object->draft, covered->items[i].text);
    }
    if (reading->resources.list.count != known_before + covered->count)
        return group; /* one came twice */

    group->flavors = ARENA_ARRAY(arena, uint32_t, flavors->count);
    group->quotas = ARENA_ARRAY(arena, pb_quota *, count_quotas(flavors));
    for (uint32_t i = 0; i < flavors->count; i++)
        read_flavor(reading, &flavors->items[i], covered, group);
    return group;
}

void kueue_read_quotas(struct object *object, const struct value *spec, const char *parent_key,
                       pb_queue *queue)
{
    const struct value *groups = field_list(object, spec, "resourceGroups", VALUE_MAP);
    struct quota_reading reading = {
        .object = object,
        .queue = queue,
        .parent_key = parent_key,
        .resources = {.arena = object->draft->scratch},
        .flavors = {.arena = object->draft->scratch},
    };

    queue->n_resource_groups = groups->count;
    queue->resource_groups = ARENA_ARRAY(object->draft->arena, pb_resource_group *, groups->count);
    for (uint32_t i = 0; i < groups->count; i++)
        queue->resource_groups[i] = read_group(&reading, &groups->items[i]);
}
