#include "replay/simulate/binder.h"

#include "base/text.h"
#include "model/labels.h"

struct binder_kind {
    const pb_pod_shape *shape;
    struct demand demand;
    VECTOR(uint32_t) nodes; /* that it may use, by name */
    uint64_t refused_in;    /* the last epoch in which it fitted nowhere */
};

struct room {
    int64_t *free; /* by resource */
    struct demand capacity;
    struct demand used;
};

struct binder {
    struct arena *arena;
    const struct stage *stage;
    enum node_choice choice;
    uint32_t pods_resource;
    struct room *rooms; /* by node */
    VECTOR(uint32_t) nodes_by_name;
    uint64_t epoch; /* each release starts one */
    struct names kind_keys;
    VECTOR(struct binder_kind *) kinds;
    struct text key;
};

struct flavors {
    VECTOR_OF(const pb_flavor *);
};

static void occupy(struct binder *binder, const struct binder_kind *kind, uint32_t node, int pods)
{
    struct room *room = &binder->rooms[node];

    room->free[binder->pods_resource] -= pods;
    for (size_t i = 0; i < kind->shape->n_amounts; i++)
        room->free[kind->shape->resources[i]] -= pods * kind->shape->amounts[i];
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        room->used.of[axis] += pods * kind->demand.of[axis];
}

static bool has_room(const struct binder *binder, const struct binder_kind *kind, uint32_t node)
{
    const int64_t *free = binder->rooms[node].free;

    for (size_t i = 0; i < kind->shape->n_amounts; i++) {
        if (kind->shape->amounts[i] > 0 &&
            kind->shape->amounts[i] > free[kind->shape->resources[i]])
            return false;
    }
    return free[binder->pods_resource] > 0;
}

static int compare_names(const void *left, const void *right, void *nodes)
{
    pb_node *const *items = nodes;

    return strcmp(items[*(const uint32_t *)left]->name, items[*(const uint32_t *)right]->name);
}

struct binder *binder_create(struct arena *arena, const struct stage *stage,
                             enum node_choice choice)
{
    const struct trace *trace = stage->trace;
    struct binder *binder = ARENA_NEW(arena, struct binder);

    *binder = (struct binder){
        .arena = arena,
        .stage = stage,
        .choice = choice,
        .pods_resource = names_find(&trace->resources, "pods"),
        .rooms = ARENA_ARRAY(arena, struct room, trace->nodes.count),
        .epoch = 1,
        .kind_keys = {.arena = arena},
        .key = {.arena = arena},
    };
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        const pb_amounts *allocatable = trace->nodes.items[node]->allocatable;
        struct room *room = &binder->rooms[node];

        room->capacity = trace_demand_of(trace, allocatable);
        room->free = ARENA_ARRAY(arena, int64_t, trace->resources.list.count);
        for (size_t i = 0; allocatable != NULL && i < allocatable->n_amounts; i++)
            room->free[allocatable->resources[i]] = allocatable->amounts[i];
        VECTOR_PUSH(arena, &binder->nodes_by_name, node);
    }
    VECTOR_SORT(&binder->nodes_by_name, compare_names, trace->nodes.items);

    /* One that overfills its node leaves it no room, and needs no more counting than that. */
    VECTOR_EACH (pod, &trace->bystanders) {
        const struct binder_kind *kind = binder_kind_of(binder, (*pod)->shape, NULL);

        if (has_room(binder, kind, (*pod)->node))
            occupy(binder, kind, (*pod)->node, 1);
        else
            binder->rooms[(*pod)->node].free[binder->pods_resource] = 0;
    }
    return binder;
}

/* Which nodes a pod may use */

static bool has_labels(const pb_node *node, pb_label *const *wanted, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *value = labels_get(node->labels, node->n_labels, wanted[i]->key);

        if (value == NULL || !text_equal(value, wanted[i]->value))
            return false;
    }
    return true;
}

static bool matches_term(const pb_node *node, const pb_selector *term)
{
    for (size_t i = 0; i < term->n_requirements; i++) {
        const pb_requirement *requirement = term->requirements[i];
        const char *value = requirement->on_name
                                ? node->name
                                : labels_get(node->labels, node->n_labels, requirement->key);

        if (!requirement_holds(requirement, value))
            return false;
    }
    return true;
}

static bool bars(const pb_taint *taint, const pb_pod_shape *shape, const struct flavors *flavors)
{
    bool is_tolerated = taint_is_tolerated(taint, shape->tolerations, shape->n_tolerations);

    VECTOR_EACH (flavor, flavors)
        is_tolerated |= taint_is_tolerated(taint, (*flavor)->tolerations, (*flavor)->n_tolerations);
    return taint_is_binding(taint) && !is_tolerated;
}

static bool may_use(const pb_node *node, const pb_pod_shape *shape, const struct flavors *flavors)
{
    bool has_affinity = shape->n_node_affinity == 0;

    for (size_t i = 0; i < shape->n_node_affinity; i++)
        has_affinity |= matches_term(node, shape->node_affinity[i]);
    for (size_t i = 0; i < node->n_taints; i++) {
        if (bars(node->taints[i], shape, flavors))
            return false;
    }
    VECTOR_EACH (flavor, flavors) {
        if (!has_labels(node, (*flavor)->node_labels, (*flavor)->n_node_labels))
            return false;
    }
    return has_affinity && !node->cordoned &&
           has_labels(node, shape->node_selector, shape->n_node_selector);
}

static struct binder_kind *new_kind(struct binder *binder, uint32_t shape,
                                    const pb_pod_set_grant *grant)
{
    const struct stage *stage = binder->stage;
    struct binder_kind *kind = ARENA_NEW(binder->arena, struct binder_kind);
    struct flavors flavors = {0};

    for (size_t i = 0; grant != NULL && i < grant->n_flavors; i++) {
        for (size_t k = 0; k < stage->scenery->n_flavors; k++) {
            if (text_equal(stage->scenery->flavors[k]->name, grant->flavors[i]->value))
                VECTOR_PUSH(binder->arena, &flavors, stage->scenery->flavors[k]);
        }
    }
    kind->shape = stage->trace->shapes.items[shape].whole;
    kind->demand = trace_demand_of_shape(stage->trace, kind->shape);
    VECTOR_EACH (node, &binder->nodes_by_name) {
        if (may_use(stage->trace->nodes.items[*node], kind->shape, &flavors))
            VECTOR_PUSH(binder->arena, &kind->nodes, *node);
    }
    return kind;
}

struct binder_kind *binder_kind_of(struct binder *binder, uint32_t shape,
                                   const pb_pod_set_grant *grant)
{
    bool is_new;

    binder->key.length = 0;
    text_add_bytes(&binder->key, &shape, sizeof shape);
    for (size_t i = 0; grant != NULL && i < grant->n_flavors; i++)
        text_add_bytes(&binder->key, grant->flavors[i]->value,
                       strlen(grant->flavors[i]->value) + 1);

    const uint32_t number =
        names_intern_bytes(&binder->kind_keys, binder->key.bytes, binder->key.length, &is_new);
    if (is_new)
        VECTOR_PUSH(binder->arena, &binder->kinds, new_kind(binder, shape, grant));
    return binder->kinds.items[number];
}

/* Which of them it gets */

/* With the pod on it. */
static double fullness(const struct room *room, const struct binder_kind *kind, enum axis axis)
{
    if (room->capacity.of[axis] == 0)
        return 1;
    return ((double)room->used.of[axis] + (double)kind->demand.of[axis]) /
           (double)room->capacity.of[axis];
}

static double score_of(const struct binder *binder, const struct binder_kind *kind, uint32_t node)
{
    const struct room *room = &binder->rooms[node];

    if (binder->choice == CHOOSE_FULLEST)
        return fullness(room, kind, binder->stage->trace->main_axis);
    return -fullness(room, kind, AXIS_CPU) - fullness(room, kind, AXIS_MEMORY);
}

uint32_t binder_take(struct binder *binder, struct binder_kind *kind)
{
    uint32_t best = NO_NAME;
    double best_score = 0;

    if (kind->refused_in == binder->epoch)
        return NO_NAME;
    VECTOR_EACH (node, &kind->nodes) {
        if (!has_room(binder, kind, *node))
            continue;

        const double score = score_of(binder, kind, *node);
        if (best == NO_NAME || score > best_score) {
            best = *node;
            best_score = score;
        }
    }
    if (best == NO_NAME)
        kind->refused_in = binder->epoch;
    else
        occupy(binder, kind, best, 1);
    return best;
}

void binder_release(struct binder *binder, const struct binder_kind *kind, uint32_t node)
{
    occupy(binder, kind, node, -1);
    binder->epoch++;
}
