/* Gives every waiting unit its turn: within a queue in the order of its line, and between queues as
 * the plugins rank their heads.
 *
 * A start can give an earlier failure the right to take it back, so passes go on while they bring
 * any. Otherwise the next cycle would evict what this one has started. */
#include "base/heap.h"
#include "engine/joint/futility.h"
#include "engine/joint/options.h"
#include "engine/joint/reservations.h"
#include "engine/joint/turn.h"

enum {
    PASS_LIMIT = 8,
    UNDO_LIMIT = 4, /* each costs the passes again */
};

/* A queue's line, from its head on. */
struct lane {
    struct workload *const *head;
    struct workload *const *end;
    struct plan outlook;
    uint32_t as_of_plan; /* the count of plans when that was worked out */
};

struct pass {
    struct joint *joint;
    struct heap lanes;
    uint32_t plans;
};

static int compare_lanes(const void *left, const void *right, void *frame)
{
    return ask_plan_order(frame, &((const struct lane *)left)->outlook,
                          &((const struct lane *)right)->outlook);
}

static void look_ahead(const struct pass *pass, struct lane *lane)
{
    struct session *session = pass->joint->session;
    const struct arena_mark mark = arena_mark(session->scratch);
    struct workload *head = *lane->head;
    const struct assignment nearest = option_nearest(pass->joint, unit_of(pass->joint, head));

    lane->outlook.workload = head;
    lane->outlook.assignment.level = nearest.level;
    lane->as_of_plan = pass->plans;
    if (lane->outlook.shares != NULL) {
        quota_charge(head->queue, &nearest.usage, CHARGE);
        for (const struct queue *node = head->queue; node != NULL; node = node->parent)
            lane->outlook.shares[node->depth] = quota_share(node);
        quota_charge(head->queue, &nearest.usage, RELEASE);
    }
    arena_rewind(session->scratch, mark);
}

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
static void enter(struct pass *pass, struct lane *lane)
{
    struct joint *joint = pass->joint;

    for (; lane->head != lane->end; lane->head++) {
        struct unit *unit = unit_of(joint, *lane->head);

        unit->blocked_by = NULL;
        if (unit->is_claiming)
            block_if_strict(joint, lane);
        if (unit->is_claiming || !unit_may_try(joint, unit))
            continue;
        if (unit->kindred->failed_in_pass == joint->pass && unit->turn != 0) {
            block_if_strict(joint, lane);
            continue;
        }
        look_ahead(pass, lane);
        heap_push(&pass->lanes, lane);
        return;
    }
}

/* Starts only make a queue's outlook worse, so it is brought up to date when its turn comes. */
static struct lane *next_lane(struct pass *pass)
{
    struct lane *lane = heap_pop(&pass->lanes);

    while (lane != NULL && lane->as_of_plan != pass->plans) {
        look_ahead(pass, lane);
        heap_push(&pass->lanes, lane);
        lane = heap_pop(&pass->lanes);
    }
    return lane;
}

/* Evictions can make it better. */
static void review_all(struct pass *pass)
{
    VECTOR_EACH (lane, &pass->lanes)
        look_ahead(pass, *lane);
    heap_repair(&pass->lanes);
}

/* Returns whether another pass could come out otherwise. */
static bool run_pass(struct joint *joint)
{
    struct session *session = joint->session;
    const bool weighs_shares = first_panelist(session->frame, ASK_FAIRER) != NULL;
    struct pass pass = {joint, {session->scratch, compare_lanes, (void *)session->frame}};
    const uint32_t removals = joint->removals;
    bool has_failures = false;
    bool may_differ = false;

    VECTOR_EACH (queue, &session->model->queues) {
        const struct workload_list *line = &session->lineups[(*queue)->index].line;
        if (line->count == 0)
            continue;

        struct lane *lane = ARENA_NEW(session->scratch, struct lane);
        *lane = (struct lane){line->items, line->items + line->count};
        if (weighs_shares)
            lane->outlook.shares = ARENA_ARRAY(session->scratch, struct share, (*queue)->depth + 1);
        enter(&pass, lane);
    }

    for (struct lane *lane; (lane = next_lane(&pass)) != NULL; enter(&pass, lane)) {
        const uint32_t removed_before = joint->removals;

        if (unit_may_try(joint, unit_of(joint, *lane->head)) &&
            unit_take_turn(joint, unit_of(joint, *lane->head))) {
            pass.plans++;
            may_differ |= has_failures;
        } else {
            has_failures = true;
            block_if_strict(joint, lane);
        }
        lane->head++;
        if (joint->removals != removed_before)
            review_all(&pass);
    }
    return may_differ || joint->removals != removals;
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
