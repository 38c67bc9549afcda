#include "manifest/draft.h"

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
static struct text pair_key(struct draft *draft, const char *first, const char *second)
{
    char *key = arena_alloc(draft->scratch, strlen(first) + strlen(second) + 2, 1);
    const char *end = stpcpy(stpcpy(key, first) + 1, second);

    return (struct text){.bytes = key, .length = (size_t)(end - key)};
}

static bool enter_pair(struct draft *draft, struct table *table, const char *first,
                       const char *second, uint32_t *number)
{
    const struct text key = pair_key(draft, first, second);

    return enter(draft, table, key.bytes, key.length, number);
}

uint32_t table_enter(struct draft *draft, struct table *table, const char *first,
                     const char *second)
{
    uint32_t number;

    enter_pair(draft, table, first, second, &number);
    return number;
}

struct entry *table_entry(struct draft *draft, struct table *table, const void *key, size_t size)
{
    uint32_t number;

    enter(draft, table, key, size, &number);
    return &table->entries.items[number];
}

static const struct entry *find(struct draft *draft, const struct table *table, const char *first,
                                const char *second)
{
    static const struct entry absent;
    const struct text key = pair_key(draft, first, second);
    const uint32_t number = names_find_bytes(&table->keys, key.bytes, key.length);

    return number != NO_NAME ? &table->entries.items[number] : &absent;
}

void *table_find(struct draft *draft, const struct table *table, const char *first,
                 const char *second)
{
    return find(draft, table, first, second)->message;
}

bool table_defines(struct draft *draft, const struct table *table, const char *first,
                   const char *second)
{
    return find(draft, table, first, second)->defined.file != NULL;
}

/* A snapshot has no empty names. One can only be left by a refusal, after which a check goes on. */
static char *keep_name(struct arena *arena, const char *name)
{
    return arena_strdup(arena, *name != '\0' ? name : "/");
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
        draft->resources.entries.items[number].message = keep_name(draft->shared, name);
    return number;
}

uint32_t draft_flavor(struct draft *draft, const char *name)
{
    uint32_t number;

    if (enter(draft, &draft->flavors, name, strlen(name), &number)) {
        pb_flavor *flavor = new_message(draft, &draft->flavors, number, PB_DESCRIPTOR(flavor));

        flavor->name = keep_name(draft->arena, name);
        flavor->missing = true;
    }
    return number;
}

/* Each kind has names of its own. */
static uint32_t tree_node(struct draft *draft, const char *kind, const char *name)
{
    uint32_t number;

    if (enter_pair(draft, &draft->queues, kind, name, &number)) {
        pb_queue *queue = new_message(draft, &draft->queues, number, PB_DESCRIPTOR(queue));

        queue->name = keep_name(draft->arena, name);
        queue->cohort = text_equal(kind, "cohort");
        queue->missing = true;
        if (text_equal(kind, "with allotment"))
            queue->allotment = PB_NEW(draft->arena, allotment);
        if (text_equal(kind, "with terms"))
            queue->terms = PB_NEW(draft->arena, terms);
    }
    return number;
}

uint32_t draft_queue(struct draft *draft, const char *name)
{
    return tree_node(draft, "queue", name);
}

uint32_t draft_cohort(struct draft *draft, const char *name)
{
    return tree_node(draft, "cohort", name);
}

uint32_t draft_allotted_queue(struct draft *draft, const char *name)
{
    return tree_node(draft, "with allotment", name);
}

uint32_t draft_queue_on_terms(struct draft *draft, const char *name)
{
    return tree_node(draft, "with terms", name);
}

uint32_t draft_node(struct draft *draft, const char *name)
{
    uint32_t number;

    if (enter(draft, &draft->nodes, name, strlen(name), &number)) {
        pb_node *node = new_message(draft, &draft->nodes, number, PB_DESCRIPTOR(node));

        node->name = keep_name(draft->arena, name);
        node->missing = true;
    }
    return number;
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

uint32_t draft_share(struct draft *draft, struct table *table, const struct text *key,
                     void *message, struct arena_mark mark)
{
    uint32_t number;

    if (enter(draft, table, key->bytes, key->length, &number))
        table->entries.items[number].message = message;
    else
        arena_rewind(draft->arena, mark);
    return number;
}

/* A key spells resources out, as their numbers depend on the order of the input. */
static void spell_resources(const struct draft *draft, struct text *key, const uint32_t *resources,
                            size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct name *name = &draft->resources.keys.list.items[resources[i]];

        text_add_bytes(key, name->bytes, name->length + 1);
    }
    text_add_bytes(key, "", 1);
}

uint32_t draft_shape(struct draft *draft, pb_pod_shape *shape, struct arena_mark mark)
{
    struct text key = {.arena = draft->scratch};
    pb_pod_shape rest = *shape;
    pb_amounts weights;

    spell_resources(draft, &key, shape->resources, shape->n_resources);
    rest.n_resources = 0;
    if (shape->packing_weights != NULL) {
        weights = *shape->packing_weights;
        spell_resources(draft, &key, weights.resources, weights.n_resources);
        weights.n_resources = 0;
        rest.packing_weights = &weights;
    }

    const ProtobufCBinaryData packed = pb_pack(draft->scratch, &rest.base);
    text_add_bytes(&key, packed.data, packed.len);
    return draft_share(draft, &draft->shapes, &key, shape, mark);
}

pb_pod_shape *draft_copy_shape(struct draft *draft, uint32_t number)
{
    const pb_pod_shape *original = draft->shapes.entries.items[number].message;
    pb_pod_shape *shape = arena_copy(draft->arena, original, sizeof *shape);

    shape->resources = ARENA_ARRAY(draft->arena, uint32_t, shape->n_resources);
    shape->amounts = ARENA_ARRAY(draft->arena, int64_t, shape->n_amounts);
    for (size_t i = 0; i < shape->n_resources; i++) {
        shape->resources[i] = original->resources[i];
        shape->amounts[i] = original->amounts[i];
    }
    return shape;
}
