/* The flags for tokens and TLS. They name files, so that no secret is in the process list. */
#ifndef BERTH_CLI_SECURITY_FLAGS_H
#define BERTH_CLI_SECURITY_FLAGS_H

#include "bus/rpc_client.h"
#include "command.h"
#include "service/access.h"

#define TLS_FLAGS &flag_tls_cert, &flag_tls_key, &flag_tls_ca
#define SECURITY_FILE_FLAGS &flag_tokens, TLS_FLAGS

extern const struct flag flag_tokens;
extern const struct flag flag_token_file;
extern const struct flag flag_tls_cert;
extern const struct flag flag_tls_key;
extern const struct flag flag_tls_ca;

/* For a process that listens: opens --tokens, and has SIGHUP read it again. Call it before any
 * thread starts, and access_close() at the end. *out is NULL if the flag is unset. */
int flag_access(const struct invocation *call, struct access **out, struct berth_error *err);
/* Only finds fault with that file. */
int flag_access_check(const struct invocation *call, struct berth_error *err);

/* Reads and checks the files of TLS_FLAGS. */
int flags_tls(const struct invocation *call, struct tls_identity *out, struct berth_error *err);

/* The same, with the token of --token-file or BERTH_TOKEN. */
int flags_credentials(const struct invocation *call, struct rpc_credentials *out,
                      struct berth_error *err);

#endif
