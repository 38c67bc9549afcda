/* Who may do what: the tokens of a file, which can be read again while calls are being checked.
 *
 * Every function takes NULL for the store. It stands for a process without tokens, where everybody
 * may do everything. No message ever quotes a token. */
#ifndef BERTH_SERVICE_ACCESS_H
#define BERTH_SERVICE_ACCESS_H

#include "base/error.h"

enum {
    ACCESS_NAME_LIMIT = 64
};

/* Each includes those before it. */
enum access_role {
    ACCESS_READ,
    ACCESS_PUBLISH, /* to the pools that are named with the token */
    ACCESS_ADMIN,
};

struct access;

struct access_holder {
    char name[ACCESS_NAME_LIMIT + 1]; /* empty if there are no tokens */
};

/* With a path of NULL, *out is NULL. The path must last as long as the store. */
int access_open(struct access **out, const char *path, struct berth_error *err);
void access_close(struct access *access);

/* From now on SIGHUP does not stop the process: signals_await_stop() reads the file again, and logs
 * the result. A bad file leaves the tokens as they were. Call it before any thread starts. */
void access_reload_on_hangup(struct access *access);

/* The checks, from any thread. They fail with BERTH_UNAUTHENTICATED if the token is NULL, empty or
 * unknown, and with BERTH_PERMISSION_DENIED if it may not do that. */
int access_check(struct access *access, const char *token, enum access_role role,
                 struct berth_error *err);
int access_check_pool(struct access *access, const char *token, const char *pool,
                      struct berth_error *err);
/* As access_check(), and tells whose token it is. */
int access_identify(struct access *access, const char *token, enum access_role role,
                    struct access_holder *out, struct berth_error *err);

#endif
