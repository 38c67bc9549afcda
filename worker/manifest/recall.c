#include "manifest/recall.h"

enum {
    MOST_MEMORY = 512 * 1024 /* then all results make way for newer ones */
};

static void forget_results(struct recall *recall)
{
    memset(&recall->keys, 0, sizeof recall->keys);
    memset(&recall->results, 0, sizeof recall->results);
    arena_free(&recall->arena);
}

void recall_forget(struct recall *recall)
{
    forget_results(recall);
    memset(recall->spellings, 0, sizeof recall->spellings);
}

/* Keys */

static bool is_of_use(const struct recall_key *key)
{
    return key->length <= RECALL_KEY_SIZE;
}

static inline void add_bytes(struct recall_key *key, const void *bytes, size_t size)
{
    if (key->length + size <= RECALL_KEY_SIZE)
        memcpy(key->bytes + key->length, bytes, size);
    key->length += size;
}

void recall_key_begin(struct recall_key *key, enum recall_topic topic)
{
    key->bytes[0] = (char)topic;
    key->length = 1;
}

void recall_key_add(struct recall_key *key, uintptr_t number)
{
    add_bytes(key, &number, sizeof number);
}

static bool is_blank(const struct value *value, const struct recall_blanks *blanks)
{
    bool is_among = false;

    for (size_t i = 0; i < COUNT_OF(blanks->values); i++)
        is_among |= blanks->values[i] == value;
    return is_among && value->text[0] != '\0';
}

void recall_key_add_value(struct recall_key *key, const struct value *value,
                          const struct recall_blanks *blanks)
{
    static const struct value nothing = {.kind = VALUE_NULL};

    if (value == NULL)
        value = &nothing;

    const bool has_text = value->kind == VALUE_SCALAR && !is_blank(value, blanks);
    const uint8_t head = value->kind | value->quoted << 2 | value->mended << 3 | has_text << 4;
    add_bytes(key, &head, sizeof head);
    if (has_text)
        add_bytes(key, value->text, strlen(value->text) + 1);
    else if (value->kind == VALUE_LIST)
        add_bytes(key, &value->count, sizeof value->count);
    else if (value->layout != NULL)
        recall_key_add(key, (uintptr_t)value->layout);
    else if (value->kind == VALUE_MAP)
        key->length = RECALL_KEY_SIZE + 1;
    for (uint32_t i = 0; i < value->count && is_of_use(key); i++)
        recall_key_add_value(key, &value->items[i], blanks);
}

/* Results */

bool recall_find(const struct recall *recall, const struct recall_key *key, uintptr_t *result)
{
    if (!is_of_use(key))
        return false;

    const uint32_t number = names_find_bytes(&recall->keys, key->bytes, key->length);
    if (number != NO_NAME)
        *result = recall->results.items[number];
    return number != NO_NAME;
}

void recall_keep(struct recall *recall, const struct recall_key *key, uintptr_t result)
{
    bool is_new;

    if (!is_of_use(key))
        return;
    if (recall->arena.held >= MOST_MEMORY)
        forget_results(recall);
    recall->keys.arena = &recall->arena;
    names_intern_bytes(&recall->keys, key->bytes, key->length, &is_new);
    if (is_new)
        VECTOR_PUSH(&recall->arena, &recall->results, result);
}
