/* Plugins of KAI's default configuration that change no decision here. Input that would need one
 * gets a warning from the reader. */
#include "engine/frame.h"

const struct plugin plugin_dynamicresources = {
    .name = "dynamicresources",
    .summary = "does nothing: resource claims are not honoured",
};

const struct plugin plugin_snapshot = {
    .name = "snapshot",
    .summary = "does nothing: the journal keeps every snapshot",
};

const struct plugin plugin_subgrouporder = {
    .name = "subgrouporder",
    .summary = "does nothing: sub-groups are not honoured",
};

const struct plugin plugin_topology = {
    .name = "topology",
    .summary = "does nothing: topology constraints are not honoured",
};
