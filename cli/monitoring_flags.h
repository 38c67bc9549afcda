/* The flags of a worker's or a bridge's listener, which serves probes and metrics. */
#ifndef BERTH_CLI_MONITORING_FLAGS_H
#define BERTH_CLI_MONITORING_FLAGS_H

#include "service/monitoring.h"
#include "service_flags.h"

/* The command must list TLS_FLAGS too. */
#define MONITORING_FLAGS &flag_monitoring, &flag_tokens, &flag_insecure

extern const struct flag flag_monitoring;

/* Refuses a listener that would be open by accident. Call it last of the flags, before any thread
 * starts; and after success, access_close(out->access) at the end. */
int flags_monitoring(const struct invocation *call, struct monitoring_settings *out,
                     struct berth_error *err);

#endif
