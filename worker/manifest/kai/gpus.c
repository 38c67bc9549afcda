/* Pods that share GPUs. */
#include "base/golang.h"
#include "manifest/kai/parts.h"
#include "manifest/kubernetes/labels.h"
#include "manifest/spelling.h"
#include "model/model.h"

#define FRACTION "gpu-fraction"
#define MEMORY "gpu-memory"
#define DEVICES "gpu-fraction-num-devices"
#define GPU_GROUP "runai-gpu-group"

/* Reading */

static const char *complain(struct object *object, const struct value *annotations, const char *key,
                            const char *expected)
{
    return arena_printf(object->draft->scratch, "the annotation %s is \"%.100s\", and must be %s",
                        key, value_text(annotations, key), expected);
}

const char *kai_parse_gpu_share(struct object *object, const struct value *annotations,
                                pb_gpu_share *share)
{
    const char *fraction = field_string(object, annotations, FRACTION);
    const char *memory = field_string(object, annotations, MEMORY);
    const char *devices = field_string(object, annotations, DEVICES);
    int64_t count = 1;

    if (*fraction != '\0') {
        if (!kai_parse_number(fraction, &share->fraction) || share->fraction <= 0 ||
            share->fraction > 1)
            return complain(object, annotations, FRACTION, "a number above 0 and at most 1");
    } else if (*memory != '\0') {
        if (!go_parse_integer(memory, &share->memory_mib) || share->memory_mib <= 0)
            return complain(object, annotations, MEMORY, "a whole number of MiB, above 0");
    } else {
        return *devices != '\0' ? "the annotation " DEVICES " needs " FRACTION " or " MEMORY : NULL;
    }
    if (*devices != '\0' &&
        (!go_parse_integer(devices, &count) || count < 1 || count > MODEL_GPU_SHARE_LIMIT))
        return complain(object, annotations, DEVICES,
                        arena_printf(object->draft->scratch, "a whole number from 1 to %d",
                                     MODEL_GPU_SHARE_LIMIT));
    share->gpu_count = (uint32_t)count;
    return NULL;
}

const char *kai_read_gpu_share(struct object *object, const struct value *metadata,
                               struct member *member)
{
    const struct value *annotations = field_map(object, metadata, "annotations");
    pb_gpu_share share = BERTH__V1__GPU_SHARE__INIT;
    const char *problem = kai_parse_gpu_share(object, annotations, &share);

    spelling_check_some(object, annotations, FRACTION " " MEMORY " " DEVICES);
    if (share.gpu_count > 0)
        member->gpu_share = arena_copy(object->draft->index, &share, sizeof share);
    return problem;
}

static int compare_ids(const void *left, const void *right, void *context)
{
    (void)context;
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* A pod on one GPU has its id as a label's value, and one on several has a label for each. */
void kai_find_gpu_ids(struct draft *draft, pb_pod *pod)
{
    if (!PB_HAS(pod, node) || !PB_HAS(pod, labels))
        return;

    const pb_label_set *set = label_set_at(draft, pod->labels);
    const pb_label *single = labels_find(set, GPU_GROUP);
    struct names seen = {.arena = draft->scratch};
    VECTOR(char *) ids = {0};

    for (size_t i = 0; i < set->n_labels && ids.count < MODEL_GPU_SHARE_LIMIT; i++) {
        const pb_label *label = set->labels[i];
        char *id = label == single ? label->value : NULL;
        bool is_new = false;

        if (text_starts_with(label->key, GPU_GROUP "/"))
            id = label->key + strlen(GPU_GROUP "/");
        if (id != NULL && *id != '\0')
            names_intern(&seen, id, &is_new);
        if (is_new)
            VECTOR_PUSH(draft->arena, &ids, id);
    }
    VECTOR_SORT(&ids, compare_ids, NULL);
    pod->gpu_ids = ids.items;
    pod->n_gpu_ids = ids.count;
}

/* The end of the input */

bool kai_is_reservation(const struct draft *draft, const pb_pod *pod)
{
    const pb_label *app =
        PB_HAS(pod, labels) ? labels_find(label_set_at(draft, pod->labels), "app") : NULL;

    return app != NULL && text_equal(app->value, "kai-resource-reservation");
}

static void drop_whole_gpus(const struct draft *draft, pb_pod_shape *shape)
{
    size_t kept = 0;

    for (size_t i = 0; i < shape->n_resources; i++) {
        if (words_include("nvidia.com/gpu amd.com/gpu",
                          names_text(&draft->resources.keys, shape->resources[i])))
            continue;
        shape->resources[kept] = shape->resources[i];
        shape->amounts[kept++] = shape->amounts[i];
    }
    shape->n_resources = shape->n_amounts = kept;
}

void kai_complete_gpus(struct draft *draft, struct member *member)
{
    const bool is_placeholder = member->gang == NULL && kai_is_reservation(draft, member->pod);

    if (member->gpu_share == NULL && !is_placeholder)
        return;

    const struct arena_mark mark = arena_mark(draft->arena);
    pb_pod_shape *shape = draft_copy_shape(draft, member->pod->shape);

    drop_whole_gpus(draft, shape);
    if (member->gpu_share != NULL)
        shape->gpu_share = arena_copy(draft->arena, member->gpu_share, sizeof *member->gpu_share);
    member->pod->shape = draft_shape(draft, shape, mark);
}
