#include "manifest/kubernetes/placement.h"

#include "manifest/kubernetes/labels.h"
#include "manifest/spelling.h"

enum {
    HEAVIEST = 100,
    LAST_PORT = 65535,
};

struct placement {
    struct object *object;
    struct arena *arena;
    const pb_label_set *labels;
    bool wants_images;
    bool on_host_network;
    VECTOR(pb_node_preference *) preferences;
    VECTOR(pb_pod_affinity *) affinities;
    VECTOR(pb_spread *) spreads;
    VECTOR(pb_host_port *) ports;
    VECTOR(char *) images;
};

/* From 1 to `most`. Default: 0. */
static uint32_t field_up_to(struct object *object, const struct value *map, const char *key,
                            int32_t most)
{
    const int32_t number = field_int32(object, map, key, 0, 0);

    if (number <= most)
        return (uint32_t)number;
    object_refuse(object, map, key, "is more than %d", most);
    return 0;
}

/* A term of weight 0 has no effect. */
static uint32_t read_weight(struct object *object, const struct value *term)
{
    field_require(object, term, "weight");
    return field_up_to(object, term, "weight", HEAVIEST);
}

static char *read_topology_key(struct object *object, const struct value *term)
{
    field_require(object, term, "topologyKey");

    const char *key = field_string(object, term, "topologyKey");
    return object_keep(object, *key != '\0' ? key : "/"); /* a check goes on after a refusal */
}

static void read_preferences(struct placement *into, const struct value *affinity)
{
    struct object *object = into->object;
    const struct value *terms = field_list(object, affinity, AFFINITY_PREFERRED, VALUE_MAP);

    for (uint32_t i = 0; i < terms->count; i++) {
        const struct value *term = &terms->items[i];
        pb_node_preference *preference = PB_NEW(into->arena, node_preference);

        spelling_check(object, term, "weight preference");
        preference->weight = read_weight(object, term);
        preference->selector = node_term_read(object, field_map(object, term, "preference"));
        if (preference->weight > 0)
            VECTOR_PUSH(into->arena, &into->preferences, preference);
    }
}

/* Other pods */

/* Requires the pod's own value, or any other, for each key in the list that the pod has. */
static void add_label_keys(struct placement *into, pb_selector *selector, const struct value *keys,
                           int operation)
{
    if (selector == NULL || keys->count == 0)
        return;

    pb_requirement **requirements =
        ARENA_ARRAY(into->arena, pb_requirement *, selector->n_requirements + keys->count);
    for (size_t i = 0; i < selector->n_requirements; i++)
        requirements[i] = selector->requirements[i];
    selector->requirements = requirements;
    for (uint32_t i = 0; i < keys->count; i++) {
        pb_label *label = labels_find(into->labels, scalar_string(into->object, &keys->items[i]));

        if (label != NULL)
            requirements[selector->n_requirements++] =
                label_requirement(into->arena, label, operation);
    }
}

static pb_selector *read_pod_selector(struct placement *into, const struct value *term)
{
    struct object *object = into->object;
    pb_selector *selector = field_label_selector(object, term, "labelSelector");

    add_label_keys(into, selector, field_list(object, term, "matchLabelKeys", VALUE_SCALAR),
                   PB_ENUM(OPERATOR, IN));
    add_label_keys(into, selector, field_list(object, term, "mismatchLabelKeys", VALUE_SCALAR),
                   PB_ENUM(OPERATOR, NOT_IN));
    return selector;
}

static void add_affinity(struct placement *into, const struct value *term, bool anti,
                         uint32_t weight)
{
    struct object *object = into->object;
    pb_pod_affinity *affinity = PB_NEW(into->arena, pod_affinity);

    spelling_check(object, term,
                   "labelSelector topologyKey namespaces namespaceSelector matchLabelKeys "
                   "mismatchLabelKeys");
    affinity->anti = anti;
    affinity->weight = weight;
    affinity->selector = read_pod_selector(into, term);
    affinity->namespaces = field_strings(object, term, "namespaces", &affinity->n_namespaces);
    affinity->namespace_selector = field_label_selector(object, term, "namespaceSelector");
    affinity->topology_key = read_topology_key(object, term);
    VECTOR_PUSH(into->arena, &into->affinities, affinity);
}

static void read_affinities(struct placement *into, const struct value *map, bool anti)
{
    struct object *object = into->object;
    const struct value *required = field_list(object, map, AFFINITY_REQUIRED, VALUE_MAP);
    const struct value *preferred = field_list(object, map, AFFINITY_PREFERRED, VALUE_MAP);

    spelling_check(object, map, AFFINITY_REQUIRED " " AFFINITY_PREFERRED);
    for (uint32_t i = 0; i < required->count; i++)
        add_affinity(into, &required->items[i], anti, 0);
    for (uint32_t i = 0; i < preferred->count; i++) {
        const struct value *term = &preferred->items[i];
        const uint32_t weight = read_weight(object, term);

        spelling_check(object, term, "weight podAffinityTerm");
        if (field_require(object, term, "podAffinityTerm") && weight > 0)
            add_affinity(into, field_map(object, term, "podAffinityTerm"), anti, weight);
    }
}

static void add_spread(struct placement *into, const struct value *term)
{
    static const struct choice only_scores[] = {
        {"DoNotSchedule", false}, {"ScheduleAnyway", true}, {0}};
    static const struct choice ignored[] = {{"Honor", false}, {"Ignore", true}, {0}};
    static const struct choice honored[] = {{"Honor", true}, {"Ignore", false}, {0}};
    struct object *object = into->object;
    pb_spread *spread = PB_NEW(into->arena, spread);

    spelling_check(object, term,
                   "maxSkew topologyKey whenUnsatisfiable labelSelector minDomains "
                   "nodeAffinityPolicy nodeTaintsPolicy matchLabelKeys");
    field_require(object, term, "maxSkew");
    spread->topology_key = read_topology_key(object, term);
    spread->max_skew = (uint32_t)field_int32(object, term, "maxSkew", 1, 1);
    spread->preferred = field_choice(object, term, "whenUnsatisfiable", only_scores);
    spread->selector = read_pod_selector(into, term);
    spread->min_domains = (uint32_t)field_int32(object, term, "minDomains", 1, 0);
    spread->ignore_node_affinity = field_choice(object, term, "nodeAffinityPolicy", ignored);
    spread->honor_taints = field_choice(object, term, "nodeTaintsPolicy", honored);
    VECTOR_PUSH(into->arena, &into->spreads, spread);
}

/* Containers */

static void add_port(struct placement *into, const struct value *map)
{
    static const struct choice protocols[] = {{"TCP", 0}, {"UDP", 1}, {"SCTP", 2}, {0}};
    struct object *object = into->object;
    uint32_t number = field_up_to(object, map, "hostPort", LAST_PORT);

    spelling_check(object, map, "containerPort hostPort hostIP protocol name");
    if (number == 0 && into->on_host_network)
        number = field_up_to(object, map, "containerPort", LAST_PORT);
    if (number == 0)
        return;

    const char *address = field_string(object, map, "hostIP");
    pb_host_port *port = PB_NEW(into->arena, host_port);
    port->port = number;
    port->protocol = pb_string(protocols[field_choice(object, map, "protocol", protocols)].word);
    port->address = object_keep(object, text_equal(address, "0.0.0.0") ? "" : address);
    VECTOR_PUSH(into->arena, &into->ports, port);
}

/* A colon before the last slash belongs to the registry's port. */
static void add_image(struct placement *into, const char *image)
{
    const char *slash = strrchr(image, '/');
    const bool has_tag = strchr(slash != NULL ? slash : image, ':') != NULL;

    if (*image != '\0')
        VECTOR_PUSH(into->arena, &into->images,
                    arena_printf(into->arena, "%s%s", image, has_tag ? "" : ":latest"));
}

/* An init container holds its ports only if it is a sidecar. */
static void read_containers(struct placement *into, const struct value *list, bool are_init)
{
    struct object *object = into->object;

    for (uint32_t i = 0; i < list->count; i++) {
        const struct value *container = &list->items[i];
        const struct value *ports = field_list(object, container, "ports", VALUE_MAP);

        if (into->wants_images)
            add_image(into, field_string(object, container, "image"));
        if (are_init && !text_equal(field_string(object, container, "restartPolicy"), "Always"))
            continue;
        for (uint32_t p = 0; p < ports->count; p++)
            add_port(into, &ports->items[p]);
    }
}

void placement_read(struct object *object, const struct pod_source *source, pb_pod_shape *shape)
{
    const struct value *spec = source->spec;
    const struct value *affinity = field_map(object, spec, "affinity");
    const struct value *spreads = field_list(object, spec, "topologySpreadConstraints", VALUE_MAP);
    struct placement found = {object, object->draft->arena, source->labels, !source->is_pod_set,
                              field_bool(object, spec, "hostNetwork", false)};

    read_preferences(&found, field_map(object, affinity, "nodeAffinity"));
    read_affinities(&found, field_map(object, affinity, "podAffinity"), false);
    read_affinities(&found, field_map(object, affinity, "podAntiAffinity"), true);
    for (uint32_t i = 0; i < spreads->count; i++)
        add_spread(&found, &spreads->items[i]);
    read_containers(&found, field_list(object, spec, "containers", VALUE_MAP), false);
    read_containers(&found, field_list(object, spec, "initContainers", VALUE_MAP), true);

    shape->node_preferences = found.preferences.items;
    shape->n_node_preferences = found.preferences.count;
    shape->pod_affinities = found.affinities.items;
    shape->n_pod_affinities = found.affinities.count;
    shape->spreads = found.spreads.items;
    shape->n_spreads = found.spreads.count;
    shape->host_ports = found.ports.items;
    shape->n_host_ports = found.ports.count;
    shape->images = found.images.items;
    shape->n_images = found.images.count;
}

/* What is not honoured */

static void warn_of_shared_gpus(struct object *object, const struct value *list)
{
    for (uint32_t i = 0; list != NULL && list->kind == VALUE_MAP && i < list->count; i++) {
        const char *resource = list->items[i].key;

        if (text_starts_with(resource, "volcano.sh/vgpu-") ||
            text_starts_with(resource, "volcano.sh/gpu-"))
            object_warn_at(object, &list->items[i], WARN_SHARED_GPUS, NULL);
    }
}

void placement_warn_of_room(struct object *object, const struct value *spec)
{
    const struct value *volumes = field_list(object, spec, "volumes", VALUE_MAP);
    const struct value *containers = field_list(object, spec, "containers", VALUE_MAP);

    for (uint32_t i = 0; i < volumes->count; i++) {
        object_warn_of(object, &volumes->items[i], "persistentVolumeClaim", WARN_VOLUMES);
        object_warn_of(object, &volumes->items[i], "ephemeral", WARN_VOLUMES);
    }
    for (uint32_t i = 0; i < containers->count; i++) {
        const struct value *resources = value_get(&containers->items[i], "resources");

        warn_of_shared_gpus(object, value_get(resources, "requests"));
        warn_of_shared_gpus(object, value_get(resources, "limits"));
    }
}

void placement_warn(struct object *object, const struct value *spec)
{
    object_warn_of(object, spec, "resourceClaims", WARN_DYNAMIC_RESOURCES);
    placement_warn_of_room(object, spec);
}
