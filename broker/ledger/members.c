#include "ledger/members.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "ledger/redis.h"

pb_member *member_for_self(struct arena *arena, Berth__V1__Role role)
{
    pb_member *member = PB_NEW(arena, member);
    char host[HOST_NAME_MAX + 1] = "";

    gethostname(host, sizeof host - 1);
    member->id =
        arena_printf(arena, "%s-%.10s", role == PB_ENUM(ROLE, BROKER) ? "broker" : "worker",
                     token_random().text);
    member->role = role;
    member->host = arena_strndup(arena, host, utf8_valid_prefix(host, strlen(host)));
    member->pid = (uint32_t)getpid();
    member->version = pb_string(BERTH_VERSION);
    member->started_ms = clock_wall_ms();
    return member;
}

int member_advertise(struct arena *arena, const pb_member *self, const char *host,
                     struct endpoint endpoint, char **url, struct berth_error *err)
{
    if (endpoint.host[0] == '\0')
        return BERTH_OK;
    if (host == NULL && endpoint_is_wildcard(&endpoint))
        host = self->host;
    if (host != NULL)
        TRY(endpoint_set_host(&endpoint, host, err));
    *url = arena_strdup(arena, endpoint_format(&endpoint).text);
    return BERTH_OK;
}

int ledger_heartbeat(struct ledger *ledger, struct arena *arena, const pb_member *member,
                     int64_t lifetime_ms, struct berth_error *err)
{
    struct script_call call = {.script = SCRIPT_HEARTBEAT, .arena = arena, .expendable = true};

    script_key(&call, KEY_MEMBERS);
    script_key(&call, KEY_FORMAT);
    script_text(&call, member->id);
    script_bytes(&call, pb_pack(arena, &member->base));
    script_number(&call, lifetime_ms);
    script_number(&call, LEDGER_FORMAT);
    return script_run(ledger, &call, NULL, err);
}

/* value is "UNTIL_MS MEMBER". Returns NULL if the member's time is over, or it is unreadable. */
static pb_member *living_member(struct arena *arena, const redisReply *value, int64_t now_ms)
{
    char *space;
    if (strtoll(value->str, &space, 10) <= now_ms || *space != ' ')
        return NULL;

    const size_t start = (size_t)(space + 1 - value->str);
    pb_member *member = NULL;
    pb_unpack(arena, PB_DESCRIPTOR(member), value->str + start, value->len - start, &member, NULL);
    return member;
}

static int compare_members(const void *a, const void *b)
{
    return strcmp((*(pb_member *const *)a)->id, (*(pb_member *const *)b)->id);
}

static void sort_members(struct members *members)
{
    if (members->count > 0)
        qsort(members->items, members->count, sizeof *members->items, compare_members);
}

int ledger_census(struct ledger *ledger, struct arena *arena, struct census *out,
                  struct berth_error *err)
{
    const redisReply *values;

    *out = (struct census){0};
    TRY(ledger_time(ledger, &out->now_ms, err));
    TRY(redis_command(ledger, &values, err, "HVALS " KEY_MEMBERS));
    for (size_t i = 0; i < values->elements; i++) {
        pb_member *member = living_member(arena, values->element[i], out->now_ms);

        if (member != NULL && member->role == PB_ENUM(ROLE, BROKER))
            VECTOR_PUSH(arena, &out->brokers, member);
        else if (member != NULL && member->role == PB_ENUM(ROLE, WORKER))
            VECTOR_PUSH(arena, &out->workers, member);
    }
    sort_members(&out->brokers);
    sort_members(&out->workers);
    return BERTH_OK;
}

int ledger_keep_leases(struct ledger *ledger, struct arena *arena, const char *worker,
                       const struct pool_names *wanted, int64_t lease_ms, struct held_leases *held,
                       struct berth_error *err)
{
    const struct token fresh = token_random();
    struct script_call call = {.script = SCRIPT_LEASES, .arena = arena, .expendable = true};

    script_key(&call, KEY_LEASES);
    script_key(&call, KEY_POOLS);
    script_text(&call, worker);
    script_text(&call, fresh.text);
    script_number(&call, lease_ms);
    VECTOR_EACH (pool, wanted)
        script_text(&call, *pool);

    const redisReply *rows;
    TRY(script_run(ledger, &call, &rows, err));
    *held = (struct held_leases){0};
    for (size_t i = 0; i < rows->elements; i++) {
        redisReply *const *row = rows->element[i]->element;
        struct held_lease each = {
            .pool = reply_text(arena, row[0]),
            .lease.epoch = (uint64_t)reply_number(row[1]),
            .undecided_generation = (uint64_t)reply_number(row[3]),
        };

        snprintf(each.lease.token.text, sizeof each.lease.token.text, "%s", row[2]->str);
        VECTOR_PUSH(arena, held, each);
    }
    return BERTH_OK;
}

int ledger_read_lease(struct ledger *ledger, struct arena *arena, int64_t now_ms,
                      pb_pool_status *status, struct berth_error *err)
{
    const redisReply *lease;

    TRY(redis_command(ledger, &lease, err, "HGET " KEY_LEASES " %s", status->name));
    if (lease->type == REDIS_REPLY_NIL)
        return BERTH_OK;

    /* "EPOCH UNTIL_MS TOKEN WORKER" */
    char *rest;
    status->lease_epoch = strtoull(lease->str, &rest, 10);
    const int64_t until_ms = strtoll(rest, &rest, 10);
    const char *last_space = strrchr(rest, ' ');
    if (until_ms > now_ms && last_space != NULL)
        status->owner = arena_strdup(arena, last_space + 1);
    return BERTH_OK;
}
