/* An open call is a job. It is with one thread or in one of three queues, which the lock guards. */
#include "service/dispatcher.h"

#include <stdlib.h>
#include <sys/queue.h>

#include "base/amount.h"
#include "base/clock.h"
#include "bus/sizes.h"
#include "process/monitor.h"
#include "service/call_metrics.h"
#include "wire/json.h"

/* For decoding one request and answering it. */
#define CALL_MEMORY_LIMIT (2048 * MIB)
/* For the requests of all open calls together. */
#define BACKLOG_LIMIT (4 * CALL_LIMIT)

enum {
    THREAD_COUNT = 4,
    DEFAULT_TIMEOUT_MS = 60000,
    REPLY_MARGIN_MS = 100, /* a long poll ends this long before its caller would give up */
};

struct job {
    TAILQ_ENTRY(job) link;
    const pb_call *call;
    struct access *access; /* NULL if the call needs no token */
    bool is_json;
    reply_callback *done;
    void *context;
    int64_t arrived_ms; /* these three by the steady clock */
    int64_t deadline_ms;
    int64_t parked_until_ms;
    double arrived_seconds; /* finer than arrived_ms, for the histogram */
    bool was_parked;
};

TAILQ_HEAD(jobs, job);

struct dispatcher {
    const struct service *service;
    pthread_t threads[THREAD_COUNT];
    size_t thread_count;

    struct monitor monitor;
    struct jobs fresh;
    struct jobs parked;
    struct jobs woken;
    bool woken_go_next;
    size_t long_polls; /* open jobs that have been parked */
    size_t backlog;    /* bytes */
    uint64_t wakings;
    bool stopping;
};

/* One run of a job's method. */
struct attempt {
    const struct job *job;
    struct service_call call;
    ProtobufCBinaryData response;
};

static void send_reply(reply_callback *done, void *context, int status, const char *message,
                       ProtobufCBinaryData response)
{
    pb_reply reply = BERTH__V1__REPLY__INIT;

    reply.code = (uint32_t)status;
    if (status == BERTH_OK)
        reply.response = response;
    else
        reply.message = pb_string(message);
    done(context, &reply);
}

/* Under the lock. change is to the number of open calls. */
static void show_load(const struct dispatcher *dispatcher, int change)
{
    struct metrics *metrics = dispatcher->service->metrics;

    metrics_add(metrics, &metric_open_calls, NO_LABELS, change);
    metrics_set(metrics, &metric_long_polls, NO_LABELS, (double)dispatcher->long_polls);
    metrics_set(metrics, &metric_backlog, NO_LABELS, (double)dispatcher->backlog);
}

static void finish(struct dispatcher *dispatcher, struct job *job, int status, const char *message,
                   ProtobufCBinaryData response)
{
    struct metrics *metrics = dispatcher->service->metrics;

    monitor_enter(&dispatcher->monitor);
    dispatcher->backlog -= job->call->request.len;
    dispatcher->long_polls -= job->was_parked;
    show_load(dispatcher, -1);
    monitor_leave(&dispatcher->monitor);

    call_metrics_count(metrics, job->call->method, status);
    if (!job->was_parked)
        call_metrics_time(metrics, job->call->method,
                          clock_steady_seconds() - job->arrived_seconds);
    send_reply(job->done, job->context, status, message, response);
    free(job);
}

static int decode_request(const struct job *job, struct arena *arena,
                          const ProtobufCMessageDescriptor *type, ProtobufCMessage **out,
                          struct berth_error *err)
{
    const ProtobufCBinaryData bytes = job->call->request;

    if (job->is_json && bytes.len > 0)
        return pb_read_json(arena, type, (const char *)bytes.data, bytes.len, out, err);
    return pb_unpack(arena, type, bytes.data, bytes.len, out, err);
}

static int run_method(void *context, struct berth_error *err)
{
    struct attempt *attempt = context;
    const pb_call *envelope = attempt->job->call;
    struct arena *arena = attempt->call.arena;

    const ProtobufCMethodDescriptor *method = service_find_method(envelope->method);
    if (!attempt->job->was_parked && clock_steady_ms() > attempt->job->deadline_ms) {
        call_metrics_count_refusal(attempt->call.service->metrics, REFUSAL_EXPIRED);
        return error_set(err, BERTH_DEADLINE_EXCEEDED, "the call timed out before its turn");
    }

    ProtobufCMessage *request;
    ProtobufCMessage *response;
    TRY(decode_request(attempt->job, arena, method->input, &request, err));
    TRY(service_invoke(&attempt->call, method, request, &response, err));
    if (attempt->job->is_json)
        return pb_write_json(arena, response, &attempt->response, err);
    attempt->response = pb_pack(arena, response);
    return BERTH_OK;
}

/* wakings is the count from before the method ran: the journal may have grown since it looked. */
static int park(struct dispatcher *dispatcher, struct job *job, uint64_t wakings,
                struct berth_error *err)
{
    monitor_enter(&dispatcher->monitor);
    const bool has_room = job->was_parked || dispatcher->long_polls < DISPATCHER_PARKING_LIMIT;
    if (has_room) {
        struct jobs *queue =
            wakings == dispatcher->wakings ? &dispatcher->parked : &dispatcher->woken;

        dispatcher->long_polls += !job->was_parked;
        job->was_parked = true;
        show_load(dispatcher, 0);
        TAILQ_INSERT_TAIL(queue, job, link);
        monitor_notify(&dispatcher->monitor);
    }
    monitor_leave(&dispatcher->monitor);

    if (has_room)
        return BERTH_OK;
    call_metrics_count_refusal(dispatcher->service->metrics, REFUSAL_LONG_POLLS);
    return error_set(err, BERTH_RESOURCE_EXHAUSTED, "%d calls are already waiting for entries",
                     DISPATCHER_PARKING_LIMIT);
}

static void run_job(struct dispatcher *dispatcher, struct ledger *ledger, struct job *job,
                    uint64_t wakings)
{
    struct arena arena = {.limit = CALL_MEMORY_LIMIT};
    struct attempt attempt = {
        .job = job,
        .call = {dispatcher->service, ledger, &arena, job->call->idempotency_key, job->deadline_ms,
                 .answers_in_json = job->is_json, .access = job->access, .token = job->call->token},
    };
    struct berth_error err;
    int status = arena_guard(&arena, run_method, &attempt, &err);

    job->parked_until_ms =
        amount_min(job->arrived_ms + attempt.call.wait_ms, job->deadline_ms - REPLY_MARGIN_MS);
    const bool waits = status == BERTH_OK && job->parked_until_ms > clock_steady_ms();
    if (waits)
        status = park(dispatcher, job, wakings, &err);
    if (!waits || status != BERTH_OK)
        finish(dispatcher, job, status, err.message, attempt.response);
    arena_free(&arena);
}

/* Returns when the next parked job will have waited enough. */
static int64_t wake_overdue_jobs(struct dispatcher *dispatcher)
{
    const int64_t now_ms = clock_steady_ms();
    int64_t soonest_ms = now_ms + DEFAULT_TIMEOUT_MS;

    for (struct job *job = TAILQ_FIRST(&dispatcher->parked), *next; job != NULL; job = next) {
        next = TAILQ_NEXT(job, link);
        if (job->parked_until_ms > now_ms) {
            soonest_ms = amount_min(soonest_ms, job->parked_until_ms);
            continue;
        }
        TAILQ_REMOVE(&dispatcher->parked, job, link);
        TAILQ_INSERT_TAIL(&dispatcher->woken, job, link);
    }
    return soonest_ms;
}

/* The two queues take turns, so that a new call does not stand behind a crowd of woken polls. */
static struct job *take_job(struct dispatcher *dispatcher)
{
    const bool woken = TAILQ_EMPTY(&dispatcher->fresh) ||
                       (dispatcher->woken_go_next && !TAILQ_EMPTY(&dispatcher->woken));
    struct jobs *queue = woken ? &dispatcher->woken : &dispatcher->fresh;
    struct job *job = TAILQ_FIRST(queue);

    if (job != NULL)
        TAILQ_REMOVE(queue, job, link);
    dispatcher->woken_go_next = !woken;
    return job;
}

/* NULL once the dispatcher is stopping. */
static struct job *await_job(struct dispatcher *dispatcher, uint64_t *wakings)
{
    struct job *job = NULL;

    monitor_enter(&dispatcher->monitor);
    while (job == NULL && !dispatcher->stopping) {
        const int64_t soonest_ms = wake_overdue_jobs(dispatcher);

        job = take_job(dispatcher);
        if (job == NULL)
            monitor_wait_until(&dispatcher->monitor, soonest_ms);
    }
    *wakings = dispatcher->wakings;
    monitor_leave(&dispatcher->monitor);
    return job;
}

static void *serve(void *argument)
{
    struct dispatcher *dispatcher = argument;
    struct ledger ledger = {.url = dispatcher->service->redis};
    struct job *job;
    uint64_t wakings;

    while ((job = await_job(dispatcher, &wakings)) != NULL)
        run_job(dispatcher, &ledger, job, wakings);
    ledger_close(&ledger);
    return NULL;
}

static const char stopping_message[] = "the broker is stopping";

int64_t call_timeout_ms(const pb_call *call)
{
    return call->timeout_ms != 0 ? call->timeout_ms : DEFAULT_TIMEOUT_MS;
}

void dispatcher_submit(struct dispatcher *dispatcher, const pb_call *call,
                       struct call_manner manner, reply_callback *done, void *context)
{
    struct access *access = manner.is_trusted ? NULL : dispatcher->service->access;
    struct metrics *metrics = dispatcher->service->metrics;
    struct berth_error err;
    if (service_admit(access, call->token, call->method, &err) != BERTH_OK) {
        call_metrics_count(metrics, call->method, err.status);
        send_reply(done, context, err.status, err.message, (ProtobufCBinaryData){0});
        return;
    }

    struct job *job = malloc(sizeof *job);
    const int64_t now_ms = clock_steady_ms();

    monitor_enter(&dispatcher->monitor);
    const bool stopping = dispatcher->stopping;
    const bool accepted =
        !stopping && job != NULL && dispatcher->backlog + call->request.len <= BACKLOG_LIMIT;
    if (accepted) {
        *job = (struct job){.call = call,
                            .access = access,
                            .is_json = manner.is_json,
                            .done = done,
                            .context = context,
                            .arrived_ms = now_ms,
                            .deadline_ms = now_ms + call_timeout_ms(call),
                            .arrived_seconds = clock_steady_seconds()};
        dispatcher->backlog += call->request.len;
        show_load(dispatcher, 1);
        TAILQ_INSERT_TAIL(&dispatcher->fresh, job, link);
        monitor_notify_one(&dispatcher->monitor);
    }
    monitor_leave(&dispatcher->monitor);

    if (accepted)
        return;
    free(job);

    const int status = stopping ? BERTH_UNAVAILABLE : BERTH_RESOURCE_EXHAUSTED;
    call_metrics_count(metrics, call->method, status);
    if (!stopping)
        call_metrics_count_refusal(metrics, REFUSAL_BACKLOG);
    send_reply(done, context, status,
               stopping ? stopping_message : "the broker has too many requests waiting",
               (ProtobufCBinaryData){0});
}

void dispatcher_wake(struct dispatcher *dispatcher)
{
    monitor_enter(&dispatcher->monitor);
    dispatcher->wakings++;
    if (!TAILQ_EMPTY(&dispatcher->parked))
        monitor_notify(&dispatcher->monitor);
    TAILQ_CONCAT(&dispatcher->woken, &dispatcher->parked, link);
    monitor_leave(&dispatcher->monitor);
}

int dispatcher_create(struct dispatcher **out, const struct service *service,
                      struct berth_error *err)
{
    struct dispatcher *dispatcher = calloc(1, sizeof *dispatcher);
    if (dispatcher == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for a dispatcher");

    dispatcher->service = service;
    monitor_init(&dispatcher->monitor);
    TAILQ_INIT(&dispatcher->fresh);
    TAILQ_INIT(&dispatcher->parked);
    TAILQ_INIT(&dispatcher->woken);
    for (; dispatcher->thread_count < THREAD_COUNT; dispatcher->thread_count++) {
        const int status =
            thread_start(&dispatcher->threads[dispatcher->thread_count], serve, dispatcher, err);

        if (status != BERTH_OK) {
            dispatcher_stop(dispatcher);
            dispatcher_destroy(dispatcher);
            return status;
        }
    }
    *out = dispatcher;
    return BERTH_OK;
}

void dispatcher_stop(struct dispatcher *dispatcher)
{
    if (dispatcher == NULL)
        return;

    monitor_enter(&dispatcher->monitor);
    dispatcher->stopping = true;
    monitor_notify(&dispatcher->monitor);
    monitor_leave(&dispatcher->monitor);
    for (size_t i = 0; i < dispatcher->thread_count; i++)
        pthread_join(dispatcher->threads[i], NULL);

    struct jobs left = TAILQ_HEAD_INITIALIZER(left);
    monitor_enter(&dispatcher->monitor);
    TAILQ_CONCAT(&left, &dispatcher->fresh, link);
    TAILQ_CONCAT(&left, &dispatcher->woken, link);
    TAILQ_CONCAT(&left, &dispatcher->parked, link);
    monitor_leave(&dispatcher->monitor);
    for (struct job *job = TAILQ_FIRST(&left), *next; job != NULL; job = next) {
        next = TAILQ_NEXT(job, link);
        finish(dispatcher, job, BERTH_UNAVAILABLE, stopping_message, (ProtobufCBinaryData){0});
    }
}

void dispatcher_destroy(struct dispatcher *dispatcher)
{
    if (dispatcher == NULL)
        return;
    monitor_destroy(&dispatcher->monitor);
    free(dispatcher);
}
