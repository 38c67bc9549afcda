/* Opens the history that the flags or an operand name. */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/text.h"
#include "history_flags.h"
#include "process/memory.h"
#include "progress.h"
#include "status_line.h"

const struct flag flag_direct = {
    .name = "redis",
    .value = "URL",
    .help = "use Redis itself, instead of a broker",
};

struct job {
    const struct invocation *call;
    history_user *body;
    void *context;
};

static int run_on(const struct job *job, struct history history, struct berth_error *err)
{
    struct progress progress;

    memory_keep_for_reuse();
    history.listener = progress_start(&progress);
    const int status = job->body(job->call, &history, job->context, err);
    status_line_erase();
    return status;
}

static int run_on_broker(const struct job *job, struct berth_error *err)
{
    struct rpc_credentials credentials;
    struct rpc_client *client;

    TRY(flags_credentials(job->call, &credentials, err));
    TRY(flag_client(job->call, &credentials, &client, err));

    const int status = run_on(job, (struct history){.broker = client}, err);
    hint_at_token(&credentials, status, err);
    rpc_client_destroy(client);
    return status;
}

static int run_on_redis(const struct job *job, struct berth_error *err)
{
    struct redis_url url;
    TRY(redis_url_parse(job->call->arena, flag_text(job->call, &flag_direct), &url, err));

    struct ledger ledger = {.url = &url};
    const int status = run_on(job, (struct history){.ledger = &ledger}, err);
    ledger_close(&ledger);
    return status;
}

static int run_on_stream(const struct job *job, FILE *stream, const char *name,
                         struct berth_error *err)
{
    struct export_file file = {stream, name};

    TRY(export_file_check(&file, err));
    return run_on(job, (struct history){.file = &file}, err);
}

/* An export is read twice, which a pipe does not allow. */
static int run_on_copy(const struct job *job, FILE *pipe, const char *name, struct berth_error *err)
{
    FILE *copy = tmpfile();
    char block[BUFSIZ];

    if (copy == NULL)
        return error_set(err, BERTH_UNAVAILABLE, "no temporary file: %s", strerror(errno));
    for (size_t size; !ferror(copy) && (size = fread(block, 1, sizeof block, pipe)) > 0;)
        fwrite(block, 1, size, copy);

    const int status = ferror(pipe) || fflush(copy) != 0 || ferror(copy)
                           ? error_set(err, BERTH_INVALID_ARGUMENT, "%s: %s", name, strerror(errno))
                           : run_on_stream(job, copy, name, err);
    fclose(copy);
    return status;
}

static int run_on_file(const struct job *job, const char *path, struct berth_error *err)
{
    const bool is_stdin = text_equal(path, "-");
    const char *name = is_stdin ? "standard input" : path;
    FILE *stream = is_stdin ? stdin : fopen(path, "rbe");
    struct stat facts;

    if (stream == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: %s", name, strerror(errno));

    const bool is_regular = fstat(fileno(stream), &facts) == 0 && S_ISREG(facts.st_mode);
    const int status = (is_regular ? run_on_stream : run_on_copy)(job, stream, name, err);
    if (!is_stdin)
        fclose(stream);
    return status;
}

/* BERTH_REDIS is often set for the sake of brokers and workers, so it gives way to a server that
 * is named. */
static bool uses_broker(const struct invocation *call)
{
    const bool server_is_named = flag_text(call, &flag_server) != flag_server.fallback;

    return flag_text(call, &flag_direct) == NULL ||
           (server_is_named && !flag_is_typed(call, &flag_direct));
}

int with_history(const struct invocation *call, const char *path, history_user *body, void *context,
                 struct berth_error *err)
{
    const struct job job = {call, body, context};

    if (path != NULL)
        return run_on_file(&job, path, err);
    return uses_broker(call) ? run_on_broker(&job, err) : run_on_redis(&job, err);
}

void tell_of_reach(const struct history *history, const struct selection *selection)
{
    if (history->trimmed_through > 0 && selection->first <= history->trimmed_through)
        say("history begins with entry %" PRIu64 ": those before it have been trimmed",
            history->trimmed_through + 1);
}
