#include "bridge/envelope.h"

#include <ctype.h>

#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_HEADERS = 10
};

struct headers {
    struct bus_pair *items;
    size_t count;
};

static bool suits_a_topic(unsigned char byte)
{
    return byte < 0x80 && (isalnum(byte) || byte == '-' || byte == '_');
}

static bool suits_a_header(unsigned char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '%';
}

static const char *percent_encode(struct arena *arena, const char *string,
                                  bool (*stays)(unsigned char))
{
    const char *at = string;
    while (stays((unsigned char)*at))
        at++;
    if (*at == '\0')
        return string;

    struct text encoded = {.arena = arena};
    for (at = string; *at != '\0'; at++)
        text_printf(&encoded, stays((unsigned char)*at) ? "%c" : "%%%02X", (unsigned char)*at);
    return text_string(&encoded);
}

static void add(struct headers *headers, const char *name, const char *value)
{
    BERTH_ASSERT(headers->count < MOST_HEADERS);
    headers->items[headers->count++] = (struct bus_pair){name, value};
}

/* CloudEvents 1.0, in its binary mode. A part is an event of its own, of a type that says so. */
static void add_attributes(struct arena *arena, const struct bridge_settings *settings,
                           const struct letter *letter, const struct bus_message *message,
                           struct headers *headers)
{
    const bool is_part = message->size < letter->body.len;
    const bool has_pool = letter->pool != NULL && letter->pool[0] != '\0';
    const struct bus_pair attributes[] = {
        {"specversion", "1.0"},
        {"id", message->id},
        {"source", arena_printf(arena, "/berth/%s", settings->bus.name)},
        {"type", is_part ? arena_printf(arena, "%s.part", letter->type) : letter->type},
        {"subject", has_pool ? message->pool_level : NULL},
        {"time",
         letter->time_ms != 0 ? arena_strdup(arena, timestamp_format(letter->time_ms).text) : NULL},
    };

    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (attributes[i].value != NULL)
            add(headers,
                arena_printf(arena, "%s%s", settings->driver->cloudevents_prefix,
                             attributes[i].name),
                attributes[i].value);
    }
}

static struct bus_message whole_message(struct arena *arena, enum bus_topic topic,
                                        const struct letter *letter)
{
    struct bus_message message = {
        .topic = topic,
        .pool = letter->pool,
        .id = letter->id,
        .content_type = letter->content_type,
        .body = letter->body.data,
        .size = letter->body.len,
    };

    /* No name is encoded as a bare "%". */
    if (letter->pool != NULL)
        message.pool_level =
            letter->pool[0] != '\0' ? percent_encode(arena, letter->pool, suits_a_topic) : "%";
    return message;
}

/* Where the cuts fall depends on the count alone. So parts that have the same id have the same
 * bytes, even if the bus's limit changes between two sendings. */
static void cut_part(struct arena *arena, struct bus_message *message, size_t index, size_t count,
                     struct headers *headers)
{
    const size_t start = message->size * index / count;
    const size_t end = message->size * (index + 1) / count;
    const char *place = arena_printf(arena, "%zu/%zu", index + 1, count);

    message->id = arena_printf(arena, "%s.%s", message->id, place);
    message->content_type = CONTENT_BYTES;
    message->body = (const char *)message->body + start;
    message->size = end - start;
    add(headers, HEADER_PART, place);
}

void envelope_wrap(struct arena *arena, const struct bridge_settings *settings,
                   enum bus_topic topic, const struct letter *letter, size_t size_limit,
                   struct messages *out)
{
    const size_t room = size_limit - ENVELOPE_ROOM;
    const size_t count = letter->body.len <= room ? 1 : (letter->body.len + room - 1) / room;
    const struct bus_message whole = whole_message(arena, topic, letter);

    for (size_t index = 0; index < count; index++) {
        struct headers headers = {ARENA_ARRAY(arena, struct bus_pair, MOST_HEADERS)};
        struct bus_message message = whole;

        add(&headers, HEADER_ID, letter->id);
        add(&headers, "berth-type", letter->type);
        if (letter->reason != NULL)
            add(&headers, "berth-reason", percent_encode(arena, letter->reason, suits_a_header));
        if (count > 1)
            cut_part(arena, &message, index, count, &headers);
        if (settings->cloudevents)
            add_attributes(arena, settings, letter, &message, &headers);
        message.headers = headers.items;
        message.header_count = headers.count;
        VECTOR_PUSH(arena, out, message);
    }
}
