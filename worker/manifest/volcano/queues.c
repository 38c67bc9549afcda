#include "manifest/kubernetes/amounts.h"
#include "manifest/kubernetes/labels.h"
#include "manifest/parents.h"
#include "manifest/spelling.h"
#include "manifest/volcano/parts.h"

#define HIERARCHY "volcano.sh/hierarchy"
#define HIERARCHY_WEIGHTS "volcano.sh/hierarchy-weights"
#define DEVICE_CLASS "deviceclass/"

enum {
    MOST_STEPS = 64
};

/* Amounts */

/* Returns whether the map has quota for DRA's devices. */
static bool warn_of_devices(struct object *object, const struct value *map)
{
    bool found = false;

    for (uint32_t i = 0; map != NULL && i < map->count; i++) {
        if (text_starts_with(map->items[i].key, DEVICE_CLASS) ||
            strstr(map->items[i].key, "." DEVICE_CLASS) != NULL) {
            object_warn_at(object, &map->items[i], WARN_DYNAMIC_RESOURCES, NULL);
            found = true;
        }
    }
    return found;
}

static pb_amounts *read_amounts(struct object *object, const struct value *map, const char *key)
{
    warn_of_devices(object, field_map(object, map, key));
    return field_amounts(object, map, key);
}

/* To Volcano, 0 of cpu or memory is no limit. */
static void drop_unlimited(const struct draft *draft, pb_amounts *capability)
{
    size_t kept = 0;

    for (size_t i = 0; i < capability->n_resources; i++) {
        const char *resource = names_text(&draft->resources.keys, capability->resources[i]);

        if (capability->amounts[i] == 0 && words_include("cpu memory", resource))
            continue;
        capability->resources[kept] = capability->resources[i];
        capability->amounts[kept++] = capability->amounts[i];
    }
    capability->n_resources = capability->n_amounts = kept;
}

static void read_quotas(struct object *object, const struct value *spec, pb_allotment *allotment)
{
    const struct value *guarantee = field_map(object, spec, "guarantee");

    if (!warn_of_devices(object, guarantee))
        spelling_check(object, guarantee, "resource");
    allotment->guarantee = read_amounts(object, guarantee, "resource");
    allotment->deserved = read_amounts(object, spec, "deserved");
    allotment->capability = read_amounts(object, spec, "capability");
    if (allotment->capability != NULL)
        drop_unlimited(object->draft, allotment->capability);
}

/* Hierarchical DRF */

static size_t count_steps(const char *path)
{
    size_t count = 1;

    for (; *path != '\0'; path++)
        count += *path == '/';
    return count;
}

static double read_step_weight(struct object *object, const char *text)
{
    struct quantity weight;

    if (text == NULL)
        return 1;
    if (!quantity_parse(text, &weight)) {
        object_refuse(object, object_marks(object, "annotations"), HIERARCHY_WEIGHTS,
                      "\"%.100s\" is no number", text);
        return 1;
    }
    return quantity_to_double(weight) < 1 ? 1 : quantity_to_double(weight);
}

static void read_path(struct object *object, pb_allotment *allotment)
{
    struct arena *arena = object->draft->arena;
    const struct value *annotations = object_marks(object, "annotations");
    const char *path = object_annotation(object, HIERARCHY);
    const char *weights = object_annotation(object, HIERARCHY_WEIGHTS);
    const bool has_root = text_equal(path, "root") || text_starts_with(path, "root/");
    const size_t count = count_steps(path) + !has_root;

    spelling_check_some(object, annotations, HIERARCHY " " HIERARCHY_WEIGHTS);
    if (*path == '\0')
        return;
    if (count > MOST_STEPS) {
        object_refuse(object, annotations, HIERARCHY, "has more than the limit of %d steps",
                      MOST_STEPS);
        return;
    }
    if (*weights != '\0' && count_steps(weights) != count_steps(path))
        object_refuse(object, annotations, HIERARCHY_WEIGHTS,
                      "needs one weight for each of the %zu steps of %.100s", count_steps(path),
                      path);

    char *steps_left = arena_printf(arena, "%s%s", has_root ? "" : "root/", path);
    char *weights_left = *weights == '\0' ? NULL
                                          : arena_printf(object->draft->scratch, "%s%s",
                                                         has_root ? "" : "1/", weights);
    allotment->n_path = allotment->n_path_weights = count;
    allotment->path = ARENA_ARRAY(arena, char *, count);
    allotment->path_weights = ARENA_ARRAY(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        allotment->path[i] = strsep(&steps_left, "/");
        allotment->path_weights[i] = read_step_weight(object, strsep(&weights_left, "/"));
    }
}

/* The queue itself */

static pb_node_groups *read_node_groups(struct object *object, const struct value *affinity)
{
    if (affinity == NULL)
        return NULL;

    const struct value *towards = field_map(object, affinity, "nodeGroupAffinity");
    const struct value *away = field_map(object, affinity, "nodeGroupAntiAffinity");
    pb_node_groups *groups = PB_NEW(object->draft->arena, node_groups);

    spelling_check(object, affinity, "nodeGroupAffinity nodeGroupAntiAffinity");
    spelling_check(object, towards, AFFINITY_REQUIRED " " AFFINITY_PREFERRED);
    spelling_check(object, away, AFFINITY_REQUIRED " " AFFINITY_PREFERRED);
    groups->required = field_strings(object, towards, AFFINITY_REQUIRED, &groups->n_required);
    groups->preferred = field_strings(object, towards, AFFINITY_PREFERRED, &groups->n_preferred);
    groups->forbidden = field_strings(object, away, AFFINITY_REQUIRED, &groups->n_forbidden);
    groups->avoided = field_strings(object, away, AFFINITY_PREFERRED, &groups->n_avoided);
    return groups;
}

static void read_parent(struct object *object, const struct value *spec, uint32_t number)
{
    struct draft *draft = object->draft;
    const char *name = field_name(object, spec, "parent");

    if (text_equal(object->name, "root"))
        return;

    const uint32_t parent = draft_allotted_queue(draft, *name != '\0' ? name : "root");
    PB_SET(draft_queue_at(draft, number), parent, parent);
    if (*name != '\0')
        draft->queues.entries.items[number].parent_line = value_get(spec, "parent")->line;
}

void volcano_read_queue(struct object *object)
{
    struct draft *draft = object->draft;
    const struct value *spec = field_map(object, object->root, "spec");
    const char *state = field_string(object, field_map(object, object->root, "status"), "state");
    const int32_t weight = field_int32(object, spec, "weight", 0, 1);
    const uint32_t number = draft_allotted_queue(draft, object->name);
    pb_queue *queue = object_define(object, &draft->queues, number);

    roster_of(draft)->has_volcano = true;
    if (queue == NULL)
        return;
    spelling_check(object, spec,
                   "weight capability deserved guarantee priority reclaimable parent affinity "
                   "dequeueStrategy extendClusters type");
    queue->missing = false;
    queue->stopped = *state != '\0' && !text_equal(state, "Open");
    if (weight > 1)
        PB_SET(queue, weight, weight);
    read_parent(object, spec, number);

    pb_allotment *allotment = queue->allotment;
    allotment->priority = field_int32(object, spec, "priority", INT32_MIN, 0);
    allotment->unreclaimable = !field_bool(object, spec, "reclaimable", true);
    allotment->created_ms = field_time_ms(object, object->metadata, "creationTimestamp");
    allotment->node_groups = read_node_groups(object, field_map(object, spec, "affinity"));
    read_quotas(object, spec, allotment);
    read_path(object, allotment);
}

/* The end of the input */

static void add_built_in(struct draft *draft)
{
    const uint32_t root = draft_allotted_queue(draft, "root");
    pb_queue *standard = draft_queue_at(draft, draft_allotted_queue(draft, "default"));

    if (draft_queue_at(draft, root)->missing)
        draft_queue_at(draft, root)->allotment->unreclaimable = true;
    if (standard->missing)
        PB_SET(standard, parent, root);
    draft_queue_at(draft, root)->missing = standard->missing = false;
}

void volcano_finish_queues(struct draft *draft)
{
    static const struct referent parents = {"Queue", "MissingQueue",
                                            "a policy with hierarchical capacity admits nothing"};

    add_built_in(draft);
    for (uint32_t i = 0; i < draft->queues.entries.count; i++) {
        if (draft_queue_at(draft, i)->allotment != NULL)
            parents_require(draft, i, &parents);
    }
}
