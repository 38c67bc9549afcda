#include "manifest/kubernetes/classes.h"

#include "base/text.h"
#include "manifest/spelling.h"

/* Returns the message of the entry, which is `size` zeroed bytes when it is new. */
static void *class_entry(struct draft *draft, const char *kind, const char *name, size_t size)
{
    const uint32_t number = table_enter(draft, &draft->classes, kind, name);
    struct entry *entry = &draft->classes.entries.items[number];

    if (entry->message == NULL)
        entry->message = arena_alloc(draft->index, 1, size);
    return entry->message;
}

/* Returns false for a duplicate. */
static bool define(struct object *object)
{
    struct draft *draft = object->draft;
    const char *name = object->namespace == NULL
                           ? object->name
                           : arena_printf(draft->scratch, "%s/%s", object->namespace, object->name);
    const uint32_t number = table_enter(draft, &draft->classes, object->kind, name);
    const bool is_new = draft->classes.entries.items[number].defined.file == NULL;

    object_define(object, &draft->classes, number);
    return is_new;
}

/* LimitRange */

struct limit_item {
    const char *from; /* the name of its LimitRange */
    size_t position;
    bool is_for_pods;
    struct limit_range range;
};

struct namespace_limits {
    VECTOR(struct limit_item) items;
    struct limit_ranges *summary; /* made when first asked for */
};

#define NAMESPACE_LIMITS "the LimitRanges of"

static struct limit_range read_range(struct object *object, const struct value *map)
{
    struct limit_range range;

    range.min = field_resources(object, map, "min");
    range.max = field_resources(object, map, "max");
    range.default_limits = field_resources(object, map, "default");
    range.default_requests = field_resources(object, map, "defaultRequest");
    return range;
}

/* The API server does this when a range for containers is created. */
static void fill_in_defaults(struct arena *arena, struct limit_range *range)
{
    range->default_limits = resources_merge(arena, range->default_limits, range->max, MERGE_FIRST);
    range->default_requests = resources_merge(
        arena, range->default_requests,
        resources_merge(arena, range->default_limits, range->min, MERGE_FIRST), MERGE_FIRST);
}

void limit_range_read(struct object *object)
{
    struct draft *draft = object->draft;
    const struct value *spec = field_map(object, object->root, "spec");
    const struct value *list = field_list(object, spec, "limits", VALUE_MAP);

    if (!define(object))
        return;
    spelling_check(object, spec, "limits");

    struct namespace_limits *limits =
        class_entry(draft, NAMESPACE_LIMITS, object->namespace, sizeof *limits);
    const char *from = arena_strdup(draft->index, object->name);
    for (uint32_t i = 0; i < list->count; i++) {
        const struct value *map = &list->items[i];
        const char *type = field_string(object, map, "type");

        spelling_check(object, map, "type min max default defaultRequest maxLimitRequestRatio");
        field_require(object, map, "type");
        if (!words_include("Container Pod", type))
            continue;

        struct limit_item item = {from, i, text_equal(type, "Pod"), read_range(object, map)};
        if (!item.is_for_pods)
            fill_in_defaults(draft->index, &item.range);
        VECTOR_PUSH(draft->index, &limits->items, item);
    }
}

static int compare_items(const void *left, const void *right, void *context)
{
    const struct limit_item *a = left;
    const struct limit_item *b = right;
    const int order = strcmp(a->from, b->from);

    (void)context;
    return order != 0 ? order : COMPARE(a->position, b->position);
}

static void narrow(struct arena *arena, struct limit_range *range, const struct limit_range *by)
{
    range->min = resources_merge(arena, range->min, by->min, MERGE_MOST);
    range->max = resources_merge(arena, range->max, by->max, MERGE_LEAST);
    range->default_limits =
        resources_merge(arena, range->default_limits, by->default_limits, MERGE_FIRST);
    range->default_requests =
        resources_merge(arena, range->default_requests, by->default_requests, MERGE_FIRST);
}

const struct limit_ranges *limit_ranges_of(struct draft *draft, const char *namespace)
{
    static const struct limit_ranges none;
    struct namespace_limits *limits =
        table_find(draft, &draft->classes, NAMESPACE_LIMITS, namespace);

    if (limits == NULL)
        return &none;
    if (limits->summary == NULL) {
        limits->summary = ARENA_NEW(draft->index, struct limit_ranges);
        VECTOR_SORT(&limits->items, compare_items, NULL);
        VECTOR_EACH (item, &limits->items)
            narrow(draft->index,
                   item->is_for_pods ? &limits->summary->pod : &limits->summary->container,
                   &item->range);
    }
    return limits->summary;
}

/* RuntimeClass */

void runtime_class_read(struct object *object)
{
    const struct value *map = field_map(object, object->root, "overhead");

    if (!define(object))
        return;
    spelling_check_some(object, object->root, "overhead");
    spelling_check(object, map, "podFixed");

    struct resource_list *overhead =
        class_entry(object->draft, object->kind, object->name, sizeof *overhead);
    *overhead = field_resources(object, map, "podFixed");
}

struct resource_list runtime_class_overhead(struct draft *draft, const char *name)
{
    const struct resource_list *overhead = table_find(draft, &draft->classes, "RuntimeClass", name);

    return overhead != NULL ? *overhead : (struct resource_list){0};
}

/* Priority classes */

bool field_never_preempts(struct object *object, const struct value *map)
{
    static const struct choice policies[] = {{"PreemptLowerPriority", false}, {"Never", true}, {0}};

    return field_choice(object, map, "preemptionPolicy", policies);
}

static void set_class(struct object *object, const char *name, struct priority_class class)
{
    *(struct priority_class *)class_entry(object->draft, object->kind, name, sizeof class) = class;
}

/* Of several defaults the lowest counts. */
static bool is_lower(struct priority_class class, const struct priority_class *other)
{
    if (other == NULL)
        return true;
    return class.value != other->value ? class.value < other->value : class.never_preempts;
}

void priority_class_read(struct object *object)
{
    struct draft *draft = object->draft;
    struct priority_class class;

    class.value = field_int32(object, object->root, "value", INT32_MIN, 0);
    class.never_preempts = field_never_preempts(object, object->root);
    if (!define(object))
        return;
    spelling_check(object, object->root,
                   "apiVersion kind metadata value description globalDefault preemptionPolicy");
    set_class(object, object->name, class);
    if (field_bool(object, object->root, "globalDefault", false) &&
        is_lower(class, table_find(draft, &draft->classes, object->kind, "")))
        set_class(object, "", class);
}

const struct priority_class *pod_priority_class(struct draft *draft, const char *name)
{
    static const struct {
        const char *name;
        struct priority_class class;
    } in_every_cluster[] = {
        {"system-cluster-critical", {2000000000}},
        {"system-node-critical", {2000001000}},
    };
    const struct priority_class *class = table_find(draft, &draft->classes, "PriorityClass", name);

    for (size_t i = 0; class == NULL && i < COUNT_OF(in_every_cluster); i++) {
        if (text_equal(name, in_every_cluster[i].name))
            class = &in_every_cluster[i].class;
    }
    return class;
}

bool priority_class_find(struct draft *draft, const char *kind, const char *name, int32_t *value)
{
    const bool is_for_pods = text_equal(kind, "PriorityClass");
    const struct priority_class *class = is_for_pods
                                             ? pod_priority_class(draft, name)
                                             : table_find(draft, &draft->classes, kind, name);

    if (class == NULL && (!is_for_pods || *name != '\0'))
        return false;
    *value = class != NULL ? class->value : 0;
    return true;
}
