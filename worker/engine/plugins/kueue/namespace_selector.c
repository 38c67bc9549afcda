#include "engine/frame.h"
#include "model/labels.h"

static enum reason check_namespace(const struct workload *workload, struct text *why)
{
    const pb_selector *selector = workload->queue->spec->namespace_selector;
    const pb_namespace *namespace = workload->namespace;

    if (selector != NULL && selector_matches(selector, namespace->labels, namespace->n_labels))
        return REASON_NONE;
    if (why != NULL && selector == NULL)
        text_printf(why, "the queue %s has no namespaceSelector, and so admits from no namespace",
                    workload->queue->name);
    else if (why != NULL)
        text_printf(why, "the namespaceSelector of the queue %s does not match the namespace %s",
                    workload->queue->name, namespace->name);
    return REASON_NAMESPACE_NOT_SELECTED;
}

const struct plugin plugin_namespace_selector = {
    .name = "namespace-selector",
    .summary = "a queue admits only from the namespaces it selects",
    .answers[ASK_WORKLOAD_GATE].workload_gate = check_namespace,
};
