#include "replay/collage.h"

/* One table. The ground's objects get their keys only when one is looked for, so laying a queue
 * over a cluster does not pay for its pods. */
struct shelf {
    VECTOR(void *) objects;
    size_t keyed; /* so many of the objects have their keys entered */
    struct names keys;
    VECTOR(uint32_t) index_by_key; /* the ground may have equal shapes */
};

struct collage {
    struct arena *arena;
    const pb_snapshot *ground;
    struct shelf shelves[TABLE_COUNT];
};

struct collage_source {
    struct collage *collage;
    struct arena *scratch;
    const pb_snapshot *snapshot;
    uint32_t *mentioned[TABLE_COUNT]; /* by the source's index: the collage's plus 1, or 0 */
};

struct collage *collage_create(struct arena *arena, const pb_snapshot *ground)
{
    struct collage *collage = ARENA_NEW(arena, struct collage);

    collage->arena = arena;
    collage->ground = ground;
    for (enum snapshot_table table = 0; table < TABLE_COUNT; table++) {
        struct shelf *shelf = &collage->shelves[table];

        shelf->keys.arena = arena;
        for (size_t i = 0; i < snapshot_count(ground, table); i++)
            VECTOR_PUSH(arena, &shelf->objects, snapshot_object(ground, table, i));
    }
    return collage;
}

pb_snapshot *collage_snapshot(const struct collage *collage)
{
    pb_snapshot *snapshot = arena_copy(collage->arena, collage->ground, sizeof *snapshot);

    for (enum snapshot_table table = 0; table < TABLE_COUNT; table++)
        snapshot_set_table(snapshot, table, collage->shelves[table].objects.items,
                           collage->shelves[table].objects.count);
    return snapshot;
}

struct collage_source *collage_open(struct collage *collage, struct arena *scratch,
                                    const pb_snapshot *snapshot)
{
    struct collage_source *source = ARENA_NEW(scratch, struct collage_source);

    *source = (struct collage_source){collage, scratch, snapshot};
    for (enum snapshot_table table = 0; table < TABLE_COUNT; table++)
        source->mentioned[table] = ARENA_ARRAY(scratch, uint32_t, snapshot_count(snapshot, table));
    return source;
}

bool object_is_missing(enum snapshot_table table, const void *object)
{
    switch (table) {
    case TABLE_FLAVORS:
        return ((const pb_flavor *)object)->missing;
    case TABLE_QUEUES:
        return ((const pb_queue *)object)->missing;
    case TABLE_LOCAL_QUEUES:
        return ((const pb_local_queue *)object)->missing;
    case TABLE_NODES:
        return ((const pb_node *)object)->missing;
    default:
        return false;
    }
}

/* Keys */

/* A name, and what it is unique within. */
struct scoped_name {
    const char *scope;
    const char *name;
};

static const char *kind_of_queue(const pb_queue *queue)
{
    if (queue->allotment != NULL)
        return "with allotment";
    if (queue->terms != NULL)
        return "with terms";
    return queue->cohort ? "cohort" : "queue";
}

#define UNSCOPED(type) ((struct scoped_name){"", ((const type *)object)->name})
#define IN_NAMESPACE(type)                                                             \
    ((struct scoped_name){owner->namespaces[((const type *)object)->namespace_]->name, \
                          ((const type *)object)->name})

static struct scoped_name name_of(const pb_snapshot *owner, enum snapshot_table table,
                                  const void *object)
{
    switch (table) {
    case TABLE_FLAVORS:
        return UNSCOPED(pb_flavor);
    case TABLE_NAMESPACES:
        return UNSCOPED(pb_namespace);
    case TABLE_NODES:
        return UNSCOPED(pb_node);
    case TABLE_LOCAL_QUEUES:
        return IN_NAMESPACE(pb_local_queue);
    case TABLE_WORKLOADS:
        return IN_NAMESPACE(pb_workload);
    case TABLE_PODS:
        return IN_NAMESPACE(pb_pod);
    case TABLE_DISRUPTION_BUDGETS:
        return IN_NAMESPACE(pb_disruption_budget);
    case TABLE_NAMESPACE_QUOTAS:
        return IN_NAMESPACE(pb_namespace_quota);
    case TABLE_QUEUES:
        return (struct scoped_name){kind_of_queue(object), ((const pb_queue *)object)->name};
    case TABLE_FOREST:
        return (struct scoped_name){((const pb_forest_node *)object)->tree,
                                    ((const pb_forest_node *)object)->name};
    default:
        BERTH_ASSERT(table == TABLE_RESOURCES);
        return (struct scoped_name){"", object};
    }
}

static bool is_nameless(enum snapshot_table table)
{
    return table == TABLE_SHAPES || table == TABLE_LABEL_SETS;
}

/* A nameless object must have the collage's indexes, which are part of its key. */
static ProtobufCBinaryData key_of(struct arena *arena, const pb_snapshot *owner,
                                  enum snapshot_table table, const void *object)
{
    if (is_nameless(table))
        return pb_pack(arena, object);

    const struct scoped_name name = name_of(owner, table, object);
    char *key = arena_alloc(arena, strlen(name.scope) + strlen(name.name) + 2, 1);
    const char *end = stpcpy(stpcpy(key, name.scope) + 1, name.name);
    return (ProtobufCBinaryData){(size_t)(end - key), (uint8_t *)key};
}

static void enter_key(struct arena *arena, struct shelf *shelf, ProtobufCBinaryData key)
{
    bool is_new;

    names_intern_bytes(&shelf->keys, key.data, key.len, &is_new);
    if (is_new)
        VECTOR_PUSH(arena, &shelf->index_by_key, (uint32_t)shelf->keyed);
    shelf->keyed++;
}

static uint32_t find_key(const struct collage_source *source, enum snapshot_table table,
                         ProtobufCBinaryData key)
{
    struct collage *collage = source->collage;
    struct shelf *shelf = &collage->shelves[table];

    while (shelf->keyed < shelf->objects.count)
        enter_key(
            collage->arena, shelf,
            key_of(source->scratch, collage->ground, table, shelf->objects.items[shelf->keyed]));

    const uint32_t number = names_find_bytes(&shelf->keys, key.data, key.len);
    return number < shelf->index_by_key.count ? shelf->index_by_key.items[number] : NO_NAME;
}

/* Taking */

/* This recurs only up a queue's ancestors, of which a valid snapshot has few. */
static uint32_t mention(void *source, enum snapshot_table table, uint32_t index)
{
    return collage_mention(source, table, index);
}

static void *translate_into(struct arena *arena, struct collage_source *source,
                            enum snapshot_table table, const void *object)
{
    if (table == TABLE_RESOURCES)
        return arena_strdup(arena, object);

    void *copy = pb_copy(arena, object);
    object_renumber(table, copy, &(struct renumbering){mention, source});
    return copy;
}

void *collage_translate(struct collage_source *source, enum snapshot_table table,
                        const ProtobufCMessage *object)
{
    return translate_into(source->collage->arena, source, table, object);
}

static ProtobufCBinaryData key_in_source(struct collage_source *source, enum snapshot_table table,
                                         uint32_t index)
{
    const void *object = snapshot_object(source->snapshot, table, index);

    if (is_nameless(table))
        object = translate_into(source->scratch, source, table, object);
    return key_of(source->scratch, source->snapshot, table, object);
}

uint32_t collage_find(struct collage_source *source, enum snapshot_table table, uint32_t index)
{
    return find_key(source, table, key_in_source(source, table, index));
}

bool collage_has_equal(struct collage_source *source, enum snapshot_table table, uint32_t index)
{
    const void *object = snapshot_object(source->snapshot, table, index);
    const uint32_t place = collage_find(source, table, index);

    if (place == NO_NAME || table == TABLE_RESOURCES)
        return place != NO_NAME;

    const void *translated = translate_into(source->scratch, source, table, object);
    return pb_equal(source->scratch, translated,
                    source->collage->shelves[table].objects.items[place]);
}

uint32_t collage_put(struct collage_source *source, enum snapshot_table table, uint32_t index)
{
    struct arena *arena = source->collage->arena;
    struct shelf *shelf = &source->collage->shelves[table];
    const void *object = snapshot_object(source->snapshot, table, index);
    void *copy = translate_into(arena, source, table, object);
    const ProtobufCBinaryData key = key_in_source(source, table, index);
    uint32_t place = find_key(source, table, key);

    if (place == NO_NAME) {
        place = (uint32_t)shelf->objects.count;
        VECTOR_PUSH(arena, &shelf->objects, copy);
        enter_key(arena, shelf, key);
    }
    shelf->objects.items[place] = copy;
    source->mentioned[table][index] = place + 1;
    return place;
}

uint32_t collage_mention(struct collage_source *source, enum snapshot_table table, uint32_t index)
{
    if (source->mentioned[table][index] != 0)
        return source->mentioned[table][index] - 1;

    const uint32_t place = collage_find(source, table, index);
    if (place == NO_NAME)
        return collage_put(source, table, index);
    if (object_is_missing(table, source->collage->shelves[table].objects.items[place]) &&
        !object_is_missing(table, snapshot_object(source->snapshot, table, index)))
        return collage_put(source, table, index);
    source->mentioned[table][index] = place + 1;
    return place;
}
