#include "overlay_flag.h"

#include "base/text.h"
#include "replay/overlay.h"

const struct flag flag_with = {
    .name = "with",
    .value = "FILE",
    .help = "manifests, or a folder of them, to lay over the recorded cluster: each object "
            "replaces the one of its kind and name, or is added",
};

int overlay_flag_read(const struct invocation *call, const char *export_path,
                      struct given_overlay *out, struct berth_error *err)
{
    const struct reader_options options = {.keeps_run_times = true, .is_fragment = true};
    const char *path = flag_text(call, &flag_with);
    struct overlay *overlay = ARENA_NEW(call->arena, struct overlay);
    pb_snapshot *snapshot;

    *out = (struct given_overlay){0};
    if (path == NULL)
        return BERTH_OK;
    if (text_equal(path, "-") && export_path != NULL && text_equal(export_path, "-"))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "--with: standard input cannot be both the manifests and the export");
    TRY(reader_create_with(&options, &out->reader, err));
    TRY(reader_add_path(out->reader, path, err));
    TRY(reader_finish(out->reader, &snapshot, err));
    for (size_t i = 0; i < snapshot->n_warnings; i++) {
        if (!overlay_warning_is_moot(snapshot->warnings[i]))
            say("warning: %s", snapshot->warnings[i]->message);
    }

    const int status = overlay_read(call->arena, out->reader, overlay, err);
    if (status != BERTH_OK)
        error_prefix(err, "%s", path);
    out->overlay = overlay;
    return status;
}
