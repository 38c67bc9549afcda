/* Why a pod fits nowhere: how many nodes fail for each cause, and how near the closest comes. */
#include <math.h>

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

/* What a node lacks of one resource. */
struct lack {
    const char *resource;
    double need;
    double free;
    double capacity;
};

struct lacks {
    VECTOR_OF(struct lack);
};

/* In thousandths of a GPU. For one GPU, what is free is the most that any has. */
static struct lack lack_of_shared_gpus(const struct pod_kind *kind, const struct node *node,
                                       enum room least)
{
    const double unit = (double)WHOLE_GPU / (double)node->gpu_size;
    const double part = ceil(unit * (double)gpu_part(kind, node));
    struct lack lack = {cost_resource_name(COST_GPU), part * kind->share->gpu_count,
                        part * gpus_with_room(node, kind, least), WHOLE_GPU * node->gpu_count};

    if (kind->share->gpu_count > 1 || lack.free > 0)
        return lack;
    lack.capacity = lesser(lack.capacity, WHOLE_GPU);
    lack.free = node_future_gpus(node) > 0 && part > WHOLE_GPU ? WHOLE_GPU : 0;
    VECTOR_EACH (entry, &node->shared_gpus) {
        const struct gpu *gpu = *entry;
        const int64_t taken = gpu->placed + gpu->reserved + (least == ROOM_IDLE ? gpu->leaving : 0);

        if (gpu->placed + gpu->reserved > 0)
            lack.free = greater(lack.free, floor(unit * (double)(node->gpu_size - taken)));
    }
    lack.free = lesser(lack.free, lack.need - 1);
    return lack;
}

/* In the scratch arena. */
static struct lacks lacks_of(struct session *session, const struct pod_kind *kind,
                             const struct node *node, enum room least)
{
    struct lacks lacks = {0};

    VECTOR_EACH (resource, &kind->asked) {
        const struct lack lack = {names_text(&session->model->resources, *resource),
                                  kind->request[*resource], node_room(node, *resource, least),
                                  node->allocatable[*resource]};

        if (lack.need > lack.free)
            VECTOR_PUSH(session->scratch, &lacks, lack);
    }
    if (kind->share != NULL && gpus_with_room(node, kind, least) < kind->share->gpu_count)
        VECTOR_PUSH(session->scratch, &lacks, lack_of_shared_gpus(kind, node, least));
    return lacks;
}

/* A node's gap is the sum, over the resources that it lacks, of the part of the request lacking. */
static void count_lack_of_room(struct census *census, const struct pod_kind *kind,
                               const struct node *node, enum room least)
{
    const struct arena_mark mark = arena_mark(census->session->scratch);
    const struct lacks lacks = lacks_of(census->session, kind, node, least);
    double gap = 0;

    BERTH_ASSERT(lacks.count > 0);
    VECTOR_EACH (lack, &lacks)
        gap += (lack->need - lack->free) / greater(lack->need, 1);
    count(census, CAUSE_NO_ROOM, lacks.items[0].resource, protobuf_c_empty_string);
    if (census->closest == NULL || gap < census->closest_gap) {
        census->closest = node;
        census->closest_gap = gap;
    }
    arena_rewind(census->session->scratch, mark);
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
    const struct lacks lacks = lacks_of(census->session, kind, node, least);

    misfit->closest_node = pb_string(node->name);
    misfit->closest_shortfalls = ARENA_ARRAY(arena, pb_shortfall *, lacks.count);
    VECTOR_EACH (lack, &lacks) {
        pb_shortfall *shortfall = PB_NEW(arena, shortfall);

        shortfall->resource = pb_string(lack->resource);
        shortfall->limit = PB_ENUM(LIMIT, NODE);
        shortfall->limit_at = pb_string(node->name);
        shortfall->need = amount_of(lack->need);
        shortfall->free = amount_of(lack->free);
        shortfall->capacity = amount_of(lack->capacity);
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

static pb_node_misfit *take_census(struct session *session, const struct view *view,
                                   enum room least)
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

pb_node_misfit *misfit_of(struct session *session, const struct view *view, enum room least)
{
    if (session->skips_shortcuts || view->neighbours != NULL || view->pod->failed_nodes.count > 0)
        return take_census(session, view, least);

    struct known_misfit *known = judgements_of(session, view->pod->kind).known_misfit;
    const uint64_t now = session->cluster->node_clock;

    if (known->time != now || known->least != least)
        *known = (struct known_misfit){now, least, *take_census(session, view, least)};

    pb_node_misfit *misfit = arena_copy(session->arena, &known->misfit, sizeof *misfit);
    misfit->pod = pb_string(view->pod->key);
    return misfit;
}
