#include "ledger/redis.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

static const struct timeval connect_timeout = {.tv_sec = 1};
static const struct timeval command_timeout = {.tv_sec = 5};

static const char prelude_lua[] = {
#include "prelude.lua.inc"
};
static const char commit_lua[] = {
#include "commit.lua.inc"
};
static const char heartbeat_lua[] = {
#include "heartbeat.lua.inc"
};
static const char leases_lua[] = {
#include "leases.lua.inc"
};
static const char publish_lua[] = {
#include "publish.lua.inc"
};

static const char *const script_texts[SCRIPT_COUNT] = {
    [SCRIPT_COMMIT] = commit_lua,
    [SCRIPT_HEARTBEAT] = heartbeat_lua,
    [SCRIPT_LEASES] = leases_lua,
    [SCRIPT_PUBLISH] = publish_lua,
};

void ledger_close(struct ledger *ledger)
{
    freeReplyObject(ledger->reply);
    redisFree(ledger->redis);
    *ledger = (struct ledger){.url = ledger->url};
}

/* After a timeout the late reply would be taken for the next command's, so every failure of the
 * connection ends it. */
static int hang_up(struct ledger *ledger, struct berth_error *err)
{
    const bool timed_out = ledger->redis->err == REDIS_ERR_IO && errno == EAGAIN;

    error_format(err, BERTH_UNAVAILABLE, "Redis at %s is away: %s", ledger->url->shown,
                 timed_out ? "no answer in time" : ledger->redis->errstr);
    ledger_close(ledger);
    return BERTH_UNAVAILABLE;
}

static int explain_error_reply(struct ledger *ledger, struct berth_error *err)
{
    static const struct {
        const char *word;
        int status;
    } refusals[] = {
        {"ABORTED ", BERTH_ABORTED},
        {"ALREADY_EXISTS ", BERTH_ALREADY_EXISTS},
        {"DATA_LOSS ", BERTH_DATA_LOSS},
        {"FAILED_PRECONDITION ", BERTH_FAILED_PRECONDITION},
    };
    const char *text = ledger->reply->str;

    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        if (text_starts_with(text, refusals[i].word))
            return error_set(err, refusals[i].status, "%s", text + strlen(refusals[i].word));
    }

    int status = BERTH_UNAVAILABLE;
    if (text_starts_with(text, "OOM "))
        status = BERTH_RESOURCE_EXHAUSTED;
    else if (text_starts_with(text, "WRONGTYPE "))
        status = BERTH_DATA_LOSS;
    return error_set(err, status, "Redis at %s refuses: %s", ledger->url->shown, text);
}

/* Takes over what a hiredis call returned. */
static int accept_reply(struct ledger *ledger, void *reply, struct berth_error *err)
{
    if (reply == NULL)
        return hang_up(ledger, err);
    freeReplyObject(ledger->reply);
    ledger->reply = reply;
    return ledger->reply->type == REDIS_REPLY_ERROR ? explain_error_reply(ledger, err) : BERTH_OK;
}

static int greet(struct ledger *ledger, struct berth_error *err)
{
    const struct redis_url *url = ledger->url;
    redisContext *redis = ledger->redis;

    if (url->password != NULL) {
        const char *user = url->user != NULL ? url->user : "default";

        TRY(accept_reply(ledger, redisCommand(redis, "AUTH %s %s", user, url->password), err));
    }
    if (url->database != 0)
        TRY(accept_reply(ledger, redisCommand(redis, "SELECT %d", url->database), err));

    TRY(accept_reply(ledger, redisCommand(redis, "GET " KEY_FORMAT), err));
    if (ledger->reply->type != REDIS_REPLY_NIL && reply_number(ledger->reply) != LEDGER_FORMAT)
        return error_set(err, BERTH_FAILED_PRECONDITION,
                         "Redis at %s holds a ledger of format %s, and this berth knows format %d",
                         url->shown, ledger->reply->str, LEDGER_FORMAT);
    return BERTH_OK;
}

/* Between commands Redis sends nothing, so anything to read means that it has hung up. */
static bool is_connected(const struct ledger *ledger)
{
    return ledger->redis != NULL &&
           poll(&(struct pollfd){.fd = ledger->redis->fd, .events = POLLIN}, 1, 0) == 0;
}

static int connect_if_needed(struct ledger *ledger, struct berth_error *err)
{
    const struct redis_url *url = ledger->url;

    if (is_connected(ledger))
        return BERTH_OK;
    ledger_close(ledger);
    ledger->redis = url->path != NULL
                        ? redisConnectUnixWithTimeout(url->path, connect_timeout)
                        : redisConnectWithTimeout(url->host, url->port, connect_timeout);
    if (ledger->redis == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for a connection to Redis");
    if (ledger->redis->err != 0 || redisSetTimeout(ledger->redis, command_timeout) != REDIS_OK)
        return hang_up(ledger, err);

    const int status = greet(ledger, err);
    if (status != BERTH_OK)
        ledger_close(ledger);
    return status;
}

int redis_command(struct ledger *ledger, const redisReply **reply, struct berth_error *err,
                  const char *format, ...)
{
    TRY(connect_if_needed(ledger, err));

    va_list arguments;
    va_start(arguments, format);
    void *answer = redisvCommand(ledger->redis, format, arguments);
    va_end(arguments);

    TRY(accept_reply(ledger, answer, err));
    if (reply != NULL)
        *reply = answer;
    return BERTH_OK;
}

void script_bytes(struct script_call *call, ProtobufCBinaryData bytes)
{
    VECTOR_PUSH(call->arena, &call->words, bytes);
}

void script_text(struct script_call *call, const char *text)
{
    script_bytes(call, (ProtobufCBinaryData){strlen(text), (uint8_t *)text});
}

void script_number(struct script_call *call, int64_t number)
{
    script_text(call, arena_printf(call->arena, "%" PRId64, number));
}

void script_key(struct script_call *call, const char *key)
{
    BERTH_ASSERT(call->key_count == call->words.count);
    script_text(call, key);
    call->key_count++;
}

/* The prelude goes after the script's first line, where Redis looks for "#!lua". */
static int load_script(struct ledger *ledger, const struct script_call *call,
                       struct berth_error *err)
{
    const char *text = script_texts[call->script];
    const size_t first_line = strcspn(text, "\n") + 1;
    const redisReply *id;

    TRY(redis_command(ledger, &id, err, "SCRIPT LOAD %b%s%s", text, first_line, prelude_lua,
                      text + first_line));
    snprintf(ledger->script_ids[call->script], sizeof ledger->script_ids[0], "%s", id->str);
    return BERTH_OK;
}

static int evaluate(struct ledger *ledger, const struct script_call *call, struct berth_error *err)
{
    TRY(connect_if_needed(ledger, err));
    if (ledger->script_ids[call->script][0] == '\0')
        TRY(load_script(ledger, call, err));

    const char *head[] = {"EVALSHA", ledger->script_ids[call->script],
                          arena_printf(call->arena, "%zu", call->key_count)};
    const size_t count = COUNT_OF(head) + call->words.count;
    const char **words = ARENA_ARRAY(call->arena, const char *, count);
    size_t *lengths = ARENA_ARRAY(call->arena, size_t, count);
    size_t at = 0;

    for (; at < COUNT_OF(head); at++) {
        words[at] = head[at];
        lengths[at] = strlen(head[at]);
    }
    VECTOR_EACH (word, &call->words) {
        words[at] = word->len > 0 ? (const char *)word->data : "";
        lengths[at++] = word->len;
    }
    return accept_reply(ledger, redisCommandArgv(ledger->redis, (int)count, words, lengths), err);
}

int script_run(struct ledger *ledger, const struct script_call *call, const redisReply **reply,
               struct berth_error *err)
{
    int status = evaluate(ledger, call, err);

    if (status != BERTH_OK && ledger->reply != NULL && ledger->reply->type == REDIS_REPLY_ERROR &&
        text_starts_with(ledger->reply->str, "NOSCRIPT")) {
        ledger->script_ids[call->script][0] = '\0';
        status = evaluate(ledger, call, err);
    }
    if (reply != NULL)
        *reply = ledger->reply;
    return status;
}

int64_t reply_number(const redisReply *reply)
{
    if (reply->type == REDIS_REPLY_INTEGER)
        return reply->integer;
    return reply->type == REDIS_REPLY_STRING ? strtoll(reply->str, NULL, 10) : 0;
}

char *reply_text(struct arena *arena, const redisReply *reply)
{
    return arena_strndup(arena, reply->str, reply->len);
}

ProtobufCBinaryData reply_bytes(const redisReply *reply)
{
    return (ProtobufCBinaryData){reply->len, (uint8_t *)reply->str};
}

int ledger_time(struct ledger *ledger, int64_t *now_ms, struct berth_error *err)
{
    const redisReply *time;

    TRY(redis_command(ledger, &time, err, "TIME"));
    *now_ms = reply_number(time->element[0]) * 1000 + reply_number(time->element[1]) / 1000;
    return BERTH_OK;
}
