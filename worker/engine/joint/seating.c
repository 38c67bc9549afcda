#include "engine/joint/seating.h"

#include <math.h>

#include "engine/admission/demand.h"
#include "engine/joint/kinds.h"
#include "engine/placement/fit.h"
#include "engine/placement/gpu_choice.h"
#include "engine/placement/judgements.h"
#include "model/node_recency.h"

enum {
    BACKTRACKING_POD_LIMIT = 64,
    BACKTRACKING_STEP_LIMIT = 500,
};

static bool is_entangled(struct session *session, const struct pod *pod)
{
    const struct pod_ties *ties = cycle_ties(session, pod);

    return pod->kind->shape->n_host_ports > 0 || ties->own.count + ties->about.count > 0 ||
           pod->failed_nodes.count > 0;
}

static int compare_parties(const void *left, const void *right, void *unused)
{
    const struct party *a = left;
    const struct party *b = right;

    (void)unused;
    for (size_t i = 0; i < COST_WIDTH; i++) {
        if (a->kind->cost.of[i] != b->kind->cost.of[i])
            return COMPARE(b->kind->cost.of[i], a->kind->cost.of[i]);
    }
    return COMPARE(a->set, b->set);
}

struct seating seating_of(struct joint *joint, struct unit *unit, const struct assignment *option)
{
    const pb_workload *spec = unit->workload->spec;
    struct seating seating = {joint, unit, option, .is_uniform = true};

    for (size_t set = 0; unit->sets != NULL && set < spec->n_pod_sets; set++) {
        const uint32_t count = demand_count(spec->pod_sets[set], option->shrink);
        if (count == 0)
            continue;

        VECTOR_EACH (pod, &unit->sets[set]) {
            (*pod)->kind = kind_in_flavors(joint, *pod, unit->workload->queue, option, set);
            seating.is_entangled |= is_entangled(joint->session, *pod);
            seating.is_uniform &= (*pod)->kind == unit->sets[set].items[0]->kind;
        }

        const struct party party = {set, count, unit->sets[set].items[0]->kind};
        VECTOR_PUSH(joint->session->scratch, &seating.parties, party);
        seating.pod_count += count;
    }
    seating.is_uniform &= seating.parties.count <= 1;
    VECTOR_SORT(&seating.parties, compare_parties, NULL);
    return seating;
}

static double shared_gpu_seats(const struct node *node, const struct pod_kind *kind,
                               enum room least)
{
    const int64_t part = gpu_part(kind, node);
    const int64_t on_each = node->gpu_size / part;

    if (node->gpu_resource == NONE)
        return 0;

    double seats = at_least_zero(node_room(node, node->gpu_resource, least)) * (double)on_each;
    VECTOR_EACH (entry, &node->shared_gpus) {
        const struct gpu *gpu = *entry;
        const int64_t taken = gpu->placed + gpu->reserved;
        const int64_t more = (node->gpu_size - taken) / part;

        if (gpu_has_room(gpu, node, part))
            seats += (double)more;
    }
    return floor(seats / kind->share->gpu_count);
}

double node_seats(const struct node *node, const struct pod_kind *kind, enum room least)
{
    double seats = INFINITY;

    if (node_room_for(node, kind) < least)
        return 0;
    VECTOR_EACH (resource, &kind->asked) {
        if (kind->request[*resource] > 0)
            seats =
                lesser(seats, floor(node_room(node, *resource, least) / kind->request[*resource]));
    }
    return kind->share != NULL ? lesser(seats, shared_gpu_seats(node, kind, least)) : seats;
}

bool *seating_open_nodes(const struct seating *seating, const struct party *party)
{
    return fit_open_nodes(seating->joint->session, party->kind);
}

/* The plain reference of seating_seats(). */
static bool counts_enough_seats(const struct seating *seating, const struct party *party,
                                enum room least)
{
    struct session *session = seating->joint->session;
    const struct arena_mark mark = arena_mark(session->scratch);
    const bool *is_open = seating_open_nodes(seating, party);
    double seats = 0;

    VECTOR_EACH (node, &session->cluster->nodes)
        seats += is_open[node->index] ? node_seats(node, party->kind, least) : 0;
    arena_rewind(session->scratch, mark);
    return seats >= party->count;
}

/* Each open node with room has a seat at least, so it counts only until those that are left make up
 * the rest. Where they are few, they are mostly those that have just been freed. */
double seating_seats(const struct seating *seating, const struct party *party, enum room least)
{
    struct session *session = seating->joint->session;
    const struct judgements judgements = judgements_of(session, party->kind);
    size_t nodes_left = 0;
    double seats = 0;

    for (size_t room = least; room <= ROOM_IDLE; room++)
        nodes_left += judgements.open_counts[room];
    EACH_NODE_CHANGED_SINCE (index, session->cluster, 0) {
        const struct judgement *judgement = &judgements.by_node[index];

        if (nodes_left == 0 || seats + (double)nodes_left >= party->count)
            break;
        if (judgement->room >= least && !cause_is_incurable(judgement->verdict.cause)) {
            seats += node_seats(&session->cluster->nodes.items[index], party->kind, least);
            nodes_left--;
        }
    }
    return seats + (double)nodes_left;
}

bool seating_may_fit(const struct seating *seating, enum room least)
{
    const bool is_plain = seating->joint->session->skips_shortcuts;

    VECTOR_EACH (party, &seating->parties) {
        if (is_plain ? !counts_enough_seats(seating, party, least)
                     : seating_seats(seating, party, least) < party->count)
            return false;
    }
    return true;
}

void seating_list_pods(struct seating *seating)
{
    struct session *session = seating->joint->session;

    if (seating->pods.count > 0)
        return;
    VECTOR_EACH (party, &seating->parties) {
        struct pod_list *set = &seating->unit->sets[party->set];

        while (set->count < party->count)
            VECTOR_PUSH(session->arena, set, pattern_copy(session, set->items[0]));
        for (size_t i = 0; i < party->count; i++)
            VECTOR_PUSH(session->outer_scratch, &seating->pods, set->items[i]);
    }
    seating->nodes = ARENA_ARRAY(session->outer_scratch, struct node *, seating->pods.count);
}

void seating_put(const struct seating *seating, struct pod *pod, struct node *node, enum room least)
{
    struct session *session = seating->joint->session;

    if (pod->kind->share != NULL)
        gpus_assign(session->cluster, pod, node, gpus_choose(session, pod->kind, node, least));
    undo_move(&session->undo, pod, least == ROOM_IDLE ? POD_PLACED : POD_RESERVED, node);
}

/* Returns false if the shared GPUs that the pod was promised are not to be had. */
static bool put_again(const struct seating *seating, size_t at, enum room least)
{
    struct session *session = seating->joint->session;
    struct pod *pod = seating->pods.items[at];
    struct node *node = seating->nodes[at];

    if (seating->promises == NULL || pod->kind->share == NULL) {
        seating_put(seating, pod, node, least);
        return true;
    }

    struct gpu *const *gpus = gpus_as_promised(session, pod->kind, node, seating->promises[at]);
    if (gpus == NULL || (least == ROOM_IDLE && !gpus_are_idle(pod->kind, node, gpus)))
        return false;
    gpus_assign(session->cluster, pod, node, gpus);
    gpus_note_promise(pod, seating->promises[at], gpus);
    undo_move(&session->undo, pod, least == ROOM_IDLE ? POD_PLACED : POD_RESERVED, node);
    return true;
}

bool seating_repeat(struct seating *seating, enum room least)
{
    struct session *session = seating->joint->session;
    const size_t mark = undo_mark(&session->undo);

    for (size_t i = 0; i < seating->pods.count; i++) {
        struct pod *pod = seating->pods.items[i];
        struct node *node = seating->nodes[i];

        if (node == NULL || node_room_for(node, pod->kind) < least ||
            fit_test(session, pod, node) != CAUSE_NONE || !put_again(seating, i, least)) {
            undo_rollback(&session->undo, mark);
            return false;
        }
    }
    return true;
}

/* Each on the best node that is left. Returns how many it has seated. */
static size_t seat_by_score(const struct seating *seating, enum room least)
{
    for (size_t i = 0; i < seating->pods.count; i++) {
        struct pod *pod = seating->pods.items[i];
        struct node *node = fit_choose(seating->joint->session, pod, least);

        if (node == NULL)
            return i;
        seating_put(seating, pod, node, least);
    }
    return seating->pods.count;
}

/* Scores look at one pod at a time, and so can leave no room for a later one of another kind. */
static bool seat_by_trial(const struct seating *seating, enum room least, size_t at, int *steps)
{
    struct session *session = seating->joint->session;

    if (at == seating->pods.count)
        return true;

    struct pod *pod = seating->pods.items[at];
    const struct pod *twin = at > 0 && !seating->is_entangled ? seating->pods.items[at - 1] : NULL;
    const struct arena_mark inner = arena_mark(session->scratch);
    const struct option_list options = fit_all(session, pod, least, true);
    bool is_seated = false;

    for (size_t i = 0; i < options.count && !is_seated && *steps < BACKTRACKING_STEP_LIMIT; i++) {
        const size_t mark = undo_mark(&session->undo);

        /* Like pods need be tried in one order only. */
        if (twin != NULL && twin->kind == pod->kind &&
            options.items[i].node->index < twin->node->index)
            continue;
        ++*steps;
        seating_put(seating, pod, options.items[i].node, least);
        is_seated = seat_by_trial(seating, least, at + 1, steps);
        if (!is_seated)
            undo_rollback(&session->undo, mark);
    }
    arena_rewind(session->scratch, inner);
    return is_seated;
}

static bool seat_afresh(const struct seating *seating, enum room least)
{
    struct undo_log *undo = &seating->joint->session->undo;
    const size_t mark = undo_mark(undo);
    int steps = 0;

    if (seat_by_score(seating, least) == seating->pods.count)
        return true;
    undo_rollback(undo, mark);
    return !seating_is_plain(seating) && seating->pods.count > 1 &&
           seating->pods.count <= BACKTRACKING_POD_LIMIT &&
           seat_by_trial(seating, least, 0, &steps);
}

bool seating_try(struct seating *seating, enum room least)
{
    if (seating->pod_count > 1 && !seating_may_fit(seating, least))
        return false;
    seating_list_pods(seating);
    if (!seating_repeat(seating, least) && !seat_afresh(seating, least))
        return false;
    for (size_t i = 0; i < seating->pods.count; i++)
        seating->nodes[i] = seating->pods.items[i]->node;
    return true;
}

/* No node that pods are leaving allows fewer further pods than this. */
static double least_pod_headroom(struct joint *joint)
{
    const struct cluster *cluster = joint->session->cluster;
    const uint32_t pods = cluster->model->pods_resource;
    struct headroom *headroom = &joint->headroom;

    if (headroom->as_of == 0)
        headroom->pods = INFINITY;
    EACH_NODE_CHANGED_SINCE (index, cluster, headroom->as_of) {
        const struct node *node = &cluster->nodes.items[index];

        if (node->freeing[pods] > 0)
            headroom->pods = lesser(headroom->pods, node->allocatable[pods] - node->present[pods]);
    }
    headroom->as_of = cluster->node_clock;
    return headroom->pods;
}

void seating_look_ahead(const struct seating *seating)
{
    struct session *session = seating->joint->session;
    const uint32_t pods = session->model->pods_resource;

    if (seating->joint->leavers.count == 0)
        return;
    if (!session->skips_shortcuts && !seating->is_entangled &&
        (double)seating->pod_count <= least_pod_headroom(seating->joint))
        return;
    VECTOR_EACH (entry, &seating->joint->leavers) {
        struct pod *pod = *entry;
        const bool is_crowded =
            pod->node->present[pods] + (double)seating->pod_count > pod->node->allocatable[pods];

        if (pod->state == POD_LEAVING && (seating->is_entangled || is_crowded))
            undo_move(&session->undo, pod, POD_EVICTED, pod->node);
    }
}

bool seating_fits(struct seating *seating, enum room least)
{
    struct undo_log *undo = &seating->joint->session->undo;
    const size_t mark = undo_mark(undo);

    if (least == ROOM_FUTURE)
        seating_look_ahead(seating);

    const bool fits = seating_try(seating, least);
    undo_rollback(undo, mark);
    return fits;
}

pb_node_misfit *seating_misfit(struct seating *seating, size_t *seated)
{
    struct session *session = seating->joint->session;
    const size_t mark = undo_mark(&session->undo);
    pb_node_misfit *misfit = NULL;

    /* A copy at a time: there may be far more pods than could ever be made. */
    *seated = 0;
    seating_look_ahead(seating);
    VECTOR_EACH (party, &seating->parties) {
        struct pod_list *set = &seating->unit->sets[party->set];

        for (size_t i = 0; i < party->count && misfit == NULL; i++) {
            if (i == set->count)
                VECTOR_PUSH(session->arena, set, pattern_copy(session, set->items[0]));

            struct node *node = fit_choose(session, set->items[i], ROOM_FUTURE);
            if (node == NULL) {
                misfit = fit_misfit(session, set->items[i], ROOM_FUTURE);
            } else {
                seating_put(seating, set->items[i], node, ROOM_FUTURE);
                ++*seated;
            }
        }
    }
    undo_rollback(&session->undo, mark);
    return misfit;
}
