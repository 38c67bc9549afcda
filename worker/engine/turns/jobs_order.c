#include "engine/turns/jobs_order.h"

#include "engine/placement/orders.h"

/* A queue that has, or has had, a bid in or below it. */
struct branch {
    const struct queue *queue; /* NULL at the top */
    struct branch *parent;
    VECTOR(struct branch *) children; /* by name */
    size_t bid_count;

    /* The leaf whose bid is next. It holds until a bid, or an account, below here changes. */
    struct branch *first_leaf;
    uint64_t ranked_at;

    /* Of a leaf. */
    struct heap bids;
    struct cost popped;
};

struct jobs_order {
    struct session *session;
    struct arena *arena;
    struct order_options options;
    struct branch top;
    struct branch **branches; /* by queue; NULL until it is needed */
    struct job_list dropped;
};

struct jobs_order *jobs_order_create(struct session *session, struct arena *arena,
                                     struct order_options options)
{
    struct jobs_order *order = ARENA_NEW(arena, struct jobs_order);

    *order = (struct jobs_order){session, arena, options};
    order->branches = ARENA_ARRAY(arena, struct branch *, session->model->queues.count);
    return order;
}

enum reason jobs_order_refusal(const struct queue *queue)
{
    for (const struct queue *above = queue; above != NULL; above = above->parent) {
        if (above->spec->missing)
            return REASON_QUEUE_TREE_BROKEN;
    }
    return queue->children.count > 0 ? REASON_NOT_A_LEAF : REASON_NONE;
}

int bids_compare(const struct frame *frame, const struct bid *a, const struct bid *b)
{
    const int order = ask_order(frame, ASK_BID_ORDER, a, b);

    return order != 0 ? order : frame->dialect->last_resort(a->job->workload, b->job->workload);
}

static int compare_in_order(const void *a, const void *b, void *context)
{
    const struct jobs_order *order = context;
    const struct frame *frame = order->session->frame;

    return order->options.of_victims ? bids_compare(frame, b, a) : bids_compare(frame, a, b);
}

static struct branch *branch_of(struct jobs_order *order, const struct queue *queue)
{
    if (queue == NULL)
        return &order->top;
    if (order->branches[queue->index] != NULL)
        return order->branches[queue->index];

    struct branch *parent = branch_of(order, queue->parent);
    struct branch *branch = ARENA_NEW(order->arena, struct branch);
    size_t at = parent->children.count;

    *branch = (struct branch){queue, parent, .bids = {order->arena, compare_in_order, order}};
    while (at > 0 && parent->children.items[at - 1]->queue->index > queue->index)
        at--;
    VECTOR_INSERT(order->arena, &parent->children, at, branch);
    order->branches[queue->index] = branch;
    return branch;
}

static void note_change(struct branch *leaf, int added)
{
    for (struct branch *branch = leaf; branch != NULL; branch = branch->parent) {
        branch->bid_count += (size_t)added;
        branch->first_leaf = NULL;
    }
}

static void drop_last(struct jobs_order *order, struct branch *leaf)
{
    struct heap *bids = &leaf->bids;
    size_t last = 0;

    for (size_t i = 1; i < bids->count; i++) {
        if (compare_in_order(bids->items[i], bids->items[last], order) > 0)
            last = i;
    }
    VECTOR_PUSH(order->arena, &order->dropped, ((struct bid *)bids->items[last])->job);
    bids->items[last] = bids->items[--bids->count];
    heap_repair(bids);
    note_change(leaf, -1);
}

void jobs_order_push(struct jobs_order *order, struct bid *bid)
{
    const struct queue *queue = bid->job->queue;

    if (order->branches[queue->index] == NULL && jobs_order_refusal(queue) != REASON_NONE)
        return;
    if (queue->children.count > 0)
        return;

    struct branch *leaf = branch_of(order, queue);
    heap_push(&leaf->bids, bid);
    note_change(leaf, 1);
    if (order->options.depth >= 0 && leaf->bid_count > (uint64_t)order->options.depth)
        drop_last(order, leaf);
}

void jobs_order_push_job(struct jobs_order *order, struct job *job)
{
    jobs_order_push(order, order->options.of_victims
                               ? bid_of_active_pods(order->session, order->arena, job)
                               : bid_for_step(order->session, order->arena, job));
}

static bool lets_through(const struct order_options *options, const struct job *job)
{
    return (!options->only_ready || job_is_ready(job)) &&
           (!options->only_pending || job_waiting(job) > 0) &&
           (!options->only_preemptible || job->spec->preemptable) &&
           (!options->only_active || job_active(job) > 0);
}

void jobs_order_fill(struct jobs_order *order, const struct job_list *jobs)
{
    VECTOR_EACH (job, jobs) {
        if (lets_through(&order->options, *job))
            jobs_order_push_job(order, *job);
    }
}

static struct branch_view view_of(const struct jobs_order *order, const struct branch *branch,
                                  const struct branch *leaf)
{
    const struct bid *head = leaf->bids.items[0];

    if (order->options.of_victims)
        return (struct branch_view){branch->queue, .gone = cost_add(leaf->popped, 1, head->cost)};
    return (struct branch_view){branch->queue, head->cost};
}

static bool goes_before(const struct jobs_order *order, const struct branch_view *a,
                        const struct branch_view *b)
{
    int rank = ask_order(order->session->frame, ASK_BRANCH_ORDER, a, b);

    if (rank == 0)
        rank = compare_queues_by_age(a->queue, b->queue);
    return order->options.of_victims ? rank > 0 : rank < 0;
}

/* The order of siblings is not transitive, so they are always scanned by name. */
static struct branch *first_leaf_of(struct jobs_order *order, struct branch *branch)
{
    if (branch->children.count == 0)
        return branch;

    const struct cluster *cluster = order->session->cluster;
    const uint64_t changes =
        branch->queue != NULL ? account_of(cluster, branch->queue)->changes : cluster->changes;
    if (branch->first_leaf != NULL && branch->ranked_at == changes)
        return branch->first_leaf;

    struct branch_view best = {0};
    VECTOR_EACH (child, &branch->children) {
        if ((*child)->bid_count == 0)
            continue;

        struct branch *leaf = first_leaf_of(order, *child);
        const struct branch_view view = view_of(order, *child, leaf);
        if (best.queue == NULL || goes_before(order, &view, &best)) {
            best = view;
            branch->first_leaf = leaf;
        }
    }
    branch->ranked_at = changes;
    return branch->first_leaf;
}

struct bid *jobs_order_pop(struct jobs_order *order)
{
    if (order->top.bid_count == 0)
        return NULL;

    struct branch *leaf = first_leaf_of(order, &order->top);
    struct bid *bid = heap_pop(&leaf->bids);

    leaf->popped = cost_add(leaf->popped, 1, bid->cost);
    note_change(leaf, -1);
    return bid;
}

size_t jobs_order_length(const struct jobs_order *order)
{
    return order->top.bid_count;
}

const struct job_list *jobs_order_dropped(const struct jobs_order *order)
{
    return &order->dropped;
}

/* One that is pending, or active on a node that exists. */
static bool has_living_pod(const struct job *job)
{
    if (job->tally.pending > 0)
        return true;
    VECTOR_EACH (pod, &job->pods) {
        if ((*pod)->node != NULL && ((*pod)->state == POD_PLACED || (*pod)->state == POD_RESERVED))
            return true;
    }
    return false;
}

struct jobs_order *jobs_order_of_victims(struct session *session, struct arena *arena,
                                         bool (*filter)(void *context, const struct job *job),
                                         void *context)
{
    struct jobs_order *order = jobs_order_create(
        session, arena, (struct order_options){.of_victims = true, .depth = ANY_DEPTH});

    VECTOR_EACH (job, &session->cluster->jobs) {
        if (has_living_pod(*job) && filter(context, *job))
            jobs_order_push_job(order, *job);
    }
    return order;
}

struct job_list jobs_with_waiting_pods(const struct cluster *cluster, struct arena *arena)
{
    struct job_list jobs = {0};

    VECTOR_EACH (job, &cluster->jobs) {
        if (job_waiting(*job) > 0)
            VECTOR_PUSH(arena, &jobs, *job);
    }
    return jobs;
}
