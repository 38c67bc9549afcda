#include <inttypes.h>

#include "base/text.h"
#include "simulation_output.h"
#include "table.h"

/* The two largest units: 2h05m. */
static const char *duration_text(struct arena *arena, int64_t ms)
{
    static const struct {
        int64_t seconds;
        char letter;
    } units[] = {{86400, 'd'}, {3600, 'h'}, {60, 'm'}, {1, 's'}};
    const int64_t seconds = (ms + 500) / 1000;

    for (size_t i = 0; i + 1 < COUNT_OF(units); i++) {
        if (seconds >= units[i].seconds)
            return arena_printf(arena, "%" PRId64 "%c%02" PRId64 "%c", seconds / units[i].seconds,
                                units[i].letter, seconds % units[i].seconds / units[i + 1].seconds,
                                units[i + 1].letter);
    }
    return arena_printf(arena, "%" PRId64 "s", seconds);
}

static void add_time(struct arena *arena, struct table *table, bool is_known, int64_t ms)
{
    table_cell(table, COLOUR_NONE, "%s", is_known ? duration_text(arena, ms) : "-");
}

#define MEASURE_HEADINGS "MEDIAN WAIT", "P99 WAIT", "EVICTIONS", "LOST", "STRANDED", "FINISHED"

static void add_measures(struct arena *arena, struct table *table, const pb_job_measures *measures)
{
    add_time(arena, table, true, measures->median_wait_ms);
    add_time(arena, table, true, measures->p99_wait_ms);
    table_cell(table, COLOUR_NONE, "%u", measures->evictions);
    table_cell(table, COLOUR_NONE, "%.1f", measures->lost_hours);
    table_cell(table, COLOUR_NONE, "%.1f", measures->stranded_hours);
    table_cell(table, measures->finished < measures->jobs ? COLOUR_YELLOW : COLOUR_NONE, "%u/%u",
               measures->finished, measures->jobs);
}

static void print_summary(struct arena *arena, const pb_simulation *simulation)
{
    struct table *table = table_create(
        arena, (const char *[]){"PROFILE", "USED", "FAIRNESS", MEASURE_HEADINGS, "MAKESPAN", NULL});

    for (size_t i = 0; i < simulation->n_runs; i++) {
        const pb_simulation_run *run = simulation->runs[i];

        table_cell(table, COLOUR_CYAN, "%s", run->profile);
        table_cell(table, COLOUR_NONE, "%.1f%%", 100 * run->utilisation);
        table_cell(table, COLOUR_NONE, "%.3f", run->fairness);
        add_measures(arena, table, run->total);
        add_time(arena, table, run->total->finished > 0, run->makespan_ms);
    }
    table_print(table);
    print_line(COLOUR_DIM, "USED is of %g %s over %s. LOST and STRANDED are in %s-hours.",
               simulation->capacity, simulation->unit, duration_text(arena, simulation->window_ms),
               text_equal(simulation->unit, "GPUs") ? "GPU" : "core");
}

/* Every run has the same queues and sizes, as those come of the arrivals alone. */
static void print_queues(struct arena *arena, const pb_simulation *simulation)
{
    struct table *table = table_create(
        arena, (const char *[]){"QUEUE", "PROFILE", "QUOTA SERVED", MEASURE_HEADINGS, NULL});

    for (size_t queue = 0; queue < simulation->runs[0]->n_queues; queue++) {
        for (size_t i = 0; i < simulation->n_runs; i++) {
            const pb_job_measures *measures = simulation->runs[i]->queues[queue];

            table_cell(table, COLOUR_NONE, "%s", i == 0 ? measures->name : "");
            table_cell(table, COLOUR_CYAN, "%s", simulation->runs[i]->profile);
            if (PB_HAS(measures, quota_served))
                table_cell(table, COLOUR_NONE, "%.1f%%", 100 * measures->quota_served);
            else
                table_cell(table, COLOUR_NONE, "-");
            add_measures(arena, table, measures);
        }
    }
    print_heading("By queue");
    table_print(table);
}

static void print_sizes(struct arena *arena, const pb_simulation *simulation)
{
    struct table *table =
        table_create(arena, (const char *[]){"SIZE", "PROFILE", MEASURE_HEADINGS, NULL});

    for (size_t size = 0; size < simulation->runs[0]->n_sizes; size++) {
        for (size_t i = 0; i < simulation->n_runs; i++) {
            const pb_job_measures *measures = simulation->runs[i]->sizes[size];

            table_cell(table, COLOUR_NONE, "%s", i == 0 ? measures->name : "");
            table_cell(table, COLOUR_CYAN, "%s", simulation->runs[i]->profile);
            add_measures(arena, table, measures);
        }
    }
    print_heading(arena_printf(arena, "By size, in %s", simulation->unit));
    table_print(table);
}

static void print_never_started(struct arena *arena, const pb_simulation *simulation)
{
    struct table *table =
        table_create(arena, (const char *[]){"PROFILE", "JOBS", "LAST REASON", NULL});
    size_t rows = 0;

    for (size_t i = 0; i < simulation->n_runs; i++) {
        const pb_simulation_run *run = simulation->runs[i];

        for (size_t k = 0; k < run->n_never_started; k++, rows++) {
            table_cell(table, COLOUR_CYAN, "%s", k == 0 ? run->profile : "");
            table_cell(table, COLOUR_YELLOW, "%u", run->never_started[k]->value);
            table_cell(table, COLOUR_NONE, "%s", run->never_started[k]->key);
        }
    }
    if (rows > 0) {
        print_heading("Never started");
        table_print(table);
    }
}

static void print_jobs(struct arena *arena, const pb_simulation *simulation)
{
    struct table *table = table_create(
        arena, (const char *[]){"JOB", "PROFILE", "QUEUE", "SIZE", "ARRIVED", "STARTED", "FINISHED",
                                "WAIT", "EVICTIONS", "LOST", "REASON", NULL});

    for (size_t at = 0; at < simulation->runs[0]->n_jobs; at++) {
        for (size_t i = 0; i < simulation->n_runs; i++) {
            const pb_job_outcome *job = simulation->runs[i]->jobs[at];

            table_cell(table, COLOUR_NONE, "%s", i == 0 ? job->job : "");
            table_cell(table, COLOUR_CYAN, "%s", simulation->runs[i]->profile);
            table_cell(table, COLOUR_NONE, "%s", job->queue);
            table_cell(table, COLOUR_NONE, "%g", job->size);
            add_time(arena, table, true, job->arrived_ms);
            add_time(arena, table, PB_HAS(job, started_ms), job->started_ms);
            add_time(arena, table, PB_HAS(job, finished_ms), job->finished_ms);
            add_time(arena, table, true, job->wait_ms);
            table_cell(table, COLOUR_NONE, "%u", job->evictions);
            table_cell(table, COLOUR_NONE, "%.1f", job->lost_hours);
            table_cell(table, COLOUR_YELLOW, "%s", job->reason);
        }
    }
    print_heading("By job");
    table_print(table);
}

void simulation_tables(struct arena *arena, const pb_simulation *simulation)
{
    const pb_simulation_run *first = simulation->runs[0];

    print_summary(arena, simulation);
    if (first->n_queues > 1)
        print_queues(arena, simulation);
    if (first->n_sizes > 1)
        print_sizes(arena, simulation);
    print_never_started(arena, simulation);
    if (first->n_jobs > 0)
        print_jobs(arena, simulation);
}
