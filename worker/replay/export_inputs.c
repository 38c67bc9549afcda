#include "replay/export_inputs.h"

#include <stdio.h>

#include "base/text.h"

static void drop(struct last_input *last)
{
    arena_free(&last->arena);
    *last = (struct last_input){0};
}

struct last_input *last_inputs_for(struct last_inputs *all, const pb_entry *entry)
{
    bool is_new;

    all->pools.arena = &all->arena;
    const uint32_t number = names_intern(&all->pools, entry->pool, &is_new);
    if (is_new)
        VECTOR_PUSH(&all->arena, &all->by_pool,
                    ARENA_ARRAY(&all->arena, struct last_input, ENTRY_INPUT_LIMIT));

    struct last_input *lasts = all->by_pool.items[number];
    for (size_t i = 0; entry->pool_forgotten && i < ENTRY_INPUT_LIMIT; i++)
        drop(&lasts[i]);
    return lasts;
}

void last_input_replace(struct last_input *last, const char *digest, ProtobufCBinaryData content,
                        struct arena *arena)
{
    drop(last);
    snprintf(last->digest.text, sizeof last->digest.text, "%s", digest);
    last->content = content;
    last->arena = *arena;
    *arena = (struct arena){0};
}

static int take_in(struct last_input *last, const pb_exported_input *input, struct berth_error *err)
{
    if (input->frame.len == 0) {
        drop(last);
        return BERTH_OK;
    }

    const ProtobufCBinaryData base =
        input->base_digest[0] != '\0' ? last->content : (ProtobufCBinaryData){0};
    struct arena arena = {0};
    ProtobufCBinaryData content;

    const int status = blob_expand_change(&arena, base, input->frame, &content, err);
    if (status == BERTH_OK)
        last_input_replace(last, input->digest, content, &arena);
    arena_free(&arena);
    return status;
}

int last_inputs_follow(struct last_inputs *all, const pb_export_record *record,
                       struct berth_error *err)
{
    const struct entry_inputs named = entry_inputs_of(record->entry);
    struct last_input *lasts = last_inputs_for(all, record->entry);
    size_t next = 0;

    for (size_t i = 0; i < named.count && next < record->n_inputs; i++) {
        if (!text_equal(named.digests[i], lasts[i].digest.text))
            TRY(take_in(&lasts[i], record->inputs[next++], err));
    }
    return BERTH_OK;
}

int last_inputs_get(struct last_inputs *all, const pb_entry *entry, const char *digest,
                    ProtobufCBinaryData *content, struct berth_error *err)
{
    const struct last_input *lasts = last_inputs_for(all, entry);

    for (size_t i = 0; i < ENTRY_INPUT_LIMIT; i++) {
        if (text_equal(lasts[i].digest.text, digest)) {
            *content = lasts[i].content;
            if (digest_matches(digest, *content))
                return BERTH_OK;
            return error_set(err, BERTH_DATA_LOSS, "input %s: what is stored has another digest",
                             digest);
        }
    }
    return error_set(err, BERTH_NOT_FOUND, "input %s: it was lost before the export", digest);
}

void last_inputs_free(struct last_inputs *all)
{
    VECTOR_EACH (lasts, &all->by_pool) {
        for (size_t i = 0; i < ENTRY_INPUT_LIMIT; i++)
            drop(&(*lasts)[i]);
    }
    arena_free(&all->arena);
    *all = (struct last_inputs){0};
}
