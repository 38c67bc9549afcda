/* The forests as the snapshot and the ledger's holds have them. */
#include "engine/dispatch/dispatch.h"
#include "forest/describe.h"

struct opening {
    struct session *session;
    struct dispatch *dispatch;
    const struct arguments *arguments;
    struct wrapper_list running;
    VECTOR(const pb_hold *) admissions; /* that the snapshot does not show */
};

static const struct arguments *find_arguments(const struct frame *frame)
{
    const struct step *step = frame->steps.items;

    BERTH_ASSERT(step != NULL && step->action == &action_dispatch); /* the dialect has no other */
    return &step->arguments;
}

static void add_wrapper(struct opening *opening, const struct workload *workload)
{
    struct dispatch *dispatch = opening->dispatch;
    struct arena *arena = opening->session->arena;
    const pb_wrapper *spec = workload->spec->group->wrapper;
    struct wrapper *wrapper = ARENA_NEW(arena, struct wrapper);
    const struct consumer model = {
        workload->key, forest_amounts_of(spec->demand), workload->priority,
        argument_bool(opening->arguments, "preemption"), .owner = wrapper};

    *wrapper = (struct wrapper){
        .workload = workload,
        .stage = spec->dispatched ? WRAPPER_RUNNING : WRAPPER_PENDING,
        .planned = forest_new_consumer(dispatch->planned, model, spec->labels, spec->n_labels),
        .actual = forest_new_consumer(dispatch->actual, model, spec->labels, spec->n_labels),
    };
    dispatch->by_workload[workload->index] = wrapper;

    struct wrapper_list *list = spec->dispatched ? &opening->running : &dispatch->line;
    VECTOR_PUSH(arena, list, wrapper);
}

/* Holds */

static struct wrapper *find(const struct opening *opening, const char *key, const char *uid)
{
    const struct workload *workload = model_find_workload(opening->session->model, key);

    return workload != NULL && text_equal(workload->spec->uid, uid)
               ? opening->dispatch->by_workload[workload->index]
               : NULL;
}

static void hold_admission(struct opening *opening, const pb_hold *hold, struct wrapper *wrapper)
{
    if (wrapper != NULL && wrapper->stage == WRAPPER_RUNNING) {
        wrapper->planned->preemptable = false; /* what is shown may be an earlier run */
        return;
    }
    if (wrapper != NULL)
        wrapper->stage = WRAPPER_GRANTED;
    if (hold->n_seats > 0)
        VECTOR_PUSH(opening->session->arena, &opening->admissions, hold);
}

/* Where several holds or victims could be named, the first by name is, whatever their order. */
static void hold_eviction(const pb_hold *hold, struct wrapper *preemptor, struct wrapper *victim)
{
    if (victim->evicted_for == NULL || strcmp(hold->workload, victim->evicted_for) < 0)
        victim->evicted_for = hold->workload;
    if (preemptor != NULL && (preemptor->victim == NULL ||
                              strcmp(victim->workload->key, preemptor->victim->workload->key) < 0))
        preemptor->victim = victim;
}

static void apply_hold(struct opening *opening, const pb_hold *hold)
{
    struct wrapper *wrapper = find(opening, hold->workload, hold->uid);
    const bool has_failed = hold->kind == PB_ENUM(HOLD_KIND, FAILED);

    if (hold->kind == PB_ENUM(HOLD_KIND, ADMIT)) {
        hold_admission(opening, hold, wrapper);
        return;
    }
    if (wrapper != NULL) {
        wrapper->promised |= !has_failed;
        wrapper->start_failed |= has_failed && hold->n_victims == 0;
    }
    for (size_t i = 0; i < hold->n_victims; i++) {
        struct wrapper *victim = find(opening, hold->victims[i]->workload, hold->victims[i]->uid);

        if (victim == NULL || victim->stage != WRAPPER_RUNNING)
            continue;
        if (has_failed)
            victim->planned->preemptable = false;
        else
            hold_eviction(hold, wrapper, victim);
    }
}

/* Seats. A snapshot does not say who borrows from whom, so the grants are played again. */

static void seat_again(const struct opening *opening, struct consumer *consumer)
{
    if (argument_bool(opening->arguments, "restarted"))
        forest_force(opening->dispatch->planned, consumer);
    else
        forest_restore(opening->dispatch->planned, consumer);
}

static int64_t dispatched_ms(const struct workload *workload)
{
    const int64_t stated_ms = workload->spec->group->wrapper->dispatched_ms;

    return stated_ms != 0 ? stated_ms : workload->queued_ms;
}

static int compare_dispatch_times(const void *left, const void *right, void *unused)
{
    const struct workload *a = (*(struct wrapper *const *)left)->workload;
    const struct workload *b = (*(struct wrapper *const *)right)->workload;
    const int order = COMPARE(dispatched_ms(a), dispatched_ms(b));

    (void)unused;
    return order != 0 ? order : strcmp(a->key, b->key);
}

static int compare_holds(const void *left, const void *right, void *unused)
{
    const pb_hold *a = *(const pb_hold *const *)left;
    const pb_hold *b = *(const pb_hold *const *)right;
    const int order = strcmp(a->workload, b->workload);

    (void)unused;
    return order != 0 ? order : strcmp(a->uid, b->uid);
}

/* It counts as it was granted, whatever has become of its AppWrapper, and is no victim. */
static void seat_admission(const struct opening *opening, const pb_hold *hold)
{
    const struct dispatch *dispatch = opening->dispatch;
    struct arena *arena = opening->session->arena;
    pb_label **labels = ARENA_ARRAY(arena, pb_label *, hold->n_seats);
    struct consumer model = {hold->workload};

    for (size_t i = 0; i < hold->n_seats; i++) {
        labels[i] = PB_NEW(arena, label);
        labels[i]->key = hold->seats[i]->tree;
        labels[i]->value = hold->seats[i]->leaf;
    }
    for (size_t i = 0; i < hold->n_usage; i++) {
        for (int k = 0; k < FOREST_RESOURCE_COUNT; k++) {
            if (text_equal(hold->usage[i]->resource, forest_resources[k]))
                model.demand.of[k] = hold->usage[i]->amount;
        }
    }
    seat_again(opening, forest_new_consumer(dispatch->planned, model, labels, hold->n_seats));
    forest_force(dispatch->actual,
                 forest_new_consumer(dispatch->actual, model, labels, hold->n_seats));
}

static void seat_all(struct opening *opening)
{
    VECTOR_SORT(&opening->running, compare_dispatch_times, NULL);
    VECTOR_EACH (wrapper, &opening->running) {
        forest_force(opening->dispatch->actual, (*wrapper)->actual);
        if ((*wrapper)->evicted_for == NULL)
            seat_again(opening, (*wrapper)->planned);
    }
    VECTOR_SORT(&opening->admissions, compare_holds, NULL);
    VECTOR_EACH (hold, &opening->admissions)
        seat_admission(opening, *hold);
}

static int open_forests(struct session *session, const pb_ledger_view *view,
                        struct berth_error *err)
{
    const pb_snapshot *snapshot = session->model->snapshot;
    struct arena *arena = session->arena;
    struct dispatch *dispatch = ARENA_NEW(arena, struct dispatch);
    struct opening opening = {session, dispatch, find_arguments(session->frame)};

    TRY(forest_build(arena, snapshot->forest, snapshot->n_forest, &dispatch->planned, err));
    TRY(forest_build(arena, snapshot->forest, snapshot->n_forest, &dispatch->actual, err));
    dispatch->by_workload = ARENA_ARRAY(arena, struct wrapper *, session->model->workloads.count);
    VECTOR_EACH (workload, &session->model->workloads) {
        if (dialect_decides(session->frame->dialect, workload))
            add_wrapper(&opening, workload);
    }
    for (size_t i = 0; view != NULL && i < view->n_holds; i++)
        apply_hold(&opening, view->holds[i]);
    seat_all(&opening);
    session->own = dispatch;
    return BERTH_OK;
}

static void describe(struct session *session, pb_queue_report *report)
{
    const struct dispatch *dispatch = dispatch_of(session);
    struct consumer_list waiting = {0};

    VECTOR_EACH (wrapper, &dispatch->line)
        VECTOR_PUSH(session->scratch, &waiting, (*wrapper)->planned);
    report->nodes = forest_describe_nodes(dispatch->planned, &waiting, &report->n_nodes);
}

const struct procedure dispatch_procedure = {
    .open = open_forests,
    .report = dispatch_report,
    .describe = describe,
    .explain = dispatch_explain,
};
