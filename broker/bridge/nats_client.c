#include "bridge/nats_client.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/nats_options.h"

/* libnats keeps more than the status of this thread's last failure, after its source line. */
int nats_check(natsStatus result, const char *action, struct berth_error *err)
{
    if (result == NATS_OK)
        return BERTH_OK;

    natsStatus last;
    const char *detail = nats_GetLastError(&last);
    const char *after_line = last == result && detail != NULL ? strstr(detail, "): ") : NULL;

    return error_set(err, BERTH_UNAVAILABLE, "%s: %s", action,
                     after_line != NULL ? after_line + 3 : natsStatus_GetText(result));
}

static int connect_client(struct nats_client *client, struct berth_error *err)
{
    natsOptions *options;
    TRY(nats_check(natsOptions_Create(&options), "starting libnats", err));

    int status = nats_options_fill(&client->arena, client->config, options, err);
    if (status == BERTH_OK)
        status =
            nats_check(natsConnection_Connect(&client->connection, options), "connecting", err);
    natsOptions_Destroy(options);
    TRY(status);
    return nats_check(natsConnection_JetStream(&client->jetstream, client->connection, NULL),
                      "starting JetStream", err);
}

int nats_client_check(const struct nats_client *client, struct berth_error *err)
{
    const char *detail;

    if (natsConnection_IsClosed(client->connection))
        return error_set(err, BERTH_UNAVAILABLE, "the connection is lost");
    if (natsConnection_GetLastError(client->connection, &detail) == NATS_NOT_PERMITTED)
        return error_set(err, BERTH_UNAVAILABLE, "%s", detail);
    return BERTH_OK;
}

void nats_client_close(void *context)
{
    struct nats_client *client = context;

    natsSubscription_Destroy(client->subscription);
    jsCtx_Destroy(client->jetstream);
    natsConnection_Destroy(client->connection);
    natsInbox_Destroy(client->inbox);
    arena_free(&client->arena);
    free(client);
}

int nats_client_open(struct nats_client **out, const struct bus_config *config,
                     struct berth_error *err)
{
    struct nats_client *client = calloc(1, sizeof *client);
    if (client == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for a connection");
    client->config = config;

    const int status = connect_client(client, err);
    if (status != BERTH_OK)
        nats_client_close(client);
    else
        *out = client;
    return status;
}
