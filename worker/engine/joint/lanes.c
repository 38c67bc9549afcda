#include "engine/joint/lanes.h"

#include "base/heap.h"
#include "engine/joint/options.h"

struct ticket {
    struct lane lane;
    struct plan outlook;
    uint32_t as_of_plan; /* the count of plans when that was worked out */
};

struct lanes {
    struct joint *joint;
    struct heap tickets;
    struct ticket **valid; /* by queue, or NULL; its other tickets in the heap are void */
    uint32_t plans;
    size_t removals; /* how many of the joint's have been allowed for */
    bool weighs_shares;

    /* Each outlook so far has been a level that can only rise with what is in use. The order is
     * then the same for any levels in the heap that are no higher than the true ones. */
    bool has_steady_levels;
    uint32_t *reviewed_at; /* by queue: the count of plans when those below it last were */
};

static int compare_tickets(const void *left, const void *right, void *frame)
{
    return ask_plan_order(frame, &((const struct ticket *)left)->outlook,
                          &((const struct ticket *)right)->outlook);
}

struct lanes *lanes_create(struct joint *joint)
{
    struct session *session = joint->session;
    const size_t queue_count = session->model->queues.count;
    const bool weighs_shares = first_panelist(session->frame, ASK_FAIRER) != NULL;
    struct lanes *lanes = ARENA_NEW(session->scratch, struct lanes);

    *lanes = (struct lanes){
        .joint = joint,
        .tickets = {session->scratch, compare_tickets, (void *)session->frame},
        .valid = ARENA_ARRAY(session->scratch, struct ticket *, queue_count),
        .removals = joint->removed.count,
        .weighs_shares = weighs_shares,
        .has_steady_levels = !weighs_shares && !session->skips_shortcuts,
        .reviewed_at = ARENA_ARRAY(session->scratch, uint32_t, queue_count),
    };
    return lanes;
}

static void look_ahead(const struct lanes *lanes, struct ticket *ticket)
{
    struct session *session = lanes->joint->session;
    const struct arena_mark mark = arena_mark(session->scratch);
    struct workload *head = *ticket->lane.head;
    const struct assignment nearest = option_nearest(lanes->joint, unit_of(lanes->joint, head));

    ticket->outlook.workload = head;
    ticket->outlook.assignment.level = nearest.level;
    ticket->as_of_plan = lanes->plans;
    if (lanes->weighs_shares) {
        quota_charge(head->queue, &nearest.usage, CHARGE);
        for (const struct queue *node = head->queue; node != NULL; node = node->parent)
            ticket->outlook.shares[node->depth] = quota_share(node);
        quota_charge(head->queue, &nearest.usage, RELEASE);
    }
    arena_rewind(session->scratch, mark);
}

/* A pod set that is pushed to another flavor can leave the next one a nearer quota. */
static bool sets_vie_for_flavors(const struct workload *workload)
{
    for (size_t i = 0; i < workload->queue->group_count && workload->spec->n_pod_sets > 1; i++) {
        if (workload->queue->groups[i].flavor_count > 1)
            return true;
    }
    return false;
}

void lanes_enter(struct lanes *lanes, struct lane lane)
{
    struct arena *scratch = lanes->joint->session->scratch;
    const struct queue *queue = (*lane.head)->queue;
    struct ticket *ticket = ARENA_NEW(scratch, struct ticket);

    ticket->lane = lane;
    if (lanes->weighs_shares)
        ticket->outlook.shares = ARENA_ARRAY(scratch, struct share, queue->depth + 1);
    look_ahead(lanes, ticket);
    heap_push(&lanes->tickets, ticket);
    lanes->valid[queue->index] = ticket;
    lanes->has_steady_levels &= !sets_vie_for_flavors(*lane.head);
}

bool lanes_take(struct lanes *lanes, struct lane *out)
{
    for (struct ticket *ticket; (ticket = heap_pop(&lanes->tickets)) != NULL;) {
        struct ticket **valid = &lanes->valid[ticket->outlook.workload->queue->index];
        if (*valid != ticket)
            continue;

        if (ticket->as_of_plan == lanes->plans) {
            *valid = NULL;
            *out = ticket->lane;
            return true;
        }
        look_ahead(lanes, ticket);
        heap_push(&lanes->tickets, ticket);
    }
    return false;
}

static void review_all(struct lanes *lanes)
{
    VECTOR_EACH (ticket, &lanes->tickets)
        look_ahead(lanes, *ticket);
    heap_repair(&lanes->tickets);
}

/* Gives a new ticket to each lane below the node whose level is above `height`, and has fallen. */
static void review_below(struct lanes *lanes, const struct queue *node, uint32_t height)
{
    const struct ticket *ticket = lanes->valid[node->index];

    VECTOR_EACH (child, &node->children)
        review_below(lanes, *child, height);
    if (ticket == NULL || ticket->outlook.assignment.level <= height)
        return;

    struct ticket fresh = *ticket;
    look_ahead(lanes, &fresh);
    if (fresh.outlook.assignment.level < ticket->outlook.assignment.level)
        lanes_enter(lanes, ticket->lane);
}

/* Less is in use there, and in the cohorts above. That can help only those who reach past one of
 * them for their quota, which nobody does at the root. */
static void review_around(struct lanes *lanes, const struct queue *queue)
{
    for (const struct queue *node = queue; node->parent != NULL; node = node->parent) {
        if (lanes->reviewed_at[node->index] != lanes->plans)
            review_below(lanes, node, node->height);
        lanes->reviewed_at[node->index] = lanes->plans;
    }
}

void lanes_note_plan(struct lanes *lanes)
{
    const struct unit_list *removed = &lanes->joint->removed;

    lanes->plans++;
    if (lanes->has_steady_levels) {
        for (size_t i = lanes->removals; i < removed->count; i++)
            review_around(lanes, removed->items[i]->workload->queue);
    } else if (lanes->removals != removed->count) {
        review_all(lanes);
    }
    lanes->removals = removed->count;
}
