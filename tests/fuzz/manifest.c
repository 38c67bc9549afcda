/* What the reader accepts, the engine accepts. A check finds an error in what the reader refuses,
 * and what is left after its errors can still be decided. */
#include "base/text.h"
#include "check/check.h"
#include "engine/engine.h"
#include "targets.h"

static const struct limits limits = {
    .aliased_mib = 4,
    .kept_mib = 4,
    .objects = 10000,
    .replicas = 1000,
    .snapshot_mib = 64,
};

/* The engine has limits of its own, such as on the depth of a tree. */
static bool is_about_a_limit(const char *message)
{
    return strstr(message, "the limit of") != NULL;
}

static bool is_accepted(struct arena *arena, const char *bytes, size_t size)
{
    struct reader *reader;
    struct berth_error err;
    pb_snapshot *snapshot;

    BERTH_ASSERT(reader_create_with(&(struct reader_options){&limits}, &reader, &err) == BERTH_OK);

    const bool accepted = reader_add_text(reader, "in", bytes, size, &err) == BERTH_OK &&
                          reader_finish(reader, &snapshot, &err) == BERTH_OK;
    if (accepted) {
        const ProtobufCBinaryData packed = pb_pack(arena, &snapshot->base);
        struct engine_input input = {0};

        BERTH_ASSERT(pb_unpack(arena, PB_DESCRIPTOR(snapshot), packed.data, packed.len,
                               &input.snapshot, &err) == BERTH_OK);
        BERTH_ASSERT(engine_validate(arena, &input, &err) == BERTH_OK ||
                     is_about_a_limit(err.message));
    } else {
        BERTH_ASSERT(text_starts_with(err.message, "in:") || is_about_a_limit(err.message));
    }
    reader_destroy(reader);
    return accepted;
}

static const pb_check_report *check(struct arena *arena, const char *bytes, size_t size)
{
    struct findings findings = {.arena = arena};
    struct check_input input = {0};
    struct berth_error err;

    BERTH_ASSERT(reader_create_with(&(struct reader_options){&limits, &findings}, &input.reader,
                                    &err) == BERTH_OK);
    BERTH_ASSERT(reader_add_text(input.reader, "in", bytes, size, &err) == BERTH_OK);
    BERTH_ASSERT(check_finish(arena, &input, &findings, &err) == BERTH_OK);
    reader_destroy(input.reader);
    return findings_report(&findings);
}

void fuzz_manifest(const char *bytes, size_t size)
{
    struct arena arena = {0};
    const bool accepted = is_accepted(&arena, bytes, size);
    const pb_check_report *report = check(&arena, bytes, size);

    BERTH_ASSERT(accepted || report->errors > 0);
    for (size_t i = 0; i < report->n_findings; i++) {
        const pb_check_finding *finding = report->findings[i];

        BERTH_ASSERT(text_equal(finding->file, "in") || is_about_a_limit(finding->message));
    }
    arena_free(&arena);
}
