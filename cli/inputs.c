#include "inputs.h"

#include "base/clock.h"
#include "base/text.h"
#include "document/source.h"
#include "engine/frame.h"
#include "manifest/reader.h"
#include "policy/policy.h"
#include "replay/export_file.h"

const struct flag flag_profile = {
    .name = "profile",
    .value = "PROFILE",
    .help = "the built-in policy to decide by; without it, the configuration or the kind of "
            "queue objects picks one",
};

const struct flag flag_config = {
    .name = "config",
    .value = "FILE",
    .help = "a configuration file to lay over the profile",
};

const struct flag flag_now = {
    .name = "now",
    .value = "TIME",
    .help = "the time that the policy sees, in RFC 3339; without it, the clock's",
};

/* A policy travels as UTF-8, however its file was saved. */
static int read_config(struct arena *arena, const char *path, char **out, struct berth_error *err)
{
    struct text text = {.arena = arena};

    TRY(source_read_file(path, POLICY_CONFIG_LIMIT >> 20, &text, err));
    *out = text_string(&text);
    if (text.length == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: the file is empty", path);
    if (strlen(*out) != text.length || utf8_valid_prefix(*out, text.length) != text.length)
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: not text in UTF-8 or UTF-16", path);
    return BERTH_OK;
}

int inputs_load_policy(struct arena *arena, const char *profile, const char *path, pb_policy **out,
                       struct berth_error *err)
{
    pb_policy *source = PB_NEW(arena, policy);

    if (profile != NULL)
        source->profile = pb_string(profile);
    if (path != NULL)
        TRY(read_config(arena, path, &source->config, err));

    /* Here a mistake can still be reported with the file's name. */
    const struct policy *policy;
    struct frame frame;
    TRY(policy_load(arena, source, path, "", &policy, err));
    TRY(frame_open(arena, policy, &frame, err));
    *out = source;
    return BERTH_OK;
}

int inputs_read_policy(const struct invocation *call, pb_policy **out, struct berth_error *err)
{
    return inputs_load_policy(call->arena, flag_text(call, &flag_profile),
                              flag_text(call, &flag_config), out, err);
}

int inputs_add_manifests(struct reader *reader, const char *path, struct berth_error *err)
{
    if (export_file_is_at(path))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s: it is an export, and manifests are wanted here. `berth replay` and "
                         "`berth simulate --from-journal` read one; for `berth explain`, import it",
                         path);
    return reader_add_path(reader, path, err);
}

int inputs_read_manifests(const struct invocation *call, struct inputs *inputs,
                          struct berth_error *err)
{
    if (call->operand_count == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "name a file or a folder of manifests, or - for standard input");
    TRY(reader_create(&inputs->reader, err));
    for (size_t i = 0; i < call->operand_count; i++)
        TRY(inputs_add_manifests(inputs->reader, call->operands[i], err));
    return reader_finish(inputs->reader, &inputs->snapshot, err);
}

int inputs_pick_profile(struct arena *arena, struct inputs *inputs, struct berth_error *err)
{
    if (inputs->policy->profile[0] != '\0')
        return BERTH_OK;

    const char *dialect = inputs->snapshot->dialect;
    const struct policy *policy;

    TRY(policy_load(arena, inputs->policy, NULL, dialect, &policy, err));

    const char *profile = policy->profile;
    inputs->policy->profile = pb_string(profile);
    if (inputs->policy_given)
        say("using the profile %s, picked by the configuration", profile);
    else if (dialect[0] != '\0')
        say("using the profile %s, picked by the kind of queue objects", profile);
    else
        say("using the profile %s, the default for input with no queue objects", profile);
    return BERTH_OK;
}

int inputs_read_as_given(const struct invocation *call, struct inputs *inputs,
                         struct berth_error *err)
{
    *inputs = (struct inputs){.now_ms = clock_wall_ms()};
    TRY(flag_time_ms(call, &flag_now, &inputs->now_ms, err));
    TRY(inputs_read_policy(call, &inputs->policy, err));
    inputs->policy_given = inputs->policy->profile[0] != '\0' || inputs->policy->config[0] != '\0';
    return inputs_read_manifests(call, inputs, err);
}

int inputs_read(const struct invocation *call, struct inputs *inputs, struct berth_error *err)
{
    TRY(inputs_read_as_given(call, inputs, err));
    return inputs_pick_profile(call->arena, inputs, err);
}

void inputs_release(struct inputs *inputs)
{
    reader_destroy(inputs->reader);
    inputs->reader = NULL;
}
