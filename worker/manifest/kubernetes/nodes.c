#include "manifest/kubernetes/nodes.h"

#include "base/amount.h"
#include "base/golang.h"
#include "manifest/kubernetes/amounts.h"
#include "manifest/kubernetes/labels.h"
#include "manifest/kubernetes/roster.h"
#include "manifest/spelling.h"

struct held_image {
    uint32_t name; /* in the roster's image_names */
    int64_t size_bytes;
};

/* What can be put into a node only at the end of the input. */
struct node_notes {
    VECTOR(struct held_image) images;
    bool is_measured;
    struct quantity cpu;
    struct quantity memory;
    int64_t measured_ms;
};

static uint32_t enter_notes(struct draft *draft, const char *node, struct node_notes **notes)
{
    struct table *table = &roster_of(draft)->node_notes;
    const uint32_t number = table_enter(draft, table, "", node);
    struct entry *entry = &table->entries.items[number];

    if (entry->message == NULL)
        entry->message = ARENA_NEW(draft->index, struct node_notes);
    *notes = entry->message;
    return number;
}

static void read_images(struct object *object, const struct value *status)
{
    struct draft *draft = object->draft;
    const struct value *images = field_list(object, status, "images", VALUE_MAP);
    struct node_notes *notes;

    enter_notes(draft, object->name, &notes);
    for (uint32_t i = 0; i < images->count; i++) {
        const struct value *names = field_list(object, &images->items[i], "names", VALUE_SCALAR);
        const struct quantity size =
            scalar_quantity(object, value_get(&images->items[i], "sizeBytes"));

        for (uint32_t n = 0; n < names->count; n++) {
            const char *name = scalar_string(object, &names->items[n]);
            const struct held_image image = {
                names_intern(&roster_of(draft)->image_names, name, NULL),
                quantity_to_amount(size, "memory"),
            };

            VECTOR_PUSH(draft->index, &notes->images, image);
        }
    }
}

/* Volcano's agent offers what running pods have asked for and do not use. */
static void add_oversubscription(struct object *object, pb_node *node, const char *resource)
{
    const struct value *annotations = field_map(object, object->metadata, "annotations");
    const char *key =
        arena_printf(object->draft->scratch, "volcano.sh/oversubscription-%s", resource);
    int64_t *amount = amounts_find(object->draft, node->allocatable, resource);
    int64_t more;

    if (amount != NULL && go_parse_integer(field_string(object, annotations, key), &more))
        *amount = amount_add(*amount, amount_max(more, 0));
}

static bool is_unready(struct object *object, const struct value *status)
{
    const struct value *conditions = field_list(object, status, "conditions", VALUE_MAP);

    for (uint32_t i = 0; i < conditions->count; i++) {
        const char *type = value_text(&conditions->items[i], "type");
        const bool must_hold = text_equal(type, "Ready");
        bool holds = !must_hold; /* "Unknown" is bad news either way */

        value_to_bool(value_get(&conditions->items[i], "status"), &holds);
        if (holds != must_hold &&
            words_include("Ready MemoryPressure DiskPressure PIDPressure NetworkUnavailable", type))
            return true;
    }
    return false;
}

/* Some releases of NVIDIA's labeller have written bytes. No GPU has 2^20 MiB. */
static int64_t read_gpu_memory_mib(const struct object *object)
{
    const int64_t mib = MIB(1);
    int64_t number = 0;

    go_parse_integer(value_text(object_marks(object, "labels"), "nvidia.com/gpu.memory"), &number);
    return number >= mib ? number / mib : amount_max(number, 0);
}

void node_read(struct object *object)
{
    struct draft *draft = object->draft;
    const struct value *spec = field_map(object, object->root, "spec");
    const struct value *status = field_map(object, object->root, "status");
    pb_node *node = object_define(object, &draft->nodes, draft_node(draft, object->name));

    if (node == NULL)
        return;
    spelling_check(object, spec,
                   "taints unschedulable podCIDR podCIDRs providerID configSource externalID");
    spelling_check_some(object, status, "allocatable capacity images");
    node->missing = false;
    node->labels = field_labels(object, object->metadata, "labels", &node->n_labels);
    node->taints = field_taints(object, spec, "taints", &node->n_taints);
    node->cordoned = field_bool(object, spec, "unschedulable", false);
    node->unready = is_unready(object, status);
    node->gpu_memory_mib = read_gpu_memory_mib(object);
    node->allocatable = field_amounts(object, status, "allocatable");
    if (node->allocatable == NULL) /* as the API server does */
        node->allocatable = field_amounts(object, status, "capacity");
    add_oversubscription(object, node, "cpu");
    add_oversubscription(object, node, "memory");
    read_images(object, status);
    roster_of(draft)->has_nodes = true;
}

void node_metrics_read(struct object *object)
{
    const struct value *usage = field_map(object, object->root, "usage");
    struct node_notes *notes;
    const uint32_t number = enter_notes(object->draft, object->name, &notes);

    if (object_define(object, &roster_of(object->draft)->node_notes, number) == NULL)
        return;
    spelling_check_some(object, object->root, "usage timestamp");
    notes->is_measured = usage != NULL;
    notes->cpu = scalar_quantity(object, value_get(usage, "cpu"));
    notes->memory = scalar_quantity(object, value_get(usage, "memory"));
    notes->measured_ms = field_time_ms(object, object->root, "timestamp");
}

/* The end of the input */

static double percent_of(const struct draft *draft, const pb_node *node, const char *resource,
                         struct quantity usage)
{
    const int64_t *room = amounts_find(draft, node->allocatable, resource);

    if (room == NULL || *room == 0)
        return 0;
    return 100 * (double)amount_min(quantity_to_amount(usage, resource), *room) / (double)*room;
}

static void set_load(struct draft *draft, pb_node *node, const struct node_notes *notes)
{
    node->load = PB_NEW(draft->arena, load);
    node->load->cpu_percent = percent_of(draft, node, "cpu", notes->cpu);
    node->load->memory_percent = percent_of(draft, node, "memory", notes->memory);
    node->load->measured_ms = notes->measured_ms;
}

/* By an image's number, its name if some pod uses it. No other image can change a score, and they
 * would be most of a real cluster's snapshot. A fragment cannot tell, and keeps all. */
static char **find_used_images(struct draft *draft)
{
    const struct names *names = &roster_of(draft)->image_names;
    char **used = ARENA_ARRAY(draft->index, char *, names->list.count);

    for (uint32_t i = 0; draft->is_fragment && i < names->list.count; i++)
        used[i] = arena_strdup(draft->arena, names_text(names, i));
    VECTOR_EACH (entry, &draft->shapes.entries) {
        const pb_pod_shape *shape = entry->message;

        for (size_t i = 0; i < shape->n_images; i++) {
            const uint32_t number = names_find(names, shape->images[i]);

            if (number != NO_NAME)
                used[number] = shape->images[i];
        }
    }
    return used;
}

static void set_images(struct draft *draft, pb_node *node, const struct node_notes *notes,
                       char *const *used)
{
    VECTOR(pb_image *) images = {0};

    VECTOR_EACH (held, &notes->images) {
        if (used[held->name] == NULL)
            continue;

        pb_image *image = PB_NEW(draft->arena, image);
        image->name = used[held->name];
        image->size_bytes = held->size_bytes;
        VECTOR_PUSH(draft->arena, &images, image);
    }
    node->images = images.items;
    node->n_images = images.count;
}

void nodes_finish(struct draft *draft)
{
    char *const *used = find_used_images(draft);

    VECTOR_EACH (entry, &draft->nodes.entries) {
        pb_node *node = entry->message;
        struct node_notes *notes;

        if (node->missing)
            continue;
        enter_notes(draft, node->name, &notes);
        set_images(draft, node, notes, used);
        if (notes->is_measured)
            set_load(draft, node, notes);
    }
}
