/* kube-scheduler's tests of a node. Without this plugin only room is tested. */
#include "engine/placement/neighbours.h"
#include "engine/placement/ports.h"

struct predicates {
    struct session *session;
    bool node_affinity;
    bool taints;
    bool ports;
    bool pod_affinity;
    bool spread;
};

static const struct parameter parameters[] = {
    {"predicate.NodeAffinityEnable", PARAMETER_BOOL, "true"},
    {"predicate.TaintTolerationEnable", PARAMETER_BOOL, "true"},
    {"predicate.NodePortsEnable", PARAMETER_BOOL, "true"},
    {"predicate.PodAffinityEnable", PARAMETER_BOOL, "true"},
    {"predicate.PodTopologySpreadEnable", PARAMETER_BOOL, "true"},
    /* These change nothing here: pods with volume or resource claims get a warning. */
    {"predicate.NodeVolumeLimitsEnable", PARAMETER_BOOL, "true"},
    {"predicate.VolumeZoneEnable", PARAMETER_BOOL, "true"},
    {"predicate.VolumeBindingEnable", PARAMETER_BOOL, "true"},
    {"predicate.DynamicResourceAllocationEnable", PARAMETER_BOOL, "true"},
    {"predicate.CacheEnable", PARAMETER_BOOL, "false"},
    {NULL},
};

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const struct arguments *arguments = &setup->arguments;
    struct predicates *predicates = ARENA_NEW(session->arena, struct predicates);

    *predicates = (struct predicates){
        .session = session,
        .node_affinity = argument_bool(arguments, "predicate.NodeAffinityEnable"),
        .taints = argument_bool(arguments, "predicate.TaintTolerationEnable"),
        .ports = argument_bool(arguments, "predicate.NodePortsEnable"),
        .pod_affinity = argument_bool(arguments, "predicate.PodAffinityEnable"),
        .spread = argument_bool(arguments, "predicate.PodTopologySpreadEnable"),
    };
    return predicates;
}

static enum cause filter(void *state, const struct pod_kind *kind, const struct node *node)
{
    const struct predicates *predicates = state;
    const struct shape_fit *fit = node_index_fit(predicates->session->cycle->nodes, kind);
    const uint32_t pods = predicates->session->model->pods_resource;

    if (node->is_cordoned && !fit->tolerates_cordon)
        return CAUSE_CORDONED;
    if (predicates->node_affinity && !node_set_has(fit->selected, node))
        return CAUSE_NODE_AFFINITY;
    if (predicates->taints && !node_set_has(fit->tolerated, node))
        return CAUSE_TAINT;
    if (node->present[pods] >= node->allocatable[pods])
        return CAUSE_POD_COUNT;
    if (predicates->ports && !host_ports_are_free(kind, node))
        return CAUSE_HOST_PORT;
    return CAUSE_NONE;
}

static const uint8_t *filter_by_neighbours(void *state, const struct pod *pod)
{
    const struct predicates *predicates = state;
    uint8_t *causes = NULL;

    if (predicates->pod_affinity)
        causes = affinity_filter(predicates->session, pod, causes);
    if (predicates->spread)
        causes = spread_filter(predicates->session, pod, causes);
    return causes;
}

const struct plugin plugin_predicates = {
    .name = "predicates",
    .summary = "selectors, taints, ports, pod affinity and spread must hold",
    .parameters = parameters,
    .open = open_plugin,
    .answers[ASK_NODE_FILTER].node_filter = filter,
    .answers[ASK_NEIGHBOUR_FILTER].neighbour_filter = filter_by_neighbours,
};
