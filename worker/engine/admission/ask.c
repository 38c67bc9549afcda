#include "engine/admission/ask.h"

#include "engine/admission/round.h"

int ask_victim_order(const struct frame *frame, const struct workload *a, const struct workload *b)
{
    const int order = ask_order(frame, ASK_VICTIM_ORDER, a, b);

    return order != 0 ? order : workload_compare_identity(a, b);
}

int ask_plan_order(const struct frame *frame, const struct plan *a, const struct plan *b)
{
    const int order = ask_order(frame, ASK_PLAN_ORDER, a, b);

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

struct plan *ask_next_plan(const struct frame *frame, const struct round *round)
{
    const struct panelist *picker = first_panelist(frame, ASK_NEXT_PLAN);

    return picker != NULL ? picker->answer.pick(picker->member->state, round)
                          : round->plans.items[round->played_count];
}

bool ask_victims(const struct frame *frame, struct search *search)
{
    const struct panelist *searcher = first_panelist(frame, ASK_VICTIMS);

    return searcher != NULL && searcher->answer.search->run(searcher->member->state, search);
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
