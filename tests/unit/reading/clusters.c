#include "clusters.h"

static const char *without_last_space(struct text *text)
{
    text->length -= text->length > 0;
    return text_string(text);
}

const char *amounts_shown(const pb_snapshot *snapshot, const pb_amounts *amounts)
{
    struct text text = {.arena = &test_arena};

    if (amounts == NULL)
        return "none";
    for (size_t i = 0; i < amounts->n_resources; i++)
        text_printf(&text, "%s=%lld ", snapshot->resources[amounts->resources[i]],
                    (long long)amounts->amounts[i]);
    return without_last_space(&text);
}

/* Past the last workload, the pods that are in none. */
static const char *pods_shown(const pb_snapshot *snapshot, size_t workload)
{
    struct text text = {.arena = &test_arena};

    for (size_t i = 0; i < snapshot->n_pods; i++) {
        const pb_pod *pod = snapshot->pods[i];

        if ((PB_HAS(pod, workload) ? pod->workload : snapshot->n_workloads) == workload)
            text_printf(&text, "%s ", pod->name);
    }
    return without_last_space(&text);
}

const char *gangs_shown(const pb_snapshot *snapshot)
{
    const char *others = pods_shown(snapshot, snapshot->n_workloads);
    struct text text = {.arena = &test_arena};

    for (size_t i = 0; i < snapshot->n_workloads; i++)
        text_printf(&text, "%s[%s] ", snapshot->workloads[i]->name, pods_shown(snapshot, i));
    if (*others != '\0')
        text_printf(&text, "%s ", others);
    return without_last_space(&text);
}

const char *warnings_shown(const pb_snapshot *snapshot)
{
    struct text text = {.arena = &test_arena};

    for (size_t i = 0; i < snapshot->n_warnings; i++)
        text_printf(&text, "%s ", snapshot->warnings[i]->code);
    return without_last_space(&text);
}

const pb_queue *queue_called(const pb_snapshot *snapshot, const char *name)
{
    size_t i = 0;

    while (i < snapshot->n_queues && !text_equal(snapshot->queues[i]->name, name))
        i++;
    cr_assert_lt(i, snapshot->n_queues, "no queue %s", name);
    return snapshot->queues[i];
}

void expect_text(const char *found, const char *wanted, const char *input)
{
    cr_expect_str_eq(found, wanted, "expected\n  %s\nfound\n  %s\nfor\n%s", wanted, found, input);
}
