#include "model/labels.h"

#include "base/golang.h"
#include "base/text.h"

const char *labels_get(pb_label *const *labels, size_t count, const char *key)
{
    for (size_t i = 0; i < count; i++) {
        if (text_equal(labels[i]->key, key))
            return labels[i]->value;
    }
    return NULL;
}

static bool is_listed(const pb_requirement *requirement, const char *value)
{
    for (size_t i = 0; value != NULL && i < requirement->n_values; i++) {
        if (text_equal(requirement->values[i], value))
            return true;
    }
    return false;
}

/* Where either side is no integer, neither Gt nor Lt holds. */
static bool bound_holds(const pb_requirement *requirement, const char *value)
{
    int64_t number;
    int64_t bound;

    if (value == NULL || requirement->n_values != 1 || !go_parse_integer(value, &number) ||
        !go_parse_integer(requirement->values[0], &bound))
        return false;
    return requirement->operator_ == PB_ENUM(OPERATOR, GT) ? number > bound : number < bound;
}

bool requirement_holds(const pb_requirement *requirement, const char *value)
{
    switch (requirement->operator_) {
    case PB_ENUM(OPERATOR, IN):
        return is_listed(requirement, value);
    case PB_ENUM(OPERATOR, NOT_IN):
        return !is_listed(requirement, value);
    case PB_ENUM(OPERATOR, EXISTS):
        return value != NULL;
    case PB_ENUM(OPERATOR, DOES_NOT_EXIST):
        return value == NULL;
    default:
        return bound_holds(requirement, value);
    }
}

bool selector_matches(const pb_selector *selector, pb_label *const *labels, size_t count)
{
    for (size_t i = 0; i < selector->n_requirements; i++) {
        const pb_requirement *requirement = selector->requirements[i];

        if (!requirement_holds(requirement, labels_get(labels, count, requirement->key)))
            return false;
    }
    return true;
}

bool taint_is_tolerated(const pb_taint *taint, pb_toleration *const *tolerations, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const pb_toleration *toleration = tolerations[i];
        const bool effect_matches = toleration->effect == PB_ENUM(TAINT_EFFECT, UNSPECIFIED) ||
                                    toleration->effect == taint->effect;
        const bool key_matches =
            toleration->key[0] == '\0' || text_equal(toleration->key, taint->key);

        if (effect_matches && key_matches &&
            (toleration->any_value || text_equal(toleration->value, taint->value)))
            return true;
    }
    return false;
}

bool flavor_suits_labels(const pb_flavor *flavor, pb_label *const *labels, size_t count)
{
    for (size_t i = 0; i < flavor->n_node_labels; i++) {
        const char *value = labels_get(labels, count, flavor->node_labels[i]->key);

        if (value == NULL || !text_equal(value, flavor->node_labels[i]->value))
            return false;
    }
    return true;
}
