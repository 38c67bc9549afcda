#include "what_if.h"

#include <inttypes.h>

#include "base/text.h"
#include "history_flags.h"
#include "inputs.h"
#include "replay/what_if/what_if.h"

const struct flag flag_other_profile = {
    .name = "profile",
    .value = "PROFILE",
    .help = "decide each entry again by this profile, and print what differs",
};

const struct flag flag_other_config = {
    .name = "config",
    .value = "FILE",
    .help = "the same with this configuration, in place of the recorded one",
};

/* BERTH_PROFILE and BERTH_CONFIG are set for the sake of `publish`. By themselves they must not
 * turn printing the journal into something else. */
bool what_if_is_asked(const struct invocation *call)
{
    return flag_is_typed(call, &flag_other_profile) || flag_is_typed(call, &flag_other_config) ||
           flag_text(call, &flag_with) != NULL;
}

static const char *typed_text(const struct invocation *call, const struct flag *flag)
{
    return flag_is_typed(call, flag) ? flag_text(call, flag) : NULL;
}

static void say_remark(const char *remark)
{
    say("%s", remark);
}

static int judge(const pb_comparison_totals *totals, struct berth_error *err)
{
    const uint64_t compared = totals->entries_compared;
    const char *entries = compared == 1 ? "entry" : "entries";

    if (totals->entries_skipped > 0)
        return error_set(err, BERTH_ABORTED,
                         "%" PRIu64 " difference%s in %" PRIu64 " %s, and %" PRIu64
                         " could not be compared",
                         totals->differences, plural(totals->differences), compared, entries,
                         totals->entries_skipped);
    if (totals->differences > 0)
        return error_set(err, BERTH_ABORTED, "%" PRIu64 " difference%s in %" PRIu64 " %s",
                         totals->differences, plural(totals->differences), compared, entries);
    return BERTH_OK;
}

static int compare(const struct invocation *call, struct history *history, void *context,
                   struct berth_error *err)
{
    const struct what_if *what_if = context;
    const struct comparison_output *output = what_if->listener.context;
    pb_comparison_totals *totals;

    output_comparison_heading(output);
    TRY(what_if_run(call->arena, history, what_if, &totals, err));
    tell_of_reach(history, what_if->selection);
    if (totals->entries_compared + totals->entries_skipped == 0)
        return error_set(err, BERTH_NOT_FOUND, "no entry with decisions is selected");
    TRY(output_comparison_totals(output, totals, err));
    return judge(totals, err);
}

int what_if_print(const struct invocation *call, const char *path,
                  const struct selection *selection, struct comparison_output output,
                  struct berth_error *err)
{
    struct given_overlay with;
    pb_policy *policy;

    TRY(inputs_load_policy(call->arena, typed_text(call, &flag_other_profile),
                           typed_text(call, &flag_other_config), &policy, err));

    int status = overlay_flag_read(call, path, &with, err);
    struct what_if what_if = {
        policy,
        with.overlay,
        selection,
        {output_differences, output_skipped_entry, say_remark, &output},
    };
    if (status == BERTH_OK)
        status = with_history(call, path, compare, &what_if, err);
    reader_destroy(with.reader);
    return status;
}
