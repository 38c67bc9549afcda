/* The labels of pods, each distinct set once. labels.h declares these. */
#include "manifest/kubernetes/labels.h"

static int compare_labels(const void *left, const void *right)
{
    return strcmp((*(pb_label *const *)left)->key, (*(pb_label *const *)right)->key);
}

pb_label *labels_find(const pb_label_set *set, const char *key)
{
    const pb_label *wanted = &(pb_label){.key = pb_string(key)};
    pb_label **found = NULL;

    if (set->n_labels > 0)
        found = bsearch(&wanted, set->labels, set->n_labels, sizeof *set->labels, compare_labels);
    return found != NULL ? *found : NULL;
}

static void put_label(struct object *object, pb_label_set *set, const char *key, const char *value)
{
    struct arena *arena = object->draft->arena;
    pb_label *label = labels_find(set, key);

    if (label == NULL) {
        pb_label **labels = ARENA_ARRAY(arena, pb_label *, set->n_labels + 1);

        for (size_t i = 0; i < set->n_labels; i++)
            labels[i] = set->labels[i];
        label = labels[set->n_labels++] = PB_NEW(arena, label);
        label->key = object_keep(object, key);
        set->labels = labels;
        qsort(labels, set->n_labels, sizeof *labels, compare_labels);
    }
    label->value = object_keep(object, value);
}

uint32_t label_set_read(struct object *object, const struct value *metadata,
                        const char *const (*added)[2], size_t added_count)
{
    if (added_count == 0 && value_get(metadata, "labels") == NULL)
        return NO_NAME;

    struct draft *draft = object->draft;
    const struct arena_mark mark = arena_mark(draft->arena);
    pb_label_set *set = PB_NEW(draft->arena, label_set);

    set->labels = field_labels(object, metadata, "labels", &set->n_labels);
    for (size_t i = 0; i < added_count; i++)
        put_label(object, set, added[i][0], added[i][1]);
    if (set->n_labels == 0) {
        arena_rewind(draft->arena, mark);
        return NO_NAME;
    }

    const ProtobufCBinaryData packed = pb_pack(draft->scratch, &set->base);
    const struct text key = {.bytes = (char *)packed.data, .length = packed.len};
    return draft_share(draft, &draft->label_sets, &key, set, mark);
}

const pb_label_set *label_set_at(const struct draft *draft, uint32_t number)
{
    static const pb_label_set none = BERTH__V1__LABEL_SET__INIT;

    return number != NO_NAME ? draft->label_sets.entries.items[number].message : &none;
}
