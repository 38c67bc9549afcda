#include "broker_flags.h"
#include "commands.h"
#include "monitoring_flags.h"

static int run(const struct invocation *call, struct berth_error *err)
{
    struct replica_settings settings = {.advertised_host = flag_text(call, &flag_advertise)};

    TRY(redis_url_parse(call->arena, flag_text(call, &flag_redis), &settings.redis, err));
    TRY(flags_tls(call, &settings.tls, err));
    TRY(flags_tune_worker(call, &settings, err));
    TRY(flags_monitoring(call, &settings.monitoring, err));

    const int status = replica_run(&settings, err);
    access_close(settings.monitoring.access);
    return status;
}

const struct command command_worker = {
    .name = "worker",
    .summary = "run a worker, which decides for its share of the pools",
    .description = "Takes leases on a share of the pools, decides on their newest snapshots and\n"
                   "commits to Redis, where it also finds the brokers. Workers take over the\n"
                   "pools of one that dies, and at once those of one that gets SIGTERM.",
    .example = "berth worker --redis redis://127.0.0.1:6379",
    .flags = (const struct flag *const[]){&flag_redis, MONITORING_FLAGS, &flag_advertise, TLS_FLAGS,
                                          WORKER_TUNING_FLAGS, &flag_log_format, NULL},
    .run = run,
};
