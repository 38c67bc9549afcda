/* Reads pod templates. shape.c has the second step. */
#include "manifest/kubernetes/pod.h"

#include "base/text.h"
#include "manifest/kubernetes/fingerprint.h"
#include "manifest/kubernetes/labels.h"
#include "manifest/kubernetes/placement.h"
#include "manifest/kubernetes/resize.h"
#include "manifest/recall.h"
#include "manifest/spelling.h"

/* As of Kubernetes 1.36. */
static const char pod_fields[] =
    "containers initContainers restartPolicy nodeSelector tolerations affinity volumes "
    "activeDeadlineSeconds automountServiceAccountToken dnsConfig dnsPolicy enableServiceLinks "
    "ephemeralContainers hostAliases hostIPC hostNetwork hostPID hostUsers hostname "
    "hostnameOverride imagePullSecrets nodeName os overhead preemptionPolicy priority "
    "priorityClassName readinessGates resourceClaims resources runtimeClassName schedulerName "
    "schedulingGates schedulingGroup securityContext serviceAccount serviceAccountName "
    "setHostnameAsFQDN shareProcessNamespace subdomain terminationGracePeriodSeconds "
    "topologySpreadConstraints workloadRef";

static const char container_fields[] =
    "name image resources args command env envFrom imagePullPolicy lifecycle livenessProbe ports "
    "readinessProbe resizePolicy restartPolicy restartPolicyRules securityContext startupProbe "
    "stdin stdinOnce terminationMessagePath terminationMessagePolicy tty volumeDevices "
    "volumeMounts workingDir";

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

static struct resource_list read_list(struct object *object, const struct value *resources,
                                      const char *key)
{
    const struct value *pods = value_get(value_get(resources, key), "pods");

    if (pods != NULL)
        object_refuse(object, pods, NULL, "pods are counted, and cannot be requested");
    return field_resources(object, resources, key);
}

static struct container read_resources(struct object *object, const struct pod_source *source,
                                       const struct value *resources, const char *name)
{
    struct container container = {.name = object_keep(object, name)};

    spelling_check(object, resources, "requests limits claims");
    container.requests = read_list(object, resources, "requests");
    container.limits = read_list(object, resources, "limits");
    if (source->is_pod)
        container.requests = resources_merge(object->draft->arena, container.requests,
                                             container.limits, MERGE_FIRST);
    return container;
}

static struct container read_container(struct object *object, const struct pod_source *source,
                                       const struct value *map)
{
    spelling_check(object, map, container_fields);

    struct container container = read_resources(object, source, field_map(object, map, "resources"),
                                                field_string(object, map, "name"));
    container.ports = fingerprint_value(0, value_get(map, "ports"));
    return container;
}

static void read_containers(struct object *object, const struct pod_source *source,
                            struct pod_template *template)
{
    const struct value *containers = field_list(object, source->spec, "containers", VALUE_MAP);
    const struct value *inits = field_list(object, source->spec, "initContainers", VALUE_MAP);

    if (containers->count + inits->count > LIMIT_CONTAINERS) {
        object_refuse(object, source->spec, NULL, "has more than the limit of %d containers",
                      LIMIT_CONTAINERS);
        return;
    }

    struct container *all = ARENA_ARRAY(object->draft->arena, struct container,
                                        containers->count + COUNT_OF(source->added) + inits->count);
    size_t count = 0;

    for (uint32_t i = 0; i < containers->count; i++)
        all[count++] = read_container(object, source, &containers->items[i]);
    for (size_t i = 0; i < COUNT_OF(source->added); i++) {
        if (source->added[i] != NULL)
            all[count++] = read_resources(object, source, source->added[i], "(added)");
    }
    for (uint32_t i = 0; i < inits->count; i++) {
        const char *restart = field_string(object, &inits->items[i], "restartPolicy");

        all[count] = read_container(object, source, &inits->items[i]);
        all[count++].role = text_equal(restart, "Always") ? ROLE_SIDECAR : ROLE_INIT;
    }
    template->containers = all;
    template->container_count = count;
}

static pb_pod_shape *read_placement(struct object *object, const struct value *spec)
{
    const struct value *affinity = field_map(object, spec, "affinity");
    const struct value *to_nodes = field_map(object, affinity, "nodeAffinity");
    pb_pod_shape *shape = PB_NEW(object->draft->arena, pod_shape);

    spelling_check(object, affinity, "nodeAffinity podAffinity podAntiAffinity");
    spelling_check(object, to_nodes, AFFINITY_REQUIRED " " AFFINITY_PREFERRED);
    shape->node_selector = field_labels(object, spec, "nodeSelector", &shape->n_node_selector);
    shape->node_affinity =
        field_node_selector(object, to_nodes, AFFINITY_REQUIRED, &shape->n_node_affinity);
    shape->tolerations = field_tolerations(object, spec, "tolerations", &shape->n_tolerations);
    for (size_t i = 0; i < COUNT_OF(twin_fields); i++)
        shape->fingerprint = fingerprint_value(shape->fingerprint, value_get(spec, twin_fields[i]));
    return shape;
}

/* Keys */

static void spell_list(struct text *key, struct resource_list list)
{
    for (size_t i = 0; i < list.count; i++) {
        text_add_bytes(key, list.items[i].resource, strlen(list.items[i].resource) + 1);
        text_add_bytes(key, &list.items[i].quantity, sizeof list.items[i].quantity);
    }
    text_add_bytes(key, "", 1);
}

static void spell_container(struct text *key, const struct container *container)
{
    const uint64_t numbers[] = {container->role, container->ports};

    text_add_bytes(key, numbers, sizeof numbers);
    text_add_bytes(key, container->name, strlen(container->name) + 1);
    spell_list(key, container->requests);
    spell_list(key, container->limits);
}

/* Bytes that only an equal template has. */
static struct text key_of(struct arena *arena, const struct pod_template *template)
{
    const ProtobufCBinaryData placement = pb_pack(arena, &template->placement->base);
    const uint32_t counts[] = {(uint32_t) template->container_count, template->own != NULL,
                               template->is_for_nodes};
    struct text key = {.arena = arena};

    text_add_bytes(&key, counts, sizeof counts);
    for (size_t i = 0; i < template->container_count; i++)
        spell_container(&key, &template->containers[i]);
    if (template->own != NULL)
        spell_container(&key, template->own);
    spell_list(&key, template->overhead);
    text_add_bytes(&key, template->runtime_class, strlen(template->runtime_class) + 1);
    text_add_bytes(&key, placement.data, placement.len);
    return key;
}

static uint32_t read_template(struct object *object, const struct pod_source *source)
{
    struct draft *draft = object->draft;
    const struct value *spec = source->spec;
    const struct value *own = field_map(object, spec, "resources");
    const struct arena_mark mark = arena_mark(draft->arena);
    struct pod_template *template = ARENA_NEW(draft->arena, struct pod_template);

    spelling_check(object, spec, pod_fields);
    read_containers(object, source, template);
    if (source->status != NULL)
        resize_account(object, source->status, template);
    if (own != NULL) {
        template->own = ARENA_NEW(draft->arena, struct container);
        *template->own = read_resources(object, source, own, "");
    }
    template->overhead = field_resources(object, spec, "overhead");
    template->runtime_class = object_keep(object, field_name(object, spec, "runtimeClassName"));
    template->placement = read_placement(object, spec);
    template->is_for_nodes = !source->is_pod_set;
    placement_read(object, source, template->placement);
    if (source->gpu_share != NULL)
        template->placement->gpu_share =
            arena_copy(draft->arena, source->gpu_share, sizeof *source->gpu_share);
    if (source->is_pod_set)
        object_warn_of(object, spec, "resourceClaims", WARN_DYNAMIC_RESOURCES);

    const struct text key = key_of(draft->scratch, template);
    return draft_share(draft, &draft->templates, &key, template, mark);
}

/* All that read_template() looks at. */
static void spell_source(struct recall_key *key, const struct pod_source *source)
{
    const struct value *spec = source->spec;
    const struct recall_blanks blanks = {
        {value_get(spec, "nodeName"), value_get(spec, "hostname")}};
    const bool may_use_labels =
        value_get(spec, "affinity") != NULL || value_get(spec, "topologySpreadConstraints") != NULL;

    recall_key_begin(key, RECALL_POD_TEMPLATE);
    recall_key_add(key, source->is_pod | source->is_pod_set << 1);
    recall_key_add(key, may_use_labels ? (uintptr_t)source->labels : 0);
    recall_key_add_value(key, spec, &blanks);
}

uint32_t pod_read(struct object *object, const struct pod_source *source)
{
    const bool is_ordinary = source->added[0] == NULL && source->added[1] == NULL &&
                             source->gpu_share == NULL && !resize_may_apply(source->status);
    struct recall *recall = is_ordinary ? object->draft->recall : NULL;
    struct recall_key key;
    uintptr_t number;

    if (recall == NULL)
        return read_template(object, source);
    spell_source(&key, source);
    if (recall_find(recall, &key, &number))
        return (uint32_t)number;
    number = read_template(object, source);
    if (object_is_spotless(object))
        recall_keep(recall, &key, number);
    return (uint32_t)number;
}
