#include "replay/simulate/measures.h"

#include <math.h>

#include "base/amount.h"
#include "base/text.h"

enum {
    HOUR_MS = 3600 * 1000
};

static const struct {
    const char *name;
    int64_t most;
} sizes[] = {
    {"none", 0},
    {"under 1", THOUSANDTHS - 1},
    {"1", THOUSANDTHS},
    {"up to 8", INT64_C(8) * THOUSANDTHS},
    {"up to 32", INT64_C(32) * THOUSANDTHS},
    {"over 32", AMOUNT_MAX},
};

/* Of one group of jobs. */
struct tally {
    VECTOR(int64_t) waits_ms;
    uint32_t finished;
    uint32_t never_started;
    uint32_t evictions;
    double lost_work;
    double stranded_work;
};

/* So that results print short. */
static double rounded(double number)
{
    return round(number * 1e4) / 1e4;
}

static double hours_of(double work)
{
    return rounded(in_whole_units(work) / HOUR_MS);
}

static int64_t wait_of(const struct world *world, const struct world_job *job)
{
    return (job->finish_ms != 0 ? job->finish_ms : world->now_ms) - job->spec->arrival.ms -
           job->ran_ms;
}

static void count_job(struct arena *arena, struct tally *tally, const struct world *world,
                      const struct world_job *job)
{
    VECTOR_PUSH(arena, &tally->waits_ms, wait_of(world, job));
    tally->finished += job->finish_ms != 0;
    tally->never_started += job->first_start_ms == 0;
    tally->evictions += job->evictions;
    tally->lost_work += job->lost_work;
    tally->stranded_work += job->stranded_work;
}

static int compare_waits(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* The least wait that so many percent of the jobs do not pass. They are sorted, and there is one.
 */
static int64_t percentile_of(const struct tally *tally, size_t percent)
{
    const size_t rank = (tally->waits_ms.count * percent + 99) / 100;

    BERTH_ASSERT(tally->waits_ms.count > 0);
    return tally->waits_ms.items[rank > 0 ? rank - 1 : 0];
}

static pb_job_measures *sum_up(struct arena *arena, struct tally *tally, const char *name)
{
    pb_job_measures *measures = PB_NEW(arena, job_measures);

    VECTOR_SORT(&tally->waits_ms, compare_waits, NULL);
    measures->name = pb_string(name);
    measures->jobs = (uint32_t)tally->waits_ms.count;
    measures->finished = tally->finished;
    measures->never_started = tally->never_started;
    measures->median_wait_ms = percentile_of(tally, 50);
    measures->p99_wait_ms = percentile_of(tally, 99);
    measures->evictions = tally->evictions;
    measures->lost_hours = hours_of(tally->lost_work);
    measures->stranded_hours = hours_of(tally->stranded_work);
    return measures;
}

static void measure_all(struct arena *arena, const struct world *world, pb_simulation_run *run)
{
    const struct trace *trace = world->stage->trace;
    const int64_t window_ms = amount_min(trace->ideal_end_ms, world->now_ms) - trace->start_ms;
    const double possible_work = (double)trace->capacity.of[trace->main_axis] * (double)window_ms;
    struct tally all = {0};

    for (size_t i = 0; i < world->arrived; i++) {
        count_job(world->arena, &all, world, &world->jobs[i]);
        run->makespan_ms = amount_max(run->makespan_ms, world->jobs[i].finish_ms - trace->start_ms);
    }
    run->utilisation = possible_work > 0 ? rounded(world->meter->useful_work / possible_work) : 0;
    run->total = sum_up(arena, &all, "");
    run->n_wait_percentiles_ms = 101;
    run->wait_percentiles_ms = ARENA_ARRAY(arena, int64_t, run->n_wait_percentiles_ms);
    for (size_t percent = 0; percent <= 100; percent++)
        run->wait_percentiles_ms[percent] = percentile_of(&all, percent);
}

static void measure_sizes(struct arena *arena, const struct world *world, pb_simulation_run *run)
{
    struct tally tallies[COUNT_OF(sizes)] = {0};

    for (size_t i = 0; i < world->arrived; i++) {
        size_t size = 0;

        while (world->jobs[i].spec->size > sizes[size].most)
            size++;
        count_job(world->arena, &tallies[size], world, &world->jobs[i]);
    }
    run->sizes = ARENA_ARRAY(arena, pb_job_measures *, COUNT_OF(sizes));
    for (size_t size = 0; size < COUNT_OF(sizes); size++) {
        if (tallies[size].waits_ms.count > 0)
            run->sizes[run->n_sizes++] = sum_up(arena, &tallies[size], sizes[size].name);
    }
}

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(pb_job_measures *const *)left)->name,
                  (*(pb_job_measures *const *)right)->name);
}

/* Jain's index: 1 if all are served alike, and 1/n if only one of n is. */
static double fairness_of(const pb_simulation_run *run)
{
    double count = 0;
    double sum = 0;
    double squares = 0;

    for (size_t i = 0; i < run->n_queues; i++) {
        const double served = run->queues[i]->quota_served;

        count += PB_HAS(run->queues[i], quota_served);
        sum += served;
        squares += served * served;
    }
    return squares > 0 ? rounded(sum * sum / (count * squares)) : 1;
}

static void measure_queues(struct arena *arena, const struct world *world, pb_simulation_run *run)
{
    const struct trace *trace = world->stage->trace;
    struct tally *tallies = ARENA_ARRAY(world->arena, struct tally, trace->queues.count);

    for (size_t i = 0; i < world->arrived; i++) {
        if (world->jobs[i].spec->queue != NO_QUEUE)
            count_job(world->arena, &tallies[world->jobs[i].spec->queue], world, &world->jobs[i]);
    }
    run->queues = ARENA_ARRAY(arena, pb_job_measures *, trace->queues.count);
    for (size_t i = 0; i < trace->queues.count; i++) {
        const struct load within = world->meter->queues[i].within;
        if (tallies[i].waits_ms.count == 0)
            continue;

        pb_job_measures *measures = sum_up(arena, &tallies[i], trace->queues.items[i].name);
        if (within.asked > 0)
            PB_SET(measures, quota_served, rounded(within.running / within.asked));
        run->queues[run->n_queues++] = measures;
    }
    qsort(run->queues, run->n_queues, sizeof *run->queues, compare_names);
    run->fairness = fairness_of(run);
}

/* It leaves out the time after the last job that could finish. */
static pb_timeline *timeline_of(struct arena *arena, const struct world *world, int64_t makespan_ms)
{
    const struct trace *trace = world->stage->trace;
    const struct meter *meter = world->meter;
    const int64_t end_ms =
        amount_min(meter->read_ms, amount_max(makespan_ms, trace->ideal_end_ms - trace->start_ms));
    const size_t count = (size_t)((end_ms + meter->step_ms - 1) / meter->step_ms);
    pb_timeline *timeline = PB_NEW(arena, timeline);

    timeline->step_ms = meter->step_ms;
    timeline->n_running = timeline->n_waiting = count;
    timeline->running = ARENA_ARRAY(arena, double, count);
    timeline->waiting = ARENA_ARRAY(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        const struct load work = meter->steps[i];
        const double length_ms =
            (double)amount_min(meter->step_ms, meter->read_ms - (int64_t)i * meter->step_ms);

        timeline->running[i] = rounded(in_whole_units(work.running) / length_ms);
        timeline->waiting[i] = rounded(in_whole_units(work.asked - work.running) / length_ms);
    }
    return timeline;
}

/* A job has no reason if the end came before any decision on it. */
static const char *reason_of(const struct world_job *job)
{
    return job->reason != NULL ? job->reason : "NotDecided";
}

static void count_reasons(struct arena *arena, const struct world *world, pb_simulation_run *run)
{
    VECTOR(pb_simulation_run__never_started_entry *) entries = {0};

    for (size_t i = 0; i < world->arrived; i++) {
        const char *reason = reason_of(&world->jobs[i]);
        size_t at = 0;

        if (world->jobs[i].first_start_ms != 0)
            continue;
        while (at < entries.count && strcmp(entries.items[at]->key, reason) < 0)
            at++;
        if (at == entries.count || !text_equal(entries.items[at]->key, reason)) {
            pb_simulation_run__never_started_entry *entry =
                PB_NEW(arena, simulation_run__never_started_entry);

            entry->key = arena_strdup(arena, reason);
            VECTOR_INSERT(arena, &entries, at, entry);
        }
        entries.items[at]->value++;
    }
    run->never_started = entries.items;
    run->n_never_started = entries.count;
}

static pb_job_outcome *outcome_of(struct arena *arena, const struct world *world,
                                  const struct world_job *job)
{
    const struct trace *trace = world->stage->trace;
    pb_job_outcome *outcome = PB_NEW(arena, job_outcome);

    outcome->job = pb_string(job->spec->key);
    if (job->spec->queue != NO_QUEUE)
        outcome->queue = pb_string(trace->queues.items[job->spec->queue].name);
    outcome->size = in_whole_units((double)job->spec->size);
    outcome->arrived_ms = job->spec->arrival.ms - trace->start_ms;
    if (job->first_start_ms != 0)
        PB_SET(outcome, started_ms, job->first_start_ms - trace->start_ms);
    if (job->finish_ms != 0)
        PB_SET(outcome, finished_ms, job->finish_ms - trace->start_ms);
    else if (job->reason != NULL || job->first_start_ms == 0)
        outcome->reason = arena_strdup(arena, reason_of(job));
    outcome->wait_ms = wait_of(world, job);
    outcome->evictions = job->evictions;
    outcome->lost_hours = hours_of(job->lost_work);
    return outcome;
}

pb_simulation_run *measures_of(struct arena *arena, const struct world *world, bool lists_jobs)
{
    pb_simulation_run *run = PB_NEW(arena, simulation_run);

    measure_all(arena, world, run);
    measure_queues(arena, world, run);
    measure_sizes(arena, world, run);
    count_reasons(arena, world, run);
    run->timeline = timeline_of(arena, world, run->makespan_ms);
    run->n_jobs = lists_jobs ? world->arrived : 0;
    run->jobs = ARENA_ARRAY(arena, pb_job_outcome *, run->n_jobs);
    for (size_t i = 0; i < run->n_jobs; i++)
        run->jobs[i] = outcome_of(arena, world, &world->jobs[i]);
    return run;
}
