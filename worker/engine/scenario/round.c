#include "engine/scenario/round.h"

#include "engine/scenario/hunt.h"
#include "engine/scenario/signatures.h"

/* Returns whether the job has got its room. */
static bool search(struct session *session, const struct search_rules *rules,
                   const struct bid *step, int64_t budget)
{
    const struct scratch_mark mark = scratch_mark(session);
    const bool is_solved = hunt_for_victims(session, rules, step, budget);

    scratch_rewind(session, mark);
    return is_solved;
}

static void pass_over(struct session *session, const struct job *job, const struct job *failed)
{
    struct job_progress *progress = job_progress_of(session, job);

    progress->sought_victims = true;
    progress->search_was_cut_short |= job_progress_of(session, failed)->search_was_cut_short;
    cycle_tell(session, job, NULL, "is passed over, as it is no smaller than %s, which has failed",
               failed->workload->key);
}

void round_of_searches(struct session *session, const struct search_rules *rules,
                       const struct arguments *arguments)
{
    const int64_t budget = argument_integer(arguments, "searchBudget");
    const bool uses_signatures = argument_bool(arguments, "signatures");
    struct signatures *failures = signatures_create(session, !rules->only_moves);
    struct jobs_order *order = line_up(session, arguments, rules->only_moves);
    const struct bid *popped;

    while ((popped = jobs_order_pop(order)) != NULL) {
        struct job *job = popped->job;

        /* It may have been a victim since it was pushed. KAI tries it even if that has left it too
         * few pods for its minimum. */
        const struct bid *step = bid_for_step(session, session->scratch, job);
        cycle_list(session, job);
        if (step->pods.count == 0)
            continue;
        if (!rules->may_search(session, step)) {
            if (uses_signatures && rules->refusal_is_failure)
                signatures_add_failure(failures, job);
            continue;
        }

        const struct job *failed =
            uses_signatures ? signatures_easier_failure(failures, job) : NULL;
        if (failed != NULL)
            pass_over(session, job, failed);
        else if (!search(session, rules, step, budget) && uses_signatures)
            signatures_add_failure(failures, job);
    }
}
