#include "engine/placement/ports.h"

#include "base/text.h"

static bool ports_clash(const pb_host_port *a, const pb_host_port *b)
{
    return a->port == b->port && text_equal(a->protocol, b->protocol) &&
           (a->address[0] == '\0' || b->address[0] == '\0' || text_equal(a->address, b->address));
}

static bool is_taken(const pb_host_port *port, const struct node *node)
{
    VECTOR_EACH (pod, &node->pods) {
        const pb_pod_shape *shape = (*pod)->kind->shape;

        for (size_t i = 0; i < shape->n_host_ports; i++) {
            if (pod_is_present(*pod) && ports_clash(port, shape->host_ports[i]))
                return true;
        }
    }
    return false;
}

bool host_ports_are_free(const struct pod_kind *kind, const struct node *node)
{
    for (size_t i = 0; i < kind->shape->n_host_ports; i++) {
        if (is_taken(kind->shape->host_ports[i], node))
            return false;
    }
    return true;
}
