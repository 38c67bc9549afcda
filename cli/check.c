#include "check/check.h"
#include "base/clock.h"
#include "base/text.h"
#include "commands.h"
#include "inputs.h"
#include "output.h"
#include "table.h"

/* As compilers print them, so that editors can jump to the place. */
static void print_finding(struct arena *arena, const pb_check_finding *finding)
{
    const bool is_error = finding->severity == PB_ENUM(SEVERITY, ERROR);
    const char *const subjects[] = {finding->object, finding->field};
    struct text line = {.arena = arena};

    if (finding->line > 0)
        text_printf(&line, "%s:%u: ", finding->file, finding->line);
    else if (finding->file[0] != '\0')
        text_printf(&line, "%s: ", finding->file);
    text_add(&line, is_error ? "error: " : "warning: ");
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        if (subjects[i][0] != '\0')
            text_printf(&line, "%s: ", subjects[i]);
    }
    print_line(is_error ? COLOUR_RED : COLOUR_YELLOW, "%s%s [%s]", text_string(&line),
               finding->message, finding->code);
}

static int print_report(struct arena *arena, const pb_check_report *report, struct berth_error *err)
{
    const size_t total = (size_t)report->errors + report->warnings;

    for (size_t i = 0; i < report->n_findings; i++)
        print_finding(arena, report->findings[i]);
    if (total > report->n_findings)
        print_line(COLOUR_DIM, "... and %zu more", total - report->n_findings);
    if (total == 0)
        print_line(COLOUR_GREEN, "No problems found.");
    else if (report->errors == 0)
        print_line(COLOUR_DIM, "No errors, %zu warning%s", total, plural(total));
    return output_flush(err);
}

/* A mistake in the configuration file is one more finding, and the check goes on without it. */
static int read_policy(const struct invocation *call, struct check_input *input,
                       struct findings *findings, struct berth_error *err)
{
    pb_policy *policy = NULL;
    const int status = inputs_read_policy(call, &policy, err);

    input->policy = policy;
    input->config_file = flag_text(call, &flag_config);
    if (status != BERTH_INVALID_ARGUMENT || input->config_file == NULL ||
        !text_starts_with(err->message, input->config_file))
        return status;
    findings_add_error(findings, input->config_file, err);
    return BERTH_OK;
}

static int check(const struct invocation *call, struct reader *reader, struct findings *findings,
                 struct berth_error *err)
{
    struct check_input input = {.reader = reader, .now_ms = clock_wall_ms()};
    enum output_format format;

    TRY(output_format_of(call, &format, err));
    TRY(flag_time_ms(call, &flag_now, &input.now_ms, err));
    if (call->operand_count == 0 && flag_text(call, &flag_config) == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "name a file or a folder of manifests, - for standard input, or --config");
    TRY(read_policy(call, &input, findings, err));
    for (size_t i = 0; i < call->operand_count; i++)
        TRY(reader_add_path(reader, call->operands[i], err));
    TRY(check_finish(call->arena, &input, findings, err));

    const pb_check_report *report = findings_report(findings);
    TRY(format == OUTPUT_TABLE ? print_report(call->arena, report, err)
                               : output_message(format, &report->base, err));
    if (report->errors > 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "%u error%s, %u warning%s", report->errors,
                         plural(report->errors), report->warnings, plural(report->warnings));
    return BERTH_OK;
}

static int run(const struct invocation *call, struct berth_error *err)
{
    struct findings findings = {.arena = call->arena};
    struct reader *reader;

    TRY(reader_create_with(&(struct reader_options){.findings = &findings}, &reader, err));

    const int status = check(call, reader, &findings, err);
    reader_destroy(reader);
    return status;
}

const struct command command_check = {
    .name = "check",
    .operands = INPUT_OPERANDS,
    .summary = "report every problem in manifests, with file and line",
    .description = "Finds broken and misspelt fields, missing flavors and queues, and workloads\n"
                   "that can never start. What berth reads and cannot honour is a warning.\n"
                   "The exit status is 2 if there are errors, and 0 if there are only warnings.",
    .example = "berth check examples/story/queues.yaml examples/story/1-admit.yaml\n"
               "helm template . | berth check -o json -",
    .flags = (const struct flag *const[]){INPUT_FLAGS, &flag_output, NULL},
    .run = run,
};
