#include "engine/admission/assignment.h"

#include "engine/admission/demand.h"
#include "engine/admission/grade.h"

/* One pod set in one group. */
struct scan {
    struct session *session;
    const struct workload *workload;
    const struct assignment *earlier; /* what the pod sets before this one have taken */
    const pb_pod_set *set;
    const struct resource_group *group;
    struct asks asks;
    bool may_preempt;
};

struct choice {
    uint32_t row;
    uint32_t cursor;
    struct grade grade;   /* the lowest of grades */
    struct grade *grades; /* one for each ask */
};

static struct choice grade_flavor(const struct scan *scan, uint32_t row)
{
    struct choice choice = {
        .row = row,
        .grades = ARENA_ARRAY(scan->session->scratch, struct grade, scan->asks.count),
    };

    for (size_t i = 0; i < scan->asks.count; i++) {
        const uint32_t cell = ask_cell(scan->group, row, scan->asks.items[i]);
        const int64_t amount =
            amount_add(scan->asks.items[i].amount, usage_amount(&scan->earlier->usage, cell));

        choice.grades[i] =
            grade_cell(scan->session, scan->workload, cell, amount, scan->may_preempt);
        if (i == 0 || grade_compare(scan->workload->queue, choice.grades[i], choice.grade) < 0)
            choice.grade = choice.grades[i];
        if (choice.grade.outcome == OUTCOME_NO)
            break;
    }
    return choice;
}

/* The choice's grade is OUTCOME_NO if no flavor from `first` on will do. */
static struct choice scan_flavors(const struct scan *scan, uint32_t first)
{
    const struct queue *queue = scan->workload->queue;
    struct choice best = {.grade = {OUTCOME_NO}};

    for (uint32_t row = first; row < scan->group->flavor_count; row++) {
        if (!demand_suits(scan->session, scan->workload, scan->set, scan->group->flavors[row],
                          NULL))
            continue;

        struct choice choice = grade_flavor(scan, row);
        if (grade_ends_scan(queue, choice.grade)) {
            choice.cursor = row + 1 < scan->group->flavor_count ? row + 1 : 0;
            return choice;
        }
        if (grade_compare(queue, choice.grade, best.grade) > 0)
            best = choice;
    }
    return best;
}

static void adopt(struct assignment *assignment, size_t slot, const struct scan *scan,
                  const struct choice *choice)
{
    struct arena *scratch = scan->session->scratch;

    assignment->rows[slot] = choice->row;
    assignment->cursors[slot] = choice->cursor;
    if (choice->grade.outcome != OUTCOME_FIT)
        assignment->mode = MODE_PREEMPT;

    for (size_t i = 0; i < scan->asks.count; i++) {
        const uint32_t cell = ask_cell(scan->group, choice->row, scan->asks.items[i]);

        usage_add(scratch, &assignment->usage, cell, scan->asks.items[i].amount);
        if (choice->grades[i].outcome != OUTCOME_FIT)
            usage_entry(scratch, &assignment->contested, cell);
        if (choice->grades[i].level > assignment->level)
            assignment->level = choice->grades[i].level;
    }
}

/* A pod set that fails in one group leaves no trace of the others. */
static bool assign_pod_set(struct session *session, const struct workload *workload, size_t index,
                           bool may_preempt, struct assignment *assignment)
{
    const struct queue *queue = workload->queue;
    const pb_pod_set *set = workload->spec->pod_sets[index];
    const uint32_t count = demand_count(set, assignment->shrink);
    const uint32_t *cursors = progress_of(session, workload)->cursors;
    const size_t first_slot = index * queue->group_count;
    struct scan *scans = ARENA_ARRAY(session->scratch, struct scan, queue->group_count);
    struct choice *choices = ARENA_ARRAY(session->scratch, struct choice, queue->group_count);

    if (demand_uncovered(session, queue, set, count) != NONE)
        return false;
    for (size_t i = 0; i < queue->group_count; i++) {
        scans[i] = (struct scan){
            .session = session,
            .workload = workload,
            .earlier = assignment,
            .set = set,
            .group = &queue->groups[i],
            .asks = demand_in_group(session, &queue->groups[i], set, count),
            .may_preempt = may_preempt,
        };
        if (scans[i].asks.count == 0)
            continue;
        choices[i] = scan_flavors(&scans[i], cursors != NULL ? cursors[first_slot + i] : 0);
        if (choices[i].grade.outcome == OUTCOME_NO)
            return false;
    }
    for (size_t i = 0; i < queue->group_count; i++) {
        if (scans[i].asks.count > 0)
            adopt(assignment, first_slot + i, &scans[i], &choices[i]);
    }
    return true;
}

struct assignment assign_flavors(struct session *session, const struct workload *workload,
                                 uint32_t shrink, bool may_preempt)
{
    const size_t slot_count = workload->spec->n_pod_sets * workload->queue->group_count;
    struct assignment assignment = {
        .mode = MODE_FIT,
        .shrink = shrink,
        .slot_count = slot_count,
        .rows = ARENA_ARRAY(session->scratch, uint32_t, slot_count),
        .cursors = ARENA_ARRAY(session->scratch, uint32_t, slot_count),
    };

    for (size_t slot = 0; slot < slot_count; slot++)
        assignment.rows[slot] = NONE;
    for (size_t i = 0; i < workload->spec->n_pod_sets && assignment.mode != MODE_NO; i++) {
        if (!assign_pod_set(session, workload, i, may_preempt, &assignment))
            assignment.mode = MODE_NO;
    }
    return assignment;
}

bool assignment_has_more(const struct assignment *assignment)
{
    for (size_t slot = 0; slot < assignment->slot_count; slot++) {
        if (assignment->cursors[slot] != 0)
            return true;
    }
    return false;
}
