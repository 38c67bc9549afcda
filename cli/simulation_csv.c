#include <stdbool.h>
#include <stdio.h>

#include "csv.h"
#include "simulation_output.h"

/* These start with the comma before their cell. */

static void next_number(bool is_known, double number)
{
    putchar(',');
    if (is_known)
        printf("%.15g", number);
}

static void next_seconds(bool is_known, int64_t ms)
{
    next_number(is_known, (double)ms / 1000);
}

static void put_measures(const pb_simulation_run *run, const char *group,
                         const pb_job_measures *measures)
{
    const bool is_total = measures == run->total;

    csv_text(run->profile);
    csv_next_text(group);
    csv_next_text(measures->name);
    printf(",%u,%u,%u", measures->jobs, measures->finished, measures->never_started);
    next_seconds(true, measures->median_wait_ms);
    next_seconds(true, measures->p99_wait_ms);
    printf(",%u", measures->evictions);
    next_number(true, measures->lost_hours);
    next_number(true, measures->stranded_hours);
    next_number(PB_HAS(measures, quota_served), measures->quota_served);
    next_number(is_total, run->utilisation);
    next_number(is_total, run->fairness);
    next_seconds(is_total, run->makespan_ms);
    putchar('\n');
}

static void put_groups(const pb_simulation_run *run)
{
    put_measures(run, "all", run->total);
    for (size_t i = 0; i < run->n_queues; i++)
        put_measures(run, "queue", run->queues[i]);
    for (size_t i = 0; i < run->n_sizes; i++)
        put_measures(run, "size", run->sizes[i]);
}

static void put_jobs(const pb_simulation_run *run)
{
    for (size_t i = 0; i < run->n_jobs; i++) {
        const pb_job_outcome *job = run->jobs[i];

        csv_text(run->profile);
        csv_next_text(job->job);
        csv_next_text(job->queue);
        next_number(true, job->size);
        next_seconds(true, job->arrived_ms);
        next_seconds(PB_HAS(job, started_ms), job->started_ms);
        next_seconds(PB_HAS(job, finished_ms), job->finished_ms);
        next_seconds(true, job->wait_ms);
        printf(",%u", job->evictions);
        next_number(true, job->lost_hours);
        csv_next_text(job->reason);
        putchar('\n');
    }
}

void simulation_csv(const pb_simulation *simulation)
{
    const bool lists_jobs = simulation->runs[0]->n_jobs > 0;

    puts(lists_jobs ? "profile,job,queue,size,arrived_s,started_s,finished_s,wait_s,evictions,"
                      "lost_hours,reason"
                    : "profile,group,name,jobs,finished,never_started,median_wait_s,p99_wait_s,"
                      "evictions,lost_hours,stranded_hours,quota_served,utilisation,fairness,"
                      "makespan_s");
    for (size_t i = 0; i < simulation->n_runs; i++)
        (lists_jobs ? put_jobs : put_groups)(simulation->runs[i]);
}
