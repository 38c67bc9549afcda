#include "service/monitoring.h"

#include "base/log.h"

int monitoring_open(struct gateway *gateway, const struct monitoring_settings *settings,
                    struct exporter *exporter, const char *component, struct berth_error *err)
{
    static const struct route *const routes[] = {
        &route_health,
        &route_last_readiness,
        &route_metrics,
        NULL,
    };

    *gateway = (struct gateway){
        .http = settings->http,
        .routes = routes,
        .access = settings->access,
        .exporter = exporter,
    };
    TRY(gateway_open(gateway, err));
    if (gateway->server != NULL)
        log_info(component, "serving %s", endpoint_format(&gateway->http.address).text);
    return BERTH_OK;
}
