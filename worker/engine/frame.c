#include "engine/frame.h"

#include "engine/catalog.h"
#include "engine/round.h"

static int refuse_arguments(const struct policy_entry *entry, struct berth_error *err)
{
    if (entry->arguments != NULL && entry->arguments->count > 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s takes no arguments", entry->name);
    return BERTH_OK;
}

static int add_action(struct arena *arena, const char *dialect, const struct policy_entry *entry,
                      struct frame *frame, struct berth_error *err)
{
    const struct action *action;

    TRY(catalog_find_action(arena, dialect, entry->name, &action, err));
    TRY(refuse_arguments(entry, err));
    VECTOR_PUSH(arena, &frame->actions, action);
    return BERTH_OK;
}

static int add_plugin(struct arena *arena, const char *dialect, const struct policy_entry *entry,
                      struct frame *frame, struct berth_error *err)
{
    const struct plugin *plugin;
    void *state = NULL;

    TRY(catalog_find_plugin(arena, dialect, entry->name, &plugin, err));
    TRY(plugin->open != NULL ? plugin->open(arena, entry->arguments, &state, err)
                             : refuse_arguments(entry, err));
    for (size_t question = 0; question < QUESTION_COUNT; question++) {
        const union answer answer = plugin->answers[question];

        if (answer.order != NULL) /* whichever member is set */
            VECTOR_PUSH(arena, &frame->panels[question], (struct panelist){answer, state});
    }
    return BERTH_OK;
}

static int locate(const struct policy_entry *entry, int status, struct berth_error *err)
{
    if (status != BERTH_OK)
        error_prefix(err, "%s:%u", entry->file, entry->line);
    return status;
}

int frame_open(struct arena *arena, const struct policy *policy, struct frame *frame,
               struct berth_error *err)
{
    *frame = (struct frame){.policy = policy};
    VECTOR_EACH (entry, &policy->actions)
        TRY(locate(entry, add_action(arena, policy->dialect, entry, frame, err), err));
    VECTOR_EACH (tier, &policy->tiers) {
        VECTOR_EACH (entry, tier)
            TRY(locate(entry, add_plugin(arena, policy->dialect, entry, frame, err), err));
    }
    return BERTH_OK;
}

static int first_order(const struct frame *frame, enum question question, const void *a,
                       const void *b)
{
    VECTOR_EACH (panelist, &frame->panels[question]) {
        const int order = panelist->answer.order(a, b);

        if (order != 0)
            return order;
    }
    return 0;
}

int ask_workload_order(const struct frame *frame, const struct workload *a,
                       const struct workload *b)
{
    const int order = first_order(frame, ASK_WORKLOAD_ORDER, a, b);

    return order != 0 ? order : workload_compare_identity(a, b);
}

int ask_victim_order(const struct frame *frame, const struct workload *a, const struct workload *b)
{
    const int order = first_order(frame, ASK_VICTIM_ORDER, a, b);

    return order != 0 ? order : workload_compare_identity(a, b);
}

int ask_plan_order(const struct frame *frame, const struct plan *a, const struct plan *b)
{
    const int order = first_order(frame, ASK_PLAN_ORDER, a, b);

    return order != 0 ? order : ask_workload_order(frame, a->workload, b->workload);
}

enum reason ask_workload_gate(const struct frame *frame, const struct workload *workload,
                              struct text *why)
{
    VECTOR_EACH (panelist, &frame->panels[ASK_WORKLOAD_GATE]) {
        const enum reason objection = panelist->answer.workload_gate(workload, why);

        if (objection != REASON_NONE)
            return objection;
    }
    return REASON_NONE;
}

bool ask_flavor_gate(const struct frame *frame, const pb_pod_shape *shape, const pb_flavor *flavor,
                     struct text *why)
{
    VECTOR_EACH (panelist, &frame->panels[ASK_FLAVOR_GATE]) {
        if (!panelist->answer.flavor_gate(shape, flavor, why))
            return false;
    }
    return true;
}

static const struct panelist *first_panelist(const struct frame *frame, enum question question)
{
    return frame->panels[question].count > 0 ? &frame->panels[question].items[0] : NULL;
}

struct plan *ask_next_plan(const struct frame *frame, const struct round *round)
{
    const struct panelist *picker = first_panelist(frame, ASK_NEXT_PLAN);

    return picker != NULL ? picker->answer.pick(picker->state, round)
                          : round->plans.items[round->played_count];
}

bool ask_victims(const struct frame *frame, struct search *search)
{
    const struct panelist *searcher = first_panelist(frame, ASK_VICTIMS);

    return searcher != NULL && searcher->answer.search->run(searcher->state, search);
}

bool ask_serves_borrowers(const struct frame *frame, const struct queue *queue)
{
    const struct panelist *searcher = first_panelist(frame, ASK_VICTIMS);

    return searcher != NULL && searcher->answer.search->serves_borrowers(queue);
}

bool ask_is_shielded(const struct frame *frame, const struct search *search,
                     const struct queue *queue)
{
    const struct panelist *searcher = first_panelist(frame, ASK_VICTIMS);
    const struct queue *meeting = queue_meeting_point(queue, search->preemptor->queue);

    for (; searcher != NULL && queue != meeting; queue = queue->parent) {
        if (searcher->answer.search->shields(search, queue))
            return true;
    }
    return false;
}
