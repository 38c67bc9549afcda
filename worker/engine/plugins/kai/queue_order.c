/* Which of two sibling queues goes first. */
#include <math.h>

#include "engine/plugins/kai/fair_shares.h"
#include "engine/turns/jobs_order.h"

struct contender {
    const struct standing *standing;
    int32_t priority;
    struct cost allocated;
    struct cost with_need;
    struct cost afterwards; /* with the need, and without what is gone */
};

static struct contender contender_of(const struct fair_shares *shares,
                                     const struct branch_view *view)
{
    const struct cost allocated = allocated_to(shares, view->queue);
    const struct cost with_need = cost_add(allocated, 1, view->need);

    return (struct contender){standing_of(shares, view->queue), view->queue->spec->terms->priority,
                              allocated, with_need, cost_add(with_need, -1, view->gone)};
}

static bool is_over_in_all(const struct contender *queue)
{
    for (size_t i = 0; i < COST_WIDTH; i++) {
        if (queue->allocated.of[i] <= queue->standing->fair_share.of[i])
            return false;
    }
    return true;
}

static bool exceeds_quota(const struct contender *queue)
{
    return !cost_within(queue->with_need, queue->standing->deserved);
}

static bool uses_unentitled(const struct contender *queue)
{
    for (size_t i = 0; i < COST_WIDTH; i++) {
        if (queue->standing->entitlement.of[i] == 0 && queue->with_need.of[i] > 0)
            return true;
    }
    return false;
}

static double dominant_share(const struct fair_shares *shares, const struct contender *queue,
                             struct cost amount)
{
    /* Of what a queue is not entitled to, KAI counts a thousand for each GPU, byte or thousandth of
     * a core. */
    static const double penalties[COST_WIDTH] = {1000.0 / WHOLE_GPU, 1000, 1000};
    double largest = 0;

    for (size_t i = 0; i < COST_WIDTH; i++) {
        const double entitled = queue->standing->entitlement.of[i];
        const double whole = isinf(entitled) ? shares->total.of[i] : entitled;

        largest = greater(largest, whole > 0 ? amount.of[i] / whole : penalties[i] * amount.of[i]);
    }
    return largest;
}

static int compare_shares(double a, double b)
{
    return COMPARE(a, b);
}

int fair_shares_order(void *state, const void *left, const void *right)
{
    const struct fair_shares *shares = state;
    const struct contender a = contender_of(shares, left);
    const struct contender b = contender_of(shares, right);
    int order = is_over_in_all(&a) - is_over_in_all(&b);

    if (order == 0)
        order = exceeds_quota(&a) - exceeds_quota(&b);
    if (order == 0)
        order = COMPARE(b.priority, a.priority);
    if (order == 0)
        order = uses_unentitled(&a) - uses_unentitled(&b);
    if (order == 0)
        order = compare_shares(dominant_share(shares, &a, a.afterwards),
                               dominant_share(shares, &b, b.afterwards));
    if (order == 0)
        order = compare_shares(dominant_share(shares, &a, a.allocated),
                               dominant_share(shares, &b, b.allocated));
    if (order == 0)
        order = cost_within(b.standing->entitlement, a.standing->entitlement) -
                cost_within(a.standing->entitlement, b.standing->entitlement);
    return order;
}
