/* QuotaSubtrees. Each hangs some nodes under one parent; an entry's `origin` is where it does so.
 */
#include "forest/describe.h"
#include "manifest/mcad/mcad.h"
#include "manifest/spelling.h"

#define RESOURCES "cpu memory nvidia.com/gpu"

static void advise_of_omissions(struct object *object, const struct value *child,
                                const struct value *requests)
{
    struct draft *draft = object->draft;

    for (int i = FOREST_CPU; i <= FOREST_MEMORY; i++) {
        if (draft->problems.findings == NULL || value_get(requests, forest_resources[i]) != NULL)
            continue;

        struct problem problem = object_locate(object, child, "quotas");
        problem.what = arena_printf(
            draft->scratch, "has no %s; an absent quota is 0, not unlimited", forest_resources[i]);
        problems_advise(&draft->problems, draft->scratch, "MissingLimit", &problem);
    }
}

static void read_quotas(struct object *object, const struct value *child, pb_forest_node *node)
{
    const struct value *quotas = field_map(object, child, "quotas");
    const struct value *requests = field_map(object, quotas, "requests");
    struct forest_amounts amounts;

    spelling_check(object, quotas, "requests hardLimit disabled");
    spelling_check(object, requests, RESOURCES);
    for (int i = 0; i < FOREST_RESOURCE_COUNT; i++) {
        const char *resource = forest_resources[i];

        amounts.of[i] =
            quantity_to_amount(scalar_quantity(object, value_get(requests, resource)), resource);
    }
    node->quota = forest_amounts_message(object->draft->arena, amounts);
    node->hard = field_bool(object, quotas, "hardLimit", false);
    advise_of_omissions(object, child, requests);
}

static void read_child(struct object *object, const struct value *child, const char *tree,
                       const char *parent)
{
    struct draft *draft = object->draft;

    spelling_check(object, child, "name namespace path quotas");
    if (!field_require(object, child, "name"))
        return;

    const char *name = field_name(object, child, "name");
    if (name[0] == '\0')
        return;

    const uint32_t number = table_enter(draft, &draft->forest, tree, name);
    struct entry *entry = &draft->forest.entries.items[number];
    if (entry->message != NULL) {
        object_refuse(object, child, "name", "the tree %s has the node %s already, at %s:%u", tree,
                      name, entry->defined.file, entry->defined.line);
        return;
    }

    pb_forest_node *node = PB_NEW(draft->arena, forest_node);
    node->tree = object_keep(object, tree);
    node->name = object_keep(object, name);
    node->parent = object_keep(object, parent);
    read_quotas(object, child, node);

    struct problem origin = object_locate_name(object);
    origin.place.line = value_get(child, "name")->line;
    origin = problem_copy(draft->index, &origin);
    entry->message = node;
    entry->defined = origin.place;
    entry->origin = arena_copy(draft->index, &origin, sizeof origin);
}

void mcad_read_subtree(struct object *object)
{
    const char *tree = field_name(object, field_map(object, object->metadata, "labels"), "tree");
    const struct value *spec = field_map(object, object->root, "spec");
    const struct value *children = field_list(object, spec, "children", VALUE_MAP);
    const char *parent = field_name(object, spec, "parent");

    spelling_check(object, spec, "parent parentNamespace children");
    if (tree[0] == '\0') {
        object_warn_at(object, NULL, WARN_MISSING_TREE, NULL);
        return;
    }
    for (uint32_t i = 0; i < children->count; i++)
        read_child(object, &children->items[i], tree, text_equal(parent, "nil") ? "" : parent);
}

static void check_leaves(struct draft *draft, const struct forest *forest,
                         const struct entry *entry, const pb_wrapper *wrapper)
{
    const struct consumer *consumer =
        forest_new_consumer(forest, (struct consumer){0}, wrapper->labels, wrapper->n_labels);
    const struct seat *stray = forest_find_stray(forest, consumer);
    struct problem problem = *entry->origin;

    if (stray == NULL)
        return;
    problem.field = "metadata.labels";
    problem.what = forest_describe_stray(forest, stray);
    problems_note(&draft->problems, draft->scratch,
                  stray->leaf == NULL ? "MissingQueue" : "InnerQueue", &problem);
}

static void finish_wrappers(struct draft *draft, const struct forest *forest)
{
    VECTOR_EACH (entry, &draft->workloads.entries) {
        const pb_wrapper *wrapper = forest_wrapper_of(entry->message);

        if (wrapper == NULL)
            continue;
        if (draft->dialect == NULL)
            draft->dialect = FOREST_DIALECT;
        if (draft->problems.findings != NULL)
            check_leaves(draft, forest, entry, wrapper);
    }
}

void mcad_finish_trees(struct draft *draft)
{
    const struct arena_mark mark = arena_mark(draft->scratch);
    const size_t count = draft->forest.entries.count;
    pb_forest_node **nodes = ARENA_ARRAY(draft->scratch, pb_forest_node *, count);
    struct forest *forest;
    struct berth_error err;

    if (draft->dialect == NULL && count > 0)
        draft->dialect = FOREST_DIALECT;
    for (size_t i = 0; i < count; i++)
        nodes[i] = draft->forest.entries.items[i].message;
    if (forest_build(draft->scratch, nodes, count, &forest, &err) != BERTH_OK) {
        const struct problem past_limit = {draft->forest.entries.items[0].defined,
                                           .what = err.message};

        problems_report(&draft->problems, draft->scratch, &past_limit);
        draft->forest = (struct table){0};
        return;
    }
    VECTOR_EACH (node, &forest->dangling) {
        const uint32_t number = table_enter(draft, &draft->forest, (*node)->tree, (*node)->name);
        struct problem problem = *draft->forest.entries.items[number].origin;

        problem.warning = WARN_DANGLING_NODE;
        problem.what = forest_why_dangling(forest, *node);
        problems_report(&draft->problems, draft->scratch, &problem);
    }
    finish_wrappers(draft, forest);
    arena_rewind(draft->scratch, mark);
}
