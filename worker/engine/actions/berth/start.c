/* Gives every waiting unit its turn: within a queue in the order of its line, and between queues as
 * the plugins rank their heads.
 *
 * A start can give an earlier failure the right to take it back, so passes go on while they bring
 * any. Otherwise the next cycle would evict what this one has started. */
#include "engine/joint/futility.h"
#include "engine/joint/lanes.h"
#include "engine/joint/reservations.h"
#include "engine/joint/turn.h"

enum {
    PASS_LIMIT = 8,
    UNDO_LIMIT = 4, /* each costs the passes again */
};

/* After its head has failed. One that can never fit holds up nobody. */
static void block_if_strict(struct joint *joint, struct lane *lane)
{
    struct session *session = joint->session;
    struct unit *head = unit_of(joint, *lane->head);

    if (!head->workload->queue->spec->strict_fifo || head->part->kind != PART_GANG)
        return;

    const struct scratch_mark mark = scratch_mark(session);
    if (head->is_claiming || unit_can_ever_fit(joint, head)) {
        while (lane->head + 1 != lane->end)
            unit_of(joint, *++lane->head)->blocked_by = head;
    }
    scratch_rewind(session, mark);
}

/* Passes over those whose turn is a foregone failure, and enters the lane unless that ends it. */
static void enter(struct joint *joint, struct lanes *lanes, struct lane lane)
{
    for (; lane.head != lane.end; lane.head++) {
        struct unit *unit = unit_of(joint, *lane.head);

        unit->blocked_by = NULL;
        if (unit->is_claiming)
            block_if_strict(joint, &lane);
        if (unit->is_claiming || !unit_may_try(joint, unit))
            continue;
        if (unit->kindred->failed_in_pass == joint->pass && unit->turn != 0) {
            block_if_strict(joint, &lane);
            continue;
        }
        lanes_enter(lanes, lane);
        return;
    }
}

/* Returns whether another pass could come out otherwise. */
static bool run_pass(struct joint *joint)
{
    struct session *session = joint->session;
    const struct arena_mark mark = arena_mark(session->scratch);
    struct lanes *lanes = lanes_create(joint);
    const size_t removals = joint->removed.count;
    bool has_failures = false;
    bool may_differ = false;

    VECTOR_EACH (queue, &session->model->queues) {
        const struct workload_list *line = &session->lineups[(*queue)->index].line;

        if (line->count > 0)
            enter(joint, lanes, (struct lane){line->items, line->items + line->count});
    }

    for (struct lane lane; lanes_take(lanes, &lane); enter(joint, lanes, lane)) {
        struct unit *head = unit_of(joint, *lane.head);

        if (unit_may_try(joint, head) && unit_take_turn(joint, head)) {
            lanes_note_plan(lanes);
            may_differ |= has_failures;
        } else {
            has_failures = true;
            block_if_strict(joint, &lane);
        }
        lane.head++;
    }
    arena_rewind(session->scratch, mark);
    return may_differ || joint->removed.count != removals;
}

static void run_passes(struct joint *joint)
{
    for (int passes = 1; run_pass(joint) && !joint->is_last_pass; passes++) {
        joint->pass++;
        joint->is_last_pass = passes == PASS_LIMIT;
    }
    joint->is_last_pass = false;
}

static void run(struct session *session, const struct arguments *arguments)
{
    struct joint *joint = joint_of(session);

    (void)arguments;
    run_passes(joint);
    for (int undone = 0; undone < UNDO_LIMIT && futility_undo(joint); undone++) {
        joint->pass++;
        run_passes(joint);
    }
}

const struct action action_start = {
    .name = "start",
    .summary = "finds quota, nodes and victims together, for one workload after another",
    .run = run,
};
