#include "service/access.h"

#include <mbedtls/constant_time.h>
#include <pthread.h>
#include <stdio.h>

#include "base/log.h"
#include "base/text.h"
#include "process/signals.h"
#include "service/token_file.h"

static const char component[] = "access";

struct table {
    struct arena arena;
    struct permits permits;
};

struct access {
    const char *path;
    pthread_mutex_t lock; /* guards the table, which a reload replaces whole */
    struct table table;
};

/* What a caller wants to be allowed. */
struct wish {
    enum access_role role;
    const char *pool; /* optional */
};

static int load(struct access *access, struct berth_error *err)
{
    struct table table = {0};
    const int status = token_file_read(&table.arena, access->path, &table.permits, err);

    if (status == BERTH_OK) {
        const struct table old = access->table;

        pthread_mutex_lock(&access->lock);
        access->table = table;
        pthread_mutex_unlock(&access->lock);
        table = old;
    }
    arena_free(&table.arena);
    return status;
}

int access_open(struct access **out, const char *path, struct berth_error *err)
{
    *out = NULL;
    if (path == NULL)
        return BERTH_OK;

    struct access *access = malloc(sizeof *access);
    if (access == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for tokens");
    *access = (struct access){path, PTHREAD_MUTEX_INITIALIZER};

    const int status = load(access, err);
    if (status == BERTH_OK)
        *out = access;
    else
        access_close(access);
    return status;
}

void access_close(struct access *access)
{
    if (access == NULL)
        return;
    arena_free(&access->table.arena);
    free(access);
}

static void reload(void *context)
{
    struct access *access = context;
    struct berth_error err;

    if (access == NULL)
        log_info(component, "SIGHUP: there is no file of tokens to read again");
    else if (load(access, &err) != BERTH_OK)
        log_error(component, "keeping the tokens as they were: %s", err.message);
    else
        log_info(component, "read %zu token%s from %s", access->table.permits.count,
                 plural(access->table.permits.count), access->path);
}

void access_reload_on_hangup(struct access *access)
{
    signals_on_hangup(reload, access);
}

/* Compares every byte of every digest, so that the time tells nothing of any token. */
static const struct permit *find_permit(const struct permits *permits, const struct digest *digest)
{
    const struct permit *found = NULL;

    VECTOR_EACH (permit, permits) {
        if (mbedtls_ct_memcmp(&permit->digest, digest, sizeof *digest) == 0)
            found = permit;
    }
    return found;
}

static bool covers_pool(const struct permit *permit, const char *pool)
{
    VECTOR_EACH (pattern, &permit->pools) {
        const size_t stem = strcspn(*pattern, "*");

        if (strncmp(*pattern, pool, stem) == 0 && ((*pattern)[stem] == '*' || pool[stem] == '\0'))
            return true;
    }
    return permit->role == ACCESS_ADMIN;
}

static int judge(const struct permit *permit, struct wish wish, struct access_holder *holder,
                 struct berth_error *err)
{
    if (permit == NULL)
        return error_set(err, BERTH_UNAUTHENTICATED, "the token is not known");
    if (permit->role < wish.role)
        return error_set(err, BERTH_PERMISSION_DENIED,
                         "this needs the role %s, and the token of %s has the role %s",
                         access_role_name(wish.role), permit->name, access_role_name(permit->role));
    if (wish.pool != NULL && !covers_pool(permit, wish.pool))
        return error_set(err, BERTH_PERMISSION_DENIED, "the token of %s is not for the pool \"%s\"",
                         permit->name, wish.pool);
    snprintf(holder->name, sizeof holder->name, "%s", permit->name);
    return BERTH_OK;
}

static int check(struct access *access, const char *token, struct wish wish,
                 struct access_holder *holder, struct berth_error *err)
{
    holder->name[0] = '\0';
    if (access == NULL)
        return BERTH_OK;
    if (token == NULL || token[0] == '\0')
        return error_set(err, BERTH_UNAUTHENTICATED, "this needs a token, and none was sent");

    const struct digest digest = token_digest(token);
    pthread_mutex_lock(&access->lock);
    const int status = judge(find_permit(&access->table.permits, &digest), wish, holder, err);
    pthread_mutex_unlock(&access->lock);
    return status;
}

int access_identify(struct access *access, const char *token, enum access_role role,
                    struct access_holder *out, struct berth_error *err)
{
    return check(access, token, (struct wish){role}, out, err);
}

int access_check(struct access *access, const char *token, enum access_role role,
                 struct berth_error *err)
{
    return access_identify(access, token, role, &(struct access_holder){0}, err);
}

int access_check_pool(struct access *access, const char *token, const char *pool,
                      struct berth_error *err)
{
    return check(access, token, (struct wish){ACCESS_PUBLISH, pool}, &(struct access_holder){0},
                 err);
}
