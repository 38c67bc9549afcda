#include "replay/simulate/simulate.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "base/amount.h"
#include "base/clock.h"
#include "base/text.h"
#include "commands.h"
#include "inputs.h"
#include "output.h"
#include "policy/policy.h"
#include "policy/profiles.h"
#include "replay/what_if/other_policy.h"
#include "simulate_journal.h"
#include "simulation_output.h"
#include "status_line.h"

enum {
    PROGRESS_INTERVAL_MS = 250
};

static const struct flag flag_profiles = {
    .name = "profile",
    .value = "PROFILE,...",
    .choices = "all",
    .help = "the profiles to compare, between commas: each a name, NAME=FILE with a configuration "
            "of its own, or all; without it, the input picks one, or the journal",
};

static const struct flag flag_nodes = {
    .name = "nodes",
    .value = "FILE",
    .help = "a CSV table of nodes",
};

static const struct flag flag_queues = {
    .name = "queues",
    .value = "FILE",
    .help = "a CSV table of queues; without any, those that jobs name share the nodes equally",
};

static const struct flag flag_period = {
    .name = "period",
    .value = "DURATION",
    .fallback = "10s",
    .help = "the least virtual time between two decisions",
};

static const struct flag flag_run_time = {
    .name = "run-time",
    .value = "DURATION",
    .fallback = "1h",
    .help = "of jobs that state none",
};

static const struct flag flag_termination_delay = {
    .name = "termination-delay",
    .value = "DURATION",
    .fallback = "30s",
    .help = "how long an evicted pod keeps its room",
};

static const struct flag flag_binding = {
    .name = "binding",
    .value = "RULE",
    .fallback = "spread",
    .choices = "spread pack",
    .help = "how kube-scheduler picks nodes, under profiles that decide on quota alone: spread "
            "or pack",
};

static const struct flag flag_ready_timeout = {
    .name = "ready-timeout",
    .value = "DURATION",
    .fallback = "10m",
    .help = "under those profiles, when an admitted job that still lacks nodes is requeued; 0s "
            "for never",
};

static const struct flag flag_duration = {
    .name = "duration",
    .value = "DURATION",
    .help = "stop this long after the first arrival",
};

static const struct flag flag_jobs = {
    .name = "jobs",
    .help = "also tell what became of each job",
};

static const struct flag flag_format = {
    .name = "output",
    .letter = 'o',
    .value = "FORMAT",
    .fallback = "table",
    .choices = "table csv html json yaml proto",
    .help = "table, csv, html, json, yaml or proto",
};

/* Flags */

static int check_format(const char *format, struct berth_error *err)
{
    enum output_format common;

    if (words_include("csv html", format) || output_format_named(format, &common))
        return BERTH_OK;
    return error_set(err, BERTH_INVALID_ARGUMENT, "--output: \"%s\" is not %s", format,
                     flag_format.help);
}

static int read_rules(const struct invocation *call, struct simulation_plan *plan,
                      struct berth_error *err)
{
    const char *binding = flag_text(call, &flag_binding);

    TRY(flag_duration_ms(call, &flag_period, &plan->period_ms, err));
    TRY(flag_duration_ms(call, &flag_duration, &plan->until_ms, err));
    TRY(flag_duration_ms(call, &flag_termination_delay, &plan->rules.termination_delay_ms, err));
    TRY(flag_duration_ms(call, &flag_ready_timeout, &plan->rules.ready_timeout_ms, err));
    if (plan->period_ms == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "--period: it is at least 1ms");
    if (!text_equal(binding, "spread") && !text_equal(binding, "pack"))
        return error_set(err, BERTH_INVALID_ARGUMENT, "--binding: \"%s\" is not spread or pack",
                         binding);
    plan->rules.node_choice = text_equal(binding, "pack") ? CHOOSE_FULLEST : CHOOSE_EMPTIEST;
    plan->lists_jobs = flag_is_on(call, &flag_jobs);
    return BERTH_OK;
}

/* item is NAME or NAME=FILE. */
static int add_contestant(const struct invocation *call, const char *item,
                          struct simulation_plan *plan, struct berth_error *err)
{
    const size_t length = strcspn(item, "=");
    const char *path = item[length] == '=' ? item + length + 1 : flag_text(call, &flag_config);
    pb_policy *policy;

    if (length == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "--profile: a name is empty");
    TRY(inputs_load_policy(call->arena, arena_strndup(call->arena, item, length), path, &policy,
                           err));
    VECTOR_PUSH(call->arena, &plan->contestants,
                (struct contestant){text_printable(call->arena, item), policy});
    return BERTH_OK;
}

static int read_profiles(const struct invocation *call, struct simulation_plan *plan,
                         struct berth_error *err)
{
    const char *list = flag_text(call, &flag_profiles);

    for (char *rest = list != NULL ? arena_strdup(call->arena, list) : NULL; rest != NULL;) {
        const char *item = strsep(&rest, ",");

        item += strspn(item, " ");
        if (!text_equal(item, "all")) {
            TRY(add_contestant(call, item, plan, err));
            continue;
        }
        for (const struct profile *profile = profiles; profile->name != NULL; profile++)
            TRY(add_contestant(call, profile->name, plan, err));
    }
    return BERTH_OK;
}

static int pick_profile(const struct invocation *call, struct inputs *inputs,
                        struct simulation_plan *plan, struct berth_error *err)
{
    const char *path = flag_text(call, &flag_config);

    inputs->policy_given = path != NULL;
    TRY(inputs_load_policy(call->arena, NULL, path, &inputs->policy, err));
    TRY(inputs_pick_profile(call->arena, inputs, err));
    VECTOR_PUSH(call->arena, &plan->contestants,
                (struct contestant){inputs->policy->profile, inputs->policy});
    return BERTH_OK;
}

/* As in a what-if, the recorded policy gives what the flags leave open. */
static int complete_profiles(const struct invocation *call, const pb_policy *recorded,
                             const char *dialect, struct simulation_plan *plan,
                             struct berth_error *err)
{
    if (plan->contestants.count == 0) {
        pb_policy *asked;

        TRY(inputs_load_policy(call->arena, NULL, flag_text(call, &flag_config), &asked, err));
        VECTOR_PUSH(call->arena, &plan->contestants, (struct contestant){NULL, asked});
    }
    VECTOR_EACH (contestant, &plan->contestants) {
        const char *remark;
        const pb_policy *other =
            other_policy(call->arena, contestant->policy, recorded, dialect, &remark);
        pb_policy *named = arena_copy(call->arena, other, sizeof *other);
        const struct policy *loaded;

        if (remark != NULL)
            say("%s", remark);
        TRY(policy_load(call->arena, other, NULL, dialect, &loaded, err));
        named->profile = pb_string(loaded->profile);
        contestant->policy = named;
        if (contestant->label == NULL)
            contestant->label = loaded->profile;
    }
    return BERTH_OK;
}

/* Files */

static bool is_table(const char *path)
{
    const char *extension = strrchr(path, '.');

    return extension != NULL &&
           (strcasecmp(extension, ".csv") == 0 || strcasecmp(extension, ".tsv") == 0 ||
            strcasecmp(extension, ".txt") == 0);
}

static int read_manifests(const struct invocation *call, struct inputs *inputs,
                          struct berth_error *err)
{
    size_t count = 0;

    inputs->snapshot = PB_NEW(call->arena, snapshot);
    TRY(reader_create_with(&(struct reader_options){.keeps_run_times = true}, &inputs->reader,
                           err));
    for (size_t i = 0; i < call->operand_count; i++) {
        if (!is_table(call->operands[i])) {
            TRY(inputs_add_manifests(inputs->reader, call->operands[i], err));
            count++;
        }
    }
    return count > 0 ? reader_finish(inputs->reader, &inputs->snapshot, err) : BERTH_OK;
}

static int read_files(const struct invocation *call, struct inputs *inputs, struct trace *trace,
                      struct timetable *timetable, struct berth_error *err)
{
    TRY(journal_flags_refuse(call, err));
    if (call->operand_count == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "name a CSV table of jobs, or a file or a folder of manifests");
    TRY(read_manifests(call, inputs, err));
    trace_add_manifests(trace, inputs->snapshot);
    timetable_add_annotations(timetable, inputs->reader, inputs->snapshot);
    return BERTH_OK;
}

static int read_trace(const struct invocation *call, struct inputs *inputs, struct trace **out,
                      struct berth_error *err)
{
    const bool is_recorded = flag_is_on(call, &flag_from_journal);
    const char *nodes = flag_text(call, &flag_nodes);
    const char *queues = flag_text(call, &flag_queues);
    struct timetable *timetable = timetable_create(call->arena);
    int64_t run_ms = 0;

    TRY(flag_duration_ms(call, &flag_run_time, &run_ms, err));

    struct trace *trace = *out = trace_create(call->arena, run_ms);
    if (is_recorded)
        TRY(journal_read_into(call, trace, timetable, inputs, err));
    else
        TRY(read_files(call, inputs, trace, timetable, err));
    if (nodes != NULL)
        TRY(trace_add_node_table(trace, nodes, err));
    if (queues != NULL)
        TRY(trace_add_queue_table(trace, queues, err));
    TRY(trace_add_manifest_jobs(trace, timetable, err));
    for (size_t i = 0; !is_recorded && i < call->operand_count; i++) {
        if (is_table(call->operands[i]))
            TRY(trace_add_job_table(trace, call->operands[i], err));
    }
    return trace_finish(trace, err);
}

/* Running */

static void show_progress(void *context, const struct progress *progress)
{
    int64_t *due_ms = context;
    const int64_t hours = progress->elapsed_ms / 3600000;

    if (clock_steady_ms() < *due_ms)
        return;
    *due_ms = clock_steady_ms() + PROGRESS_INTERVAL_MS;
    status_line_show("%.30s: %zu of %zu jobs finished, at hour %" PRId64, progress->label,
                     progress->finished, progress->job_count, hours);
}

static int play(struct trace *trace, struct simulation_plan plan, pb_simulation **out,
                struct berth_error *err)
{
    int64_t due_ms = clock_steady_ms() + PROGRESS_INTERVAL_MS;

    plan.report = isatty(STDERR_FILENO) ? show_progress : NULL;
    plan.context = &due_ms;

    const int status = simulate(trace, &plan, out, err);
    status_line_erase();
    return status;
}

static int print(struct arena *arena, const char *name, const pb_simulation *simulation,
                 struct berth_error *err)
{
    enum output_format format = OUTPUT_TABLE;

    if (output_format_named(name, &format) && format != OUTPUT_TABLE)
        return output_message(format, &simulation->base, err);
    if (text_equal(name, "html"))
        TRY(simulation_page(simulation, err));
    else if (text_equal(name, "csv"))
        simulation_csv(simulation);
    else
        simulation_tables(arena, simulation);
    for (size_t i = 0; i < simulation->n_warnings; i++)
        say("warning: %s", simulation->warnings[i]->message);
    return BERTH_OK;
}

static int read_and_play(const struct invocation *call, struct inputs *inputs,
                         struct berth_error *err)
{
    const char *format = flag_text(call, &flag_format);
    struct simulation_plan plan = {.until_ms = NEVER};
    struct trace *trace;
    pb_simulation *simulation;

    TRY(check_format(format, err));
    TRY(read_rules(call, &plan, err));
    TRY(read_profiles(call, &plan, err));
    TRY(read_trace(call, inputs, &trace, err));
    if (flag_is_on(call, &flag_from_journal))
        TRY(complete_profiles(call, inputs->policy, trace->manifests->dialect, &plan, err));
    else if (plan.contestants.count == 0)
        TRY(pick_profile(call, inputs, &plan, err));
    TRY(play(trace, plan, &simulation, err));
    return print(call->arena, format, simulation, err);
}

static int run(const struct invocation *call, struct berth_error *err)
{
    struct inputs inputs = {0};
    const int status = read_and_play(call, &inputs, err);

    inputs_release(&inputs);
    return status;
}

const struct command command_simulate = {
    .name = "simulate",
    .operands = INPUT_OPERANDS,
    .summary = "play a workload over time, and compare profiles",
    .description =
        "Plays jobs from a CSV table or from manifests over virtual time, with the\n"
        "service's engine and holds, and no server. For each profile it prints\n"
        "utilisation, waits by queue and size, evictions, lost work and fairness.\n"
        "With --from-journal the jobs are those of a pool's history, with their recorded\n"
        "arrivals and run times.",
    .example = "cd examples/simulate\n"
               "berth simulate --profile all --nodes nodes.csv --queues queues.csv jobs.csv\n"
               "berth simulate --from-journal --pool lab --since 7d --with quota.yaml",
    .flags = (const struct flag *const[]){&flag_profiles, &flag_config, &flag_nodes, &flag_queues,
                                          &flag_period, &flag_run_time, &flag_termination_delay,
                                          &flag_binding, &flag_ready_timeout, &flag_duration,
                                          &flag_jobs, &flag_format, JOURNAL_FLAGS, NULL},
    .run = run,
};
