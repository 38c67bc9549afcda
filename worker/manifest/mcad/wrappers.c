/* AppWrappers. As in MCAD, an item's own `replicas`, a Job's `parallelism`, init containers and
 * `minAvailable` add nothing to the demand. */
#include "base/amount.h"
#include "forest/forest.h"
#include "manifest/kubernetes/labels.h"
#include "manifest/mcad/mcad.h"
#include "manifest/spelling.h"

/* holder has `requests` and `limits`. A request that is absent or 0 gives way to the limit. */
static void add_requests(struct object *object, const struct value *holder, int32_t replicas,
                         struct forest_amounts *demand)
{
    const struct value *requests = field_map(object, holder, "requests");
    const struct value *limits = field_map(object, holder, "limits");

    spelling_check_some(object, requests, "cpu memory nvidia.com/gpu");
    for (int i = 0; i < FOREST_RESOURCE_COUNT; i++) {
        const char *resource = forest_resources[i];
        const struct quantity request = scalar_quantity(object, value_get(requests, resource));
        const struct quantity limit = scalar_quantity(object, value_get(limits, resource));
        const int64_t each = quantity_to_amount(request.nanos != 0 ? request : limit, resource);

        demand->of[i] = amount_add(demand->of[i], amount_multiply(each, replicas));
    }
}

static void add_template(struct object *object, const struct value *template,
                         struct forest_amounts *demand)
{
    const struct value *spec = field_map(object, template, "spec");
    const struct value *pod = field_map(object, spec, "template");
    const struct value *containers = field_list(
        object, pod != NULL ? field_map(object, pod, "spec") : spec, "containers", VALUE_MAP);

    if (containers->count == 0)
        return; /* it may be of any kind, in which `replicas` may mean anything */

    const int32_t replicas = field_int32(object, spec, "replicas", 0, 1);
    for (uint32_t i = 0; i < containers->count; i++) {
        const struct value *resources = field_map(object, &containers->items[i], "resources");

        spelling_check_some(object, &containers->items[i], "resources");
        spelling_check(object, resources, "requests limits claims");
        add_requests(object, resources, replicas, demand);
    }
}

static void add_item(struct object *object, const struct value *item, struct forest_amounts *demand)
{
    const struct value *template = field_map(object, item, "generictemplate");
    const struct value *stated = field_list(object, item, "custompodresources", VALUE_MAP);

    spelling_check_some(object, item, "generictemplate custompodresources replicas");
    if (template == NULL)
        return;
    if (stated->count == 0)
        add_template(object, template, demand);
    for (uint32_t i = 0; i < stated->count; i++) {
        const struct value *entry = &stated->items[i];

        spelling_check(object, entry, "replicas requests limits");
        add_requests(object, entry, field_int32(object, entry, "replicas", 0, 0), demand);
    }
}

static pb_forest_amounts *read_demand(struct object *object, const struct value *spec)
{
    const struct value *resources = field_map(object, spec, "resources");
    const struct value *items = field_list(object, resources, "GenericItems", VALUE_MAP);
    struct forest_amounts demand = {0};

    spelling_check_some(object, resources, "GenericItems");
    for (uint32_t i = 0; i < items->count; i++)
        add_item(object, &items->items[i], &demand);
    return forest_amounts_message(object->draft->arena, demand);
}

void mcad_read_wrapper(struct object *object)
{
    struct draft *draft = object->draft;
    const struct value *spec = field_map(object, object->root, "spec");
    const struct value *status = field_map(object, object->root, "status");
    const bool is_dispatched = field_bool(object, status, "canrun", false);
    const bool is_deleted = field_time_ms(object, object->metadata, "deletionTimestamp") != 0;
    const char *state = field_string(object, status, "state");

    if (!is_dispatched && (is_deleted || words_include("Completed Failed Deleted", state)))
        return;

    pb_workload *workload = object_define(object, &draft->workloads,
                                          draft_workload(draft, object->namespace, object->name));
    if (workload == NULL)
        return;

    const struct problem origin = object_locate_name(object);
    const struct problem kept = problem_copy(draft->index, &origin);
    draft->workloads.entries.items[object->number].origin =
        arena_copy(draft->index, &kept, sizeof kept);

    pb_wrapper *wrapper = PB_NEW(draft->arena, wrapper);
    spelling_check(object, spec,
                   "priority priorityslope service resources selector schedulingSpec");
    wrapper->demand = read_demand(object, spec);
    wrapper->labels = field_labels(object, object->metadata, "labels", &wrapper->n_labels);
    wrapper->dispatched = is_dispatched;
    wrapper->evicted = is_deleted;
    if (is_dispatched)
        wrapper->dispatched_ms = field_time_ms(object, status, "controllerfirstdispatchtimestamp");

    workload->uid = object_keep(object, field_string(object, object->metadata, "uid"));
    workload->priority = field_int32(object, spec, "priority", INT32_MIN, 0);
    workload->created_ms = field_time_ms(object, object->metadata, "creationTimestamp");
    workload->debug_priority = object_debug_priority(object);
    workload->group = PB_NEW(draft->arena, group);
    workload->group->dialect = pb_string(FOREST_DIALECT);
    workload->group->wrapper = wrapper;
}
