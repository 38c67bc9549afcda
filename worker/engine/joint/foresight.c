/* Making a reservation: where, and by when, a gang will fit. */
#include <math.h>

#include "engine/admission/demand.h"
#include "engine/joint/hunt.h"
#include "engine/joint/options.h"
#include "engine/joint/reservations.h"
#include "engine/joint/tenants.h"
#include "engine/placement/fit.h"

struct foresight {
    struct joint *joint;
    struct seating seating;
    struct unit_list seized;
    double **idle; /* by node: its future room without the work that the gang can evict */
};

static void seize(struct foresight *foresight, struct unit *unit)
{
    if (unit_is_tenant(unit) && !unit->is_seized) {
        tenant_seize(foresight->joint, unit);
        VECTOR_PUSH(foresight->joint->session->outer_scratch, &foresight->seized, unit);
    }
}

static void seize_all(struct foresight *foresight)
{
    for (size_t i = 0; i < foresight->joint->session->model->queues.count; i++) {
        VECTOR_EACH (unit, &foresight->joint->tenants[i])
            seize(foresight, *unit);
    }
}

static void put_back_all(struct foresight *foresight)
{
    while (foresight->seized.count > 0)
        tenant_put_back(foresight->joint, foresight->seized.items[--foresight->seized.count]);
}

static bool would_fit(struct foresight *foresight)
{
    struct seating *seating = &foresight->seating;

    return quota_first_short(seating->unit->workload->queue, &seating->option->usage) == NULL &&
           seating_fits(seating, ROOM_FUTURE);
}

static bool is_allowed(const struct unit *unit, const struct assignment *option)
{
    VECTOR_EACH (entry, &option->usage) {
        if (unit->part->never_borrows &&
            entry->amount > unit->workload->queue->quotas[entry->cell].total)
            return false;
    }
    return true;
}

/* It mostly fits long before all are gone, so it is tried each time that twice as many are. */
static bool fits_without_tenants(struct foresight *foresight)
{
    struct joint *joint = foresight->joint;
    const bool tries_early =
        seating_only_needs_room(&foresight->seating) && !joint->session->skips_shortcuts;
    size_t next_try = foresight->seized.count;

    for (size_t i = 0; i < joint->session->model->queues.count; i++) {
        VECTOR_EACH (unit, &joint->tenants[i]) {
            if (tries_early && foresight->seized.count == next_try) {
                if (seating_fits(&foresight->seating, ROOM_FUTURE))
                    return true;
                next_try = 2 * next_try + 1;
            }
            seize(foresight, *unit);
        }
    }
    return seating_fits(&foresight->seating, ROOM_FUTURE);
}

/* The first, at the unit's smallest size, that has nodes once all tenants are gone; or NULL. */
static const struct assignment *first_possible_option(struct joint *joint, struct unit *unit)
{
    const struct options options = options_of(joint, unit, demand_slack(unit->workload), false);
    struct foresight foresight = {joint};
    const struct assignment *found = NULL;

    for (size_t i = 0; i < options.count && found == NULL; i++) {
        foresight.seating = seating_of(joint, unit, &options.items[i]);
        if (is_allowed(unit, &options.items[i]) &&
            (unit->sets == NULL || fits_without_tenants(&foresight)))
            found = &options.items[i];
    }
    put_back_all(&foresight);
    unit->kindred->has_been_sized = true;
    unit->kindred->setback.can_never_fit = found == NULL;
    return found;
}

bool unit_can_ever_fit(struct joint *joint, struct unit *unit)
{
    if (!unit->kindred->has_been_sized) {
        reservations_bind(joint, NULL, NULL);
        first_possible_option(joint, unit);
    }
    return !unit->kindred->setback.can_never_fit;
}

/* 0 if it declares no run time. */
static int64_t end_of(const struct joint *joint, const struct unit *unit)
{
    const int64_t now_ms = joint->session->model->now_ms;
    const bool has_begun = unit->state == UNIT_RUNNING && unit->workload->started_ms != 0;

    if (unit->part->max_run_ms <= 0)
        return 0;
    return amount_max(now_ms, amount_add(has_begun ? unit->workload->started_ms : now_ms,
                                         unit->part->max_run_ms));
}

static int compare_ends(const void *left, const void *right, void *joint)
{
    const struct unit *a = *(struct unit *const *)left;
    const struct unit *b = *(struct unit *const *)right;
    const int order = COMPARE(end_of(joint, a), end_of(joint, b));

    return order != 0 ? order : strcmp(a->workload->key, b->workload->key);
}

/* Takes out the work that the gang could evict, and lists the rest of what declares its end. */
static struct unit_list sort_tenants(struct foresight *foresight)
{
    struct joint *joint = foresight->joint;
    struct unit_list evictable = {0};
    struct unit_list ending = {0};

    for (size_t i = 0; i < joint->session->model->queues.count; i++) {
        VECTOR_EACH (entry, &joint->tenants[i]) {
            struct unit *unit = *entry;

            if (!unit_is_tenant(unit))
                continue;
            if (ask_could_evict(joint, foresight->seating.unit, &foresight->seating.option->usage,
                                unit, NULL, true))
                VECTOR_PUSH(joint->session->scratch, &evictable, unit);
            else if (end_of(joint, unit) != 0)
                VECTOR_PUSH(joint->session->scratch, &ending, unit);
        }
    }
    VECTOR_EACH (unit, &evictable)
        seize(foresight, *unit);
    VECTOR_SORT(&ending, compare_ends, joint);
    return ending;
}

/* Leaves exactly the first `count` of them seized, beside the `base` others. */
static void seize_first(struct foresight *foresight, const struct unit_list *ending, size_t base,
                        size_t count)
{
    while (foresight->seized.count > base + count)
        tenant_put_back(foresight->joint, foresight->seized.items[--foresight->seized.count]);
    while (foresight->seized.count < base + count)
        seize(foresight, ending->items[foresight->seized.count - base]);
}

/* The earliest time at which the gang fits, by the run times that are declared; or 0. It leaves out
 * what has ended by then. */
static int64_t find_start(struct foresight *foresight, const struct unit_list *ending)
{
    const size_t base = foresight->seized.count;
    size_t low = 0;
    size_t high = ending->count + 1;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        seize_first(foresight, ending, base, middle);
        if (would_fit(foresight))
            high = middle;
        else
            low = middle + 1;
    }
    if (low > ending->count)
        return 0;
    seize_first(foresight, ending, base, low);
    return low > 0 ? end_of(foresight->joint, ending->items[low - 1])
                   : foresight->joint->session->model->now_ms;
}

static void note_idle_room(struct foresight *foresight)
{
    struct session *session = foresight->joint->session;
    const struct cluster *cluster = session->cluster;

    foresight->idle = ARENA_ARRAY(session->scratch, double *, cluster->nodes.count);
    VECTOR_EACH (node, &cluster->nodes) {
        foresight->idle[node->index] = vector_new(cluster, session->scratch);
        for (uint32_t i = 0; i < cluster->width; i++)
            foresight->idle[node->index][i] = node_future(node, i);
    }
}

static double request_on(const struct node *node, const struct pod_kind *kind, uint32_t resource)
{
    if (kind->share == NULL || resource != node->gpu_resource)
        return kind->request[resource];
    return (double)(kind->share->gpu_count * gpu_part(kind, node)) / (double)node->gpu_size;
}

/* The parts of the pod's requests that have yet to come free there, added up. */
static double lack_on(const struct foresight *foresight, const struct node *node,
                      const struct pod_kind *kind)
{
    double lack = 0;

    for (uint32_t i = 0; i < foresight->joint->session->cluster->width; i++) {
        const double request = request_on(node, kind, i);

        if (request > 0)
            lack += at_least_zero(request - foresight->idle[node->index][i]) / request;
    }
    return lack;
}

/* Each pod goes where least has to end. Reserved nodes only drain, so the choice is a steady one.
 */
static bool seat_where_least_is_lacking(struct foresight *foresight)
{
    struct session *session = foresight->joint->session;
    struct seating *seating = &foresight->seating;

    for (size_t at = 0; at < seating->pods.count; at++) {
        struct pod *pod = seating->pods.items[at];
        const struct arena_mark mark = arena_mark(session->scratch);
        const struct option_list options = fit_all(session, pod, ROOM_FUTURE, false);
        struct node *best = NULL;
        double least = INFINITY;
        double best_score = 0;

        VECTOR_EACH (option, &options) {
            const double lack = lack_on(foresight, option->node, pod->kind);

            if (lack < least || (lack == least && option->score > best_score)) {
                best = option->node;
                best_score = option->score;
                least = lack;
            }
        }
        arena_rewind(session->scratch, mark);
        if (best == NULL)
            return false;
        seating_put(seating, pod, best, ROOM_FUTURE);
        seating->nodes[at] = best;
        for (uint32_t i = 0; i < session->cluster->width; i++)
            foresight->idle[best->index][i] -= request_on(best, pod->kind, i);
    }
    return true;
}

/* Sets the seating's nodes, and returns whether it could. */
static bool choose_nodes(struct foresight *foresight)
{
    struct undo_log *undo = &foresight->joint->session->undo;
    const size_t mark = undo_mark(undo);

    seating_list_pods(&foresight->seating);
    seating_look_ahead(&foresight->seating);

    const bool has_chosen = seat_where_least_is_lacking(foresight);
    undo_rollback(undo, mark);
    return has_chosen || seating_fits(&foresight->seating, ROOM_FUTURE);
}

static void trim_to_free_room(struct session *session, struct node_claim *claim)
{
    const struct node *node = claim->node;

    for (uint32_t i = 0; i < session->cluster->width; i++) {
        const double needed = ceil(claim->amounts[i]);

        claim->amounts[i] = lesser(needed, at_least_zero(node_future(node, i)));
        if (i != node->gpu_resource || claim->amounts[i] == needed)
            continue;
        VECTOR_EACH (gpu, &node->shared_gpus) {
            if (!(*gpu)->is_private)
                VECTOR_PUSH(session->arena, &claim->closed_gpus, *gpu);
        }
    }
}

static void claim_nodes(const struct seating *seating, struct reservation *reservation)
{
    struct session *session = seating->joint->session;
    const struct cluster *cluster = session->cluster;
    double **needs = ARENA_ARRAY(session->scratch, double *, cluster->nodes.count);

    for (size_t at = 0; at < seating->pods.count; at++) {
        struct node *node = seating->nodes[at];

        if (needs[node->index] == NULL) {
            needs[node->index] = vector_new(cluster, session->arena);
            VECTOR_PUSH(session->arena, &reservation->nodes,
                        (struct node_claim){node, needs[node->index]});
        }
        for (uint32_t i = 0; i < cluster->width; i++)
            needs[node->index][i] += request_on(node, seating->pods.items[at]->kind, i);
    }
    VECTOR_EACH (claim, &reservation->nodes)
        trim_to_free_room(session, claim);
}

static void claim_quota(struct joint *joint, struct reservation *reservation)
{
    const struct queue *queue = reservation->gang->workload->queue;

    reservation->quota = usage_copy(joint->session->arena, &reservation->option->usage);
    VECTOR_EACH (entry, &reservation->quota)
        entry->amount = amount_min(entry->amount, reservations_leave(joint, queue, entry->cell));
}

bool reservation_make(struct joint *joint, struct unit *gang)
{
    struct session *session = joint->session;

    if (gang->kindred->setback.can_never_fit)
        return false;
    reservations_bind(joint, NULL, NULL);

    const struct assignment *option = first_possible_option(joint, gang);
    if (option == NULL)
        return false;

    struct reservation *reservation = ARENA_NEW(session->arena, struct reservation);
    reservation->gang = gang;
    reservation->option =
        &plan_copy(session->arena, &(struct plan){gang->workload, *option})->assignment;
    reservations_bind(joint, gang, &option->usage);

    struct foresight foresight = {joint, seating_of(joint, gang, option)};
    const struct unit_list ending = sort_tenants(&foresight);
    const bool has_quota = quota_first_short(gang->workload->queue, &option->usage) == NULL;
    bool has_nodes = false;

    if (gang->sets != NULL)
        note_idle_room(&foresight);
    reservation->start_ms = find_start(&foresight, &ending);

    /* While it waits for quota with no end in sight, idle nodes would be of no use to it. */
    if (gang->sets != NULL && (has_quota || reservation->start_ms != 0)) {
        if (reservation->start_ms == 0)
            seize_all(&foresight);
        has_nodes = choose_nodes(&foresight);
    }
    put_back_all(&foresight);

    if (has_nodes)
        claim_nodes(&foresight.seating, reservation);
    claim_quota(joint, reservation);
    gang->reservation = reservation;
    VECTOR_PUSH(session->arena, &joint->reservations, reservation);
    return true;
}
