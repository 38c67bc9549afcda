#include "service/token_file.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "ledger/pools.h"
#include "process/lines.h"

#define SEPARATORS " \t,"

enum {
    SHORTEST_TOKEN = 16,
    LONGEST_TOKEN = 512,
};

enum column {
    COLUMN_NAME,
    COLUMN_ROLE,
    COLUMN_TOKEN,
    COLUMN_POOLS
};

static const char *const role_names[] = {
    [ACCESS_READ] = "read",
    [ACCESS_PUBLISH] = "publish",
    [ACCESS_ADMIN] = "admin",
};

struct fields {
    VECTOR_OF(const char *);
};

const char *access_role_name(enum access_role role)
{
    return role_names[role];
}

struct digest token_digest(const char *token)
{
    /* One byte more than any token has is enough to match none. */
    return digest_of((ProtobufCBinaryData){strnlen(token, LONGEST_TOKEN + 1), (uint8_t *)token});
}

static int split_fields(struct arena *arena, const char *at, struct fields *out,
                        struct berth_error *err)
{
    for (at += strspn(at, SEPARATORS); *at != '\0' && *at != '#'; at += strspn(at, SEPARATORS)) {
        const bool quoted = *at == '"' || *at == '\'';
        const char *start = at + quoted;
        const char *end = quoted ? strchr(start, *at) : start + strcspn(start, SEPARATORS);

        if (end == NULL)
            return error_set(err, BERTH_INVALID_ARGUMENT, "a quotation mark is not closed");
        VECTOR_PUSH(arena, out, arena_strndup(arena, start, (size_t)(end - start)));
        at = end + quoted;
    }
    return BERTH_OK;
}

/* Of the next line that has any; none at the end of the text. */
static int take_fields(struct arena *arena, struct lines *lines, struct fields *out,
                       struct berth_error *err)
{
    *out = (struct fields){0};
    for (const char *line; out->count == 0 && (line = lines_take(lines)) != NULL;)
        TRY(split_fields(arena, line, out, err));
    return BERTH_OK;
}

static bool is_made_of(const char *text, const char *punctuation, size_t shortest, size_t longest)
{
    size_t length = 0;

    for (; text[length] != '\0'; length++) {
        if (!isalnum((unsigned char)text[length]) && strchr(punctuation, text[length]) == NULL)
            return false;
    }
    return length >= shortest && length <= longest;
}

/* The characters are those that HTTP allows in a bearer token. */
static int check_token(const char *token, struct berth_error *err)
{
    if (!is_made_of(token, "-._~+/=", SHORTEST_TOKEN, LONGEST_TOKEN))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "a token has %d to %d letters, digits and - . _ ~ + / =; "
                         "`openssl rand -hex 32` makes one",
                         SHORTEST_TOKEN, LONGEST_TOKEN);
    return BERTH_OK;
}

static int read_role(const char *word, enum access_role *out, struct berth_error *err)
{
    for (size_t i = 0; i < COUNT_OF(role_names); i++) {
        if (strcasecmp(word, role_names[i]) == 0) {
            *out = (enum access_role)i;
            return BERTH_OK;
        }
    }
    return error_set(err, BERTH_INVALID_ARGUMENT,
                     "the second word is the role: read, publish or admin");
}

static int read_pools(struct arena *arena, const struct fields *fields, struct permit *permit,
                      struct berth_error *err)
{
    if (permit->role == ACCESS_PUBLISH && fields->count == COLUMN_POOLS)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "a token to publish is followed by its pools, or by * for all");
    if (permit->role != ACCESS_PUBLISH && fields->count > COLUMN_POOLS)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "only a token to publish is followed by pools: the role %s covers all",
                         role_names[permit->role]);

    for (size_t i = COLUMN_POOLS; i < fields->count; i++) {
        const char *pool = fields->items[i];
        const char *star = strchr(pool, '*');

        TRY(pool_name_check(pool, err));
        if (star != NULL && star[1] != '\0')
            return error_set(err, BERTH_INVALID_ARGUMENT, "a * can only end a pool's name");
        VECTOR_PUSH(arena, &permit->pools, pool);
    }
    return BERTH_OK;
}

static int read_permit(struct arena *arena, const struct fields *fields, struct permit *permit,
                       struct berth_error *err)
{
    if (fields->count < COLUMN_POOLS)
        return error_set(err, BERTH_INVALID_ARGUMENT, "a line is NAME ROLE TOKEN [POOL]...");

    permit->name = fields->items[COLUMN_NAME];
    if (!is_made_of(permit->name, "-._@/", 1, ACCESS_NAME_LIMIT))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "a name has up to %d letters, digits and - . _ @ /", ACCESS_NAME_LIMIT);
    TRY(read_role(fields->items[COLUMN_ROLE], &permit->role, err));
    TRY(check_token(fields->items[COLUMN_TOKEN], err));
    permit->digest = token_digest(fields->items[COLUMN_TOKEN]);
    return read_pools(arena, fields, permit, err);
}

static int read_permits(struct arena *arena, struct lines *lines, struct permits *permits,
                        struct berth_error *err)
{
    for (;;) {
        struct fields fields;
        TRY(take_fields(arena, lines, &fields, err));
        if (fields.count == 0)
            return BERTH_OK;

        struct permit permit = {.line = lines->number};
        TRY(read_permit(arena, &fields, &permit, err));
        VECTOR_EACH (earlier, permits) {
            if (text_equal(earlier->digest.text, permit.digest.text))
                return error_set(err, BERTH_INVALID_ARGUMENT, "line %zu has the same token",
                                 earlier->line);
        }
        VECTOR_PUSH(arena, permits, permit);
    }
}

int token_file_read(struct arena *arena, const char *path, struct permits *out,
                    struct berth_error *err)
{
    struct lines lines;

    *out = (struct permits){0};
    TRY(lines_read(arena, path, &lines, err));

    const int status = read_permits(arena, &lines, out, err);
    if (status != BERTH_OK)
        error_prefix(err, "%s:%zu", path, lines.number);
    else if (out->count == 0) /* as a file is while it is being written */
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: has no token", path);
    return status;
}

int token_parse_one(struct arena *arena, const char *text, const char **out,
                    struct berth_error *err)
{
    struct lines lines = {arena_strdup(arena, text)};
    struct fields first;
    struct fields more;

    TRY(take_fields(arena, &lines, &first, err));
    TRY(take_fields(arena, &lines, &more, err));
    if (first.count != 1 || more.count != 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "it must hold one token and nothing else");
    *out = first.items[0];
    return check_token(*out, err);
}

int token_file_read_one(struct arena *arena, const char *path, const char **out,
                        struct berth_error *err)
{
    struct lines lines;

    TRY(lines_read(arena, path, &lines, err));
    return token_parse_one(arena, lines.rest, out, err);
}
