#include "manifest/kubernetes/resources.h"

#include <string.h>

#include "manifest/kubernetes/fingerprint.h"

struct resource_list field_resources(struct object *object, const struct value *map,
                                     const char *key)
{
    const struct value *members = field_members(object, map, key);
    if (members->count > LIMIT_RESOURCES)
        object_refuse(object, map, key, "has more than the limit of %d resources", LIMIT_RESOURCES);
    if (members->count == 0 || members->count > LIMIT_RESOURCES)
        return (struct resource_list){0};

    struct stated *items = ARENA_ARRAY(object->draft->arena, struct stated, members->count);
    for (uint32_t i = 0; i < members->count; i++) {
        items[i].resource = object_keep(object, members->items[i].key);
        items[i].quantity = scalar_quantity(object, &members->items[i]);
    }
    return (struct resource_list){members->count, items};
}

static struct quantity combine(struct quantity first, struct quantity second, enum merge how)
{
    switch (how) {
    case MERGE_LEAST:
        return first.nanos < second.nanos ? first : second;
    case MERGE_MOST:
        return first.nanos > second.nanos ? first : second;
    case MERGE_SUM:
        return quantity_add(first, second);
    default:
        return first;
    }
}

/* Which of two lists has the next resource, in the manner of strcmp(). One must have some left. */
static int compare_next(struct resource_list a, size_t in_a, struct resource_list b, size_t in_b)
{
    if (in_a == a.count || in_b == b.count)
        return in_a == a.count ? 1 : -1;
    return strcmp(a.items[in_a].resource, b.items[in_b].resource);
}

struct resource_list resources_merge(struct arena *arena, struct resource_list first,
                                     struct resource_list second, enum merge how)
{
    if (first.count == 0 || second.count == 0)
        return first.count == 0 ? second : first;

    struct stated *items = ARENA_ARRAY(arena, struct stated, first.count + second.count);
    size_t count = 0;
    for (size_t i = 0, j = 0; i < first.count || j < second.count; count++) {
        const int order = compare_next(first, i, second, j);

        items[count] = order <= 0 ? first.items[i++] : second.items[j++];
        if (order == 0)
            items[count].quantity = combine(items[count].quantity, second.items[j++].quantity, how);
    }
    return (struct resource_list){count, items};
}

struct excess resources_excess(struct resource_list list, struct resource_list bound)
{
    for (size_t i = 0, j = 0; i < list.count && j < bound.count;) {
        const int order = compare_next(list, i, bound, j);

        if (order == 0) {
            const char *resource = list.items[i].resource;
            const struct excess excess = {
                resource,
                quantity_to_amount(list.items[i].quantity, resource),
                quantity_to_amount(bound.items[j].quantity, resource),
            };

            if (excess.amount > excess.bound)
                return excess;
        }
        i += order <= 0;
        j += order >= 0;
    }
    return (struct excess){0};
}

uint64_t resources_fingerprint(uint64_t hash, struct resource_list list)
{
    hash = fingerprint_number(hash, list.count);
    for (size_t i = 0; i < list.count; i++)
        hash = fingerprint_quantity(fingerprint_string(hash, list.items[i].resource),
                                    list.items[i].quantity);
    return hash;
}
