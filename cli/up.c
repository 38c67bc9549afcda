#include <stdio.h>

#include "commands.h"
#include "process/supervisor.h"
#include "service_flags.h"

enum {
    MOST_WORKERS = 64
};

static const struct flag flag_data = {
    .name = "data",
    .value = "DIR",
    .help = "where to keep the journal; without it, a temporary folder that goes at the end",
};

static const struct flag flag_workers = {
    .name = "workers",
    .value = "N",
    .fallback = "2",
    .help = "how many workers to run",
};

static struct words pass_on(const struct invocation *call, const struct flag *const *flags)
{
    struct words words = {0};

    for (; *flags != NULL; flags++) {
        const struct flag *flag = *flags;

        if (flag->value != NULL)
            VECTOR_PUSH(call->arena, &words,
                        arena_printf(call->arena, "--%s=%s", flag->name, flag_text(call, flag)));
        else if (flag_is_on(call, flag))
            VECTOR_PUSH(call->arena, &words, arena_printf(call->arena, "--%s", flag->name));
    }
    return words;
}

static void print_ready(const char *rpc_url)
{
    printf("ready at %s\n", rpc_url);
    fflush(stdout);
}

static int run(const struct invocation *call, struct berth_error *err)
{
    struct supervisor_settings settings = {
        .data_path = flag_text(call, &flag_data),
        .broker_flags = pass_on(
            call, (const struct flag *const[]){BROKER_TUNING_FLAGS, &flag_log_format, NULL}),
        .worker_flags = pass_on(
            call, (const struct flag *const[]){WORKER_TUNING_FLAGS, &flag_log_format, NULL}),
    };
    int64_t workers = 0;

    TRY(flag_listener(call, &flag_listen, &settings.listen, err));
    TRY(flag_listener(call, &flag_http, &settings.http, err));
    TRY(flag_integer(call, &flag_workers, 1, MOST_WORKERS, &workers, err));
    settings.worker_count = (size_t)workers;

    /* The children read these for themselves, but a mistake should be found before any starts. */
    TRY(flag_duration_ms(call, &flag_skew, &(int64_t){0}, err));
    TRY(flags_tune_worker(call, &(struct replica_settings){0}, err));

    return supervisor_run(call->arena, &settings, print_ready, err);
}

const struct command command_up = {
    .name = "up",
    .summary = "run a private Redis, a broker and workers, until stopped",
    .description = "Runs the whole service on this machine, as child processes: redis-server (or\n"
                   "valkey-server) on a Unix socket with persistence on, a broker, and workers.\n"
                   "It prints \"ready at URL\" once they are, and restarts any that ends. Ctrl-C\n"
                   "stops them all; none outlives it, even if it is killed.",
    .example = "berth up --data ~/berth-data --workers 2",
    .flags = (const struct flag *const[]){&flag_listen, &flag_http, &flag_data, &flag_workers,
                                          BROKER_TUNING_FLAGS, WORKER_TUNING_FLAGS,
                                          &flag_log_format, NULL},
    .run = run,
};
