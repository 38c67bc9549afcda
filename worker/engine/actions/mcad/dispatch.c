/* Gives each pending AppWrapper one turn on the forest. One that is refused holds up no other. */
#include "engine/dispatch/dispatch.h"

#include "forest/describe.h"

static const struct parameter parameters[] = {
    {"preemption", PARAMETER_BOOL, "false"}, /* MCAD's global switch */
    {"restarted", PARAMETER_BOOL, "false"},  /* what runs is seated at its leaves, as at start-up */
    {NULL},
};

static int compare_in_line(const void *left, const void *right, void *frame)
{
    const struct wrapper *a = *(struct wrapper *const *)left;
    const struct wrapper *b = *(struct wrapper *const *)right;

    if (a->promised != b->promised)
        return COMPARE(b->promised, a->promised);
    return ask_workload_order(frame, a->workload, b->workload);
}

const struct wrapper_list *dispatch_line(struct session *session)
{
    struct dispatch *dispatch = dispatch_of(session);

    if (!dispatch->is_sorted)
        VECTOR_SORT(&dispatch->line, compare_in_line, (void *)session->frame);
    dispatch->is_sorted = true;
    return &dispatch->line;
}

static enum reason exclude(struct text *why, enum reason reason, const char *words)
{
    if (why != NULL)
        text_add(why, words);
    return reason;
}

enum reason dispatch_exclusion(const struct dispatch *dispatch, const struct wrapper *wrapper,
                               struct text *why)
{
    const pb_workload *spec = wrapper->workload->spec;
    const struct seat *stray = forest_find_stray(dispatch->planned, wrapper->planned);

    if (spec->inactive)
        return exclude(why, REASON_INACTIVE, "its owner has taken it out of line");
    if (spec->problem[0] != '\0')
        return exclude(why, REASON_INVALID, spec->problem);
    if (dispatch->planned->trees.count == 0)
        return exclude(why, REASON_NO_QUEUE, "there is no quota tree");
    if (stray != NULL)
        return exclude(why, stray->leaf == NULL ? REASON_QUEUE_MISSING : REASON_NOT_A_LEAF,
                       why != NULL ? forest_describe_stray(dispatch->planned, stray) : "");
    if (wrapper->start_failed)
        return exclude(why, REASON_START_FAILED, "an executor has just failed to start it");
    return REASON_NONE;
}

/* One that never started is taken back, and those that it would have evicted go for this one. */
static void take_victim(struct session *session, struct wrapper *preemptor, struct wrapper *victim)
{
    victim->preemptor = preemptor;
    if (victim->stage == WRAPPER_RUNNING) {
        VECTOR_PUSH(session->arena, &preemptor->targets, victim);
        return;
    }
    victim->stage = WRAPPER_DISPLACED;
    forest_release(dispatch_of(session)->actual, victim->actual);
    VECTOR_EACH (target, &victim->targets)
        take_victim(session, preemptor, *target);
}

static void take_turn(struct session *session, struct wrapper *wrapper)
{
    struct dispatch *dispatch = dispatch_of(session);

    dispatch->planned->narrator = wrapper == dispatch->watched ? &dispatch->narrator : NULL;

    const struct allocation allocation = forest_allocate(dispatch->planned, wrapper->planned);
    wrapper->blocker = allocation.blocker;
    if (allocation.blocker != NULL)
        return;
    VECTOR_EACH (victim, &allocation.victims)
        take_victim(session, wrapper, (*victim)->owner);
    if (wrapper->targets.count > 0 ||
        forest_find_limit(dispatch->actual, wrapper->actual) != NULL) {
        wrapper->stage = WRAPPER_AWAITING_ROOM;
        return;
    }
    wrapper->stage = WRAPPER_ADMITTED;
    forest_force(dispatch->actual, wrapper->actual);
}

static void run(struct session *session, const struct arguments *arguments)
{
    const struct wrapper_list *line = dispatch_line(session);

    (void)arguments; /* they have gone into the forests */
    VECTOR_EACH (wrapper, line) {
        if ((*wrapper)->stage == WRAPPER_PENDING &&
            dispatch_exclusion(dispatch_of(session), *wrapper, NULL) == REASON_NONE)
            take_turn(session, *wrapper);
    }
}

const struct action action_dispatch = {
    .name = "dispatch",
    .summary = "tries each AppWrapper on the quota forest",
    .parameters = parameters,
    .run = run,
};
