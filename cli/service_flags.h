/* The flags that several of the service's commands share. */
#ifndef BERTH_CLI_SERVICE_FLAGS_H
#define BERTH_CLI_SERVICE_FLAGS_H

#include "bus/rpc_client.h"
#include "command.h"
#include "ledger/redis_url.h"
#include "replica/replica.h"
#include "security_flags.h"

#define CLIENT_FLAGS &flag_server, &flag_token_file, TLS_FLAGS
#define WORKER_TUNING_FLAGS \
    &flag_threads, &flag_lease, &flag_validity, &flag_termination_limit, &flag_stale_after

extern const struct flag flag_server;
extern const struct flag flag_redis;
extern const struct flag flag_listen;
extern const struct flag flag_http;
extern const struct flag flag_insecure;
extern const struct flag flag_skew;
extern const struct flag flag_threads;
extern const struct flag flag_lease;
extern const struct flag flag_validity;
extern const struct flag flag_termination_limit;
extern const struct flag flag_stale_after;
extern const struct flag flag_pool_filter;

/* A client of --server. */
int flag_client(const struct invocation *call, const struct rpc_credentials *credentials,
                struct rpc_client **out, struct berth_error *err);

/* Adds how to give a token, if a call has failed for want of one. */
void hint_at_token(const struct rpc_credentials *credentials, int status, struct berth_error *err);

/* Runs body with a client made from CLIENT_FLAGS. */
int with_client(const struct invocation *call,
                int (*body)(const struct invocation *call, struct rpc_client *client,
                            struct berth_error *err),
                struct berth_error *err);

/* The address that a flag has, which must be set. */
int flag_endpoint(const struct invocation *call, const struct flag *flag, struct endpoint *out,
                  struct berth_error *err);

/* An address to listen on: off loopback only with --tokens or --insecure, both of which the command
 * must list. Leaves *out alone if it is unset. */
int flag_listener(const struct invocation *call, const struct flag *flag, struct endpoint *out,
                  struct berth_error *err);

/* *out is empty if flag_pool_filter is unset. */
int flag_pool_or_all(const struct invocation *call, const char **out, struct berth_error *err);

/* Reads WORKER_TUNING_FLAGS. */
int flags_tune_worker(const struct invocation *call, struct replica_settings *settings,
                      struct berth_error *err);

#endif
