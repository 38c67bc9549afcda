/* Judges nodes by their measured load. A node with no recent measurement passes, and scores 0. */
#include "engine/placement/ask.h"

enum {
    FRESH_FOR_MS = 5 * 60 * 1000
};

struct load_rules {
    int64_t now_ms;
    double weight;
    double cpu_weight;
    double memory_weight;
    double cpu_threshold;
    double memory_threshold;
};

static const struct parameter parameters[] = {
    {"usage.weight", PARAMETER_INTEGER, "5"},
    {"cpu.weight", PARAMETER_INTEGER, "1"},
    {"memory.weight", PARAMETER_INTEGER, "1"},
    {"thresholds", PARAMETER_MAP, "{cpu: 80, mem: 80}"},
    {NULL},
};

static const struct parameter threshold_parameters[] = {
    {"cpu", PARAMETER_NUMBER, "80"},
    {"mem", PARAMETER_NUMBER, "80"},
    {NULL},
};

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const struct arguments *arguments = &setup->arguments;
    const struct arguments thresholds = {threshold_parameters,
                                         argument_given(arguments, "thresholds")};
    struct load_rules *rules = ARENA_NEW(session->arena, struct load_rules);

    *rules = (struct load_rules){
        .now_ms = session->model->now_ms,
        .weight = argument_number(arguments, "usage.weight"),
        .cpu_weight = argument_number(arguments, "cpu.weight"),
        .memory_weight = argument_number(arguments, "memory.weight"),
        .cpu_threshold = argument_number(&thresholds, "cpu"),
        .memory_threshold = argument_number(&thresholds, "mem"),
    };
    return rules;
}

static const pb_load *fresh_load(const struct load_rules *rules, const struct node *node)
{
    const pb_load *load = node->spec->load;

    return load != NULL && (load->measured_ms == 0 ||
                            amount_add(load->measured_ms, FRESH_FOR_MS) > rules->now_ms)
               ? load
               : NULL;
}

static enum cause filter(void *state, const struct pod_kind *kind, const struct node *node)
{
    const struct load_rules *rules = state;
    const pb_load *load = fresh_load(rules, node);

    (void)kind;
    return load != NULL && (load->cpu_percent > rules->cpu_threshold ||
                            load->memory_percent > rules->memory_threshold)
               ? CAUSE_OVERLOADED
               : CAUSE_NONE;
}

static double score(void *state, const struct pod_kind *kind, const struct node *node)
{
    const struct load_rules *rules = state;
    const pb_load *load = fresh_load(rules, node);
    const double weights = rules->cpu_weight + rules->memory_weight;

    (void)kind;
    if (load == NULL || weights == 0)
        return 0;
    return rules->weight *
           (rules->cpu_weight * at_least_zero(100 - load->cpu_percent) +
            rules->memory_weight * at_least_zero(100 - load->memory_percent)) /
           weights;
}

const struct plugin plugin_usage = {
    .name = "usage",
    .summary = "keeps pods off nodes whose measured load is high",
    .parameters = parameters,
    .open = open_plugin,
    .answers[ASK_NODE_FILTER].node_filter = filter,
    .answers[ASK_NODE_SCORE].node_score = score,
};
