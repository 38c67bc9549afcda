/* Kueue's scheduler: rounds in which the head of each queue's line gets its turn, until nothing
 * more can happen. Trees share no quota, so each is played out on its own. */
#include "engine/admission/round.h"
#include "model/holds.h"

/* Heads that get nowhere can go round their flavors for ever, each with a period of its own. That
 * ends when the cursors of all repeat, or after this many rounds without news. */
enum {
    IDLE_ROUND_LIMIT = 256
};

struct turn {
    const struct plan *plan;
    enum play play;
};

static int compare_plans(const void *left, const void *right, void *frame)
{
    return ask_plan_order(frame, *(struct plan *const *)left, *(struct plan *const *)right);
}

/* Returns whether a head has left its line. */
static bool make_plans(struct round *round)
{
    struct session *session = round->session;
    bool news = false;

    VECTOR_EACH (node, &round->tree->nodes) {
        struct workload *head = session_head(session, *node);
        if (head == NULL)
            continue;
        if (holds_awaits_victims(head)) {
            /* A claim can take long, and its room is booked, so it holds up only a strict line. */
            if (head->holds->claim != NULL && !(*node)->spec->strict_fifo) {
                session_park(session, head, false);
                news = true;
            }
            continue;
        }

        const bool is_refused = ask_workload_gate(session->frame, head, NULL) != REASON_NONE;
        const bool is_invalid = head->spec->problem[0] != '\0';
        if (is_refused || (is_invalid && !(*node)->spec->strict_fifo)) {
            session_park(session, head, false);
            news = true;
        } else if (!is_invalid) {
            struct plan *plan = plan_make(session, head);

            session_count_turn(session, plan);
            VECTOR_PUSH(session->scratch, &round->plans, plan);
        }
    }
    VECTOR_SORT(&round->plans, compare_plans, (void *)session->frame);
    return news;
}

static void set_cursors(struct session *session, const struct plan *plan, bool keep)
{
    struct progress *progress = progress_of(session, plan->workload);
    const struct assignment *assignment = &plan->assignment;

    if (progress->cursors == NULL && keep && assignment_has_more(assignment))
        progress->cursors = ARENA_ARRAY(session->arena, uint32_t, assignment->slot_count);
    for (size_t slot = 0; progress->cursors != NULL && slot < assignment->slot_count; slot++)
        progress->cursors[slot] = keep ? assignment->cursors[slot] : 0;
}

/* Returns whether more than cursors changed. */
static bool settle(struct session *session, const struct turn *turn)
{
    const struct plan *plan = turn->plan;
    struct workload *workload = plan->workload;

    if (turn->play == PLAY_ADMITTED) {
        session_admit(session, plan);
        return true;
    }
    set_cursors(session, plan, turn->play != PLAY_PREEMPTS);
    if (turn->play == PLAY_PREEMPTS)
        return session_preempt(session, plan);
    if (turn->play == PLAY_SKIPPED || workload->queue->spec->strict_fifo ||
        assignment_has_more(&plan->assignment))
        return false;
    session_park(session, workload, true);
    return true;
}

/* Returns whether more than cursors changed. */
static bool play_round(struct session *session, const struct tree *tree)
{
    const struct arena_mark mark = arena_mark(session->scratch);
    struct round round = round_begin(session, tree);
    bool news = make_plans(&round);
    struct turn *turns = ARENA_ARRAY(session->scratch, struct turn, round.plans.count);

    round_book_promises(&round, NULL);
    for (size_t i = 0; i < round.plans.count; i++) {
        turns[i].plan = ask_next_plan(session->frame, &round);
        turns[i].play = round_play(&round, turns[i].plan);
    }
    round_end(&round);

    for (size_t i = 0; i < round.plans.count; i++)
        news |= settle(session, &turns[i]);
    arena_rewind(session->scratch, mark);
    return news;
}

/* Returns whether the heads' cursors have been as they are now. */
static bool cursors_repeat(struct session *session, const struct tree *tree, struct names *seen)
{
    struct text state = {.arena = session->scratch};
    bool is_new;

    VECTOR_EACH (node, &tree->nodes) {
        const struct workload *head = session_head(session, *node);
        const uint32_t *cursors = head != NULL ? progress_of(session, head)->cursors : NULL;
        const size_t count = cursors != NULL ? head->spec->n_pod_sets * (*node)->group_count : 0;

        for (size_t slot = 0; slot < count; slot++) {
            const size_t entry[] = {(*node)->slot, slot, cursors[slot]};

            if (cursors[slot] != 0)
                text_add_bytes(&state, entry, sizeof entry);
        }
    }
    names_intern_bytes(seen, text_string(&state), state.length, &is_new);
    return !is_new;
}

/* Plays rounds until one brings news, and returns whether one did. */
static bool advance(struct session *session, const struct tree *tree)
{
    const struct arena_mark mark = arena_mark(session->scratch);
    struct names seen = {.arena = session->scratch};
    bool news = false;

    while (!news && seen.list.count < IDLE_ROUND_LIMIT && !cursors_repeat(session, tree, &seen))
        news = play_round(session, tree);
    arena_rewind(session->scratch, mark);
    return news;
}

static void run(struct session *session, const struct arguments *arguments)
{
    (void)arguments;
    VECTOR_EACH (tree, &session->model->trees) {
        while (advance(session, tree))
            ;
    }
}

const struct action action_admit = {
    .name = "admit",
    .summary = "gives each queue's head its turn, round after round",
    .run = run,
};
