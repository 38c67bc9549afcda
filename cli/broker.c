#include <stdio.h>

#include "broker_flags.h"
#include "commands.h"

static void print_listening(const char *rpc_url)
{
    printf("listening at %s\n", rpc_url);
    fflush(stdout);
}

static int run(const struct invocation *call, struct berth_error *err)
{
    struct broker_settings settings = {0};

    TRY(redis_url_parse(call->arena, flag_text(call, &flag_redis), &settings.redis, err));
    TRY(flags_broker(call, &settings, err));
    TRY(flag_access(call, &settings.access, err));

    const int status = broker_run(&settings, print_listening, err);
    access_close(settings.access);
    return status;
}

const struct command command_broker = {
    .name = "broker",
    .summary = "run a broker, which takes snapshots and serves decisions",
    .description = "Answers the calls of producers and consumers, stores snapshots in Redis and\n"
                   "announces them to the workers. It keeps no state, so several may run at once.\n"
                   "While Redis is away it reports that it is not ready, and keeps trying.",
    .example = "berth broker --redis redis://127.0.0.1:6379 --listen tcp://127.0.0.1:7400",
    .flags =
        (const struct flag *const[]){&flag_redis, &flag_listen, &flag_http, SECURITY_FILE_FLAGS,
                                     BROKER_TUNING_FLAGS, &flag_log_format, NULL},
    .run = run,
};
