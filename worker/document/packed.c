/* A value is a byte of kind and flags, its line, and then either its text or its count and its
 * items. In a map, each item comes after its key. */
#include "document/packed.h"

#include <string.h>

enum {
    KIND_MASK = 3,
    QUOTED = 4,
    MENDED = 8,
};

/* With no buffer it only measures. */
struct packer {
    char *buffer;
    struct packed result;
};

static void put(struct packer *packer, const void *bytes, size_t size)
{
    if (packer->buffer != NULL)
        memcpy(packer->buffer + packer->result.size, bytes, size);
    packer->result.size += size;
}

static void put_value(struct packer *packer, const struct value *value, uint32_t depth)
{
    const uint8_t head = value->kind | (value->quoted ? QUOTED : 0) | (value->mended ? MENDED : 0);

    packer->result.values++;
    put(packer, &head, sizeof head);
    put(packer, &value->line, sizeof value->line);
    if (value->kind == VALUE_SCALAR)
        put(packer, value->text, strlen(value->text) + 1);
    if (value->kind != VALUE_LIST && value->kind != VALUE_MAP)
        return;

    if (packer->result.height <= depth)
        packer->result.height = depth + 1;
    put(packer, &value->count, sizeof value->count);
    for (uint32_t i = 0; i < value->count; i++) {
        const struct value *item = &value->items[i];

        if (value->kind == VALUE_MAP)
            put(packer, item->key, strlen(item->key) + 1);
        put_value(packer, item, depth + 1);
    }
}

struct packed value_pack(struct arena *arena, const struct value *value)
{
    struct packer measure = {0};
    put_value(&measure, value, 0);

    struct packer packer = {.buffer = arena_alloc(arena, measure.result.size, 1)};
    put_value(&packer, value, 0);
    packer.result.bytes = packer.buffer;
    return packer.result;
}

static uint32_t take_number(const char **at)
{
    uint32_t number;

    memcpy(&number, *at, sizeof number);
    *at += sizeof number;
    return number;
}

static const char *take_string(const char **at)
{
    const char *string = *at;

    *at += strlen(string) + 1;
    return string;
}

static struct value take_value(struct arena *arena, const char **at)
{
    const uint8_t head = (uint8_t)(*at)[0];
    struct value value = {
        .kind = head & KIND_MASK,
        .quoted = (head & QUOTED) != 0,
        .mended = (head & MENDED) != 0,
    };

    *at += sizeof head;
    value.line = take_number(at);
    if (value.kind == VALUE_SCALAR)
        value.text = take_string(at);
    if (value.kind != VALUE_LIST && value.kind != VALUE_MAP)
        return value;

    value.count = take_number(at);
    value.items = ARENA_ARRAY(arena, struct value, value.count);
    for (uint32_t i = 0; i < value.count; i++) {
        const char *key = value.kind == VALUE_MAP ? take_string(at) : NULL;

        value.items[i] = take_value(arena, at);
        value.items[i].key = key;
    }
    return value;
}

struct value value_unpack(struct arena *arena, const struct packed *packed)
{
    const char *at = packed->bytes;

    return take_value(arena, &at);
}
