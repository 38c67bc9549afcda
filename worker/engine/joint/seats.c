#include "engine/joint/seats.h"

#include <math.h>

#include "engine/joint/tenants.h"

struct paper {
    double *room;    /* a vector for each node */
    uint64_t *as_of; /* by node: its count of changes when that was copied */
};

/* By moving pods */

/* Returns their sum. */
static double count_by_node(struct hunt *hunt, size_t party)
{
    struct session *session = hunt->joint->session;
    const struct pod_kind *kind = hunt->seating->parties.items[party].kind;
    struct seat_count *seats = &hunt->seats[party];
    double sum = 0;

    seats->on_node = ARENA_ARRAY(session->scratch, double, session->cluster->nodes.count);
    VECTOR_EACH (node, &session->cluster->nodes) {
        if (seats_are_open(seats, node->index))
            seats->on_node[node->index] = node_seats(node, kind, ROOM_FUTURE);
        sum += seats->on_node[node->index];
    }
    return sum;
}

static void recount(struct hunt *hunt, const struct unit *tenant)
{
    for (size_t i = 0; i < hunt->seating->parties.count; i++) {
        const struct party *party = &hunt->seating->parties.items[i];
        struct seat_count *seats = &hunt->seats[i];

        VECTOR_EACH (pod, &tenant->pods) {
            const struct node *node = (*pod)->node;
            if (!seats_are_open(seats, node->index))
                continue;

            seats->total -= seats->on_node[node->index];
            seats->on_node[node->index] = node_seats(node, party->kind, ROOM_FUTURE);
            seats->total += seats->on_node[node->index];
        }
    }
}

/* On paper */

static bool any_shares_gpus(const struct quarry_list *quarries)
{
    VECTOR_EACH (quarry, quarries) {
        if ((*quarry)->unit->shares_gpus)
            return true;
        VECTOR_EACH (dependent, &(*quarry)->dependents) {
            if ((*dependent)->shares_gpus)
                return true;
        }
    }
    return false;
}

static bool paper_will_do(const struct hunt *hunt)
{
    if (hunt->joint->session->skips_shortcuts || hunt->seating->parties.count == 0 ||
        !seating_is_plain(hunt->seating))
        return false;

    const struct pod_kind *kind = hunt->seating->parties.items[0].kind;
    return kind->share == NULL && !kind->best_effort && !any_shares_gpus(&hunt->quarries);
}

static struct paper *paper_new(const struct cluster *cluster)
{
    struct paper *paper = ARENA_NEW(cluster->arena, struct paper);

    paper->room = ARENA_ARRAY(cluster->arena, double, cluster->nodes.count * cluster->width);
    paper->as_of = ARENA_ARRAY(cluster->arena, uint64_t, cluster->nodes.count);
    return paper;
}

static double *room_on_paper(struct paper *paper, const struct cluster *cluster, uint32_t node)
{
    double *room = &paper->room[node * cluster->width];

    if (paper->as_of[node] != cluster->node_changes[node]) {
        paper->as_of[node] = cluster->node_changes[node];
        for (uint32_t i = 0; i < cluster->width; i++)
            room[i] = node_future(&cluster->nodes.items[node], i);
    }
    return room;
}

/* As node_seats(). */
static double seats_in(const double *room, const struct pod_kind *kind)
{
    double seats = INFINITY;

    VECTOR_EACH (resource, &kind->asked) {
        if (kind->request[*resource] > room[*resource])
            return 0;
        if (kind->request[*resource] > 0)
            seats = lesser(seats, room[*resource] / kind->request[*resource]);
    }
    return floor(seats);
}

static void free_on_paper(struct hunt *hunt, struct unit *tenant, double sign)
{
    const struct cluster *cluster = hunt->joint->session->cluster;
    const struct pod_kind *kind = hunt->seating->parties.items[0].kind;
    struct seat_count *seats = &hunt->seats[0];
    const struct footholds *footholds = tenant_footholds(hunt->joint, tenant);

    VECTOR_EACH (foothold, footholds) {
        if (!seats_are_open(seats, foothold->node))
            continue;

        const double *request = cluster->kinds.items[foothold->kind]->request;
        double *room = room_on_paper(hunt->joint->paper, cluster, foothold->node);
        const double had = seats_in(room, kind);

        VECTOR_EACH (resource, &kind->asked)
            room[*resource] += sign * request[*resource];
        seats->total += seats_in(room, kind) - had;
    }
}

/* Either way */

void seats_count(struct hunt *hunt)
{
    const struct seating *seating = hunt->seating;
    struct session *session = hunt->joint->session;

    hunt->seats = ARENA_ARRAY(session->scratch, struct seat_count, seating->parties.count);
    for (size_t i = 0; i < seating->parties.count; i++) {
        const struct party *party = &seating->parties.items[i];
        struct seat_count *seats = &hunt->seats[i];

        if (seating_is_plain(seating) && !session->skips_shortcuts) {
            seats->total = seating_seats(seating, party, ROOM_FUTURE);
            seats->judgements = judgements_of(session, party->kind).by_node;
        } else {
            seats->is_open = seating_open_nodes(seating, party);
            seats->total = count_by_node(hunt, i);
        }
    }
}

void seats_prepare(struct hunt *hunt)
{
    hunt->is_on_paper = paper_will_do(hunt);
    if (hunt->is_on_paper && hunt->joint->paper == NULL)
        hunt->joint->paper = paper_new(hunt->joint->session->cluster);
    for (size_t i = 0; i < hunt->seating->parties.count && !hunt->is_on_paper; i++) {
        if (hunt->seats[i].on_node == NULL)
            count_by_node(hunt, i);
    }
}

double seats_on(const struct hunt *hunt, size_t party, uint32_t node)
{
    if (!hunt->is_on_paper)
        return hunt->seats[party].on_node[node];
    return seats_in(room_on_paper(hunt->joint->paper, hunt->joint->session->cluster, node),
                    hunt->seating->parties.items[party].kind);
}

void seats_vacate(struct hunt *hunt, struct unit *tenant)
{
    if (hunt->is_on_paper) {
        tenant_seize_but_pods(hunt->joint, tenant);
        free_on_paper(hunt, tenant, 1);
    } else {
        tenant_seize(hunt->joint, tenant);
        recount(hunt, tenant);
    }
}

void seats_refill(struct hunt *hunt, struct unit *tenant)
{
    if (hunt->is_on_paper) {
        tenant_put_back_but_pods(hunt->joint, tenant);
        free_on_paper(hunt, tenant, -1);
    } else {
        tenant_put_back(hunt->joint, tenant);
        recount(hunt, tenant);
    }
}
