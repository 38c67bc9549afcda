#include "wire/selection.h"

#include "base/text.h"
#include "wire/forest.h"

static bool is_given(const char *text)
{
    return text != NULL && text[0] != '\0';
}

bool selection_has_entry(const struct selection *selection, const pb_entry *entry)
{
    if (entry->sequence < selection->first)
        return false;
    if (is_given(entry->damage))
        return true;
    return (!is_given(selection->pool) || text_equal(entry->pool, selection->pool)) &&
           (selection->last == 0 || entry->sequence <= selection->last) &&
           entry->committed_ms >= selection->since_ms &&
           (selection->until_ms == 0 || entry->committed_ms <= selection->until_ms);
}

bool selection_picks_decisions(const struct selection *selection)
{
    return is_given(selection->queue) || is_given(selection->workload) || selection->verdicts != 0;
}

bool selection_has_workload(const struct selection *selection, const char *workload,
                            const char *queue)
{
    const char *slash = strchr(workload, '/');

    if (is_given(selection->queue) && !text_equal(queue, selection->queue))
        return false;
    return !is_given(selection->workload) || text_equal(workload, selection->workload) ||
           (slash != NULL && text_equal(slash + 1, selection->workload));
}

static bool has_any_of(const struct selection *selection, unsigned verdicts)
{
    return selection->verdicts == 0 || (selection->verdicts & verdicts) != 0;
}

static unsigned bit_of(const pb_decision *decision)
{
    const unsigned verdict = (unsigned)decision->verdict;

    return verdict <= PB_ENUM(VERDICT, WAIT) ? SELECT_VERDICT(verdict) : 0;
}

/* Replaces the list with a copy that has only the selected. */
static void narrow_targets(struct arena *arena, const struct selection *selection,
                           pb_target ***targets, size_t *count)
{
    pb_target **kept = ARENA_ARRAY(arena, pb_target *, *count);
    size_t kept_count = 0;

    for (size_t i = 0; i < *count; i++) {
        pb_target *target = (*targets)[i];

        if (selection_has_workload(selection, target->workload, target->queue))
            kept[kept_count++] = target;
    }
    *targets = kept;
    *count = kept_count;
}

static pb_decision *narrow_decision(struct arena *arena, const struct selection *selection,
                                    pb_decision *decision)
{
    if (has_any_of(selection, bit_of(decision)) &&
        selection_has_workload(selection, decision->workload, decision->queue))
        return decision;
    if (decision->n_targets == 0 || !has_any_of(selection, bit_of(decision) | SELECT_EVICTIONS))
        return NULL;

    pb_decision *copy = arena_copy(arena, decision, sizeof *decision);
    narrow_targets(arena, selection, &copy->targets, &copy->n_targets);
    return copy->n_targets > 0 ? copy : NULL;
}

Berth__V1__Verdict selection_verdict_of_grant(const pb_allocate_response *grant)
{
    return grant->n_victims > 0 ? PB_ENUM(VERDICT, PREEMPT) : PB_ENUM(VERDICT, ADMIT);
}

static bool has_grant(const struct selection *selection, const char *id,
                      const pb_allocate_response *grant)
{
    const unsigned verdict = SELECT_VERDICT(selection_verdict_of_grant(grant));

    for (size_t i = 0; i < grant->n_seats; i++) {
        if (has_any_of(selection, verdict) &&
            selection_has_workload(selection, id, grant->seats[i]->leaf))
            return true;
    }
    for (size_t i = 0; i < grant->n_victims; i++) {
        if (has_any_of(selection, verdict | SELECT_EVICTIONS) &&
            selection_has_workload(selection, grant->victims[i], ""))
            return true;
    }
    return false;
}

/* An entry does not have the leaves of victims, nor of what is released. */
static bool has_forest_change(const struct selection *selection, const pb_forest_change *change)
{
    if (change->call_case == FOREST_CALL(RELEASE))
        return selection->verdicts == 0 &&
               selection_has_workload(selection, change->release->id, "");
    return change->call_case == FOREST_CALL(ALLOCATE) && change->allocate_response != NULL &&
           has_grant(selection, change->allocate->id, change->allocate_response);
}

pb_entry *selection_narrow(struct arena *arena, const struct selection *selection,
                           const pb_entry *entry)
{
    pb_entry *copy = arena_copy(arena, entry, sizeof *entry);
    const pb_decision_set *all = entry->decisions;

    if (!selection_picks_decisions(selection) || is_given(entry->damage))
        return copy;
    if (all == NULL)
        return entry->forest != NULL && has_forest_change(selection, entry->forest) ? copy : NULL;

    pb_decision_set *set = PB_NEW(arena, decision_set);
    set->decisions = ARENA_ARRAY(arena, pb_decision *, all->n_decisions);
    for (size_t i = 0; i < all->n_decisions; i++) {
        pb_decision *decision = narrow_decision(arena, selection, all->decisions[i]);

        if (decision != NULL)
            set->decisions[set->n_decisions++] = decision;
    }
    if (has_any_of(selection, SELECT_EVICTIONS)) {
        set->evictions = all->evictions;
        set->n_evictions = all->n_evictions;
        narrow_targets(arena, selection, &set->evictions, &set->n_evictions);
    }
    copy->decisions = set;
    return set->n_decisions + set->n_evictions > 0 ? copy : NULL;
}
