#include "support.h"

#include <stdlib.h>

#include "manifest/reader.h"

struct arena test_arena;

void free_test_arena(void)
{
    arena_free(&test_arena);
}

uint32_t random_below(uint64_t *state, uint32_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33) % bound;
}

const char *repeated(const char *piece, size_t count)
{
    struct text text = {.arena = &test_arena};

    for (size_t i = 0; i < count; i++)
        text_add(&text, piece);
    return text_string(&text);
}

void expect_contains(const char *text, const char *part)
{
    cr_expect(strstr(text, part) != NULL, "expected\n  %s\nin\n  %.2000s", part, text);
}

const char *written(const void *message, enum pb_style style)
{
    char *bytes;
    size_t size;
    FILE *stream = open_memstream(&bytes, &size);

    cr_assert_eq(pb_write_text(stream, message, style, NULL), BERTH_OK);
    fclose(stream);
    cr_assert_eq(bytes[size - 1], '\n');

    const char *text = arena_strndup(&test_arena, bytes, size - 1);
    free(bytes);
    return text;
}

const char *shown(const void *message)
{
    char *text = (char *)written(message, PB_JSON_ONE_LINE);

    for (char *quote = text; (quote = strchr(quote, '"')) != NULL;)
        *quote = '\'';
    return text;
}

pb_snapshot *try_snapshot(const char *text, size_t size, struct berth_error *err)
{
    struct reader *reader;
    pb_snapshot *snapshot;
    pb_snapshot *copy = NULL;

    cr_assert_eq(reader_create(&reader, err), BERTH_OK);
    if (reader_add_text(reader, "in.yaml", text, size, err) == BERTH_OK &&
        reader_finish(reader, &snapshot, err) == BERTH_OK) {
        const ProtobufCBinaryData bytes = pb_pack(&test_arena, &snapshot->base);

        cr_assert_eq(
            pb_unpack(&test_arena, PB_DESCRIPTOR(snapshot), bytes.data, bytes.len, &copy, err),
            BERTH_OK);
    }
    reader_destroy(reader);
    return copy;
}

pb_snapshot *snapshot_of(const char *text)
{
    struct berth_error err = {0};
    pb_snapshot *snapshot = try_snapshot(text, strlen(text), &err);

    cr_assert_not_null(snapshot, "%s", err.message);
    return snapshot;
}

const char *refusal_of(const char *text)
{
    struct berth_error err = {0};

    cr_assert_null(try_snapshot(text, strlen(text), &err), "accepted:\n%.2000s", text);
    cr_assert_eq(err.status, BERTH_INVALID_ARGUMENT, "%s", err.message);
    return arena_strdup(&test_arena, err.message);
}
