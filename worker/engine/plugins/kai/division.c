#include "engine/plugins/kai/division.h"

#include <math.h>
#include <stdbool.h>

static double want_of(const struct stake *stake)
{
    return stake->limit < 0 ? stake->request : fmin(stake->request, stake->limit);
}

static bool is_hungry(const struct stake *stake)
{
    return stake->fair_share < want_of(stake);
}

static double pull_of(const struct stake *stake, double weights, double k)
{
    const double part = stake->weight / weights;

    return fmax(0, part + k * (part - stake->past_usage));
}

/* Offers what is left to the hungry, by weight. Returns whether some needed less than their offer.
 */
static bool offer_round(const struct stake_list *peers, double k, double *left)
{
    const double pot = *left;
    double weights = 0;
    double pulls = 0;
    bool has_leftovers = false;

    VECTOR_EACH (stake, peers)
        weights += is_hungry(*stake) ? (*stake)->weight : 0;
    if (weights == 0)
        return false;
    VECTOR_EACH (stake, peers)
        pulls += is_hungry(*stake) ? pull_of(*stake, weights, k) : 0;
    if (pulls == 0 || !isfinite(pulls))
        return false;

    VECTOR_EACH (entry, peers) {
        struct stake *stake = *entry;
        if (!is_hungry(stake) || stake->weight == 0)
            continue;

        /* The order of these operations decides what is rounded down. */
        const double offer = pot * (pull_of(stake, weights, k) / pulls);
        const double missing = want_of(stake) - stake->fair_share;

        if (missing <= offer) {
            stake->fair_share = want_of(stake);
            stake->remainder = 0;
            *left -= missing;
            has_leftovers |= missing < offer;
        } else {
            stake->fair_share += floor(offer);
            stake->remainder = offer > floor(offer) ? offer - floor(offer) : stake->remainder;
            *left -= floor(offer);
        }
    }
    return has_leftovers;
}

static int compare_priorities(const void *left, const void *right, void *unused)
{
    const struct stake *a = *(struct stake *const *)left;
    const struct stake *b = *(struct stake *const *)right;

    (void)unused;
    return a->priority != b->priority ? COMPARE(b->priority, a->priority)
                                      : COMPARE(a->position, b->position);
}

static void offer_by_priority(struct stake_list *siblings, double k, double *left)
{
    VECTOR_SORT(siblings, compare_priorities, NULL);
    for (size_t first = 0; first < siblings->count;) {
        struct stake_list peers = {&siblings->items[first]};
        bool goes_on = true;

        while (first < siblings->count &&
               siblings->items[first]->priority == peers.items[0]->priority) {
            peers.count++;
            first++;
        }
        while (goes_on && *left > 0)
            goes_on = offer_round(&peers, k, left);
    }
}

static int compare_remainders(const void *left, const void *right, void *unused)
{
    const struct stake *a = *(struct stake *const *)left;
    const struct stake *b = *(struct stake *const *)right;

    if (a->priority == b->priority && a->remainder != b->remainder)
        return COMPARE(b->remainder, a->remainder);
    if (a->priority == b->priority && a->created_ms != b->created_ms)
        return COMPARE(a->created_ms, b->created_ms);
    return compare_priorities(left, right, unused);
}

/* As in KAI, this may give a queue up to a unit more than it wants. */
static void hand_out_remainders(struct stake_list *siblings, double left)
{
    VECTOR_SORT(siblings, compare_remainders, NULL);
    VECTOR_EACH (stake, siblings) {
        if ((*stake)->remainder > 0 && left > 0) {
            (*stake)->fair_share += fmin(1, left);
            left -= fmin(1, left);
        }
    }
}

void divide_among(struct stake_list *siblings, double total, double k)
{
    double left = total;

    /* Quotas are not scaled down if they add up to more than the total. */
    for (size_t i = 0; i < siblings->count; i++) {
        struct stake *stake = siblings->items[i];

        stake->position = i;
        stake->remainder = 0;
        stake->fair_share = fmin(stake->quota < 0 ? total : stake->quota, want_of(stake));
        left -= stake->fair_share;
    }
    offer_by_priority(siblings, k, &left);
    hand_out_remainders(siblings, left);
    VECTOR_EACH (stake, siblings)
        divide_among(&(*stake)->children, (*stake)->fair_share, k);
}
