#include "process/supervisor.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "ledger/members.h"
#include "process/child.h"
#include "process/data_folder.h"
#include "process/signals.h"

#define REDIS_SOCKET "redis.sock"

enum {
    STARTING_POLL_MS = 10,
    RUNNING_POLL_MS = 100,
    RESTART_DELAY_MS = 1000, /* so that a child that cannot start does not spin */
};

/* Places in the list of children. */
enum {
    REDIS,
    BROKER,
    FIRST_WORKER
};

static const char component[] = "up";

struct supervisor {
    struct arena *arena;
    const struct supervisor_settings *settings;
    const char *program;
    struct endpoint listen;
    struct endpoint http;
    struct ledger ledger;
    struct child *children;
    int64_t *restart_at_ms; /* for each child */
    size_t child_count;
};

static const char *const *redis_argv(struct arena *arena, const char *program)
{
    /* clang-format off */
    const char *const argv[] = {
        program,
        "--port", "0",
        "--unixsocket", REDIS_SOCKET,
        "--unixsocketperm", "700",
        "--appendonly", "yes",
        "--appendfsync", "always",
        "--save", "",
        "--maxmemory-policy", "noeviction",
        "--loglevel", "warning",
        "--logfile", "redis.log",
        NULL,
    };
    /* clang-format on */

    return arena_copy(arena, argv, sizeof argv);
}

static const char *const *berth_argv(const struct supervisor *supervisor, const char *command,
                                     const struct words *flags, const struct endpoint *http)
{
    struct arena *arena = supervisor->arena;
    struct words argv = {0};

    VECTOR_PUSH(arena, &argv, supervisor->program);
    VECTOR_PUSH(arena, &argv, command);
    VECTOR_PUSH(arena, &argv, "--redis=unix://" REDIS_SOCKET);
    VECTOR_EACH (flag, flags)
        VECTOR_PUSH(arena, &argv, *flag);
    VECTOR_PUSH(arena, &argv, arena_printf(arena, "--http=%s", endpoint_format(http).text));
    VECTOR_PUSH(arena, &argv, NULL);
    return argv.items;
}

static const char *const *broker_argv(const struct supervisor *supervisor)
{
    struct arena *arena = supervisor->arena;
    struct words flags = {0};

    VECTOR_EACH (flag, &supervisor->settings->broker_flags)
        VECTOR_PUSH(arena, &flags, *flag);
    VECTOR_PUSH(arena, &flags,
                arena_printf(arena, "--listen=%s", endpoint_format(&supervisor->listen).text));
    return berth_argv(supervisor, "broker", &flags, &supervisor->http);
}

static const char *const *worker_argv(const struct supervisor *supervisor)
{
    struct endpoint http = supervisor->http;

    http.port = 0;
    return berth_argv(supervisor, "worker", &supervisor->settings->worker_flags, &http);
}

static int start_redis(struct supervisor *supervisor, struct berth_error *err)
{
    static const char *const programs[] = {"redis-server", "valkey-server"};
    struct child *redis = &supervisor->children[REDIS];

    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        *redis = (struct child){programs[i], redis_argv(supervisor->arena, programs[i]),
                                .logs_to_stdout = true};

        const int status = child_start(redis, err);
        if (status != BERTH_NOT_FOUND)
            return status;
    }
    return error_set(err, BERTH_NOT_FOUND,
                     "neither redis-server nor valkey-server is in PATH; install one of them");
}

/* One step of waiting for children that are starting. BERTH_CANCELLED: told to stop. */
static int pause_while_starting(struct supervisor *supervisor, struct berth_error *err)
{
    if (signals_await_stop(STARTING_POLL_MS))
        return BERTH_CANCELLED;
    for (size_t i = 0; i < supervisor->child_count; i++) {
        if (child_has_ended(&supervisor->children[i], err))
            return error_set(err, BERTH_UNAVAILABLE, "%s while starting%s", err->message,
                             i == REDIS ? "; see redis.log in the folder given to --data" : "");
    }
    return BERTH_OK;
}

static const pb_member *member_with_pid(const struct members *members, pid_t pid)
{
    VECTOR_EACH (member, members) {
        if ((pid_t)(*member)->pid == pid)
            return *member;
    }
    return NULL;
}

/* By pid, because the list may still have the members of an earlier run. */
static bool all_are_registered(const struct supervisor *supervisor, const struct census *census)
{
    for (size_t i = BROKER; i < supervisor->child_count; i++) {
        const pid_t pid = supervisor->children[i].pid;

        if (pid != 0 && !member_with_pid(i == BROKER ? &census->brokers : &census->workers, pid))
            return false;
    }
    return true;
}

/* Waits until Redis answers, and lists all the children that have been started. */
static int await_census(struct supervisor *supervisor, struct census *census,
                        struct berth_error *err)
{
    const struct arena_mark mark = arena_mark(supervisor->arena);

    for (;;) {
        const int status = ledger_census(&supervisor->ledger, supervisor->arena, census, err);

        if (status == BERTH_OK ? all_are_registered(supervisor, census)
                               : status != BERTH_UNAVAILABLE)
            return status;
        arena_rewind(supervisor->arena, mark);
        TRY(pause_while_starting(supervisor, err));
    }
}

static int start_children(struct supervisor *supervisor, struct berth_error *err)
{
    struct child *children = supervisor->children;
    struct census census;

    TRY(start_redis(supervisor, err));
    TRY(await_census(supervisor, &census, err));

    children[BROKER] = (struct child){"the broker", broker_argv(supervisor)};
    for (size_t i = FIRST_WORKER; i < supervisor->child_count; i++)
        children[i] = (struct child){"a worker", worker_argv(supervisor)};
    for (size_t i = BROKER; i < supervisor->child_count; i++)
        TRY(child_start(&children[i], err));
    TRY(await_census(supervisor, &census, err));

    /* A broker that is restarted must come back on the ports that clients know. */
    const pb_member *broker = member_with_pid(&census.brokers, children[BROKER].pid);
    struct endpoint bound;
    TRY(endpoint_parse(broker->rpc_url, &bound, err));
    supervisor->listen.port = bound.port;
    TRY(endpoint_parse_http(broker->http_url, &bound, err));
    supervisor->http.port = bound.port;
    children[BROKER].argv = broker_argv(supervisor);
    return BERTH_OK;
}

static void restart_if_ended(struct child *child, int64_t *restart_at_ms)
{
    struct berth_error err;

    if (child_has_ended(child, &err)) {
        log_warn(component, "%s; starting it again", err.message);
        *restart_at_ms = clock_steady_ms() + RESTART_DELAY_MS;
    }
    if (child->pid == 0 && clock_steady_ms() >= *restart_at_ms &&
        child_start(child, &err) != BERTH_OK) {
        log_error(component, "%s", err.message);
        *restart_at_ms = clock_steady_ms() + RESTART_DELAY_MS;
    }
}

static void pass_hangup_on(void *context)
{
    const struct supervisor *supervisor = context;

    for (size_t i = BROKER; i < supervisor->child_count; i++) {
        if (supervisor->children[i].pid != 0)
            kill(supervisor->children[i].pid, SIGHUP);
    }
}

static int supervise(struct supervisor *supervisor, supervisor_ready *ready,
                     struct berth_error *err)
{
    const int status = start_children(supervisor, err);

    ledger_close(&supervisor->ledger);
    if (status == BERTH_OK) {
        ready(endpoint_format(&supervisor->listen).text, endpoint_format(&supervisor->http).text);
        while (!signals_await_stop(RUNNING_POLL_MS)) {
            for (size_t i = 0; i < supervisor->child_count; i++)
                restart_if_ended(&supervisor->children[i], &supervisor->restart_at_ms[i]);
        }
    }

    /* Redis goes last, so that the workers can give their leases back. */
    children_stop(supervisor->children + BROKER, supervisor->child_count - BROKER);
    children_stop(supervisor->children + REDIS, 1);
    return status == BERTH_CANCELLED ? BERTH_OK : status;
}

int supervisor_run(struct arena *arena, const struct supervisor_settings *settings,
                   supervisor_ready *ready, struct berth_error *err)
{
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return error_set(err, BERTH_UNAVAILABLE, "cannot find this program's file: %s",
                         strerror(errno));

    struct redis_url redis;
    struct data_folder folder;
    signals_hold();
    TRY(redis_url_parse(arena, "unix://" REDIS_SOCKET, &redis, err));
    TRY(data_folder_enter(arena, settings->data_path, &folder, err));
    log_info(component, "keeping data in %s%s", folder.path,
             folder.temporary ? " until the end; give --data to keep it longer" : "");

    const size_t count = FIRST_WORKER + settings->worker_count;
    struct supervisor supervisor = {
        .arena = arena,
        .settings = settings,
        .program = program,
        .listen = settings->listen,
        .http = settings->http,
        .ledger = {.url = &redis},
        .children = ARENA_ARRAY(arena, struct child, count),
        .restart_at_ms = ARENA_ARRAY(arena, int64_t, count),
        .child_count = count,
    };
    if (settings->passes_hangup_on)
        signals_on_hangup(pass_hangup_on, &supervisor);

    const int status = supervise(&supervisor, ready, err);
    data_folder_leave(&folder);
    return status;
}
