/* The HTTP listener of a process that serves nothing but its probes and its metrics. */
#ifndef BERTH_SERVICE_MONITORING_H
#define BERTH_SERVICE_MONITORING_H

#include "service/gateway.h"

struct monitoring_settings {
    struct http_settings http; /* with no host, there is no listener */
    struct access *access;     /* NULL if there are no tokens */
};

/* Logs the address in the component's name. Call it after signals_hold(), and gateway_close()
 * before the exporter goes. */
int monitoring_open(struct gateway *gateway, const struct monitoring_settings *settings,
                    struct exporter *exporter, const char *component, struct berth_error *err);

#endif
