/* One AppWrapper's story: its climb through each tree, as the forest tells it. */
#include "engine/dispatch/dispatch.h"
#include "engine/explain/parts.h"
#include "engine/run.h"
#include "forest/describe.h"

enum {
    STEPS_SHOWN = 40 /* explain.proto */
};

struct listener {
    struct arena *arena;
    pb_explanation *explanation;
};

static void add_step(void *context, const char *sentence)
{
    const struct listener *listener = context;
    pb_explanation *explanation = listener->explanation;

    explanation->had_turn = true;
    if (explanation->n_steps == STEPS_SHOWN) {
        explanation->steps_left_out++;
        return;
    }

    pb_step *step = PB_NEW(listener->arena, step);
    step->action = pb_string(action_dispatch.name);
    step->message = pb_string(sentence);
    explanation->steps[explanation->n_steps++] = step;
}

static char *word_seats(const struct forest *forest, const struct wrapper *wrapper)
{
    struct text words = {.arena = forest->arena};
    size_t count;
    pb_seat **seats = forest_describe_seats(forest, wrapper->planned, &count);

    text_add(&words, "runs");
    for (size_t i = 0; i < count; i++)
        text_printf(&words, "%s%s/%s", i == 0 ? ", seated at " : " and ", seats[i]->tree,
                    seats[i]->node);
    text_add(&words, ", and nobody evicts it");
    return text_string(&words);
}

static void tell_of_running(struct session *session, const struct wrapper *wrapper,
                            pb_explanation *explanation)
{
    explanation->running = true;
    explanation->usage = dispatch_usage(session->arena, wrapper, &explanation->n_usage);
    if (wrapper->preemptor != NULL) {
        const struct workload *preemptor = wrapper->preemptor->workload;

        explanation->preemptor = pb_string(preemptor->key);
        explanation->eviction = dispatch_target(session, wrapper);
        explanation->summary = arena_printf(session->arena, "is evicted for %s (priority %d)",
                                            preemptor->key, preemptor->priority);
    } else if (wrapper->evicted_for != NULL) {
        explanation->preemptor = pb_string(wrapper->evicted_for);
        explanation->summary = arena_printf(
            session->arena, "is being evicted for %s, by an earlier answer", wrapper->evicted_for);
    } else {
        explanation->summary = word_seats(dispatch_of(session)->planned, wrapper);
    }
}

static void tell_of_pending(struct session *session, const struct wrapper *wrapper,
                            pb_explanation *explanation)
{
    const struct wrapper_list *wrappers = dispatch_line(session);
    struct workload_list line = {0};

    explanation->decision = dispatch_decision(session, wrapper);
    explanation->summary = explain_summary(session->arena, explanation->decision);
    if (!explanation->had_turn)
        return;
    VECTOR_EACH (other, wrappers)
        VECTOR_PUSH(session->scratch, &line, (struct workload *)(*other)->workload);
    explanation->place = explain_place(session->arena, &line, wrapper->workload);
}

void dispatch_explain(struct session *session, const struct workload *workload,
                      pb_explanation *explanation)
{
    struct dispatch *dispatch = dispatch_of(session);
    const struct wrapper *wrapper = dispatch->by_workload[workload->index];
    struct listener *listener = ARENA_NEW(session->arena, struct listener);

    *listener = (struct listener){session->arena, explanation};
    explanation->queue = dispatch_queue_name(dispatch->planned, wrapper);
    explanation->steps = ARENA_ARRAY(session->arena, pb_step *, STEPS_SHOWN);
    dispatch->watched = wrapper;
    dispatch->narrator = (struct forest_narrator){add_step, listener};
    engine_act(session);
    if (wrapper->stage == WRAPPER_RUNNING)
        tell_of_running(session, wrapper, explanation);
    else
        tell_of_pending(session, wrapper, explanation);
}
