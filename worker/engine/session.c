#include "engine/session.h"

#include "engine/admission/other_pools.h"
#include "engine/admission/plan.h"
#include "model/holds.h"
#include "model/prefetch.h"

static int compare_pending(const void *left, const void *right, void *frame)
{
    return ask_workload_order(frame, *(struct workload *const *)left,
                              *(struct workload *const *)right);
}

static int compare_running(const void *left, const void *right, void *frame)
{
    const struct workload *a = *(struct workload *const *)left;
    const struct workload *b = *(struct workload *const *)right;

    return a->evicted != b->evicted ? COMPARE(b->evicted, a->evicted)
                                    : ask_victim_order(frame, a, b);
}

void session_sort(const struct session *session, struct workload_list *workloads)
{
    VECTOR_SORT(workloads, compare_pending, (void *)session->frame);
}

const struct workload_list *session_running(struct session *session, const struct queue *queue)
{
    struct lineup *lineup = &session->lineups[queue->index];

    if (!lineup->running_is_sorted)
        VECTOR_SORT(&lineup->running, compare_running, (void *)session->frame);
    lineup->running_is_sorted = true;
    return &lineup->running;
}

/* Where the workload is, or belongs, among its queue's running workloads. */
static size_t running_position(struct session *session, const struct workload *workload)
{
    const struct workload_list *running = session_running(session, workload->queue);
    size_t low = 0;
    size_t high = running->count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (compare_running(&running->items[middle], &workload, (void *)session->frame) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Most queues are never searched for victims, and are then never sorted. */
static void add_running(struct session *session, struct workload *workload)
{
    struct lineup *lineup = &session->lineups[workload->queue->index];
    const size_t at =
        lineup->running_is_sorted ? running_position(session, workload) : lineup->running.count;

    if (lineup->running.count == 0 || workload->priority < lineup->lowest_priority)
        lineup->lowest_priority = workload->priority;
    VECTOR_INSERT(session->arena, &lineup->running, at, workload);
}

static void remove_running(struct session *session, const struct workload *workload)
{
    struct workload_list *running = &session->lineups[workload->queue->index].running;
    const size_t at = running_position(session, workload);

    BERTH_ASSERT(at < running->count && running->items[at] == workload);
    VECTOR_REMOVE(running, at);
}

static enum reason refuse(enum reason reason, struct text *why, const char *format, ...)
    PRINTF_LIKE(3);

static enum reason refuse(enum reason reason, struct text *why, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (why != NULL)
        text_vprintf(why, format, arguments);
    va_end(arguments);
    return reason;
}

static const char *first_missing_flavor(const struct model *model, const struct queue *queue)
{
    for (size_t i = 0; i < queue->group_count; i++) {
        for (size_t k = 0; k < queue->groups[i].flavor_count; k++) {
            const pb_flavor *flavor = model->flavors.items[queue->groups[i].flavors[k]];

            if (flavor->missing)
                return flavor->name;
        }
    }
    return "";
}

enum reason session_exclusion(const struct session *session, const struct workload *workload,
                              struct text *why)
{
    const pb_workload *spec = workload->spec;
    const struct queue *queue = workload->queue;
    const pb_local_queue *local =
        spec->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_LOCAL_QUEUE
            ? session->model->snapshot->local_queues[spec->local_queue]
            : NULL;

    if (workload->state == WORKLOAD_GRANTED)
        return refuse(REASON_HELD, why, "it has been admitted, and the snapshot does not show it");
    if (spec->inactive)
        return refuse(REASON_INACTIVE, why, "it is not active");
    if (local != NULL && local->missing)
        return refuse(REASON_LOCAL_QUEUE_MISSING, why, "the namespace %s has no local queue %s",
                      workload->namespace->name, local->name);
    if (local != NULL && local->stopped)
        return refuse(REASON_LOCAL_QUEUE_STOPPED, why, "the local queue %s is stopped",
                      local->name);
    if (queue == NULL)
        return refuse(REASON_NO_QUEUE, why, "it names no queue");

    const enum reason closed = reason_queue_is_inactive(queue);
    if (closed == REASON_QUEUE_MISSING)
        return refuse(closed, why, "there is no queue %s", queue->name);
    if (closed == REASON_QUEUE_STOPPED)
        return refuse(closed, why, "the queue %s is stopped", queue->name);
    if (closed == REASON_FLAVOR_MISSING)
        return refuse(closed, why, "the queue %s lists the flavor %s, which does not exist",
                      queue->name, first_missing_flavor(session->model, queue));
    if (spec->n_pod_sets == 0) /* a job of which no Workload can be made holds up nobody */
        return refuse(REASON_INVALID, why, "%s", spec->problem);
    return other_pools_exclusion(session->model, queue, why);
}

/* In the outer scratch. */
struct bare_shapes {
    struct names packed;
    uint32_t *numbers; /* by shape: its number in `packed` plus 1, or 0 */
};

/* Within one line, so that the tables stay small. */
struct likeness {
    struct bare_shapes *bare;
    struct names demands;
    struct names twins;
    VECTOR(struct twins *) twins_by_number;
    struct text key;
};

/* Without nodes, shapes with one fingerprint are alike if they differ only in what matters there.
 */
static uint32_t likeness_of(struct session *session, struct bare_shapes *known, uint32_t shape)
{
    const pb_snapshot *snapshot = session->model->snapshot;
    uint32_t *number = &known->numbers[shape];

    if (snapshot->shapes[shape]->fingerprint == 0 || session->cluster != NULL)
        return shape;
    if (*number == 0) {
        pb_pod_shape bare = *snapshot->shapes[shape];

        bare.n_host_ports = bare.n_pod_affinities = bare.n_spreads = 0;
        bare.gpu_share = NULL;

        const ProtobufCBinaryData packed = pb_pack(session->scratch, &bare.base);
        *number = 1 + names_intern_bytes(&known->packed, packed.data, packed.len, NULL);
    }
    return (uint32_t)snapshot->n_shapes + *number;
}

static void find_likes(struct session *session, struct likeness *known,
                       const struct workload *workload)
{
    struct progress *progress = progress_of(session, workload);
    /* What the ledger says of a workload sets it apart from all others. */
    const uint32_t owner = workload->holds != NULL ? workload->index : NONE;

    known->key.length = 0;
    text_add_bytes(&known->key, &owner, sizeof owner);
    for (size_t i = 0; i < workload->spec->n_pod_sets; i++) {
        const pb_pod_set *set = workload->spec->pod_sets[i];
        const uint32_t numbers[] = {likeness_of(session, known->bare, set->shape), set->count,
                                    PB_HAS(set, min_count) ? set->min_count : NONE};

        text_add_bytes(&known->key, numbers, sizeof numbers);
        text_add_bytes(&known->key, set->name, strlen(set->name) + 1);
    }
    progress->demand =
        (uint32_t)session->demand_count +
        names_intern_bytes(&known->demands, known->key.bytes, known->key.length, NULL);

    const uint64_t pair = (uint64_t)progress->demand << 32 | (uint32_t)workload->priority;
    bool is_new;
    const uint32_t number = names_intern_bytes(&known->twins, &pair, sizeof pair, &is_new);
    if (is_new)
        VECTOR_PUSH(session->scratch, &known->twins_by_number,
                    ARENA_NEW(session->arena, struct twins));
    progress->twins = known->twins_by_number.items[number];
}

static void join_line(struct session *session, struct workload *workload)
{
    struct workload_list *line = &session->lineups[workload->queue->index].line;

    progress_of(session, workload)->stage = STAGE_IN_LINE;
    line->items[line->count++] = workload;
    if (workload->holds != NULL && workload->holds->promised)
        VECTOR_PUSH(session->arena, &session->preemptors, workload);
}

/* The line comes with all that wait for its queue, and keeps those that may be in it. */
static void arrange_line(struct session *session, struct workload_list *line,
                         struct bare_shapes *bare)
{
    struct arena *scratch = session->scratch;
    const struct arena_mark mark = arena_mark(scratch);
    const size_t count = line->count;
    struct likeness known = {
        .bare = bare,
        .demands = {.arena = scratch},
        .twins = {.arena = scratch},
        .key = {.arena = scratch},
    };

    if (count == 0)
        return;
    names_reserve(&known.demands, count);
    names_reserve(&known.twins, count);
    line->count = 0;
    for (size_t i = 0; i < PREFETCH_AHEAD && i < count; i++)
        prefetch_spec(line->items[i]->spec);
    for (size_t i = 0; i < count; i++) {
        struct workload *workload = line->items[i];

        if (i + PREFETCH_AHEAD < count)
            prefetch_spec(line->items[i + PREFETCH_AHEAD]->spec);
        if (session_exclusion(session, workload, NULL) != REASON_NONE)
            continue;
        join_line(session, workload);
        find_likes(session, &known, workload);
    }
    session->demand_count += known.demands.list.count;
    arena_rewind(scratch, mark);
    session_sort(session, line);
}

void session_form_lines(struct session *session)
{
    const struct model *model = session->model;

    session->lineups = ARENA_ARRAY(session->arena, struct lineup, model->queues.count);
    session->progress = ARENA_ARRAY(session->arena, struct progress, model->workloads.count);
    VECTOR_EACH (workload, &model->workloads) {
        if (workload->state == WORKLOAD_RUNNING)
            add_running(session, workload);
        else if (workload->state != WORKLOAD_GROUP && workload->queue != NULL)
            VECTOR_PUSH(session->arena, &session->lineups[workload->queue->index].line, workload);
    }

    const struct arena_mark mark = arena_mark(session->outer_scratch);
    struct bare_shapes bare = {
        .packed = {.arena = session->outer_scratch},
        .numbers = ARENA_ARRAY(session->outer_scratch, uint32_t, model->snapshot->n_shapes),
    };
    for (size_t i = 0; i < model->queues.count; i++)
        arrange_line(session, &session->lineups[i].line, &bare);
    arena_rewind(session->outer_scratch, mark);
    session_sort(session, &session->preemptors);
}

/* For a line that is at this position. */
PREFETCHER void prefetch_next(const struct session *session, const struct workload_list *list,
                              size_t at)
{
    const size_t near = at + 1;
    const size_t far = at + 2;

    if (near < list->count) {
        prefetch_spec(list->items[near]->spec);
        prefetch(progress_of(session, list->items[near]), sizeof(struct progress));
    }
    if (far < list->count)
        prefetch(list->items[far], sizeof(struct workload));
}

struct workload *session_head(struct session *session, const struct queue *queue)
{
    struct lineup *lineup = &session->lineups[queue->index];

    for (; lineup->head < lineup->line.count; lineup->head++) {
        struct workload *workload = lineup->line.items[lineup->head];
        const struct progress *progress = progress_of(session, workload);

        if (progress->stage == STAGE_IN_LINE && progress->twins->parked_with != NULL)
            session_park(session, workload, false);
        if (progress->stage == STAGE_IN_LINE)
            return workload;
        prefetch_next(session, &lineup->line, lineup->head + 1);
    }
    return NULL;
}

void session_list(struct session *session, struct workload *workload)
{
    struct progress *progress = progress_of(session, workload);

    if (!progress->listed)
        VECTOR_PUSH(session->arena, &session->decided, workload);
    progress->listed = true;
}

void session_count_turn(struct session *session, const struct plan *plan)
{
    const struct watch *watch = &session->watch;
    const uint32_t turn = ++progress_of(session, plan->workload)->turns;

    if (plan->workload == watch->workload && turn == watch->turn)
        watch->notify(session, plan, watch->context);
}

/* Its victims stay marked as told to stop, as they would be in Kueue, but nobody is told. */
static void drop_plan(struct session *session, const struct workload *workload)
{
    struct progress *progress = progress_of(session, workload);

    if (progress->plan == NULL)
        return;
    VECTOR_EACH (victim, &progress->plan->victims) {
        struct progress *theirs = progress_of(session, victim->workload);

        if (theirs->preemptor == workload && theirs->stage != STAGE_DISPLACED)
            theirs->preemptor = NULL;
    }
    progress->plan = NULL;
}

static void adopt_plan(struct session *session, const struct plan *plan)
{
    struct progress *progress = progress_of(session, plan->workload);

    progress->plan = plan_copy(session->arena, plan);
    progress->plan_turn = progress->turns;
}

void session_admit(struct session *session, const struct plan *plan)
{
    struct workload *workload = plan->workload;
    struct progress *progress = progress_of(session, workload);

    BERTH_ASSERT(undo_mark(&session->undo) == 0);
    drop_plan(session, workload);
    progress->stage = STAGE_ADMITTED;
    adopt_plan(session, plan);
    session_list(session, workload);

    workload->state = WORKLOAD_RUNNING;
    workload->usage = progress->plan->assignment.usage;
    workload->started_ms = session->model->now_ms;
    workload->queued_ms = workload_created_ms(session->model, workload->spec);
    quota_charge(workload->queue, &workload->usage, CHARGE);
    add_running(session, workload);
}

void session_park(struct session *session, struct workload *workload, bool with_twins)
{
    struct progress *progress = progress_of(session, workload);

    drop_plan(session, workload);
    progress->stage = STAGE_PARKED;
    if (with_twins)
        progress->twins->parked_with = workload;
    session_list(session, workload);
}

/* One answer never both starts and evicts a workload: the admission is taken back instead. */
static void displace(struct session *session, struct workload *workload)
{
    struct progress *progress = progress_of(session, workload);

    remove_running(session, workload);
    quota_charge(workload->queue, &workload->usage, RELEASE);
    workload->state = WORKLOAD_PENDING;
    progress->stage = STAGE_DISPLACED;
    progress->plan = NULL;
}

void session_mark_evicted(struct session *session, struct workload *workload)
{
    remove_running(session, workload);
    workload->evicted = true;
    add_running(session, workload);
}

static bool displace_admitted_victims(struct session *session, const struct plan *plan)
{
    bool displaced = false;

    VECTOR_EACH (victim, &plan->victims) {
        if (progress_of(session, victim->workload)->stage == STAGE_ADMITTED) {
            displace(session, victim->workload);
            progress_of(session, victim->workload)->preemptor = plan->workload;
            displaced = true;
        }
    }
    return displaced;
}

bool session_preempt(struct session *session, const struct plan *plan)
{
    struct progress *progress = progress_of(session, plan->workload);
    const struct plan *earlier = progress->plan;
    bool changed = false;

    BERTH_ASSERT(undo_mark(&session->undo) == 0);
    drop_plan(session, plan->workload);
    session_list(session, plan->workload);
    if (displace_admitted_victims(session, plan))
        return true; /* it plans again, on the quota that this has freed */

    if (earlier != NULL && plan_equal(earlier, plan))
        progress->plan = earlier;
    else
        adopt_plan(session, plan);
    VECTOR_EACH (victim, &plan->victims) {
        struct progress *theirs = progress_of(session, victim->workload);

        /* A victim serves one plan, the latest. */
        if (theirs->preemptor != NULL && theirs->preemptor != plan->workload)
            drop_plan(session, theirs->preemptor);
        theirs->preemptor = plan->workload;
        if (!victim->workload->evicted) {
            session_mark_evicted(session, victim->workload);
            changed = true;
        }
    }
    return changed;
}
