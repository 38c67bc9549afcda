#include "manifest/kubernetes/labels.h"

#include "base/text.h"
#include "manifest/spelling.h"

static const struct choice label_operators[] = {
    {"In", PB_ENUM(OPERATOR, IN)},
    {"NotIn", PB_ENUM(OPERATOR, NOT_IN)},
    {"Exists", PB_ENUM(OPERATOR, EXISTS)},
    {"DoesNotExist", PB_ENUM(OPERATOR, DOES_NOT_EXIST)},
    {0},
};

static const struct choice node_operators[] = {
    {"In", PB_ENUM(OPERATOR, IN)},
    {"NotIn", PB_ENUM(OPERATOR, NOT_IN)},
    {"Exists", PB_ENUM(OPERATOR, EXISTS)},
    {"DoesNotExist", PB_ENUM(OPERATOR, DOES_NOT_EXIST)},
    {"Gt", PB_ENUM(OPERATOR, GT)},
    {"Lt", PB_ENUM(OPERATOR, LT)},
    {0},
};

static const struct choice effects[] = {
    {"NoSchedule", PB_ENUM(TAINT_EFFECT, NO_SCHEDULE)},
    {"PreferNoSchedule", PB_ENUM(TAINT_EFFECT, PREFER_NO_SCHEDULE)},
    {"NoExecute", PB_ENUM(TAINT_EFFECT, NO_EXECUTE)},
    {0},
};

enum toleration_operator {
    TOLERATES_EQUAL,
    TOLERATES_ANY,
    TOLERATES_RANGE,
};

static const struct choice toleration_operators[] = {
    {"Equal", TOLERATES_EQUAL}, {"Exists", TOLERATES_ANY}, {"Gt", TOLERATES_RANGE},
    {"Lt", TOLERATES_RANGE},    {NULL, TOLERATES_EQUAL},
};

static char *kept_string(struct object *object, const struct value *map, const char *key)
{
    return object_keep(object, field_string(object, map, key));
}

char **field_strings(struct object *object, const struct value *map, const char *key, size_t *count)
{
    const struct value *list = field_list(object, map, key, VALUE_SCALAR);
    char **strings = ARENA_ARRAY(object->draft->arena, char *, list->count);

    for (uint32_t i = 0; i < list->count; i++)
        strings[i] = object_keep(object, scalar_string(object, &list->items[i]));
    *count = list->count;
    return strings;
}

pb_label **field_labels(struct object *object, const struct value *map, const char *key,
                        size_t *count)
{
    const struct value *members = field_members(object, map, key);
    pb_label **labels = ARENA_ARRAY(object->draft->arena, pb_label *, members->count);

    for (uint32_t i = 0; i < members->count; i++) {
        labels[i] = PB_NEW(object->draft->arena, label);
        labels[i]->key = object_keep(object, members->items[i].key);
        labels[i]->value = object_keep(object, scalar_string(object, &members->items[i]));
    }
    *count = members->count;
    return labels;
}

/* Selectors */

static bool is_decimal_integer(const char *text)
{
    const struct value value = {.kind = VALUE_SCALAR, .quoted = true, .text = text};
    int64_t number;

    return strpbrk(text, ".eE") == NULL && value_to_integer(&value, &number);
}

static void check_values(struct object *object, const struct value *expression,
                         const pb_requirement *requirement)
{
    const size_t count = requirement->n_values;

    switch (requirement->operator_) {
    case PB_ENUM(OPERATOR, IN):
    case PB_ENUM(OPERATOR, NOT_IN):
        field_require(object, expression, "values");
        break;
    case PB_ENUM(OPERATOR, GT):
    case PB_ENUM(OPERATOR, LT):
        if (count != 1 || !is_decimal_integer(requirement->values[0]))
            object_refuse(object, expression, "values", "Gt and Lt take one whole number");
        break;
    default:
        if (count > 0)
            object_refuse(object, expression, "values", "Exists and DoesNotExist take no values");
        break;
    }
}

static pb_requirement *read_expression(struct object *object, const struct value *expression,
                                       const struct choice *operators)
{
    pb_requirement *requirement = PB_NEW(object->draft->arena, requirement);

    spelling_check(object, expression, "key operator values");
    field_require(object, expression, "key");
    field_require(object, expression, "operator");
    requirement->key = kept_string(object, expression, "key");
    requirement->operator_ = field_choice(object, expression, "operator", operators);
    requirement->values = field_strings(object, expression, "values", &requirement->n_values);
    check_values(object, expression, requirement);
    return requirement;
}

pb_requirement *label_requirement(struct arena *arena, pb_label *label, int operation)
{
    pb_requirement *requirement = PB_NEW(arena, requirement);

    requirement->key = label->key;
    requirement->operator_ = operation;
    requirement->n_values = 1;
    requirement->values = &label->value;
    return requirement;
}

/* Requires each of the labels, and then the map's matchExpressions. */
static pb_selector *read_selector(struct object *object, const struct value *map, pb_label **labels,
                                  size_t label_count, const struct choice *operators)
{
    struct arena *arena = object->draft->arena;
    const struct value *expressions = field_list(object, map, "matchExpressions", VALUE_MAP);
    pb_selector *selector = PB_NEW(arena, selector);

    selector->n_requirements = label_count + expressions->count;
    selector->requirements = ARENA_ARRAY(arena, pb_requirement *, selector->n_requirements);
    for (size_t i = 0; i < label_count; i++)
        selector->requirements[i] = label_requirement(arena, labels[i], PB_ENUM(OPERATOR, IN));
    for (uint32_t i = 0; i < expressions->count; i++)
        selector->requirements[label_count + i] =
            read_expression(object, &expressions->items[i], operators);
    return selector;
}

pb_selector *field_label_selector(struct object *object, const struct value *map, const char *key)
{
    const struct value *selector = field_map(object, map, key);
    size_t count;

    if (selector == NULL)
        return NULL;

    /* With a label written straight into it, a selector would silently match everything. */
    for (uint32_t i = 0; i < selector->count; i++) {
        const char *member = selector->items[i].key;

        if (!text_equal(member, "matchLabels") && !text_equal(member, "matchExpressions"))
            object_refuse(object, selector, member,
                          "a selector has only matchLabels and matchExpressions");
    }

    pb_label **labels = field_labels(object, selector, "matchLabels", &count);
    return read_selector(object, selector, labels, count, label_operators);
}

/* Without an expression it is a test that no node passes. */
static pb_requirement *read_name_test(struct object *object, const struct value *expression)
{
    static const struct choice operators[] = {
        {"In", PB_ENUM(OPERATOR, IN)},
        {"NotIn", PB_ENUM(OPERATOR, NOT_IN)},
        {NULL, PB_ENUM(OPERATOR, IN)},
    };
    pb_requirement *requirement = read_expression(object, expression, operators);

    if (expression != NULL && !text_equal(requirement->key, "metadata.name"))
        object_refuse(object, expression, "key", "the only field of a node is metadata.name");
    requirement->key = pb_string("metadata.name");
    requirement->on_name = true;
    return requirement;
}

pb_selector *node_term_read(struct object *object, const struct value *term)
{
    struct arena *arena = object->draft->arena;
    const struct value *fields = field_list(object, term, "matchFields", VALUE_MAP);
    pb_selector *selector = read_selector(object, term, NULL, 0, node_operators);
    VECTOR(pb_requirement *)
    all = {selector->requirements, selector->n_requirements, selector->n_requirements};

    spelling_check(object, term, "matchExpressions matchFields");
    for (uint32_t i = 0; i < fields->count; i++)
        VECTOR_PUSH(arena, &all, read_name_test(object, &fields->items[i]));
    if (all.count == 0)
        VECTOR_PUSH(arena, &all, read_name_test(object, NULL));
    selector->requirements = all.items;
    selector->n_requirements = all.count;
    return selector;
}

pb_selector **field_node_selector(struct object *object, const struct value *map, const char *key,
                                  size_t *count)
{
    const struct value *required = field_map(object, map, key);
    const struct value *terms = field_list(object, required, "nodeSelectorTerms", VALUE_MAP);
    pb_selector **selectors = ARENA_ARRAY(object->draft->arena, pb_selector *, terms->count);

    spelling_check(object, required, "nodeSelectorTerms");
    for (uint32_t i = 0; i < terms->count; i++)
        selectors[i] = node_term_read(object, &terms->items[i]);
    *count = terms->count;
    return selectors;
}

/* Taints */

pb_taint **field_taints(struct object *object, const struct value *map, const char *key,
                        size_t *count)
{
    const struct value *list = field_list(object, map, key, VALUE_MAP);
    pb_taint **taints = ARENA_ARRAY(object->draft->arena, pb_taint *, list->count);

    for (uint32_t i = 0; i < list->count; i++) {
        const struct value *item = &list->items[i];

        spelling_check(object, item, "key value effect timeAdded");
        field_require(object, item, "key");
        field_require(object, item, "effect");
        taints[i] = PB_NEW(object->draft->arena, taint);
        taints[i]->key = kept_string(object, item, "key");
        taints[i]->value = kept_string(object, item, "value");
        taints[i]->effect = field_choice(object, item, "effect", effects);
    }
    *count = list->count;
    return taints;
}

pb_toleration **field_tolerations(struct object *object, const struct value *map, const char *key,
                                  size_t *count)
{
    const struct value *list = field_list(object, map, key, VALUE_MAP);
    pb_toleration **tolerations = ARENA_ARRAY(object->draft->arena, pb_toleration *, list->count);

    *count = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const struct value *item = &list->items[i];
        const int tolerates = field_choice(object, item, "operator", toleration_operators);

        spelling_check(object, item, "key operator value effect tolerationSeconds");
        if (tolerates == TOLERATES_RANGE) {
            object_warn_at(object, item, WARN_TOLERATION_OPERATOR, NULL);
            continue;
        }

        pb_toleration *toleration = PB_NEW(object->draft->arena, toleration);
        toleration->key = kept_string(object, item, "key");
        toleration->any_value = tolerates == TOLERATES_ANY;
        toleration->value = kept_string(object, item, "value");
        toleration->effect = field_choice(object, item, "effect", effects);
        tolerations[(*count)++] = toleration;
    }
    return tolerations;
}
