#include "service/waiting_call.h"

#include <stdlib.h>

#include "base/clock.h"
#include "process/monitor.h"

/* The caller may give up before the dispatcher has done, so the later of the two frees this. */
struct meeting {
    struct arena arena; /* a copy of the call */
    struct monitor monitor;
    bool is_answered;
    bool is_abandoned;

    /* The caller's, and so not to be touched once it has given up. */
    struct arena *response_arena;
    ProtobufCBinaryData *response;
    struct berth_error *err;
    int status;
};

static void end_meeting(struct meeting *meeting)
{
    monitor_destroy(&meeting->monitor);
    arena_free(&meeting->arena);
    free(meeting);
}

static int out_of_memory(struct berth_error *err)
{
    return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for the call");
}

static int hand_over(const struct meeting *meeting, const pb_reply *reply)
{
    if (reply->code != BERTH_OK)
        return error_set(meeting->err, (int)reply->code, "%s", reply->message);

    uint8_t *copy = arena_try_alloc(meeting->response_arena, reply->response.len);
    if (copy == NULL)
        return out_of_memory(meeting->err);
    if (reply->response.len > 0)
        memcpy(copy, reply->response.data, reply->response.len);
    *meeting->response = (ProtobufCBinaryData){reply->response.len, copy};
    return BERTH_OK;
}

static void on_reply(void *context, const pb_reply *reply)
{
    struct meeting *meeting = context;

    monitor_enter(&meeting->monitor);
    const bool is_abandoned = meeting->is_abandoned;
    if (!is_abandoned)
        meeting->status = hand_over(meeting, reply);
    meeting->is_answered = true;
    monitor_notify(&meeting->monitor);
    monitor_leave(&meeting->monitor);

    if (is_abandoned)
        end_meeting(meeting);
}

struct copying {
    struct arena *arena;
    const pb_call *call; /* becomes the copy */
};

static int copy_call(void *context, struct berth_error *err)
{
    struct copying *copying = context;
    struct arena *arena = copying->arena;
    pb_call *copy = arena_copy(arena, copying->call, sizeof *copy);

    (void)err;
    copy->method = arena_strdup(arena, copy->method);
    copy->token = arena_strdup(arena, copy->token);
    copy->idempotency_key = arena_strdup(arena, copy->idempotency_key);
    copy->request.data = arena_copy(arena, copy->request.data, copy->request.len);
    copying->call = copy;
    return BERTH_OK;
}

static int await_reply(struct meeting *meeting, int64_t deadline_ms, struct berth_error *err)
{
    monitor_enter(&meeting->monitor);
    while (!meeting->is_answered && clock_steady_ms() <= deadline_ms)
        monitor_wait_until(&meeting->monitor, deadline_ms + 1);
    const bool is_answered = meeting->is_answered;
    meeting->is_abandoned = !is_answered;
    monitor_leave(&meeting->monitor);

    if (!is_answered)
        return error_set(err, BERTH_DEADLINE_EXCEEDED, "the call timed out");

    const int status = meeting->status;
    end_meeting(meeting);
    return status;
}

int call_and_wait(struct dispatcher *dispatcher, const pb_call *call, struct call_manner manner,
                  struct arena *arena, ProtobufCBinaryData *response, struct berth_error *err)
{
    const int64_t deadline_ms = clock_steady_ms() + call_timeout_ms(call);
    struct meeting *meeting = malloc(sizeof *meeting);

    if (meeting == NULL)
        return out_of_memory(err);
    *meeting = (struct meeting){.response_arena = arena, .response = response, .err = err};
    monitor_init(&meeting->monitor);

    struct copying copying = {&meeting->arena, call};
    if (arena_guard(&meeting->arena, copy_call, &copying, NULL) != BERTH_OK) {
        end_meeting(meeting);
        return out_of_memory(err);
    }
    dispatcher_submit(dispatcher, copying.call, manner, on_reply, meeting);
    return await_reply(meeting, deadline_ms, err);
}
