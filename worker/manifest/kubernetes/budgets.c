#include "manifest/kubernetes/budgets.h"

#include "manifest/kubernetes/amounts.h"
#include "manifest/kubernetes/labels.h"
#include "manifest/spelling.h"

/* Returns the object's new message, or NULL for a duplicate. */
static void *define(struct object *object, struct table *table,
                    const ProtobufCMessageDescriptor *type)
{
    const uint32_t number = table_enter(object->draft, table, object->namespace, object->name);
    struct entry *entry = &table->entries.items[number];

    if (entry->message == NULL)
        entry->message = pb_new(object->draft->arena, type);
    return object_define(object, table, number);
}

void disruption_budget_read(struct object *object)
{
    struct draft *draft = object->draft;
    const struct value *spec = field_map(object, object->root, "spec");
    const struct value *status = field_map(object, object->root, "status");
    const struct value *disrupted = field_members(object, status, "disruptedPods");
    pb_disruption_budget *budget =
        define(object, &draft->disruption_budgets, PB_DESCRIPTOR(disruption_budget));

    if (budget == NULL)
        return;
    spelling_check(object, spec, "selector minAvailable maxUnavailable unhealthyPodEvictionPolicy");
    spelling_check_some(object, status, "disruptionsAllowed disruptedPods");
    budget->namespace_ = draft_namespace(draft, object->namespace);
    budget->name = object_keep(object, object->name);
    budget->selector = field_label_selector(object, spec, "selector");
    budget->disruptions_allowed = field_int32(object, status, "disruptionsAllowed", 0, 0);
    budget->n_disrupted_pods = disrupted->count;
    budget->disrupted_pods = ARENA_ARRAY(draft->arena, char *, disrupted->count);
    for (uint32_t i = 0; i < disrupted->count; i++)
        budget->disrupted_pods[i] = object_keep(object, disrupted->items[i].key);
}

void resource_quota_read(struct object *object)
{
    struct draft *draft = object->draft;
    const struct value *spec = field_map(object, object->root, "spec");
    const struct value *status = field_map(object, object->root, "status");
    pb_namespace_quota *quota =
        define(object, &draft->namespace_quotas, PB_DESCRIPTOR(namespace_quota));

    if (quota == NULL)
        return;
    spelling_check(object, spec, "hard scopes scopeSelector");
    spelling_check(object, status, "hard used");
    quota->namespace_ = draft_namespace(draft, object->namespace);
    quota->name = object_keep(object, object->name);
    quota->hard = field_amounts(object, status, "hard");
    if (quota->hard == NULL) /* Kubernetes' controller has yet to copy it */
        quota->hard = field_amounts(object, spec, "hard");
    quota->used = field_amounts(object, status, "used");
}
