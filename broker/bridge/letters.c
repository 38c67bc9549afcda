#include "bridge/letters.h"

#include <inttypes.h>

#include "wire/json.h"

enum {
    MOST_POOLS = 100000
};

void letter_writer_meet(struct letter_writer *writer, const char *pool)
{
    if (pool[0] != '\0' && writer->pools.list.count < MOST_POOLS)
        names_intern(&writer->pools, pool, NULL);
}

static int encode(const struct letter_writer *writer, struct arena *arena,
                  const ProtobufCMessage *message, struct letter *letter, struct berth_error *err)
{
    letter->type = message->descriptor->name;
    letter->content_type = writer->json ? CONTENT_JSON : CONTENT_PROTOBUF;
    if (writer->json)
        return pb_write_json(arena, message, &letter->body, err);
    letter->body = pb_pack(arena, message);
    return BERTH_OK;
}

int letters_add_entry(struct letter_writer *writer, struct page *page, const pb_entry *entry,
                      const char *incarnation, struct berth_error *err)
{
    struct letter letter = {
        .id = arena_printf(&page->arena, "%s-%" PRIu64,
                           entry->incarnation[0] != '\0' ? entry->incarnation : incarnation,
                           entry->sequence),
        .pool = entry->pool,
        .time_ms = entry->committed_ms,
    };

    TRY(encode(writer, &page->arena, &entry->base, &letter, err));
    VECTOR_PUSH(&page->arena, &page->letters, letter);
    letter_writer_meet(writer, entry->pool);
    return BERTH_OK;
}

/* Each copy has an id of its own, or a bus that drops repeats would keep only one. */
static int add_notice(const struct letter_writer *writer, struct page *page, const char *id,
                      const ProtobufCMessage *notice, struct berth_error *err)
{
    struct letter letter = {.id = id, .pool = ""};

    TRY(encode(writer, &page->arena, notice, &letter, err));
    VECTOR_PUSH(&page->arena, &page->letters, letter);
    VECTOR_EACH (pool, &writer->pools.list) {
        const ProtobufCBinaryData name = {pool->length, (uint8_t *)pool->bytes};

        letter.id = arena_printf(&page->arena, "%s-%.16s", id, digest_of(name).text);
        letter.pool = arena_strdup(&page->arena, pool->bytes);
        VECTOR_PUSH(&page->arena, &page->letters, letter);
    }
    return BERTH_OK;
}

int letters_add_change(struct letter_writer *writer, struct page *page, struct place from,
                       const char *incarnation, uint64_t kept_through, struct berth_error *err)
{
    pb_incarnation_change *change = PB_NEW(&page->arena, incarnation_change);
    const char *id = arena_printf(&page->arena, "%s-after-%s", incarnation, from.incarnation.text);

    change->kept_through = kept_through;
    return add_notice(writer, page, id, &change->base, err);
}

int letters_add_gap(struct letter_writer *writer, struct page *page, struct place from,
                    const char *cause, struct berth_error *err)
{
    pb_entry *gap = PB_NEW(&page->arena, entry);
    const char *id =
        arena_printf(&page->arena, "%s-gap-%" PRIu64, from.incarnation.text, from.sequence);

    gap->sequence = from.sequence + 1;
    gap->damage = arena_printf(&page->arena, "this entry and later ones may be lost: %s", cause);
    return add_notice(writer, page, id, &gap->base, err);
}
