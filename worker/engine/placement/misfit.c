/* Why a pod fits nowhere: how many nodes fail for each cause, and how near the closest comes. */
#include "engine/placement/view.h"

struct census {
    struct session *session;
    VECTOR(pb_node_cause *) causes;
    const struct node *closest;
    double closest_gap;
};

/* The strings are compared as pointers: each comes from one place. */
static void count(struct census *census, enum cause cause, const char *resource, const char *plugin)
{
    const char *code = cause_code(cause);

    VECTOR_EACH (known, &census->causes) {
        if ((*known)->cause == code && (*known)->resource == resource &&
            (*known)->plugin == plugin) {
            (*known)->node_count++;
            return;
        }
    }

    pb_node_cause *entry = PB_NEW(census->session->arena, node_cause);
    entry->cause = pb_string(code);
    entry->resource = pb_string(resource);
    entry->plugin = pb_string(plugin);
    entry->node_count = 1;
    VECTOR_PUSH(census->session->arena, &census->causes, entry);
}

static double room_in(const struct node *node, uint32_t resource, enum room least)
{
    const double future = node_future(node, resource);

    return least == ROOM_IDLE ? lesser(future, node_idle(node, resource)) : future;
}

/* A node's gap is the sum, over the resources that it lacks, of the part of the request lacking. */
static void count_lack_of_room(struct census *census, const struct pod_kind *kind,
                               const struct node *node, enum room least)
{
    uint32_t first = NONE;
    double gap = 0;

    VECTOR_EACH (resource, &kind->asked) {
        const double lacking = kind->request[*resource] - room_in(node, *resource, least);

        if (lacking > 0 && first == NONE)
            first = *resource;
        if (lacking > 0)
            gap += lacking / greater(kind->request[*resource], 1);
    }
    count(census, CAUSE_NO_ROOM, names_text(&census->session->model->resources, first),
          protobuf_c_empty_string);
    if (census->closest == NULL || gap < census->closest_gap) {
        census->closest = node;
        census->closest_gap = gap;
    }
}

static const char *plugin_of(const struct frame *frame, enum question question,
                             struct verdict verdict)
{
    return frame->panels[question].items[verdict.member].member->plugin->name;
}

static void count_node(struct census *census, const struct view *view, const struct node *node,
                       enum room least)
{
    const struct frame *frame = census->session->frame;
    const struct judgement *judgement = &view->judgements[node->index];
    const char *none = protobuf_c_empty_string;

    if (view_has_failed_start(view, node))
        count(census, CAUSE_FAILED_START, none, none);
    else if (view->neighbours != NULL &&
             verdict_outweighs(view->neighbours[node->index], judgement->verdict))
        count(census, view->neighbours[node->index].cause, none,
              plugin_of(frame, ASK_NEIGHBOUR_FILTER, view->neighbours[node->index]));
    else if (judgement->verdict.cause != CAUSE_NONE)
        count(census, judgement->verdict.cause, none,
              plugin_of(frame, ASK_NODE_FILTER, judgement->verdict));
    else if (judgement->room < least)
        count_lack_of_room(census, view->pod->kind, node, least);
    else
        count(census, CAUSE_FAILED_ROLE, none, none);
}

static void describe_closest(const struct census *census, const struct pod_kind *kind,
                             enum room least, pb_node_misfit *misfit)
{
    struct arena *arena = census->session->arena;
    const struct node *node = census->closest;

    misfit->closest_node = pb_string(node->name);
    misfit->closest_shortfalls = ARENA_ARRAY(arena, pb_shortfall *, kind->asked.count);
    VECTOR_EACH (resource, &kind->asked) {
        if (kind->request[*resource] <= room_in(node, *resource, least))
            continue;

        pb_shortfall *shortfall = PB_NEW(arena, shortfall);
        shortfall->resource = pb_string(names_text(&census->session->model->resources, *resource));
        shortfall->limit = PB_ENUM(LIMIT, NODE);
        shortfall->limit_at = pb_string(node->name);
        shortfall->need = amount_of(kind->request[*resource]);
        shortfall->free = amount_of(room_in(node, *resource, least));
        shortfall->capacity = amount_of(node->allocatable[*resource]);
        misfit->closest_shortfalls[misfit->n_closest_shortfalls++] = shortfall;
    }
}

static int compare_causes(const void *left, const void *right, void *unused)
{
    const pb_node_cause *a = *(pb_node_cause *const *)left;
    const pb_node_cause *b = *(pb_node_cause *const *)right;
    int order = COMPARE(b->node_count, a->node_count);

    (void)unused;
    if (order == 0)
        order = strcmp(a->cause, b->cause);
    if (order == 0)
        order = strcmp(a->resource, b->resource);
    return order != 0 ? order : strcmp(a->plugin, b->plugin);
}

pb_node_misfit *misfit_of(struct session *session, const struct view *view, enum room least)
{
    pb_node_misfit *misfit = PB_NEW(session->arena, node_misfit);
    struct census census = {.session = session};

    VECTOR_EACH (node, &session->cluster->nodes)
        count_node(&census, view, node, least);
    VECTOR_SORT(&census.causes, compare_causes, NULL);

    misfit->pod = pb_string(view->pod->key);
    misfit->node_count = (uint32_t)session->cluster->nodes.count;
    misfit->causes = census.causes.items;
    misfit->n_causes = census.causes.count;
    if (census.closest != NULL)
        describe_closest(&census, view->pod->kind, least, misfit);
    return misfit;
}
