/* Warnings of what KAI acts on and berth does not. */
#include "manifest/kai/parts.h"
#include "manifest/kinds.h"

#define NODE_POOL "kai.scheduler/node-pool"

void kai_warn_of_marks(struct object *object, const struct value *metadata)
{
    const struct value *labels = value_get(metadata, "labels");
    const struct value *annotations = value_get(metadata, "annotations");

    object_warn_of(object, labels, NODE_POOL, WARN_NODE_POOLS);
    object_warn_of(object, labels, "kai.scheduler/subgroup-name", WARN_SUBGROUPS);
    object_warn_of(object, annotations, "kai.scheduler/topology", WARN_NETWORK_TOPOLOGY);
}

/* KAI's own guide spells it `subgroups`. */
void kai_warn_of_group(struct object *object, const struct value *spec)
{
    static const char *const keys[] = {"subGroups", "subgroups"};

    kai_warn_of_marks(object, object->metadata);
    object_warn_of(object, spec, "topologyConstraint", WARN_NETWORK_TOPOLOGY);
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
        const struct value *list = value_get(spec, keys[k]);

        object_warn_of(object, spec, keys[k], WARN_SUBGROUPS);
        for (uint32_t i = 0; list != NULL && i < list->count; i++)
            object_warn_of(object, &list->items[i], "topologyConstraint", WARN_NETWORK_TOPOLOGY);
    }
}

static void warn_of_mig(struct object *object, const struct value *list)
{
    for (uint32_t i = 0; list != NULL && list->kind == VALUE_MAP && i < list->count; i++) {
        if (text_starts_with(list->items[i].key, "nvidia.com/mig-"))
            object_warn_at(object, &list->items[i], WARN_MIG, NULL);
    }
}

/* Running pods count too, as KAI charges their devices to their queue. */
void kai_warn_of_pod(struct object *object, const struct value *pod)
{
    const struct value *spec = value_get(pod, "spec");
    const struct value *containers = field_list(object, spec, "containers", VALUE_MAP);

    kai_warn_of_marks(object, value_get(pod, "metadata"));
    object_warn_of(object, spec, "resourceClaims", WARN_DYNAMIC_RESOURCES);
    for (uint32_t i = 0; i < containers->count; i++) {
        const struct value *resources = value_get(&containers->items[i], "resources");
        const struct value *limits = value_get(resources, "limits");

        warn_of_mig(object, limits != NULL ? limits : value_get(resources, "requests"));
    }
}

void kai_warn_of_nodes(struct draft *draft)
{
    VECTOR_EACH (entry, &draft->nodes.entries) {
        const pb_node *node = entry->message;
        const struct problem problem = {entry->defined, "Node", .name = node->name,
                                        .warning = WARN_NODE_POOLS};

        for (size_t i = 0; i < node->n_labels; i++) {
            if (text_equal(node->labels[i]->key, NODE_POOL))
                problems_report(&draft->problems, draft->scratch, &problem);
        }
    }
}

void kai_notice_stray_label(struct object *object)
{
    const struct value *template = value_get(value_get(object->root, "spec"), "template");
    const struct value *label = value_get(object_marks(object, "labels"), KAI_QUEUE);

    if (label == NULL)
        label = value_get(value_get(value_get(template, "metadata"), "labels"), KAI_QUEUE);
    if (label != NULL && !kai_groups_pod(object))
        object_warn_at(object, label, WARN_MISSING_SCHEDULER, NULL);
}

/* Kinds */

void kai_notice_bind_request(struct object *object)
{
    const char *phase = value_text(value_get(object->root, "status"), "phase");

    if (!text_equal(phase, "Succeeded") && !text_equal(phase, "Failed"))
        object_warn(object, WARN_BIND_REQUESTS);
}

static void notice_topology(struct object *object)
{
    object_warn(object, WARN_NETWORK_TOPOLOGY);
}

static void notice_configuration(struct object *object)
{
    object_warn(object, WARN_CONFIGURATION);
}

static const struct kind settings_kinds[] = {
    {"Topology", .notice = notice_topology},
    {"Config", .notice = notice_configuration},
    {"SchedulingShard", .notice = notice_configuration},
    {0},
};

const struct api_group kai_settings = {"kai.scheduler", "", settings_kinds};
