#include "model/node_index.h"

#include "base/text.h"
#include "model/labels.h"

struct image_copy {
    uint32_t node;
    double bytes;
};

struct image_copies {
    VECTOR_OF(struct image_copy);
};

struct node_index {
    struct cluster *cluster;
    struct arena *arena;
    size_t word_count;
    struct names keys;
    VECTOR(struct label_column *) columns; /* numbered like keys */
    VECTOR(struct shape_fit *) fits;       /* by the kinds' shape_index; NULL until needed */
    struct names rules;                    /* see compile_rules() */
    VECTOR(struct shape_fit) by_rules;     /* numbered like rules */
    VECTOR(const struct node *) tainted;
    struct names images;
    VECTOR(struct image_copies) copies; /* numbered like images */
    struct node_set term;               /* scratch */
    bool *domain_holds;                 /* scratch */
};

static struct node_set new_set(const struct node_index *index)
{
    return (struct node_set){ARENA_ARRAY(index->arena, uint64_t, index->word_count)};
}

static void fill(const struct node_index *index, struct node_set set, int byte)
{
    memset(set.words, byte, index->word_count * sizeof *set.words);
}

static void remove_node(struct node_set set, const struct node *node)
{
    set.words[node->index / 64] &= ~((uint64_t)1 << node->index % 64);
}

static void list_images(struct node_index *index, const struct node *node)
{
    for (size_t i = 0; i < node->spec->n_images; i++) {
        const pb_image *image = node->spec->images[i];
        bool is_new;
        const uint32_t number = names_intern(&index->images, image->name, &is_new);

        if (is_new)
            VECTOR_PUSH(index->arena, &index->copies, (struct image_copies){0});
        VECTOR_PUSH(index->arena, &index->copies.items[number],
                    (struct image_copy){node->index, (double)image->size_bytes});
    }
}

struct node_index *node_index_create(struct cluster *cluster)
{
    struct arena *arena = cluster->arena;
    struct node_index *index = ARENA_NEW(arena, struct node_index);

    *index = (struct node_index){
        .cluster = cluster,
        .arena = arena,
        .word_count = (cluster->nodes.count + 63) / 64,
        .keys = {.arena = arena},
        .rules = {.arena = arena},
        .images = {.arena = arena},
        .domain_holds = ARENA_ARRAY(arena, bool, cluster->nodes.count),
    };
    index->term = new_set(index);
    VECTOR_EACH (node, &cluster->nodes) {
        if (node->spec->n_taints > 0)
            VECTOR_PUSH(arena, &index->tainted, node);
        list_images(index, node);
    }
    return index;
}

const struct label_column *node_index_column(struct node_index *index, const char *key)
{
    bool is_new;
    const uint32_t number = names_intern(&index->keys, key, &is_new);

    if (is_new) {
        struct label_column *column = ARENA_NEW(index->arena, struct label_column);

        column->values.arena = index->arena;
        column->domain_of = ARENA_ARRAY(index->arena, uint32_t, index->cluster->nodes.count);
        VECTOR_EACH (node, &index->cluster->nodes) {
            const char *value = labels_get(node->spec->labels, node->spec->n_labels, key);

            column->domain_of[node->index] =
                value != NULL ? names_intern(&column->values, value, NULL) : NONE;
        }
        VECTOR_PUSH(index->arena, &index->columns, column);
    }
    return index->columns.items[number];
}

/* A requirement is judged once for each value of its label, not for each node. */
static void narrow(struct node_index *index, struct node_set set, const pb_requirement *requirement)
{
    if (requirement->on_name) {
        VECTOR_EACH (node, &index->cluster->nodes) {
            if (!requirement_holds(requirement, node->name))
                remove_node(set, node);
        }
        return;
    }

    const struct label_column *column = node_index_column(index, requirement->key);
    const bool holds_if_absent = requirement_holds(requirement, NULL);
    for (uint32_t domain = 0; domain < column->values.list.count; domain++)
        index->domain_holds[domain] =
            requirement_holds(requirement, names_text(&column->values, domain));
    VECTOR_EACH (node, &index->cluster->nodes) {
        const uint32_t domain = column->domain_of[node->index];

        if (!(domain != NONE ? index->domain_holds[domain] : holds_if_absent))
            remove_node(set, node);
    }
}

/* The result lasts until the next call. */
static struct node_set match_term(struct node_index *index, const pb_selector *term)
{
    fill(index, index->term, 0xff);
    for (size_t i = 0; i < term->n_requirements; i++)
        narrow(index, index->term, term->requirements[i]);
    return index->term;
}

static void compile_selection(struct node_index *index, const pb_pod_shape *shape,
                              struct node_set selected)
{
    fill(index, selected, shape->n_node_affinity > 0 ? 0 : 0xff);
    for (size_t i = 0; i < shape->n_node_affinity; i++) {
        const struct node_set matches = match_term(index, shape->node_affinity[i]);

        for (size_t word = 0; word < index->word_count; word++)
            selected.words[word] |= matches.words[word];
    }
    for (size_t i = 0; i < shape->n_node_selector; i++) {
        pb_requirement equals = BERTH__V1__REQUIREMENT__INIT;

        equals.key = shape->node_selector[i]->key;
        equals.operator_ = PB_ENUM(OPERATOR, IN);
        equals.n_values = 1;
        equals.values = &shape->node_selector[i]->value;
        narrow(index, selected, &equals);
    }
}

static void compile_preferences(struct node_index *index, const pb_pod_shape *shape,
                                struct shape_fit *fit)
{
    if (shape->n_node_preferences > 0)
        fit->preference = ARENA_ARRAY(index->arena, uint32_t, index->cluster->nodes.count);
    for (size_t i = 0; i < shape->n_node_preferences; i++) {
        const struct node_set matches = match_term(index, shape->node_preferences[i]->selector);

        VECTOR_EACH (node, &index->cluster->nodes) {
            if (node_set_has(matches, node))
                fit->preference[node->index] += shape->node_preferences[i]->weight;
        }
    }
}

static void compile_taint(struct node_index *index, const struct node *node, const pb_taint *taint,
                          struct shape_fit *fit)
{
    if (taint_is_binding(taint))
        remove_node(fit->tolerated, node);
    if (taint->effect != PB_ENUM(TAINT_EFFECT, PREFER_NO_SCHEDULE))
        return;
    if (fit->soft_taints == NULL)
        fit->soft_taints = ARENA_ARRAY(index->arena, uint32_t, index->cluster->nodes.count);
    fit->soft_taints[node->index]++;
}

static void compile_tolerations(struct node_index *index, const pb_pod_shape *shape,
                                struct shape_fit *fit)
{
    pb_taint cordon = BERTH__V1__TAINT__INIT;

    cordon.key = pb_string("node.kubernetes.io/unschedulable");
    cordon.effect = PB_ENUM(TAINT_EFFECT, NO_SCHEDULE);
    fit->tolerates_cordon = taint_is_tolerated(&cordon, shape->tolerations, shape->n_tolerations);

    fill(index, fit->tolerated, 0xff);
    VECTOR_EACH (node, &index->tainted) {
        for (size_t i = 0; i < (*node)->spec->n_taints; i++) {
            const pb_taint *taint = (*node)->spec->taints[i];

            if (!taint_is_tolerated(taint, shape->tolerations, shape->n_tolerations))
                compile_taint(index, *node, taint, fit);
        }
    }
}

static void compile_images(struct node_index *index, const pb_pod_shape *shape,
                           struct shape_fit *fit)
{
    const size_t node_count = index->cluster->nodes.count;

    for (size_t i = 0; i < shape->n_images; i++) {
        const uint32_t number = names_find(&index->images, shape->images[i]);
        if (number == NO_NAME)
            continue;

        const struct image_copies *copies = &index->copies.items[number];
        if (fit->image_bytes == NULL)
            fit->image_bytes = ARENA_ARRAY(index->arena, double, node_count);
        VECTOR_EACH (copy, copies)
            fit->image_bytes[copy->node] +=
                copy->bytes * (double)copies->count / (double)node_count;
    }
}

/* Most shapes differ only in their requests. Those with equal rules for nodes share the results. */
static struct shape_fit compile_rules(struct node_index *index, const pb_pod_shape *shape)
{
    pb_pod_shape rules = BERTH__V1__POD_SHAPE__INIT;

    rules.n_node_selector = shape->n_node_selector;
    rules.node_selector = shape->node_selector;
    rules.n_node_affinity = shape->n_node_affinity;
    rules.node_affinity = shape->node_affinity;
    rules.n_node_preferences = shape->n_node_preferences;
    rules.node_preferences = shape->node_preferences;
    rules.n_tolerations = shape->n_tolerations;
    rules.tolerations = shape->tolerations;

    const ProtobufCBinaryData key = pb_pack(index->arena, &rules.base);
    bool is_new;
    const uint32_t number = names_intern_bytes(&index->rules, key.data, key.len, &is_new);

    if (is_new) {
        struct shape_fit fit = {.selected = new_set(index), .tolerated = new_set(index)};

        compile_selection(index, &rules, fit.selected);
        compile_preferences(index, &rules, &fit);
        compile_tolerations(index, &rules, &fit);
        VECTOR_PUSH(index->arena, &index->by_rules, fit);
    }
    return index->by_rules.items[number];
}

/* Not inlined, so that node_index_fit() stays a mere look-up for the loops that call it. */
__attribute__((noinline)) static struct shape_fit *compile(struct node_index *index,
                                                           const struct pod_kind *kind)
{
    struct shape_fit *fit = ARENA_NEW(index->arena, struct shape_fit);

    *fit = compile_rules(index, kind->shape);
    compile_images(index, kind->shape, fit);
    while (index->fits.count <= kind->shape_index)
        VECTOR_PUSH(index->arena, &index->fits, NULL);
    index->fits.items[kind->shape_index] = fit;
    return fit;
}

const struct shape_fit *node_index_fit(struct node_index *index, const struct pod_kind *kind)
{
    if (kind->shape_index < index->fits.count && index->fits.items[kind->shape_index] != NULL)
        return index->fits.items[kind->shape_index];
    return compile(index, kind);
}
