#include <stdio.h>

#include "commands.h"
#include "service/broker.h"
#include "service_flags.h"

static const struct flag flag_listen_snapshots = {
    .name = "listen-snapshots",
    .value = "URL",
    .help = "where workers subscribe to snapshots; without it, a free port of --listen's host",
};

static const struct flag flag_listen_decisions = {
    .name = "listen-decisions",
    .value = "URL",
    .help = "where consumers subscribe to decisions; without it, a free port of --listen's host",
};

static const struct flag flag_advertise = {
    .name = "advertise",
    .value = "HOST",
    .help = "the name by which others reach this broker; without it, the host that it listens on, "
            "or the machine's name",
};

static void print_listening(const char *rpc_url)
{
    printf("listening at %s\n", rpc_url);
    fflush(stdout);
}

static int run(const struct invocation *call, struct berth_error *err)
{
    struct broker_settings settings = {.advertised_host = flag_text(call, &flag_advertise)};

    TRY(redis_url_parse(call->arena, flag_text(call, &flag_redis), &settings.redis, err));
    TRY(flag_duration_ms(call, &flag_skew, &settings.skew_ms, err));
    TRY(flag_listener(call, &flag_listen, &settings.rpc, err));
    TRY(flag_listener(call, &flag_http, &settings.http.address, err));
    settings.http.takes_any_host = flag_is_on(call, &flag_insecure);

    settings.snapshots = settings.rpc;
    settings.snapshots.port = 0;
    settings.decisions = settings.snapshots;
    TRY(flag_listener(call, &flag_listen_snapshots, &settings.snapshots, err));
    TRY(flag_listener(call, &flag_listen_decisions, &settings.decisions, err));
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
        (const struct flag *const[]){&flag_redis, &flag_listen, &flag_http, &flag_listen_snapshots,
                                     &flag_listen_decisions, &flag_advertise, &flag_tokens,
                                     BROKER_TUNING_FLAGS, &flag_log_format, NULL},
    .run = run,
};
