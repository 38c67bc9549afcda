#include "bridge/meters.h"

#include "bridge/bus_config.h"

const struct metric meter_received = {"berth_bridge_received_total",
                                      METRIC_COUNTER,
                                      "Messages from the bus that were dealt with.",
                                      {"topic"}};
const struct metric meter_dead_letters = {"berth_bridge_dead_letters_total",
                                          METRIC_COUNTER,
                                          "Messages that could not be read, or were refused.",
                                          {"topic"}};
const struct metric meter_delivery_seconds = {
    "berth_bridge_delivery_seconds",
    METRIC_HISTOGRAM,
    "From receiving a message until it may be acknowledged.",
    {"topic"},
    &metric_seconds};
const struct metric meter_sent = {"berth_bridge_sent_total", METRIC_COUNTER,
                                  "Entries and notices that the bus has acknowledged."};
const struct metric meter_entry_seconds = {
    "berth_bridge_entry_seconds", METRIC_HISTOGRAM,
    "From an entry's commit until the bus has acknowledged it.", .buckets = &metric_seconds};
const struct metric meter_lag = {"berth_bridge_lag_entries", METRIC_GAUGE,
                                 "Entries of the journal that the bus has not acknowledged."};
const struct metric meter_gaps = {"berth_bridge_gaps_total", METRIC_COUNTER,
                                  "Times that the journal no longer had the cursor's place."};
const struct metric meter_link_up = {"berth_bridge_link_up",
                                     METRIC_GAUGE,
                                     "1 while the bridge can do this part of its work.",
                                     {"link"}};

void meters_declare(struct metrics *metrics)
{
    for (enum bus_topic topic = TOPIC_SNAPSHOTS; topic <= TOPIC_OUTCOMES; topic++) {
        metrics_declare(metrics, &meter_received, LABELS(topic_words[topic]));
        metrics_declare(metrics, &meter_dead_letters, LABELS(topic_words[topic]));
        metrics_declare(metrics, &meter_delivery_seconds, LABELS(topic_words[topic]));
    }
    metrics_declare(metrics, &meter_sent, NO_LABELS);
    metrics_declare(metrics, &meter_entry_seconds, NO_LABELS);
    metrics_declare(metrics, &meter_lag, NO_LABELS);
    metrics_declare(metrics, &meter_gaps, NO_LABELS);
}
