#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "broker_flags.h"
#include "commands.h"
#include "process/supervisor.h"

#define USUAL_HTTP "127.0.0.1:7480"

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

#define FLAG_LIST(...) ((const struct flag *const[]){__VA_ARGS__, NULL})

/* A value that is not an absolute path gets base before it. */
static void pass_on(const struct invocation *call, const struct flag *const *flags,
                    const char *base, struct words *words)
{
    for (; *flags != NULL; flags++) {
        const struct flag *flag = *flags;
        const char *value = flag_text(call, flag);

        if (flag->value != NULL && value != NULL)
            VECTOR_PUSH(call->arena, words,
                        arena_printf(call->arena, "--%s=%s%s", flag->name,
                                     value[0] == '/' ? "" : base, value));
        else if (flag_is_on(call, flag))
            VECTOR_PUSH(call->arena, words, arena_printf(call->arena, "--%s", flag->name));
    }
}

/* The children run in the data folder. Links are left as they are: a mounted secret is replaced by
 * pointing its link elsewhere. */
static int pass_flags_on(const struct invocation *call, struct supervisor_settings *settings,
                         struct berth_error *err)
{
    char folder[PATH_MAX];
    if (getcwd(folder, sizeof folder) == NULL)
        return error_set(err, BERTH_UNAVAILABLE, "cannot find the working directory: %s",
                         strerror(errno));

    const char *base = arena_printf(call->arena, "%s/", folder);
    pass_on(call, FLAG_LIST(SECURITY_FILE_FLAGS), base, &settings->broker_flags);
    pass_on(call, FLAG_LIST(BROKER_TUNING_FLAGS, &flag_log_format), "", &settings->broker_flags);
    pass_on(call, FLAG_LIST(SECURITY_FILE_FLAGS), base, &settings->worker_flags);
    pass_on(call, FLAG_LIST(WORKER_TUNING_FLAGS, &flag_advertise, &flag_insecure, &flag_log_format),
            "", &settings->worker_flags);
    return BERTH_OK;
}

/* The page's usual port goes with the usual --listen, so that a second `berth up` needs no second
 * flag. It has TLS if that has, or it would be a way round mutual TLS. */
static int choose_http(const struct invocation *call, struct broker_settings *broker,
                       struct berth_error *err)
{
    struct endpoint usual;

    if (flag_text(call, &flag_http) != NULL)
        return BERTH_OK;
    TRY(endpoint_parse(ENDPOINT_DEFAULT, &usual, err));
    TRY(endpoint_parse_http(USUAL_HTTP, &broker->http.address, err));
    if (broker->rpc.port != usual.port)
        broker->http.address.port = 0;
    broker->http.address.has_tls = broker->rpc.has_tls;
    return BERTH_OK;
}

static void print_ready(const char *rpc_url, const char *http_url)
{
    printf("ready at %s\npage at %s/\n", rpc_url, http_url);
    fflush(stdout);
}

static int run(const struct invocation *call, struct berth_error *err)
{
    struct broker_settings broker = {0};
    int64_t workers = 0;

    /* The children read these for themselves, but a mistake should be found before any starts. */
    TRY(flags_broker(call, &broker, err));
    TRY(choose_http(call, &broker, err));
    TRY(flags_tune_worker(call, &(struct replica_settings){0}, err));
    TRY(flag_access_check(call, err));
    TRY(flag_integer(call, &flag_workers, 1, MOST_WORKERS, &workers, err));

    struct supervisor_settings settings = {
        .data_path = flag_text(call, &flag_data),
        .listen = broker.rpc,
        .http = broker.http.address,
        .worker_count = (size_t)workers,
        .passes_hangup_on = flag_text(call, &flag_tokens) != NULL,
    };
    TRY(pass_flags_on(call, &settings, err));
    return supervisor_run(call->arena, &settings, print_ready, err);
}

const struct command command_up = {
    .name = "up",
    .summary = "run a private Redis, a broker and workers, until stopped",
    .description =
        "Runs the whole service on this machine, as child processes: redis-server (or\n"
        "valkey-server) on a Unix socket with persistence on, a broker, and workers.\n"
        "It prints \"ready at URL\" once they are, and then \"page at URL\". It restarts\n"
        "any that ends. Ctrl-C stops them all; none outlives it, even if it is killed.\n"
        "With --tokens, SIGHUP has them read that file again. Without --http the web\n"
        "page is on " USUAL_HTTP ", or on a free port if --listen has another than\n"
        "its default. Each worker serves its metrics on a free port of the same host.",
    .example = "berth up --data ~/berth-data --workers 2",
    .flags = (const struct flag *const[]){&flag_listen, &flag_http, &flag_data, &flag_workers,
                                          SECURITY_FILE_FLAGS, BROKER_TUNING_FLAGS,
                                          WORKER_TUNING_FLAGS, &flag_log_format, NULL},
    .run = run,
};
