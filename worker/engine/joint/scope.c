#include "engine/joint/scope.h"

#include "base/heap.h"
#include "engine/joint/seats.h"
#include "engine/joint/tenants.h"

/* A node on which the attempt has quarries. */
struct site {
    uint32_t node;
    struct quarry_list quarries; /* the cheapest first */

    /* While a party's first offers are made. */
    double seats;
    bool lacks_offer;
};

/* Numbered as in the joint's roll of nodes. Those with the same cheapest quarry are together. */
struct sites {
    VECTOR_OF(struct site);
};

/* What one node's cheapest victims cost for each seat that they free. */
struct offer {
    const struct site *site;
    double per_seat[4];
};

bool scope_take(const struct scope *scope, struct quarry *quarry)
{
    struct hunt *hunt = scope->hunt;

    if (quarry->toll.top_priority > scope->top_priority ||
        (quarry->needs_nominal && !scope->takes_conditions) || !hunt_take(hunt, quarry))
        return false;
    if (!scope->keeps_budgets || hunt->overdraft == 0)
        return true;
    hunt_spare(hunt, quarry);
    return false;
}

/* Takes victims on the node until the party has more seats. If it gets none, it takes nobody. */
static bool free_a_seat(const struct scope *scope, size_t party, const struct site *site)
{
    struct hunt *hunt = scope->hunt;
    const size_t before = hunt->taken.count;
    const double had = seats_on(hunt, party, site->node);

    for (size_t i = 0; i < site->quarries.count && seats_on(hunt, party, site->node) == had; i++)
        scope_take(scope, site->quarries.items[i]);
    if (seats_on(hunt, party, site->node) == had) {
        hunt_spare_from(hunt, before);
        return false;
    }

    /* The last was needed. One that is taken again goes to the end, past those still to be seen. */
    for (size_t at = hunt->taken.count - 1; at-- > before;) {
        struct quarry *quarry = hunt->taken.items[at];
        if (hunt_goes_with_another(hunt, quarry))
            continue;

        hunt_spare(hunt, quarry);
        if (seats_on(hunt, party, site->node) == had)
            hunt_take_regardless(hunt, quarry);
    }
    return true;
}

/* How things stand before the victims of an offer are taken. */
struct baseline {
    size_t taken;
    int64_t overdraft;
    double seats;
};

static struct baseline baseline_of(const struct hunt *hunt, size_t party)
{
    return (struct baseline){hunt->taken.count, hunt->overdraft, hunt->seats[party].total};
}

static struct offer offer_since(struct baseline baseline, const struct hunt *hunt, size_t party,
                                double wanted, const struct site *site)
{
    const double gain = lesser(hunt->seats[party].total, wanted) - baseline.seats;
    struct offer offer = {site, {(double)(hunt->overdraft - baseline.overdraft) / gain}};

    for (size_t i = baseline.taken; i < hunt->taken.count; i++) {
        const struct toll *toll = &hunt->taken.items[i]->toll;

        offer.per_seat[1] += (double)toll->gpu_work / gain;
        offer.per_seat[2] += (double)toll->cpu_work / gain;
        offer.per_seat[3] += (double)toll->evicted / gain;
    }
    return offer;
}

static bool make_offer(const struct scope *scope, size_t party, double wanted, struct offer *offer)
{
    struct hunt *hunt = scope->hunt;
    const struct baseline baseline = baseline_of(hunt, party);

    if (!free_a_seat(scope, party, offer->site))
        return false;
    *offer = offer_since(baseline, hunt, party, wanted, offer->site);
    hunt_spare_from(hunt, baseline.taken);
    return true;
}

/* All sites on which the quarry is the cheapest, and frees a seat alone, have the same offer. So
 * one trial serves them all, and counts for the steps that each would take. */
static void make_like_offers(const struct scope *scope, const struct sites *sites, size_t party,
                             double wanted, struct quarry *quarry, struct heap *offers)
{
    struct hunt *hunt = scope->hunt;
    struct joint *joint = hunt->joint;
    const struct baseline baseline = baseline_of(hunt, party);
    const int64_t steps = joint->search_steps;
    const size_t before = offers->count;

    if (scope_take(scope, quarry)) {
        struct offer offer = offer_since(baseline, hunt, party, wanted, NULL);
        const struct footholds *footholds = tenant_footholds(joint, quarry->unit);

        VECTOR_EACH (foothold, footholds) {
            const uint32_t node = foothold->node;
            struct site *site = &sites->items[joint->nodes.numbers[node]];
            if (!site->lacks_offer || site->quarries.items[0] != quarry ||
                seats_on(hunt, party, node) == site->seats)
                continue;

            site->lacks_offer = false;
            offer.site = site;
            heap_push(offers, arena_copy(offers->arena, &offer, sizeof offer));
        }
        hunt_spare(hunt, quarry);
    }
    joint->search_steps = steps + (joint->search_steps - steps) * (int64_t)(offers->count - before);
}

static void make_first_offers(const struct scope *scope, const struct sites *sites, size_t party,
                              double wanted, struct heap *offers)
{
    struct hunt *hunt = scope->hunt;
    const struct quarry *tried = NULL;

    VECTOR_EACH (site, sites) {
        site->lacks_offer = seats_are_open(&hunt->seats[party], site->node);
        site->seats = site->lacks_offer ? seats_on(hunt, party, site->node) : 0;
    }
    VECTOR_EACH (site, sites) {
        struct offer offer = {site};

        if (site->lacks_offer && site->quarries.items[0] != tried &&
            !hunt->joint->session->skips_shortcuts) {
            tried = site->quarries.items[0];
            make_like_offers(scope, sites, party, wanted, site->quarries.items[0], offers);
        }
        if (site->lacks_offer && make_offer(scope, party, wanted, &offer))
            heap_push(offers, arena_copy(offers->arena, &offer, sizeof offer));
    }
}

static int compare_offers(const void *left, const void *right, void *unused)
{
    const struct offer *a = left;
    const struct offer *b = right;

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(a->per_seat); i++) {
        if (a->per_seat[i] != b->per_seat[i])
            return COMPARE(a->per_seat[i], b->per_seat[i]);
    }
    return COMPARE(a->site->node, b->site->node);
}

/* Offers go stale as victims are taken, so the best is made again before it is accepted. */
static bool free_seats(const struct scope *scope, const struct sites *sites, size_t party,
                       double wanted)
{
    struct hunt *hunt = scope->hunt;
    struct heap offers = {hunt->joint->session->scratch, compare_offers};
    struct offer *best;

    if (hunt->seats[party].total < wanted)
        make_first_offers(scope, sites, party, wanted, &offers);
    while (hunt->seats[party].total < wanted && !hunt_is_out_of_steps(hunt) &&
           (best = heap_pop(&offers)) != NULL) {
        if (!make_offer(scope, party, wanted, best))
            continue;
        if (offers.count == 0 || compare_offers(best, offers.items[0], NULL) <= 0)
            free_a_seat(scope, party, best->site);
        heap_push(&offers, best);
    }
    return hunt->seats[party].total >= wanted;
}

static void add_to_sites(struct joint *joint, struct sites *sites, struct quarry *quarry,
                         struct unit *unit)
{
    struct session *session = joint->session;
    const struct footholds *footholds = tenant_footholds(joint, unit);

    VECTOR_EACH (foothold, footholds) {
        const uint32_t number = node_roll_add(&joint->nodes, foothold->node);

        if (number == sites->count)
            VECTOR_PUSH(session->scratch, sites, (struct site){foothold->node});
        BERTH_ASSERT(number < sites->count);

        struct quarry_list *list = &sites->items[number].quarries;
        if (list->count == 0 || list->items[list->count - 1] != quarry)
            VECTOR_PUSH(session->scratch, list, quarry);
    }
}

static struct sites list_sites(const struct scope *scope)
{
    struct joint *joint = scope->hunt->joint;
    struct sites sites = {0};

    node_roll_clear(&joint->nodes, joint->session->cluster);
    VECTOR_EACH (quarry, &scope->hunt->quarries) {
        if ((*quarry)->toll.top_priority > scope->top_priority)
            continue;
        add_to_sites(joint, &sites, *quarry, (*quarry)->unit);
        VECTOR_EACH (dependent, &(*quarry)->dependents)
            add_to_sites(joint, &sites, *quarry, *dependent);
    }
    return sites;
}

/* Pods of several kinds may count the same room, and other pods can be in the way without taking
 * any. So where enough seats are not enough, it frees ever more, and at last all that it may. */
bool scope_free_nodes(const struct scope *scope)
{
    struct hunt *hunt = scope->hunt;
    const struct seating *seating = hunt->seating;
    const struct sites sites = list_sites(scope);
    bool has_more = true;

    for (size_t spare = 0; has_more && spare <= 4 * seating->pod_count; spare = 2 * spare + 1) {
        has_more = false;
        for (size_t party = 0; party < seating->parties.count; party++)
            has_more |= free_seats(scope, &sites, party,
                                   (double)(seating->parties.items[party].count + spare));
        if (hunt_has_nodes(hunt))
            return true;
        if (seating_is_plain(seating) || hunt_is_out_of_steps(hunt))
            return false;
    }
    VECTOR_EACH (quarry, &hunt->quarries)
        scope_take(scope, *quarry);
    return hunt_has_nodes(hunt);
}
