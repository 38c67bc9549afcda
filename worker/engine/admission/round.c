#include "engine/admission/round.h"

#include "model/holds.h"
#include "model/sharing.h"

struct round round_begin(struct session *session, const struct tree *tree)
{
    return (struct round){.session = session, .tree = tree, .start = undo_mark(&session->undo)};
}

static void book_in(struct round *round, struct booking booking)
{
    undo_charge(&round->session->undo, booking.queue, booking.usage, CHARGE);
    VECTOR_PUSH(round->session->scratch, &round->bookings, booking);
}

static void book(struct round *round, const struct workload *workload, const struct usage *usage)
{
    book_in(round, (struct booking){workload->key, NULL, workload->queue, usage});
}

static void claim(struct round *round, struct workload *victim, const struct workload *claimant)
{
    progress_of(round->session, victim)->claimant = claimant;
    VECTOR_PUSH(round->session->scratch, &round->claimed, victim);
}

static void book_shared_promises(struct round *round, const struct workload *except)
{
    const struct sharing *sharing = round->session->model->sharing;

    VECTOR_EACH (stake, &sharing->shifting) {
        if ((*stake)->queue->tree == round->tree)
            book_in(round,
                    (struct booking){"", (*stake)->pool->pool, (*stake)->queue, &(*stake)->gained});
    }
    VECTOR_EACH (each, &sharing->claims) {
        const struct workload *claimant = each->claimant;
        const bool is_over =
            claimant != NULL && (claimant->state != WORKLOAD_PENDING ||
                                 progress_of(round->session, claimant)->plan != NULL);

        if (claimant != NULL && claimant == except)
            break;
        if (each->queue->tree == round->tree && !is_over && claim_keeps_room(sharing, each))
            book_in(round, (struct booking){each->spec->workload,
                                            claimant == NULL ? each->pool->pool : NULL, each->queue,
                                            &each->usage});
    }
}

void round_book_promises(struct round *round, const struct workload *except)
{
    if (round->tree->is_shared)
        book_shared_promises(round, except);
    VECTOR_EACH (entry, &round->session->preemptors) {
        const struct workload *preemptor = *entry;

        if (preemptor == except || preemptor->queue->tree != round->tree ||
            !holds_awaits_victims(preemptor))
            continue;
        book(round, preemptor, &preemptor->holds->promised_usage);
        VECTOR_EACH (victim, &preemptor->holds->victims)
            claim(round, *victim, preemptor);
    }
}

/* A head that finds no victims keeps others from borrowing what it is waiting for, unless it could
 * take all of that back later. */
static void reserve(struct round *round, const struct plan *plan)
{
    const struct queue *queue = plan->workload->queue;
    struct arena *scratch = round->session->scratch;

    if (queue->spec->reclaim_within_cohort == PB_ENUM(PREEMPTION, ANY))
        return;

    struct usage *reserved = ARENA_NEW(scratch, struct usage);
    *reserved = usage_copy(scratch, &plan->assignment.usage);
    VECTOR_EACH (entry, reserved) {
        const struct quota *quota = &queue->quotas[entry->cell];
        const int64_t used = quota_used(queue, entry->cell);

        /* Past its borrowing limit a queue books a negative amount, as it does in Kueue. */
        if (plan->assignment.level == 0)
            entry->amount =
                amount_max(0, amount_min(entry->amount, amount_add(quota->nominal, -used)));
        else
            entry->amount = amount_min(entry->amount, amount_add(quota->ceiling, -used));
    }
    book(round, plan->workload, reserved);
}

static struct obstacle *new_obstacle(struct round *round, const struct plan *plan)
{
    struct progress *progress = progress_of(round->session, plan->workload);

    if (progress->obstacle == NULL)
        progress->obstacle = ARENA_NEW(round->session->arena, struct obstacle);
    *progress->obstacle = (struct obstacle){.rival = ""};
    return progress->obstacle;
}

static bool wants_claimed_victim(struct round *round, const struct plan *plan)
{
    VECTOR_EACH (victim, &plan->victims) {
        const struct workload *claimant = progress_of(round->session, victim->workload)->claimant;
        const struct holds *holds = victim->workload->holds;
        const char *held_for = holds != NULL ? holds->evicted_for : NULL;

        if (claimant != NULL || held_for != NULL) {
            struct obstacle *obstacle = new_obstacle(round, plan);

            obstacle->rival = claimant != NULL ? claimant->key : held_for;
            obstacle->victim = victim->workload;
            return true;
        }
    }
    return false;
}

static void note_shortage(struct round *round, const struct plan *plan, struct cell_amount need)
{
    const struct queue *queue = plan->workload->queue;
    struct obstacle *obstacle = new_obstacle(round, plan);

    obstacle->need = need;
    obstacle->free = quota_available(queue, need.cell);
    obstacle->limiter = quota_limiter(queue, need.cell, false);
    VECTOR_EACH (booking, &round->bookings) {
        if (usage_amount(booking->usage, need.cell) > 0) {
            obstacle->rival = booking->workload;
            obstacle->rival_pool = booking->pool;
        }
    }
}

static bool fits_as_it_is(struct round *round, const struct plan *plan)
{
    const struct cell_amount *need =
        quota_first_short(plan->workload->queue, &plan->assignment.usage);

    if (need != NULL)
        note_shortage(round, plan, *need);
    return need == NULL;
}

/* The victims that go with the bookings of book_shared_promises(). */
static void take_out_shared_victims(struct round *round)
{
    const struct sharing *sharing = round->session->model->sharing;
    struct undo_log *undo = &round->session->undo;

    VECTOR_EACH (stake, &sharing->shifting)
        undo_charge(undo, (*stake)->queue, &(*stake)->lost, RELEASE);
    VECTOR_EACH (victim, &sharing->yielding)
        undo_take_out(undo, *victim);
}

static bool fits_once_victims_are_gone(struct round *round, const struct plan *plan)
{
    struct undo_log *undo = &round->session->undo;
    const size_t mark = undo_mark(undo);

    if (round->tree->is_shared)
        take_out_shared_victims(round);
    VECTOR_EACH (victim, &round->claimed)
        undo_take_out(undo, *victim);
    VECTOR_EACH (victim, &plan->victims)
        undo_take_out(undo, victim->workload);

    const bool fits = fits_as_it_is(round, plan);
    undo_rollback(undo, mark);
    return fits;
}

/* Kueue lets one round's admissions share room that victims have yet to leave. The ledger does not,
 * and would refuse the commit each time. */
static bool fits_beside_victims(struct round *round, const struct plan *plan)
{
    struct undo_log *undo = &round->session->undo;
    const size_t mark = undo_mark(undo);

    VECTOR_EACH (booking, &round->bookings) {
        if (!booking->is_admission)
            undo_charge(undo, booking->queue, booking->usage, RELEASE);
    }

    const bool fits = fits_as_it_is(round, plan);
    undo_rollback(undo, mark);
    return fits;
}

enum play round_play(struct round *round, const struct plan *plan)
{
    round->played_count++;
    round->last_played = plan;

    if (plan->assignment.mode == MODE_NO)
        return PLAY_REFUSED;
    if (!plan_works(plan)) {
        reserve(round, plan);
        return PLAY_REFUSED;
    }
    if (wants_claimed_victim(round, plan) || !fits_once_victims_are_gone(round, plan))
        return PLAY_SKIPPED;

    const struct workload *workload = plan->workload;
    const bool admits = plan->assignment.mode == MODE_FIT;
    if (admits && round->tree->is_shared && !fits_beside_victims(round, plan))
        return PLAY_SKIPPED;

    book_in(round, (struct booking){workload->key, NULL, workload->queue, &plan->assignment.usage,
                                    .is_admission = admits});
    VECTOR_EACH (victim, &plan->victims)
        claim(round, victim->workload, workload);
    return admits ? PLAY_ADMITTED : PLAY_PREEMPTS;
}

void round_end(struct round *round)
{
    VECTOR_EACH (victim, &round->claimed)
        progress_of(round->session, *victim)->claimant = NULL;
    undo_rollback(&round->session->undo, round->start);
}
