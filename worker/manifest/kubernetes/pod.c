#include "manifest/kubernetes/pod.h"

#include <stdlib.h>

#include "base/text.h"
#include "manifest/kubernetes/fingerprint.h"
#include "manifest/kubernetes/labels.h"

/* What a pod asks for of one resource. It is rounded only when all is added up. */
struct demand {
    const char *resource;
    struct quantity steady;   /* containers and sidecars */
    struct quantity sidecars; /* those read so far */
    struct quantity peak;     /* the most while an ordinary init container runs */
    struct quantity overhead;
};

struct tally {
    struct object *object;
    struct names resources;
    VECTOR(struct demand) demands; /* numbered as the resources are */
    uint64_t fingerprint;
    const char *problem;
};

enum role {
    ROLE_CONTAINER,
    ROLE_SIDECAR,
    ROLE_INIT,
};

/* Beside each container's requests and ports and the overhead, Kueue tells pods apart by these. */
static const char *const twin_fields[] = {
    "nodeSelector",
    "affinity",
    "tolerations",
    "priority",
    "resourceClaims",
    "runtimeClassName",
    "topologySpreadConstraints",
};

static struct demand *demand_for(struct tally *tally, const char *resource)
{
    bool added;
    const uint32_t number = names_intern(&tally->resources, resource, &added);

    if (added)
        VECTOR_PUSH(tally->resources.arena, &tally->demands, (struct demand){.resource = resource});
    return &tally->demands.items[number];
}

static struct quantity larger(struct quantity a, struct quantity b)
{
    return a.nanos > b.nanos ? a : b;
}

static uint64_t hash_of(const char *resource, struct quantity quantity)
{
    return fingerprint_quantity(fingerprint_string(0, resource), quantity);
}

/* Returns a hash of the request. */
static uint64_t add_request(struct tally *tally, enum role role, const struct value *member,
                            struct quantity request)
{
    struct demand *demand = demand_for(tally, member->key);

    if (text_equal(member->key, "pods"))
        object_refuse(tally->object, member, NULL, "pods are counted, and cannot be requested");
    if (role == ROLE_INIT)
        demand->peak = larger(demand->peak, quantity_add(demand->sidecars, request));
    else
        demand->steady = quantity_add(demand->steady, request);
    if (role == ROLE_SIDECAR)
        demand->sidecars = quantity_add(demand->sidecars, request);
    return hash_of(member->key, request);
}

static void note_excess(struct tally *tally, const struct value *container,
                        const struct value *request, const struct value *limit)
{
    struct object *object = tally->object;

    if (tally->problem == NULL && request->kind == VALUE_SCALAR && limit->kind == VALUE_SCALAR)
        tally->problem = arena_printf(
            object->draft->scratch, "container \"%s\" requests %s of %s, above its limit of %s",
            field_string(object, container, "name"), request->text, request->key, limit->text);
}

static void add_container(struct tally *tally, enum role role, const struct value *container)
{
    struct object *object = tally->object;
    const struct value *resources = field_map(object, container, "resources");
    const struct value *requests = field_members(object, resources, "requests");
    const struct value *limits = field_members(object, resources, "limits");
    uint64_t hash = 0; /* a sum: a request that comes from a limit equals one that is written */

    for (uint32_t i = 0; i < requests->count; i++) {
        const struct value *member = &requests->items[i];
        const struct value *limit = members_find(limits, member->key);
        const struct quantity request = scalar_quantity(object, member);

        hash += add_request(tally, role, member, request);
        if (limit != NULL && request.nanos > scalar_quantity(object, limit).nanos)
            note_excess(tally, container, member, limit);
    }
    for (uint32_t i = 0; i < limits->count; i++) {
        const struct value *limit = &limits->items[i];

        if (members_find(requests, limit->key) == NULL)
            hash += add_request(tally, role, limit, scalar_quantity(object, limit));
    }
    tally->fingerprint = fingerprint_value(fingerprint_number(tally->fingerprint, hash),
                                           value_get(container, "ports"));
}

static void add_containers(struct tally *tally, const struct value *spec)
{
    struct object *object = tally->object;
    const struct value *containers = field_list(object, spec, "containers", VALUE_MAP);
    const struct value *inits = field_list(object, spec, "initContainers", VALUE_MAP);

    tally->fingerprint = fingerprint_number(containers->count, inits->count);
    for (uint32_t i = 0; i < containers->count; i++)
        add_container(tally, ROLE_CONTAINER, &containers->items[i]);
    for (uint32_t i = 0; i < inits->count; i++) {
        const char *restart = field_string(object, &inits->items[i], "restartPolicy");

        add_container(tally, text_equal(restart, "Always") ? ROLE_SIDECAR : ROLE_INIT,
                      &inits->items[i]);
    }
}

static void add_overhead(struct tally *tally, const struct value *spec)
{
    const struct value *overhead = field_members(tally->object, spec, "overhead");

    for (uint32_t i = 0; i < overhead->count; i++) {
        struct demand *demand = demand_for(tally, overhead->items[i].key);

        demand->overhead = scalar_quantity(tally->object, &overhead->items[i]);
        tally->fingerprint =
            fingerprint_number(tally->fingerprint, hash_of(demand->resource, demand->overhead));
    }
}

static int compare_demands(const void *a, const void *b)
{
    return strcmp(((const struct demand *)a)->resource, ((const struct demand *)b)->resource);
}

static void set_requests(pb_pod_shape *shape, struct tally *tally)
{
    struct draft *draft = tally->object->draft;
    const size_t count = tally->demands.count;

    if (count == 0)
        return;
    qsort(tally->demands.items, count, sizeof *tally->demands.items, compare_demands);
    shape->n_resources = shape->n_amounts = count;
    shape->resources = ARENA_ARRAY(draft->arena, uint32_t, count);
    shape->amounts = ARENA_ARRAY(draft->arena, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        const struct demand *demand = &tally->demands.items[i];
        const struct quantity total =
            quantity_add(larger(demand->steady, demand->peak), demand->overhead);

        shape->resources[i] = draft_resource(draft, demand->resource);
        shape->amounts[i] = quantity_to_amount(total, demand->resource);
    }
}

static void set_constraints(pb_pod_shape *shape, struct object *object, const struct value *spec)
{
    const struct value *affinity =
        field_map(object, field_map(object, spec, "affinity"), "nodeAffinity");

    shape->node_selector = field_labels(object, spec, "nodeSelector", &shape->n_node_selector);
    shape->node_affinity =
        field_node_selector(object, affinity, "requiredDuringSchedulingIgnoredDuringExecution",
                            &shape->n_node_affinity);
    shape->tolerations = field_tolerations(object, spec, "tolerations", &shape->n_tolerations);
}

struct pod pod_read(struct object *object, const struct value *spec)
{
    struct draft *draft = object->draft;
    struct tally tally = {.object = object, .resources = {.arena = draft->scratch}};
    const struct arena_mark mark = arena_mark(draft->arena);
    pb_pod_shape *shape = PB_NEW(draft->arena, pod_shape);

    add_containers(&tally, spec);
    add_overhead(&tally, spec);
    set_requests(shape, &tally);
    set_constraints(shape, object, spec);
    shape->fingerprint = tally.fingerprint;
    for (size_t i = 0; i < COUNT_OF(twin_fields); i++)
        shape->fingerprint = fingerprint_value(shape->fingerprint, value_get(spec, twin_fields[i]));

    object_warn_of(object, spec, "resourceClaims", WARN_DYNAMIC_RESOURCES);
    object_warn_of(object, spec, "resources", WARN_POD_LEVEL_RESOURCES);
    return (struct pod){draft_shape(draft, shape, mark), tally.problem};
}
