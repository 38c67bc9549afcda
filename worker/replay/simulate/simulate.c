#include "replay/simulate/simulate.h"

#include "base/amount.h"
#include "engine/engine.h"
#include "policy/policy.h"
#include "replay/simulate/executor.h"
#include "replay/simulate/measures.h"
#include "replay/simulate/portrait.h"
#include "replica/holds.h"

enum {
    /* Policies have thresholds, such as a minimum runtime, that pass with no event. So a cluster in
     * which work waits is decided again after this long a quiet, and then whenever that doubles. */
    FIRST_RECHECK_MS = 60 * 1000,
    /* If no job is still to come and none has ended for this long, beyond the longest run time, the
     * rest never will. */
    PATIENCE_MS = 24 * 3600 * 1000,
};

struct player {
    struct trace *trace;
    const struct simulation_plan *plan;
    const struct contestant *contestant;
    const struct stage *stage;
    struct arena run;   /* the world */
    struct arena cycle; /* a snapshot and its decisions */
    struct arena held;  /* `holds` */

    struct world *world;
    struct executor *executor;
    ProtobufCBinaryData holds; /* a pb_hold_table, packed as in Redis */
    uint32_t cycles;
    int64_t decided_ms;
    uint64_t changes_seen; /* by the last decision, or when none was called for */
    bool is_idle;          /* nothing was pending then */
    pb_simulation_run *result;
};

/* A cycle */

/* Simulated reads never overtake each other, so a hold that has ended is never needed again. */
static void keep_open_holds(struct player *player, pb_hold_table *table)
{
    size_t open = 0;

    for (size_t i = 0; i < table->n_records; i++) {
        if (table->records[i]->ended_ms == 0)
            table->records[open++] = table->records[i];
    }
    table->n_records = open;
    arena_rewind(&player->held, (struct arena_mark){0});
    player->holds = pb_pack(&player->held, &table->base);
}

static int decide(struct player *player, struct berth_error *err)
{
    struct arena *arena = &player->cycle;
    const struct world *world = player->world;
    const struct observation observation = {
        .snapshot = portrait_of(arena, world),
        .taken_at_ms = world->now_ms,
        .received_ms = world->now_ms,
        .termination_limit_ms = world->rules.termination_delay_ms + player->plan->period_ms,
    };
    pb_hold_table *table;
    pb_ledger_view *view;
    TRY(pb_unpack(arena, PB_DESCRIPTOR(hold_table), player->holds.data, player->holds.len, &table,
                  err));
    TRY(holds_review(arena, table, &observation, &view, err));

    const struct engine_input input = {observation.snapshot, player->contestant->policy, view,
                                       world->now_ms};
    struct engine_output output;
    TRY(engine_decide(arena, &input, &output, err));
    holds_add(arena, table, &observation, output.decisions);
    /* The decisions are applied now or never, so they need no time of validity. */
    holds_stamp(table, ++player->cycles, world->now_ms);
    keep_open_holds(player, table);

    const pb_decision_set *answer = output.decisions;
    executor_apply(player->executor, arena, answer);
    for (size_t i = 0; i < answer->n_warnings; i++)
        trace_warn(player->trace, answer->warnings[i]->code, answer->warnings[i]->message);
    arena_rewind(arena, (struct arena_mark){0});
    return BERTH_OK;
}

static int take_turn(struct player *player, struct berth_error *err)
{
    const struct simulation_plan *plan = player->plan;
    const struct world *world = player->world;

    player->changes_seen = world->changes;
    player->is_idle = !world_has_pending_work(world);
    if (player->is_idle)
        return BERTH_OK;

    player->decided_ms = world->now_ms;
    TRY(decide(player, err));
    if (plan->report != NULL)
        plan->report(plan->context, &(struct progress){player->contestant->label, world->finished,
                                                       player->trace->jobs.count,
                                                       world->now_ms - player->trace->start_ms});
    return BERTH_OK;
}

/* Time */

static int64_t next_turn_ms(const struct player *player)
{
    const struct world *world = player->world;
    const int64_t earliest_ms =
        player->cycles > 0 ? player->decided_ms + player->plan->period_ms : 0;
    const int64_t quiet_ms = player->decided_ms - world->changed_ms;

    if (world->changes != player->changes_seen)
        return amount_max(earliest_ms, world->now_ms);
    if (player->is_idle)
        return NEVER;
    return amount_max(earliest_ms, world->changed_ms + amount_max(2 * quiet_ms, FIRST_RECHECK_MS));
}

static int64_t giving_up_ms(const struct player *player)
{
    const struct world *world = player->world;

    if (world->arrived < player->trace->jobs.count)
        return NEVER;
    return world->progressed_ms + player->trace->longest_run_ms + PATIENCE_MS;
}

static int play(void *context, struct berth_error *err)
{
    struct player *player = context;
    const struct simulation_plan *plan = player->plan;
    const int64_t last_ms = amount_add(player->trace->start_ms, plan->until_ms);
    struct world *world = player->world = world_create(&player->run, player->stage, plan->rules);
    int64_t next_ms = player->trace->start_ms;

    player->executor = executor_create(world);
    while (next_ms != NEVER && next_ms <= amount_min(last_ms, giving_up_ms(player))) {
        world_advance(world, next_ms);
        if (next_turn_ms(player) <= next_ms)
            TRY(take_turn(player, err));
        next_ms = amount_min(world_next_event_ms(world), next_turn_ms(player));
    }

    const bool is_cut_short = world->finished < player->trace->jobs.count && last_ms < next_ms &&
                              last_ms < giving_up_ms(player);
    const int64_t natural_end_ms = amount_max(world->changed_ms, player->trace->ideal_end_ms);
    world_close(world, is_cut_short ? last_ms : amount_min(natural_end_ms, last_ms));

    player->result = measures_of(player->trace->arena, world, plan->lists_jobs);
    player->result->profile = pb_string(player->contestant->label);
    player->result->cycles = player->cycles;
    return BERTH_OK;
}

static int run_one(struct player player, pb_simulation_run **out, struct berth_error *err)
{
    player.cycle.parent = player.held.parent = &player.run;

    const int status = arena_guard(&player.run, play, &player, err);
    arena_free(&player.held);
    arena_free(&player.cycle);
    arena_free(&player.run);
    *out = player.result;
    return status;
}

static int prepare(const struct trace *trace, const struct contestant *contestant,
                   struct stage *stage, struct berth_error *err)
{
    const struct policy *policy;

    TRY(policy_load(trace->arena, contestant->policy, NULL, "", &policy, err));
    return stage_set(trace->arena, trace, policy->dialect, stage, err);
}

static int blame(const struct contestant *contestant, int status, struct berth_error *err)
{
    if (status != BERTH_OK)
        error_prefix(err, "the profile %s", contestant->label);
    return status;
}

int simulate(struct trace *trace, const struct simulation_plan *plan, pb_simulation **out,
             struct berth_error *err)
{
    const struct contestant *contestants = plan->contestants.items;
    const size_t count = plan->contestants.count;
    struct stage *stages = ARENA_ARRAY(trace->arena, struct stage, count);
    pb_simulation *result = *out = PB_NEW(trace->arena, simulation);

    /* All first, so that a mistake in the last shows before a long run. */
    for (size_t i = 0; i < count; i++)
        TRY(blame(&contestants[i], prepare(trace, &contestants[i], &stages[i], err), err));

    result->n_runs = count;
    result->runs = ARENA_ARRAY(trace->arena, pb_simulation_run *, count);
    for (size_t i = 0; i < count; i++) {
        const struct player player = {trace, plan, &contestants[i], &stages[i]};

        TRY(blame(&contestants[i], run_one(player, &result->runs[i], err), err));
    }
    result->unit = pb_string(trace->main_axis == AXIS_GPU ? "GPUs" : "cores");
    result->capacity = in_whole_units((double)trace->capacity.of[trace->main_axis]);
    result->window_ms = amount_min(trace->ideal_end_ms - trace->start_ms, plan->until_ms);
    result->warnings = trace->warnings.items;
    result->n_warnings = trace->warnings.count;
    return BERTH_OK;
}
