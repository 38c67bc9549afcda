/* The flags of a broker, which `berth up` takes too; and with them, what may be open to whom. */
#ifndef BERTH_CLI_BROKER_FLAGS_H
#define BERTH_CLI_BROKER_FLAGS_H

#include "service/broker.h"
#include "service_flags.h"

/* With --listen and --http, and SECURITY_FILE_FLAGS, they are all that flags_broker() reads. */
#define BROKER_TUNING_FLAGS                                                            \
    &flag_listen_snapshots, &flag_listen_decisions, &flag_advertise, &flag_http_hosts, \
        &flag_mcad_routes, &flag_insecure, &flag_skew, &flag_keep_for, &flag_keep_size

extern const struct flag flag_listen_snapshots;
extern const struct flag flag_listen_decisions;
extern const struct flag flag_advertise;
extern const struct flag flag_http_hosts;
extern const struct flag flag_mcad_routes;
extern const struct flag flag_keep_for;
extern const struct flag flag_keep_size;

/* Fills all but redis and access, and refuses listeners that would be open by accident. */
int flags_broker(const struct invocation *call, struct broker_settings *settings,
                 struct berth_error *err);

#endif
