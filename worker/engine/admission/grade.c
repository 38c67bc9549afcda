#include "engine/admission/grade.h"

#include "engine/admission/search.h"

/* The level is that of the request once the victims have gone. */
static struct grade grade_by_trial(struct session *session, const struct workload *workload,
                                   struct cell_amount need)
{
    const struct arena_mark scratch_mark = arena_mark(session->scratch);
    const size_t mark = undo_mark(&session->undo);
    const struct usage only_this = {.items = &need, .count = 1};
    const struct victims victims =
        search_victims(&(struct search){session, workload, only_this, only_this});
    struct grade grade = {.outcome = victims.count > 0 ? OUTCOME_RECLAIM : OUTCOME_STUCK};

    VECTOR_EACH (victim, &victims) {
        undo_take_out(&session->undo, victim->workload);
        if (victim->workload->queue == workload->queue)
            grade.outcome = OUTCOME_EVICT;
    }
    grade.level = quota_reach(workload->queue, need.cell, need.amount).level;
    undo_rollback(&session->undo, mark);
    arena_rewind(session->scratch, scratch_mark);
    return grade;
}

struct grade grade_cell(struct session *session, const struct workload *workload, uint32_t cell,
                        int64_t amount, bool may_preempt)
{
    const struct queue *queue = workload->queue;

    if (quota_never_holds(queue, cell, amount))
        return (struct grade){OUTCOME_NO};

    const struct reach reach = quota_reach(queue, cell, amount);
    if (amount <= quota_available(queue, cell))
        return (struct grade){OUTCOME_FIT, reach.level};

    const bool is_entitled = amount <= queue->quotas[cell].nominal || reach.inner ||
                             ask_serves_borrowers(session->frame, queue);
    if (!may_preempt || !is_entitled)
        return (struct grade){OUTCOME_NO};
    return grade_by_trial(session, workload, (struct cell_amount){cell, amount});
}

int grade_compare(const struct queue *queue, struct grade a, struct grade b)
{
    const bool both_can_start = a.outcome > OUTCOME_STUCK && b.outcome > OUTCOME_STUCK;
    const int by_outcome = COMPARE(a.outcome, b.outcome);
    const int by_level = COMPARE(b.level, a.level);

    if (both_can_start && queue->spec->prefer_preempting_to_borrowing)
        return by_level != 0 ? by_level : by_outcome;
    return by_outcome != 0 ? by_outcome : by_level;
}

bool grade_ends_scan(const struct queue *queue, struct grade grade)
{
    const bool accepts_outcome =
        grade.outcome == OUTCOME_FIT ||
        (grade.outcome > OUTCOME_STUCK && queue->spec->preempt_before_trying_next);

    return accepts_outcome && (grade.level == 0 || !queue->spec->try_next_before_borrowing);
}
