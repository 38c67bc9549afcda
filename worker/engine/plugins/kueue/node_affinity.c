/* A flavor says only some things about its nodes. So, as in Kueue, a condition on a label that the
 * flavor does not have holds, whatever its operator, and so does one on the node's name. */
#include "engine/frame.h"
#include "model/labels.h"

static const char *flavor_label(const pb_flavor *flavor, const char *key)
{
    return labels_get(flavor->node_labels, flavor->n_node_labels, key);
}

static bool term_holds(const pb_selector *term, const pb_flavor *flavor)
{
    for (size_t i = 0; i < term->n_requirements; i++) {
        const pb_requirement *requirement = term->requirements[i];
        const char *value = flavor_label(flavor, requirement->key);

        if (value != NULL && !requirement->on_name && !requirement_holds(requirement, value))
            return false;
    }
    return true;
}

static bool accepts_flavor(const pb_pod_shape *shape, const pb_flavor *flavor, struct text *why)
{
    for (size_t i = 0; i < shape->n_node_selector; i++) {
        const pb_label *wanted = shape->node_selector[i];
        const char *value = flavor_label(flavor, wanted->key);

        if (value == NULL || text_equal(value, wanted->value))
            continue;
        if (why != NULL)
            text_printf(why, "the nodeSelector wants %s=%s, not %s", wanted->key, wanted->value,
                        value);
        return false;
    }

    bool holds = shape->n_node_affinity == 0;
    for (size_t i = 0; i < shape->n_node_affinity && !holds; i++)
        holds = term_holds(shape->node_affinity[i], flavor);
    if (!holds && why != NULL)
        text_add(why, "the required node affinity does not match its labels");
    return holds;
}

const struct plugin plugin_node_affinity = {
    .name = "node-affinity",
    .summary = "node selectors must not contradict a flavor's labels",
    .answers[ASK_FLAVOR_GATE].flavor_gate = accepts_flavor,
};
