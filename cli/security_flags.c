#include "security_flags.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "document/source.h"
#include "service/token_file.h"

#define TOKEN_VARIABLE "BERTH_TOKEN"

enum {
    PEM_LIMIT_MIB = 1
};

const struct flag flag_tokens = {
    .name = "tokens",
    .value = "FILE",
    .help = "admit only callers with one of these tokens, each on a line as NAME ROLE TOKEN "
            "[POOL]...; SIGHUP reads the file again",
};

const struct flag flag_token_file = {
    .name = "token-file",
    .value = "FILE",
    .help = "has the token to send to the broker; without it, the variable " TOKEN_VARIABLE " does",
};

const struct flag flag_tls_cert = {
    .name = "tls-cert",
    .value = "FILE",
    .help = "the certificate to present on tls+tcp:// and https://, with its chain, as PEM",
};

const struct flag flag_tls_key = {
    .name = "tls-key",
    .value = "FILE",
    .help = "that certificate's private key, as PEM",
};

const struct flag flag_tls_ca = {
    .name = "tls-ca",
    .value = "FILE",
    .help = "the authorities of which one must have signed a peer's certificate, as PEM",
};

/* A value that names no file may be the secret itself, so the error does not repeat it. */
static int check_readable(const struct flag *flag, const char *path, struct berth_error *err)
{
    if (access(path, R_OK) != 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "--%s takes a file's name: %s", flag->name,
                         strerror(errno));
    return BERTH_OK;
}

static int open_access(const struct invocation *call, struct access **out, struct berth_error *err)
{
    const char *path = flag_text(call, &flag_tokens);

    if (path != NULL)
        TRY(check_readable(&flag_tokens, path, err));
    return access_open(out, path, err);
}

int flag_access(const struct invocation *call, struct access **out, struct berth_error *err)
{
    TRY(open_access(call, out, err));
    access_reload_on_hangup(*out);
    return BERTH_OK;
}

int flag_access_check(const struct invocation *call, struct berth_error *err)
{
    struct access *opened;

    TRY(open_access(call, &opened, err));
    access_close(opened);
    return BERTH_OK;
}

static int read_pem(const struct invocation *call, const struct flag *flag, const char **out,
                    struct berth_error *err)
{
    const char *path = flag_text(call, flag);
    struct text text = {.arena = call->arena};

    *out = NULL;
    if (path == NULL)
        return BERTH_OK;
    TRY(check_readable(flag, path, err));
    TRY(source_read_file(path, PEM_LIMIT_MIB, &text, err));

    /* What comes before is a byte-order mark, or a description for people. */
    *out = strstr(text_string(&text), "-----BEGIN ");
    if (*out == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT, "--%s: %s is not a PEM file", flag->name,
                         path);
    return BERTH_OK;
}

int flags_tls(const struct invocation *call, struct tls_identity *out, struct berth_error *err)
{
    TRY(read_pem(call, &flag_tls_cert, &out->certificate, err));
    TRY(read_pem(call, &flag_tls_key, &out->key, err));
    TRY(read_pem(call, &flag_tls_ca, &out->authority, err));
    if ((out->certificate == NULL) != (out->key == NULL))
        return error_set(err, BERTH_INVALID_ARGUMENT, "--%s and --%s go together",
                         flag_tls_cert.name, flag_tls_key.name);
    return tls_identity_check(out, err);
}

static int read_token(const struct invocation *call, const char **out, struct berth_error *err)
{
    const char *path = flag_text(call, &flag_token_file);
    const char *variable = getenv(TOKEN_VARIABLE);
    int status = BERTH_OK;

    *out = NULL;
    if (path != NULL) {
        TRY(check_readable(&flag_token_file, path, err));
        status = token_file_read_one(call->arena, path, out, err);
    } else if (variable != NULL && variable[0] != '\0') {
        status = token_parse_one(call->arena, variable, out, err);
    }
    if (status != BERTH_OK)
        error_prefix(err, "%s", path != NULL ? "--token-file" : TOKEN_VARIABLE);
    return status;
}

int flags_credentials(const struct invocation *call, struct rpc_credentials *out,
                      struct berth_error *err)
{
    TRY(read_token(call, &out->token, err));
    return flags_tls(call, &out->tls, err);
}
