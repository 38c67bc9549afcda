/* NATS with JetStream. */
#include "bridge/driver.h"
#include "bridge/nats_client.h"
#include "bridge/nats_receiver.h"
#include "bridge/nats_sender.h"

const struct bus_driver nats_driver = {
    .schemes = "nats",
    .separator = '.',
    .cloudevents_prefix = "ce-",
    .open_sender = nats_sender_open,
    .send = nats_sender_send,
    .close_sender = nats_client_close,
    .open_receiver = nats_receiver_open,
    .receive = nats_receiver_receive,
    .close_receiver = nats_client_close,
};
