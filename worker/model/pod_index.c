#include "model/pod_index.h"

#include "base/text.h"
#include "model/labels.h"

/* Lists of rules under keys of any bytes. */
struct rule_map {
    struct names keys;
    VECTOR(struct pod_rules *) lists;
};

struct indexer {
    struct cluster *cluster;
    struct arena *arena;
    struct names rule_keys;
    struct pod_rules rules;       /* numbered like rule_keys */
    struct rule_map by_shape;     /* and namespace */
    struct rule_map by_label_set; /* and namespace */

    /* So that a pod is not tested against every rule: one that requires a label to have certain
     * values is listed under each of them. */
    struct rule_map by_label;
    struct pod_rules unlisted;
    struct text key;
};

static struct pod_rules *list_under(struct arena *arena, struct rule_map *map, const void *key,
                                    size_t size, bool *is_new)
{
    bool added;
    const uint32_t number = names_intern_bytes(&map->keys, key, size, &added);

    if (added)
        VECTOR_PUSH(arena, &map->lists, ARENA_NEW(arena, struct pod_rules));
    if (is_new != NULL)
        *is_new = added;
    return map->lists.items[number];
}

static void spell_label(struct indexer *indexer, const char *key, const char *value)
{
    indexer->key.length = 0;
    text_add_bytes(&indexer->key, key, strlen(key) + 1);
    text_add(&indexer->key, value);
}

static const pb_selector *selector_of(const struct pod_rule *rule)
{
    if (rule->affinity != NULL)
        return rule->affinity->selector;
    return rule->spread->selector != NULL && rule->spread->selector->n_requirements > 0
               ? rule->spread->selector
               : NULL;
}

static void list_by_label(struct indexer *indexer, struct pod_rule *rule)
{
    const pb_selector *selector = selector_of(rule);

    for (size_t i = 0; selector != NULL && i < selector->n_requirements; i++) {
        const pb_requirement *requirement = selector->requirements[i];
        if (requirement->operator_ != PB_ENUM(OPERATOR, IN))
            continue;

        for (size_t k = 0; k < requirement->n_values; k++) {
            spell_label(indexer, requirement->key, requirement->values[k]);

            struct pod_rules *list = list_under(indexer->arena, &indexer->by_label,
                                                indexer->key.bytes, indexer->key.length, NULL);
            if (list->count == 0 || list->items[list->count - 1] != rule)
                VECTOR_PUSH(indexer->arena, list, rule);
        }
        return;
    }
    if (selector != NULL)
        VECTOR_PUSH(indexer->arena, &indexer->unlisted, rule);
}

/* Shapes that differ only in other ways share their rules. */
static struct pod_rule *intern_rule(struct indexer *indexer, struct pod_rule rule)
{
    const ProtobufCBinaryData bytes =
        pb_pack(indexer->arena, rule.affinity != NULL ? &rule.affinity->base : &rule.spread->base);
    const uint32_t head[] = {rule.affinity != NULL, rule.namespace};
    bool is_new;

    indexer->key.length = 0;
    text_add_bytes(&indexer->key, head, sizeof head);
    text_add_bytes(&indexer->key, bytes.data, bytes.len);

    const uint32_t number =
        names_intern_bytes(&indexer->rule_keys, indexer->key.bytes, indexer->key.length, &is_new);
    if (is_new) {
        VECTOR_PUSH(indexer->arena, &indexer->rules,
                    arena_copy(indexer->arena, &rule, sizeof rule));
        list_by_label(indexer, indexer->rules.items[number]);
    }
    return indexer->rules.items[number];
}

static bool has_rules(const pb_pod_shape *shape)
{
    return shape->n_pod_affinities > 0 || shape->n_spreads > 0;
}

static struct pod_rules own_rules(struct indexer *indexer, const struct pod *pod)
{
    const pb_pod_shape *shape = pod->kind->shape;
    const uint32_t namespace = pod->spec->namespace_;
    const uint32_t key[] = {pod->spec->shape, namespace};
    bool is_new;

    if (!has_rules(shape))
        return (struct pod_rules){0};

    struct pod_rules *own =
        list_under(indexer->arena, &indexer->by_shape, key, sizeof key, &is_new);
    for (size_t i = 0; is_new && i < shape->n_pod_affinities; i++)
        VECTOR_PUSH(indexer->arena, own,
                    intern_rule(indexer, (struct pod_rule){.affinity = shape->pod_affinities[i],
                                                           .namespace = namespace}));
    for (size_t i = 0; is_new && i < shape->n_spreads; i++)
        VECTOR_PUSH(indexer->arena, own,
                    intern_rule(indexer, (struct pod_rule){.spread = shape->spreads[i],
                                                           .namespace = namespace}));
    return *own;
}

static bool covers_namespace(const pb_snapshot *snapshot, const struct pod_rule *rule,
                             uint32_t index)
{
    const pb_pod_affinity *term = rule->affinity;
    const pb_namespace *namespace = snapshot->namespaces[index];

    if (term == NULL || (term->n_namespaces == 0 && term->namespace_selector == NULL))
        return index == rule->namespace;
    for (size_t i = 0; i < term->n_namespaces; i++) {
        if (text_equal(term->namespaces[i], namespace->name))
            return true;
    }
    return term->namespace_selector != NULL &&
           selector_matches(term->namespace_selector, namespace->labels, namespace->n_labels);
}

const pb_label_set *pod_labels(const struct cluster *cluster, const struct pod *pod)
{
    return PB_HAS(pod->spec, labels) ? cluster->model->snapshot->label_sets[pod->spec->labels]
                                     : NULL;
}

static void add_matching(struct indexer *indexer, const struct pod *pod,
                         const struct pod_rules *candidates, struct pod_rules *matching)
{
    const pb_label_set *set = pod_labels(indexer->cluster, pod);

    VECTOR_EACH (rule, candidates) {
        if (covers_namespace(indexer->cluster->model->snapshot, *rule, pod->spec->namespace_) &&
            selector_matches(selector_of(*rule), set != NULL ? set->labels : NULL,
                             set != NULL ? set->n_labels : 0))
            VECTOR_PUSH(indexer->arena, matching, *rule);
    }
}

static struct pod_rules rules_about(struct indexer *indexer, const struct pod *pod)
{
    const pb_label_set *set = pod_labels(indexer->cluster, pod);
    const uint32_t key[] = {set != NULL ? pod->spec->labels : NONE, pod->spec->namespace_};
    bool is_new;
    struct pod_rules *about =
        list_under(indexer->arena, &indexer->by_label_set, key, sizeof key, &is_new);

    if (!is_new)
        return *about;
    add_matching(indexer, pod, &indexer->unlisted, about);
    for (size_t i = 0; set != NULL && i < set->n_labels; i++) {
        spell_label(indexer, set->labels[i]->key, set->labels[i]->value);

        const uint32_t number =
            names_find_bytes(&indexer->by_label.keys, indexer->key.bytes, indexer->key.length);
        if (number != NO_NAME)
            add_matching(indexer, pod, indexer->by_label.lists.items[number], about);
    }
    return *about;
}

static struct pod_ties *find_ties(struct cluster *cluster)
{
    struct arena *arena = cluster->arena;
    struct pod_ties *ties = ARENA_ARRAY(arena, struct pod_ties, cluster->pods.count);
    struct indexer indexer = {
        .cluster = cluster,
        .arena = arena,
        .rule_keys.arena = arena,
        .by_shape.keys.arena = arena,
        .by_label_set.keys.arena = arena,
        .by_label.keys.arena = arena,
        .key.arena = arena,
    };

    VECTOR_EACH (pod, &cluster->pods) {
        ties[(*pod)->index].own = own_rules(&indexer, *pod);
        VECTOR_EACH (rule, &ties[(*pod)->index].own)
            VECTOR_PUSH(arena, &(*rule)->owners, *pod);
    }
    VECTOR_EACH (pod, &cluster->pods) {
        ties[(*pod)->index].about = rules_about(&indexer, *pod);
        VECTOR_EACH (rule, &ties[(*pod)->index].about)
            VECTOR_PUSH(arena, &(*rule)->subjects, *pod);
    }
    return ties;
}

struct pod_index *pod_index_create(struct cluster *cluster)
{
    struct pod_index *index = ARENA_NEW(cluster->arena, struct pod_index);

    for (size_t i = 0; i < cluster->kinds.count && index->ties == NULL; i++) {
        if (has_rules(cluster->kinds.items[i]->shape))
            index->ties = find_ties(cluster);
    }
    return index;
}

const struct pod_ties *pod_index_ties(const struct pod_index *index, const struct pod *pod)
{
    static const struct pod_ties none;

    return index->ties != NULL ? &index->ties[pod->index] : &none;
}

bool pod_ties_match(const struct pod_ties *ties, const struct pod_rule *rule)
{
    VECTOR_EACH (matching, &ties->about) {
        if (*matching == rule)
            return true;
    }
    return false;
}
