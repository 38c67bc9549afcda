#include "engine/joint/gather.h"

static const struct parameter parameters[] = {
    {"minRuntime", PARAMETER_DURATION, "0s"},
    {"maxEvictions", PARAMETER_INTEGER, "0"},
    {"searchSteps", PARAMETER_INTEGER, "20000000"},
    {NULL},
};

static struct eviction_limits limits_in(const struct arguments *arguments)
{
    return (struct eviction_limits){
        .min_runtime_ms = argument_duration_ms(arguments, "minRuntime"),
        .max_evictions = argument_integer(arguments, "maxEvictions"),
        .search_steps = argument_integer(arguments, "searchSteps"),
    };
}

static int check(const struct arguments *arguments, struct berth_error *err)
{
    const struct eviction_limits limits = limits_in(arguments);

    if (limits.min_runtime_ms < 0 || limits.max_evictions < 0 || limits.search_steps < 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "no argument of preemption may be negative");
    return BERTH_OK;
}

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const struct eviction_limits limits = limits_in(&setup->arguments);

    return arena_copy(session->arena, &limits, sizeof limits);
}

static const struct eviction_limits *limits_of(void *state)
{
    return state;
}

static void search(struct hunt *hunt)
{
    gather_greedily(hunt);
    gather_exactly(hunt);
}

const struct plugin plugin_preemption = {
    .name = "preemption",
    .summary = "evicts the cheapest set that makes room in quota and on nodes",
    .parameters = parameters,
    .check = check,
    .open = open_plugin,
    .answers[ASK_EVICTIONS].evictions = &(const struct eviction_method){limits_of, search},
};
