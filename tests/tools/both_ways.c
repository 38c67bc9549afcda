/* Usage: both-ways PROFILE CONFIG_TEXT FILE...
 *
 * Decides on each file with the engine's fast paths and with their plain references, and prints the
 * names of the files on which the answers differ. */
#include <stdio.h>

#include "engine/engine.h"
#include "manifest/reader.h"

#define NOW_MS 1767312000000 /* 2026-01-02, as in the other tests */

static int compare(struct reader *reader, struct arena *arena, const pb_policy *policy,
                   const char *path, struct berth_error *err)
{
    pb_snapshot *snapshot;
    TRY(reader_add_path(reader, path, err));
    TRY(reader_finish(reader, &snapshot, err));

    struct engine_input input = {snapshot, policy, .now_ms = NOW_MS};
    struct engine_output fast;
    struct engine_output plain;
    TRY(engine_decide(arena, &input, &fast, err));
    input.skips_shortcuts = true;
    TRY(engine_decide(arena, &input, &plain, err));

    if (!pb_equal(arena, &fast.decisions->base, &plain.decisions->base))
        puts(path);
    return BERTH_OK;
}

int main(int argc, char **argv)
{
    pb_policy policy = BERTH__V1__POLICY__INIT;
    struct berth_error err = {.message = "usage: both-ways PROFILE CONFIG_TEXT FILE..."};
    int status = argc > 3 ? BERTH_OK : BERTH_INVALID_ARGUMENT;

    for (int at = 3; at < argc && status == BERTH_OK; at++) {
        struct arena arena = {0};
        struct reader *reader = NULL;

        policy.profile = argv[1];
        policy.config = argv[2];
        status = reader_create(&reader, &err);
        if (status == BERTH_OK)
            status = compare(reader, &arena, &policy, argv[at], &err);
        reader_destroy(reader);
        arena_free(&arena);
    }
    if (status != BERTH_OK)
        fprintf(stderr, "%s\n", err.message);
    return status != BERTH_OK;
}
