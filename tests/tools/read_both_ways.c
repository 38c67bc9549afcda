/* Usage: read-both-ways FILE...
 *
 * Reads each file as the program does, and again from memory, on one thread and with nothing
 * recalled. Prints a line for each: "differs", "same", or the error that both ways give. */
#include <stdio.h>

#include "document/source.h"
#include "manifest/reader.h"

enum {
    LARGEST_MIB = 64
};

struct outcome {
    struct reader *reader;
    pb_snapshot *snapshot;
    struct berth_error error;
};

static int read_quickly(const char *path, struct outcome *out)
{
    TRY(reader_create(&out->reader, &out->error));
    TRY(reader_add_path(out->reader, path, &out->error));
    return reader_finish(out->reader, &out->snapshot, &out->error);
}

static int read_plainly(struct arena *arena, const char *path, struct outcome *out)
{
    const struct reader_options options = {.skips_shortcuts = true};
    struct text text = {.arena = arena};

    TRY(source_read_file(path, LARGEST_MIB, &text, &out->error));
    TRY(reader_create_with(&options, &out->reader, &out->error));
    TRY(reader_add_text(out->reader, path, text.bytes, text.length, &out->error));
    return reader_finish(out->reader, &out->snapshot, &out->error);
}

int main(int argc, char **argv)
{
    for (int at = 1; at < argc; at++) {
        struct arena arena = {0};
        struct outcome quick = {0};
        struct outcome plain = {0};
        const int status = read_quickly(argv[at], &quick);

        if (read_plainly(&arena, argv[at], &plain) != status)
            puts("differs");
        else if (status != BERTH_OK)
            puts(text_equal(quick.error.message, plain.error.message) ? quick.error.message
                                                                      : "differs");
        else
            puts(pb_equal(&arena, &quick.snapshot->base, &plain.snapshot->base) ? "same"
                                                                                : "differs");
        reader_destroy(quick.reader);
        reader_destroy(plain.reader);
        arena_free(&arena);
    }
    return 0;
}
