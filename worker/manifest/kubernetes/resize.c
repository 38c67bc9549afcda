#include "manifest/kubernetes/resize.h"

#include "base/text.h"

static const struct value *find(struct object *object, const struct value *list, const char *key,
                                const char *wanted)
{
    for (uint32_t i = 0; i < list->count; i++) {
        if (text_equal(field_string(object, &list->items[i], key), wanted))
            return &list->items[i];
    }
    return NULL;
}

static bool is_infeasible(struct object *object, const struct value *status)
{
    const struct value *conditions = field_list(object, status, "conditions", VALUE_MAP);
    const struct value *pending = find(object, conditions, "type", "PodResizePending");

    return text_equal(field_string(object, pending, "reason"), "Infeasible");
}

/* What it runs with, or what the kubelet has set aside for it, if that is more. */
static struct resource_list held_by(struct object *object, const struct value *status,
                                    const struct container *container)
{
    const char *key =
        container->role == ROLE_CONTAINER ? "containerStatuses" : "initContainerStatuses";
    const struct value *own =
        find(object, field_list(object, status, key, VALUE_MAP), "name", container->name);
    const struct resource_list applied =
        field_resources(object, field_map(object, own, "resources"), "requests");
    const struct resource_list allocated = field_resources(object, own, "allocatedResources");

    return resources_merge(object->draft->arena, applied, allocated, MERGE_MOST);
}

bool resize_may_apply(const struct value *status)
{
    return value_get(status, "conditions") != NULL ||
           value_get(status, "containerStatuses") != NULL ||
           value_get(status, "initContainerStatuses") != NULL;
}

void resize_account(struct object *object, const struct value *status,
                    struct pod_template *template)
{
    struct arena *arena = object->draft->arena;
    const bool infeasible = is_infeasible(object, status);

    for (size_t i = 0; i < template->container_count; i++) {
        struct container *container = &template->containers[i];

        if (container->role == ROLE_INIT)
            continue; /* it has ended, and cannot be resized */

        const struct resource_list held = held_by(object, status, container);
        if (infeasible || resources_excess(held, container->requests).resource != NULL) {
            container->requests = resources_merge(arena, held, container->requests,
                                                  infeasible ? MERGE_FIRST : MERGE_MOST);
            /* Or a limit that is being lowered would make the pod invalid. */
            container->limits =
                resources_merge(arena, container->limits, container->requests, MERGE_MOST);
        }
    }
}
