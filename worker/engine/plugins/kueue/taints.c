#include "engine/frame.h"
#include "model/labels.h"

static bool tolerates_flavor(const pb_pod_shape *shape, const pb_flavor *flavor, struct text *why)
{
    for (size_t i = 0; i < flavor->n_node_taints; i++) {
        const pb_taint *taint = flavor->node_taints[i];

        if (!taint_is_binding(taint) ||
            taint_is_tolerated(taint, shape->tolerations, shape->n_tolerations) ||
            taint_is_tolerated(taint, flavor->tolerations, flavor->n_tolerations))
            continue;
        if (why != NULL)
            text_printf(why, "the taint %s%s%s is not tolerated", taint->key,
                        taint->value[0] != '\0' ? "=" : "", taint->value);
        return false;
    }
    return true;
}

const struct plugin plugin_taints = {
    .name = "taints",
    .summary = "pods must tolerate a flavor's taints",
    .answers[ASK_FLAVOR_GATE].flavor_gate = tolerates_flavor,
};
