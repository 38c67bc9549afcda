#include "engine/joint/story.h"

#include "engine/admission/diagnosis.h"
#include "engine/admission/report.h"
#include "engine/answer.h"
#include "engine/explain/parts.h"
#include "engine/joint/options.h"
#include "engine/joint/reservations.h"
#include "engine/joint/turn.h"
#include "engine/placement/wording.h"
#include "engine/run.h"

void story_begin_turn(struct joint *joint, const struct unit *unit)
{
    struct session *session = joint->session;
    struct story *story = joint->story;
    const struct queue *queue = unit->workload->queue;

    if (!story_is_about(joint, unit))
        return;
    story->steps.count = 0;
    for (size_t i = 0; i < session->model->workloads.count; i++)
        story->fates[i] = FATE_OTHER_CELLS;

    const struct options options = options_of(joint, unit, 0, false);
    struct usage short_cells = {0};
    VECTOR_EACH (option, &options) {
        VECTOR_EACH (need, &option->usage) {
            if (need->amount > quota_available(queue, need->cell))
                usage_entry(session->scratch, &short_cells, need->cell);
        }
    }
    story->explanation->had_turn = true;
    story->explanation->n_holders = 0;
    explain_holders(session, queue, &short_cells, story->explanation);
}

static void tell_obstacle(struct seating *seating, struct text *out)
{
    struct session *session = seating->joint->session;
    const struct queue *queue = seating->unit->workload->queue;
    const struct cell_amount *need = quota_first_short(queue, &seating->option->usage);
    const struct reservation *reservation = reservations_first_laid(seating->joint);
    size_t seated;

    if (need != NULL) {
        shortfall_describe(out,
                           shortfall_new(session, queue, *need, quota_available(queue, need->cell),
                                         quota_limiter(queue, need->cell, false)));
        return;
    }

    pb_node_misfit *misfit = seating_misfit(seating, &seated);
    if (misfit != NULL)
        text_add(out, objection_text(session->scratch, &(struct objection){.misfit = misfit}));
    else if (turn_has_quota(seating))
        text_add(out, "the room is not free until others have left");
    else
        text_add(out, "the quota that is free is not for it to take");
    if (reservation != NULL)
        text_printf(out, ", with room reserved for %s", unit_name(reservation->gang));
}

void story_tell_attempt(struct seating *seating)
{
    struct joint *joint = seating->joint;
    struct session *session = joint->session;
    const struct unit *unit = seating->unit;

    if (!story_is_about(joint, unit))
        return;

    pb_step *step = PB_NEW(session->arena, step);
    pb_decision option = {
        .usage = report_usage(session, unit->workload->queue, &seating->option->usage),
        .n_usage = seating->option->usage.count,
    };
    struct text message = {.arena = session->arena};

    text_add(&message, unit->state == UNIT_WAITING   ? "cannot start"
                       : unit->state == UNIT_STARTED ? "starts"
                                                     : "gets room");
    report_describe_flavors(&option, &message);
    if (seating->option->shrink > 0)
        text_printf(&message, " with %u pods fewer", seating->option->shrink);
    if (unit->state == UNIT_WAITING) {
        text_add(&message, ": ");
        tell_obstacle(seating, &message);
    }
    step->action = pb_string("start");
    step->message = text_string(&message);
    VECTOR_PUSH(session->arena, &joint->story->steps, step);
}

static void add_fates(struct joint *joint, pb_explanation *explanation)
{
    struct session *session = joint->session;
    const bool has_victims = joint->story->unit->plan != NULL;
    struct workload_list by_fate[FATE_COUNT] = {0};

    VECTOR_EACH (workload, &session->model->workloads) {
        const enum fate fate = joint->story->fates[workload->index];

        VECTOR_PUSH(session->scratch,
                    &by_fate[fate == FATE_NOT_ENOUGH && has_victims ? FATE_DEARER : fate],
                    workload);
    }
    explanation->fates = ARENA_ARRAY(session->arena, pb_fate *, FATE_COUNT);
    for (enum fate fate = 0; fate < FATE_COUNT; fate++) {
        if (by_fate[fate].count == 0 || fate == FATE_OTHER_CELLS)
            continue;

        workloads_sort_by_key(&by_fate[fate]);
        explanation->fates[explanation->n_fates++] =
            explain_fate(session->arena, fate, &by_fate[fate]);
    }
}

static void describe_before(struct joint *joint, const struct origin *origin, struct story *story)
{
    struct session *session = joint->session;
    const struct queue *queue = NULL;
    struct usage held = {0};

    VECTOR_EACH (index, &origin->parts) {
        const struct unit *unit = &joint->units[*index];
        const struct workload *workload = unit->workload;

        if (story->unit == NULL && progress_of(session, workload)->stage == STAGE_IN_LINE) {
            story->unit = unit;
            story->explanation->place = explain_place(
                session->arena, &session->lineups[workload->queue->index].line, workload);
        }
        if (workload->state != WORKLOAD_RUNNING)
            continue;
        queue = workload->queue;
        VECTOR_EACH (entry, &workload->usage)
            usage_add(session->scratch, &held, entry->cell, entry->amount);
    }
    story->explanation->queue = pb_string(origin->queue);
    story->explanation->running = queue != NULL;
    story->explanation->usage = report_usage(session, queue, &held);
    story->explanation->n_usage = held.count;
}

void joint_explain(struct session *session, const struct workload *workload,
                   pb_explanation *explanation)
{
    struct joint *joint = joint_of(session);
    const struct origin *origin = unit_of(joint, workload)->part->origin;
    struct story story = {
        .explanation = explanation,
        .fates = ARENA_ARRAY(session->arena, enum fate, session->model->workloads.count),
    };

    describe_before(joint, origin, &story);
    joint->story = &story;
    engine_act(session);
    explain_outcome(session->arena, answer_of(session), explanation);
    if (story.unit != NULL && explanation->had_turn) {
        explanation->steps = story.steps.items;
        explanation->n_steps = story.steps.count;
        add_fates(joint, explanation);
    }
    joint->story = NULL;
}
