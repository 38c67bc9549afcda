#include "manifest/parents.h"

static struct problem parent_field(const struct draft *draft, uint32_t number, enum warning warning)
{
    const struct entry *entry = &draft->queues.entries.items[number];
    const pb_queue *queue = entry->message;

    return (struct problem){
        .place = {entry->defined.file, entry->parent_line},
        .kind = "Queue",
        .name = queue->name,
        .field = queue->terms != NULL ? "spec.parentQueue" : "spec.parent",
        .warning = warning,
    };
}

void parents_require(struct draft *draft, uint32_t queue, const struct referent *referent)
{
    const pb_queue *child = draft_queue_at(draft, queue);
    const struct problem from = parent_field(draft, queue, WARN_MISSING_QUEUE);

    if (PB_HAS(child, parent) && draft_queue_at(draft, child->parent)->missing)
        references_require(draft, referent, &draft->queues, child->parent, &from);
}

/* No object can have the name that the new parent gets, as it has a slash. */
void parents_break_cycle(struct draft *draft, uint32_t member)
{
    uint32_t first = member;

    for (uint32_t at = draft_queue_at(draft, member)->parent; at != member;
         at = draft_queue_at(draft, at)->parent) {
        if (strcmp(draft_queue_at(draft, at)->name, draft_queue_at(draft, first)->name) < 0)
            first = at;
    }

    pb_queue *queue = draft_queue_at(draft, first);
    const char *stand_in = arena_printf(draft->scratch, "cycle/%s", queue->name);
    struct problem problem = parent_field(draft, first, WARN_QUEUE_CYCLE);
    problem.what = arena_printf(draft->scratch, "\"%s\" leads back to this queue",
                                draft_queue_at(draft, queue->parent)->name);
    problems_report(&draft->problems, draft->scratch, &problem);
    queue->parent = queue->terms != NULL ? draft_queue_on_terms(draft, stand_in)
                                         : draft_allotted_queue(draft, stand_in);
}
