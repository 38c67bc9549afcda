#include "history_flags.h"

#include <strings.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"

const struct flag flag_since = {
    .name = "since",
    .value = "TIME",
    .help = "only entries committed from then on: RFC 3339, or how long ago, such as 90m or 7d",
};

const struct flag flag_until = {
    .name = "until",
    .value = "TIME",
    .help = "only entries committed by then",
};

const struct flag flag_first = {
    .name = "from",
    .value = "SEQUENCE",
    .help = "only this entry and later ones",
};

const struct flag flag_last = {
    .name = "to",
    .value = "SEQUENCE",
    .help = "only this entry and earlier ones",
};

const struct flag flag_queue_filter = {
    .name = "queue",
    .value = "NAME",
    .help = "only what concerns this queue's workloads",
};

const struct flag flag_workload_filter = {
    .name = "workload",
    .value = "NAME",
    .help = "only what concerns this workload: NAMESPACE/NAME, or a name in any namespace",
};

const struct flag flag_verdict_filter = {
    .name = "verdict",
    .value = "LIST",
    .choices = "admit preempt wait evict",
    .help = "only these, with commas between: admit, preempt, wait, or evict for victims",
};

int flag_moment_ms(const struct invocation *call, const struct flag *flag, int64_t *out,
                   struct berth_error *err)
{
    const char *text = flag_text(call, flag);
    int64_t ago_ms;

    if (text == NULL)
        return BERTH_OK;
    if (flag_duration_ms(call, flag, &ago_ms, NULL) == BERTH_OK)
        *out = clock_wall_ms() - ago_ms;
    else if (!timestamp_parse(text, out))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "--%s: \"%s\" is neither a time such as 2026-01-02T15:04:05Z, nor how "
                         "long ago, such as 90m or 7d",
                         flag->name, text);
    if (*out < 1) /* 0 would be taken for no time at all */
        *out = 1;
    return BERTH_OK;
}

int flags_select_entries(const struct invocation *call, struct selection *selection,
                         struct berth_error *err)
{
    int64_t first = 0;
    int64_t last = 0;

    TRY(flag_pool_or_all(call, &selection->pool, err));
    TRY(flag_moment_ms(call, &flag_since, &selection->since_ms, err));
    TRY(flag_moment_ms(call, &flag_until, &selection->until_ms, err));
    TRY(flag_integer(call, &flag_first, 0, INT64_MAX, &first, err));
    TRY(flag_integer(call, &flag_last, 1, INT64_MAX, &last, err));
    if (last != 0 && last < first)
        return error_set(err, BERTH_INVALID_ARGUMENT, "--to is before --from");
    if (selection->until_ms != 0 && selection->until_ms < selection->since_ms)
        return error_set(err, BERTH_INVALID_ARGUMENT, "--until is before --since");
    selection->first = (uint64_t)first;
    selection->last = (uint64_t)last;
    return BERTH_OK;
}

static int add_verdict(const char *word, unsigned *verdicts, struct berth_error *err)
{
    static const struct {
        const char *word;
        unsigned bit;
    } known[] = {
        {"admit", SELECT_VERDICT(PB_ENUM(VERDICT, ADMIT))},
        {"preempt", SELECT_VERDICT(PB_ENUM(VERDICT, PREEMPT))},
        {"wait", SELECT_VERDICT(PB_ENUM(VERDICT, WAIT))},
        {"evict", SELECT_EVICTIONS},
    };

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcasecmp(word, known[i].word) == 0) {
            *verdicts |= known[i].bit;
            return BERTH_OK;
        }
    }
    return error_set(err, BERTH_INVALID_ARGUMENT,
                     "--verdict: \"%s\" is not admit, preempt, wait or evict", word);
}

int flags_select_decisions(const struct invocation *call, struct selection *selection,
                           struct berth_error *err)
{
    const char *verdicts = flag_text(call, &flag_verdict_filter);
    char *rest = arena_strdup(call->arena, verdicts != NULL ? verdicts : "");

    selection->queue = flag_text(call, &flag_queue_filter);
    selection->workload = flag_text(call, &flag_workload_filter);
    for (const char *word; (word = strtok_r(rest, ", ", &rest)) != NULL;)
        TRY(add_verdict(word, &selection->verdicts, err));
    return BERTH_OK;
}
