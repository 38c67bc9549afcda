#include "ledger/redis.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "ledger/batch.h"
#include "ledger/replication.h"
#include "ledger/server_info.h"

/* A format is a literal of ours, with a few keys in it. */
enum {
    FORMAT_LIMIT = 2048
};

static const struct timeval connect_timeout = {.tv_sec = 1};
static const struct timeval command_timeout = {.tv_sec = 5};

static void free_batch_replies(struct ledger *ledger)
{
    for (size_t i = 0; i < LEDGER_BATCH_LIMIT; i++) {
        freeReplyObject(ledger->batch_replies[i]);
        ledger->batch_replies[i] = NULL;
    }
}

void ledger_close(struct ledger *ledger)
{
    for (size_t i = 0; i < LEDGER_KEPT_INPUTS; i++)
        free(ledger->kept_inputs[i].bytes);
    free_batch_replies(ledger);
    freeReplyObject(ledger->reply);
    redisFree(ledger->redis);
    *ledger = (struct ledger){
        .url = ledger->url,
        .sentinels = ledger->sentinels,
        .connection = ledger->connection,
    };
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

/* What a server answers once it has been made a replica. */
static bool tells_of_demotion(const char *error)
{
    return text_starts_with(error, "READONLY ") || text_starts_with(error, "MASTERDOWN ") ||
           text_starts_with(error, "UNBLOCKED ");
}

static int explain_error_reply(struct ledger *ledger, struct berth_error *err)
{
    static const struct {
        const char *word;
        int status;
    } refusals[] = {
        {"ABORTED ", BERTH_ABORTED},
        {"ALREADY_EXISTS ", BERTH_ALREADY_EXISTS},
        {"CONFLICT ", BERTH_ABORTED},
        {"DATA_LOSS ", BERTH_DATA_LOSS},
        {"FAILED_PRECONDITION ", BERTH_FAILED_PRECONDITION},
        {"NOT_FOUND ", BERTH_NOT_FOUND},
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
    error_format(err, status, "Redis at %s refuses: %s", ledger->url->shown, text);

    /* By now the sentinels, or the name in the URL, may lead to its successor. */
    if (tells_of_demotion(text))
        ledger_close(ledger);
    return status;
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
    const redisReply *info;

    if (url->login.password != NULL)
        TRY(redis_follow_up(ledger, NULL, err, "AUTH %s %s", redis_login_user(&url->login),
                            url->login.password));
    TRY(redis_follow_up(ledger, &info, err, "INFO"));
    TRY(server_info_check(info->str, url, err));
    if (url->database != 0)
        TRY(redis_follow_up(ledger, NULL, err, "SELECT %d", url->database));

    TRY(redis_follow_up(ledger, NULL, err, "GET " KEY_FORMAT));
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

static int connect_to(struct ledger *ledger, const struct redis_address *address,
                      struct berth_error *err)
{
    const char *path = ledger->url->path;

    ledger->connection++;
    ledger->redis = path != NULL
                        ? redisConnectUnixWithTimeout(path, connect_timeout)
                        : redisConnectWithTimeout(address->host, address->port, connect_timeout);
    if (ledger->redis == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for a connection to Redis");
    if (ledger->redis->err != 0 || redisSetTimeout(ledger->redis, command_timeout) != REDIS_OK)
        return hang_up(ledger, err);

    const int status = greet(ledger, err);
    ledger->greeted = true;
    if (status != BERTH_OK)
        ledger_close(ledger);
    return status;
}

/* A sentinel may be away, or behind the times, so each gets its turn. */
static int connect_by_sentinels(struct ledger *ledger, struct berth_error *err)
{
    const struct redis_url *url = ledger->url;
    struct sentinel_watch *watch = &ledger->sentinels;
    int status = BERTH_UNAVAILABLE;
    bool was_named = false; /* from then on, the error to tell is the primary's */

    for (size_t i = 0; i < url->sentinels.count && status != BERTH_OK; i++) {
        if (sentinel_find_primary(watch, url, was_named ? NULL : err) == BERTH_OK) {
            was_named = true;
            status = connect_to(ledger, &watch->primary, err);
        }
        if (status != BERTH_OK)
            sentinel_pass_over(watch, url);
    }
    return status;
}

static int connect_if_needed(struct ledger *ledger, struct berth_error *err)
{
    const struct redis_url *url = ledger->url;
    const bool has_sentinels = url->sentinels.count > 0;

    if (is_connected(ledger) &&
        !(has_sentinels && ledger->greeted && sentinel_sees_failover(&ledger->sentinels, url)))
        return BERTH_OK;
    ledger_close(ledger);
    return has_sentinels ? connect_by_sentinels(ledger, err)
                         : connect_to(ledger, &url->address, err);
}

static void apply_prefix(const char *prefix, const char *format, char out[static FORMAT_LIMIT])
{
    size_t length = 0;

    for (const char *key; (key = strstr(format, KEY(""))) != NULL; format = key + strlen(KEY(""))) {
        length += (size_t)snprintf(out + length, FORMAT_LIMIT - length,
                                   "%.*s{%s}:", (int)(key - format), format, prefix);
        BERTH_ASSERT(length < FORMAT_LIMIT);
    }
    BERTH_ASSERT(length + strlen(format) < FORMAT_LIMIT);
    memcpy(out + length, format, strlen(format) + 1);
}

static int send_command(struct ledger *ledger, const redisReply **reply, struct berth_error *err,
                        const char *format, va_list arguments)
{
    char prefixed[FORMAT_LIMIT];

    if (ledger->redis == NULL)
        return error_set(err, BERTH_UNAVAILABLE, "Redis at %s is away: the connection was lost",
                         ledger->url->shown);
    apply_prefix(ledger->url->prefix, format, prefixed);
    TRY(accept_reply(ledger, redisvCommand(ledger->redis, prefixed, arguments), err));
    if (reply != NULL)
        *reply = ledger->reply;
    return BERTH_OK;
}

int redis_command(struct ledger *ledger, const redisReply **reply, struct berth_error *err,
                  const char *format, ...)
{
    TRY(connect_if_needed(ledger, err));

    va_list arguments;
    va_start(arguments, format);
    const int status = send_command(ledger, reply, err, format, arguments);
    va_end(arguments);
    return status;
}

int redis_follow_up(struct ledger *ledger, const redisReply **reply, struct berth_error *err,
                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int status = send_command(ledger, reply, err, format, arguments);
    va_end(arguments);
    return status;
}

void batch_add(struct batch *batch, const char *format, ...)
{
    char prefixed[FORMAT_LIMIT];
    char *command;
    va_list arguments;

    apply_prefix(batch->ledger->url->prefix, format, prefixed);
    va_start(arguments, format);
    const int length = redisvFormatCommand(&command, prefixed, arguments);
    va_end(arguments);

    BERTH_ASSERT(length > 0 && batch->count < LEDGER_BATCH_LIMIT);
    text_add_bytes(&batch->commands, command, (size_t)length);
    redisFreeCommand(command);
    batch->count++;
}

int batch_run(struct batch *batch, struct berth_error *err)
{
    struct ledger *ledger = batch->ledger;

    TRY(connect_if_needed(ledger, err));
    free_batch_replies(ledger);
    if (redisAppendFormattedCommand(ledger->redis, batch->commands.bytes, batch->commands.length) !=
        REDIS_OK)
        return hang_up(ledger, err);
    for (size_t i = 0; i < batch->count; i++) {
        if (redisGetReply(ledger->redis, (void **)&ledger->batch_replies[i]) != REDIS_OK)
            return hang_up(ledger, err);
    }
    for (size_t i = 0; i < batch->count; i++) {
        redisReply *reply = ledger->batch_replies[i];

        if (reply->type == REDIS_REPLY_ERROR) {
            ledger->batch_replies[i] = NULL;
            return accept_reply(ledger, reply, err);
        }
    }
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
    BERTH_ASSERT(call->key_count == call->words.count && text_starts_with(key, KEY("")));
    script_text(call, key + strlen(KEY(""))); /* evaluate() knows the prefix */
    call->key_count++;
}

static int load_script(struct ledger *ledger, const struct script_call *call,
                       struct berth_error *err)
{
    const redisReply *id;

    TRY(redis_command(ledger, &id, err, "SCRIPT LOAD %s",
                      script_source(call->arena, call->script)));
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
    for (size_t i = 0; i < call->words.count; i++, at++) {
        const ProtobufCBinaryData word = call->words.items[i];

        words[at] = word.len > 0 ? (const char *)word.data : "";
        lengths[at] = word.len;
        if (i < call->key_count) {
            words[at] = arena_printf(call->arena, "{%s}:%s", ledger->url->prefix, words[at]);
            lengths[at] = strlen(words[at]);
        }
    }
    return accept_reply(ledger, redisCommandArgv(ledger->redis, (int)count, words, lengths), err);
}

int script_run(struct ledger *ledger, const struct script_call *call, const redisReply **reply,
               struct berth_error *err)
{
    /* A script that is part of the greeting must not wait: without replicas, reading goes on. */
    const bool is_greeting = ledger->redis != NULL && !ledger->greeted;
    const bool awaits_replicas = !call->expendable && !is_greeting;

    if (awaits_replicas)
        TRY(ledger_count_replicas(ledger, err));

    int status = evaluate(ledger, call, err);
    if (status != BERTH_OK && ledger->reply != NULL && ledger->reply->type == REDIS_REPLY_ERROR &&
        text_starts_with(ledger->reply->str, "NOSCRIPT")) {
        ledger->script_ids[call->script][0] = '\0';
        status = evaluate(ledger, call, err);
    }
    if (status == BERTH_OK && awaits_replicas)
        status = ledger_await_replicas(ledger, err);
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

int64_t reply_time_ms(const redisReply *reply)
{
    return reply_number(reply->element[0]) * 1000 + reply_number(reply->element[1]) / 1000;
}

int ledger_time(struct ledger *ledger, int64_t *now_ms, struct berth_error *err)
{
    const redisReply *time;

    TRY(redis_command(ledger, &time, err, "TIME"));
    *now_ms = reply_time_ms(time);
    return BERTH_OK;
}
