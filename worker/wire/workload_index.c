#include "wire/workload_index.h"

struct workload_index workload_index_in(struct arena *arena)
{
    return (struct workload_index){.keys.arena = arena, .key.arena = arena};
}

static const struct text *key_of(struct workload_index *index, const char *workload,
                                 const char *uid)
{
    index->key.length = 0;
    text_add_bytes(&index->key, workload, strlen(workload) + 1);
    text_add(&index->key, uid);
    return &index->key;
}

void workload_index_put(struct workload_index *index, const char *workload, const char *uid,
                        void *value)
{
    const struct text *key = key_of(index, workload, uid);
    bool added;
    const uint32_t number = names_intern_bytes(&index->keys, key->bytes, key->length, &added);

    if (added)
        VECTOR_PUSH(index->keys.arena, &index->values, value);
    else
        index->values.items[number] = value;
}

void *workload_index_get(struct workload_index *index, const char *workload, const char *uid)
{
    const struct text *key = key_of(index, workload, uid);
    const uint32_t number = names_find_bytes(&index->keys, key->bytes, key->length);

    return number == NO_NAME ? NULL : index->values.items[number];
}
