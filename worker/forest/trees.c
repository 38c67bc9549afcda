/* From a list of nodes, in any order, to trees. */
#include "base/text.h"
#include "forest/forest.h"

struct node_specs {
    VECTOR_OF(const pb_forest_node *);
};

static int check_amounts(const char *field, const pb_forest_amounts *message,
                         struct berth_error *err)
{
    const struct forest_amounts amounts = forest_amounts_of(message);

    for (int i = 0; i < FOREST_RESOURCE_COUNT; i++) {
        if (amounts.of[i] < 0)
            return error_set(err, BERTH_INVALID_ARGUMENT, "%s: %s is negative", field,
                             forest_resources[i]);
    }
    return BERTH_OK;
}

int forest_check_request(struct arena *arena, const pb_forest_amounts *demand,
                         pb_label *const *labels, size_t count, struct berth_error *err)
{
    const struct arena_mark mark = arena_mark(arena);
    struct names keys = {.arena = arena};
    size_t distinct = 0;

    while (distinct < count && names_intern(&keys, labels[distinct]->key, NULL) == distinct)
        distinct++;
    arena_rewind(arena, mark);
    if (distinct < count)
        return error_set(err, BERTH_INVALID_ARGUMENT, "labels: the key \"%.100s\" is there twice",
                         labels[distinct]->key);
    return check_amounts("demand", demand, err);
}

static int compare_specs(const void *left, const void *right, void *unused)
{
    const pb_forest_node *a = *(const pb_forest_node *const *)left;
    const pb_forest_node *b = *(const pb_forest_node *const *)right;
    const int order = strcmp(a->tree, b->tree);

    (void)unused;
    return order != 0 ? order : strcmp(a->name, b->name);
}

static int check_specs(const struct node_specs *sorted, struct berth_error *err)
{
    VECTOR_EACH (spec, sorted) {
        if ((*spec)->tree[0] == '\0' || (*spec)->name[0] == '\0')
            return error_set(err, BERTH_INVALID_ARGUMENT, "a quota node needs a tree and a name");
        if (spec != sorted->items && compare_specs(spec - 1, spec, NULL) == 0)
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "the tree %.253s has the node \"%.253s\" twice", (*spec)->tree,
                             (*spec)->name);
        TRY(check_amounts("quota", (*spec)->quota, err));
    }
    return BERTH_OK;
}

/* Enters the node, and all below it, in its tree. */
static int plant(struct arena *arena, struct forest_tree *tree, struct forest_node *node,
                 struct berth_error *err)
{
    node->depth = node->parent != NULL ? node->parent->depth + 1 : 0;
    if (node->depth >= FOREST_LEVEL_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the tree %.253s has more than the limit of %d levels", tree->name,
                         FOREST_LEVEL_LIMIT);
    node->tree = tree;
    node->index = names_intern(&tree->node_names, node->spec->name, NULL);
    VECTOR_PUSH(arena, &tree->nodes, node);
    VECTOR_EACH (child, &node->children)
        TRY(plant(arena, tree, *child, err));
    node->end = (uint32_t)tree->nodes.count;
    return BERTH_OK;
}

/* specs are those of one tree, sorted by name. */
static int add_tree(struct forest *forest, const pb_forest_node *const *specs, size_t count,
                    struct berth_error *err)
{
    struct arena *arena = forest->arena;
    struct forest_tree *tree = ARENA_NEW(arena, struct forest_tree);
    struct forest_node *nodes = ARENA_ARRAY(arena, struct forest_node, count);
    struct names names = {.arena = arena};
    struct forest_node *root = NULL;

    *tree = (struct forest_tree){specs[0]->tree, (uint32_t)forest->trees.count,
                                 .node_names = {.arena = arena}};
    VECTOR_PUSH(arena, &forest->trees, tree);
    for (size_t i = 0; i < count; i++)
        names_intern(&names, specs[i]->name, NULL);
    for (size_t i = 0; i < count; i++) {
        const uint32_t parent = names_find(&names, specs[i]->parent);
        struct forest_node *node = &nodes[i];

        node->spec = specs[i];
        node->quota = forest_amounts_of(specs[i]->quota);
        TAILQ_INIT(&node->seated);
        if (parent != NO_NAME) {
            node->parent = &nodes[parent];
            VECTOR_PUSH(arena, &node->parent->children, node);
        } else if (specs[i]->parent[0] == '\0' && root == NULL) {
            root = node;
        }
    }
    if (root != NULL)
        TRY(plant(arena, tree, root, err));
    for (size_t i = 0; i < count; i++) {
        if (nodes[i].tree == NULL)
            VECTOR_PUSH(arena, &forest->dangling, specs[i]);
    }
    return BERTH_OK;
}

int forest_build(struct arena *arena, pb_forest_node *const *nodes, size_t count,
                 struct forest **out, struct berth_error *err)
{
    struct forest *forest = ARENA_NEW(arena, struct forest);
    struct node_specs specs = {0};

    forest->arena = arena;
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(arena, &specs, nodes[i]);
    VECTOR_SORT(&specs, compare_specs, NULL);
    TRY(check_specs(&specs, err));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && text_equal(specs.items[end]->tree, specs.items[first]->tree))
            end++;
        if (forest->trees.count == FOREST_TREE_LIMIT)
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "there are more than the limit of %d quota trees", FOREST_TREE_LIMIT);
        TRY(add_tree(forest, specs.items + first, end - first, err));
    }
    *out = forest;
    return BERTH_OK;
}

const char *forest_why_dangling(const struct forest *forest, const pb_forest_node *node)
{
    const struct forest_tree *tree = forest_find_tree(forest, node->tree);

    if (node->parent[0] == '\0')
        return arena_printf(forest->arena, "%s is a second root of the tree %s, beside %s",
                            node->name, tree->name, tree->nodes.items[0]->spec->name);
    return arena_printf(forest->arena,
                        "%s hangs under \"%s\", which is missing from the tree %s or does not lead "
                        "to its root",
                        node->name, node->parent, tree->name);
}

const struct forest_tree *forest_find_tree(const struct forest *forest, const char *name)
{
    VECTOR_EACH (tree, &forest->trees) {
        if (text_equal((*tree)->name, name))
            return *tree;
    }
    return NULL;
}

struct forest_node *forest_find_node(const struct forest_tree *tree, const char *name)
{
    const uint32_t index = names_find(&tree->node_names, name);

    return index != NO_NAME ? tree->nodes.items[index] : NULL;
}
