#include "manifest/draft.h"

#include "base/text.h"

/* Returns whether the key is new. The caller must then give the entry its message. */
static bool enter(struct draft *draft, struct table *table, const void *key, size_t size,
                  uint32_t *number)
{
    bool added;

    table->keys.arena = draft->index;
    *number = names_intern_bytes(&table->keys, key, size, &added);
    if (added)
        VECTOR_PUSH(draft->index, &table->entries, (struct entry){0});
    return added;
}

/* A NUL sorts first, so that pairs sort by their first part and then by their second. */
static bool enter_pair(struct draft *draft, struct table *table, const char *first,
                       const char *second, uint32_t *number)
{
    char *key = arena_alloc(draft->scratch, strlen(first) + strlen(second) + 2, 1);
    const char *end = stpcpy(stpcpy(key, first) + 1, second);

    return enter(draft, table, key, (size_t)(end - key), number);
}

static void *new_message(struct draft *draft, struct table *table, uint32_t number,
                         const ProtobufCMessageDescriptor *type)
{
    return table->entries.items[number].message = pb_new(draft->arena, type);
}

uint32_t draft_resource(struct draft *draft, const char *name)
{
    uint32_t number;

    if (enter(draft, &draft->resources, name, strlen(name), &number))
        draft->resources.entries.items[number].message = arena_strdup(draft->shared, name);
    return number;
}

uint32_t draft_flavor(struct draft *draft, const char *name)
{
    uint32_t number;

    if (enter(draft, &draft->flavors, name, strlen(name), &number)) {
        pb_flavor *flavor = new_message(draft, &draft->flavors, number, PB_DESCRIPTOR(flavor));

        flavor->name = arena_strdup(draft->arena, name);
        flavor->missing = true;
    }
    return number;
}

static uint32_t tree_node(struct draft *draft, const char *name, bool cohort)
{
    uint32_t number;

    if (enter_pair(draft, &draft->queues, cohort ? "cohort" : "queue", name, &number)) {
        pb_queue *queue = new_message(draft, &draft->queues, number, PB_DESCRIPTOR(queue));

        queue->name = arena_strdup(draft->arena, name);
        queue->cohort = cohort;
        queue->missing = true;
    }
    return number;
}

uint32_t draft_queue(struct draft *draft, const char *name)
{
    return tree_node(draft, name, false);
}

uint32_t draft_cohort(struct draft *draft, const char *name)
{
    return tree_node(draft, name, true);
}

uint32_t draft_namespace(struct draft *draft, const char *name)
{
    uint32_t number;

    if (enter(draft, &draft->namespaces, name, strlen(name), &number)) {
        pb_namespace *namespace =
            new_message(draft, &draft->namespaces, number, PB_DESCRIPTOR(namespace));

        namespace->name = arena_strdup(draft->arena, name);
    }
    return number;
}

uint32_t draft_local_queue(struct draft *draft, const char *namespace, const char *name)
{
    uint32_t number;

    if (enter_pair(draft, &draft->local_queues, namespace, name, &number)) {
        pb_local_queue *queue =
            new_message(draft, &draft->local_queues, number, PB_DESCRIPTOR(local_queue));

        queue->namespace_ = draft_namespace(draft, namespace);
        queue->name = arena_strdup(draft->arena, name);
        queue->missing = true;
    }
    return number;
}

uint32_t draft_workload(struct draft *draft, const char *namespace, const char *name)
{
    uint32_t number;

    if (enter_pair(draft, &draft->workloads, namespace, name, &number)) {
        pb_workload *workload =
            new_message(draft, &draft->workloads, number, PB_DESCRIPTOR(workload));

        workload->namespace_ = draft_namespace(draft, namespace);
        workload->name = arena_strdup(draft->arena, name);
    }
    return number;
}

/* The key spells the resources out, as their numbers depend on the order of the input. */
uint32_t draft_shape(struct draft *draft, pb_pod_shape *shape, struct arena_mark mark)
{
    struct text key = {.arena = draft->scratch};
    pb_pod_shape rest = *shape;
    uint32_t number;

    for (size_t i = 0; i < shape->n_resources; i++) {
        const struct name *name = &draft->resources.keys.list.items[shape->resources[i]];

        text_add_bytes(&key, name->bytes, name->length + 1);
    }
    text_add_bytes(&key, "", 1);
    rest.n_resources = 0;

    const ProtobufCBinaryData packed = pb_pack(draft->scratch, &rest.base);
    text_add_bytes(&key, packed.data, packed.len);
    if (enter(draft, &draft->shapes, key.bytes, key.length, &number))
        draft->shapes.entries.items[number].message = shape;
    else
        arena_rewind(draft->arena, mark);
    return number;
}
