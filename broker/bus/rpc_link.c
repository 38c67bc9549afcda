#include "bus/rpc_link.h"

#include <nng/protocol/reqrep0/req.h>

#include "base/amount.h"
#include "base/clock.h"
#include "bus/sizes.h"
#include "bus/socket.h"

enum {
    DIAL_MS = 3000 /* enough for TCP to send a lost first packet again */
};

static void note_pipe(nng_pipe pipe, nng_pipe_ev event, void *context)
{
    struct rpc_link *link = context;
    int id = nng_pipe_id(pipe);

    /* The end of one connection may be told after the start of the next. */
    if (event == NNG_PIPE_EV_ADD_POST)
        atomic_store(&link->pipe_id, id);
    else
        atomic_compare_exchange_strong(&link->pipe_id, &id, 0);
}

int rpc_link_open(struct rpc_link *link, const struct endpoint *broker,
                  const struct tls_identity *tls, struct berth_error *err)
{
    if (broker->has_tls && tls->authority == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s needs --tls-ca, to check the broker's certificate",
                         endpoint_format(broker).text);

    *link = (struct rpc_link){*broker, tls};
    TRY(socket_open(nng_req0_open, REPLY_LIMIT, &link->socket, err));

    /* Only the caller knows whether a request is safe to send twice. */
    NNG_MUST(nng_socket_set_ms(link->socket, NNG_OPT_REQ_RESENDTIME, NNG_DURATION_INFINITE));
    NNG_MUST(nng_pipe_notify(link->socket, NNG_PIPE_EV_ADD_POST, note_pipe, link));
    NNG_MUST(nng_pipe_notify(link->socket, NNG_PIPE_EV_REM_POST, note_pipe, link));
    return BERTH_OK;
}

void rpc_link_close(struct rpc_link *link)
{
    if (nng_socket_id(link->socket) <= 0)
        return;
    /* The socket may outlive the link. */
    NNG_MUST(nng_pipe_notify(link->socket, NNG_PIPE_EV_ADD_POST, NULL, NULL));
    NNG_MUST(nng_pipe_notify(link->socket, NNG_PIPE_EV_REM_POST, NULL, NULL));
    socket_close(link->socket);
}

struct dial_alarm {
    nng_aio *timer;
    nng_dialer dialer;
};

static void give_up_dialing(void *context)
{
    const struct dial_alarm *alarm = context;

    if (nng_aio_result(alarm->timer) == 0)
        nng_dialer_close(alarm->dialer);
}

/* Only a dial that blocks tells why it failed, and it has no timeout: a host that is down would
 * hold it for minutes. Returns NNG's error number. */
static int dial(struct rpc_link *link, nng_duration timeout_ms)
{
    if (nng_dialer_id(link->dialer) > 0)
        nng_dialer_close(link->dialer);

    int failure = socket_dialer(link->socket, &link->broker, link->tls, &link->dialer);
    struct dial_alarm alarm = {.dialer = link->dialer};
    if (failure == 0)
        failure = nng_aio_alloc(&alarm.timer, give_up_dialing, &alarm);
    if (failure != 0)
        return failure;

    nng_sleep_aio(timeout_ms, alarm.timer);
    failure = nng_dialer_start(link->dialer, 0);
    nng_aio_stop(alarm.timer);
    if (nng_aio_result(alarm.timer) == 0)
        failure = NNG_ETIMEDOUT;
    nng_aio_free(alarm.timer);
    return failure;
}

/* NNG tells little of a handshake that fails. */
static const char *likely_cause(const struct rpc_link *link, int failure)
{
    if (failure != NNG_EPEERAUTH && failure != NNG_ECRYPTO && failure != NNG_ECONNSHUT &&
        failure != NNG_ECONNRESET && failure != NNG_ECLOSED && failure != NNG_EPROTO)
        return "";
    if (!link->broker.has_tls)
        return " (if it listens with TLS, write tls+tcp://)";
    return " (it must listen with TLS, have this host as a DNS name in a certificate that --tls-ca "
           "has signed, and accept --tls-cert if it asks for one)";
}

static nng_duration time_left_ms(int64_t deadline_ms)
{
    return (nng_duration)amount_min(amount_max(deadline_ms - clock_steady_ms(), 1), INT32_MAX);
}

/* Returns NNG's error number. */
static int send_and_receive(nng_socket socket, const pb_call *call, int64_t deadline_ms,
                            nng_msg **answer)
{
    nng_msg *question = socket_message("", 0, &call->base);
    if (question == NULL)
        return NNG_ENOMEM;

    NNG_MUST(nng_socket_set_ms(socket, NNG_OPT_SENDTIMEO, time_left_ms(deadline_ms)));
    const int failure = nng_sendmsg(socket, question, 0);
    if (failure != 0) {
        nng_msg_free(question);
        return failure;
    }
    NNG_MUST(nng_socket_set_ms(socket, NNG_OPT_RECVTIMEO, time_left_ms(deadline_ms)));
    return nng_recvmsg(socket, answer, 0);
}

int rpc_link_call(struct rpc_link *link, struct arena *arena, const pb_call *call,
                  ProtobufCBinaryData *response, struct berth_error *err)
{
    const int64_t deadline_ms = clock_steady_ms() + call->timeout_ms;
    const struct endpoint_url address = endpoint_format(&link->broker);
    const char *url = address.text;
    int failure = 0;

    if (atomic_load(&link->pipe_id) == 0)
        failure = dial(link, (nng_duration)amount_min(call->timeout_ms, DIAL_MS));
    if (failure != 0)
        return error_set(err, BERTH_UNAVAILABLE, "no broker at %s: %s%s", url,
                         nng_strerror(failure), likely_cause(link, failure));

    nng_msg *answer = NULL;
    failure = send_and_receive(link->socket, call, deadline_ms, &answer);
    if (failure != 0)
        return error_set(err,
                         failure == NNG_ETIMEDOUT ? BERTH_DEADLINE_EXCEEDED : BERTH_UNAVAILABLE,
                         "no answer from %s: %s", url, nng_strerror(failure));

    pb_reply *reply;
    const int status = pb_unpack(arena, PB_DESCRIPTOR(reply), nng_msg_body(answer),
                                 nng_msg_len(answer), &reply, err);
    nng_msg_free(answer);
    if (status != BERTH_OK)
        return error_set(err, BERTH_INTERNAL, "%s does not answer as a broker does", url);
    if (reply->code != BERTH_OK)
        return error_set(err, (int)reply->code, "%s", reply->message);
    *response = reply->response;
    return BERTH_OK;
}
