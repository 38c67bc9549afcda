/* Keeps room for the gangs that have waited longest, so that smaller work cannot overtake them for
 * ever. */
#include "engine/joint/reservations.h"
#include "engine/joint/turn.h"

/* Each costs a look at all that runs, and gangs that can never fit are passed over. */
enum {
    TRY_LIMIT = 64
};

static const struct parameter parameters[] = {
    {"after", PARAMETER_DURATION, "10m"},
    {"gangs", PARAMETER_INTEGER, "2"},
    {"singlePods", PARAMETER_BOOL, "false"},
    {NULL},
};

static int check(const struct arguments *arguments, struct berth_error *err)
{
    if (argument_duration_ms(arguments, "after") < 0 || argument_integer(arguments, "gangs") < 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "no argument of reserve may be negative");
    return BERTH_OK;
}

static bool is_gang(const struct workload *workload)
{
    uint64_t pods = 0;

    for (size_t i = 0; i < workload->spec->n_pod_sets; i++)
        pods += workload->spec->pod_sets[i]->count;
    return pods > 1;
}

static int compare_waits(const void *left, const void *right, void *frame)
{
    const struct workload *a = (*(struct unit *const *)left)->workload;
    const struct workload *b = (*(struct unit *const *)right)->workload;

    return a->queued_ms != b->queued_ms ? COMPARE(a->queued_ms, b->queued_ms)
                                        : ask_workload_order(frame, a, b);
}

static struct unit_list find_starving(struct joint *joint, const struct arguments *arguments)
{
    struct session *session = joint->session;
    const int64_t since_ms = session->model->now_ms - argument_duration_ms(arguments, "after");
    const bool takes_all = argument_bool(arguments, "singlePods");
    struct unit_list starving = {0};

    VECTOR_EACH (queue, &session->model->queues) {
        /* In a strict line nobody overtakes, and only the head could use the room. */
        const bool is_strict = (*queue)->spec->strict_fifo;

        VECTOR_EACH (workload, &session->lineups[(*queue)->index].line) {
            struct unit *unit = unit_of(joint, *workload);
            if (unit->part->kind == PART_EXTRA || unit->is_claiming || !unit_may_try(joint, unit))
                continue;

            if ((*workload)->queued_ms <= since_ms && (takes_all || is_gang(*workload)))
                VECTOR_PUSH(session->outer_scratch, &starving, unit);
            if (is_strict && unit_can_ever_fit(joint, unit))
                break;
        }
    }
    VECTOR_SORT(&starving, compare_waits, (void *)session->frame);
    return starving;
}

static void run(struct session *session, const struct arguments *arguments)
{
    struct joint *joint = joint_of(session);
    const struct arena_mark outer = arena_mark(session->outer_scratch);
    const struct unit_list starving = find_starving(joint, arguments);
    int64_t left = argument_integer(arguments, "gangs");
    int tries = 0;

    for (size_t i = 0; i < starving.count && left > 0 && tries < TRY_LIMIT; i++) {
        const struct arena_mark mark = arena_mark(session->scratch);

        tries += !starving.items[i]->kindred->setback.can_never_fit;
        left -= reservation_make(joint, starving.items[i]);
        arena_rewind(session->scratch, mark);
    }
    arena_rewind(session->outer_scratch, outer);
}

const struct action action_reserve = {
    .name = "reserve",
    .summary = "keeps room for gangs that have waited too long",
    .parameters = parameters,
    .run = run,
    .check = check,
};
