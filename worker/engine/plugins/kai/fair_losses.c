/* Whether a reclaim takes only from queues that have more than their due. */
#include <math.h>

#include "engine/plugins/kai/fair_shares.h"

/* The losses of all leaves below one queue that faces the claimant's. */
static struct loss loss_below(const struct loss_list *losses, const struct queue *branch,
                              const struct queue *claimant)
{
    struct loss sum = {branch};

    VECTOR_EACH (loss, losses) {
        if (queue_facing(loss->queue, claimant) != branch)
            continue;
        sum.total = cost_add(sum.total, 1, loss->total);
        if (loss->last_piece_number > sum.last_piece_number) {
            sum.last_piece = loss->last_piece;
            sum.last_piece_number = loss->last_piece_number;
        }
    }
    return sum;
}

/* What the claimant's side has left: it may lose pieces too, from other leaves below it. */
static struct cost left_to(const struct fair_shares *shares, const struct loss_list *losses,
                           const struct queue *side)
{
    struct cost left = allocated_to(shares, side);

    VECTOR_EACH (loss, losses) {
        for (const struct queue *above = loss->queue; above != NULL; above = above->parent) {
            if (above == side)
                left = cost_add(left, -1, loss->total);
        }
    }
    return left;
}

/* KAI asks this before each piece. The victims' side only ever has less, so the last piece decides;
 * and that may take it below its quota. */
static bool has_surplus(const struct fair_shares *shares, const struct queue *side,
                        struct cost need, const struct loss *loss)
{
    const struct standing *victims = standing_of(shares, loss->queue);
    const struct cost left = cost_add(allocated_to(shares, loss->queue), -1, loss->total);
    const struct cost before_last = cost_add(left, 1, loss->last_piece);
    const struct cost with_need = cost_add(allocated_to(shares, side), 1, need);

    return !cost_within(before_last, victims->entitlement) ||
           (cost_within(with_need, standing_of(shares, side)->deserved) &&
            !cost_within(before_last, victims->deserved));
}

static double saturation(double allocated, double fair_share)
{
    if (fair_share > 0)
        return allocated / fair_share;
    return allocated > 0 ? INFINITY : 0;
}

/* The claimant's side may pass its fair share only if it stays less saturated than the victims'. */
static bool keeps_rank(const struct fair_shares *shares, const struct queue *side,
                       struct cost side_left, struct cost need, const struct loss *loss)
{
    const struct cost left = cost_add(allocated_to(shares, loss->queue), -1, loss->total);

    for (size_t i = 0; i < COST_WIDTH; i++) {
        const double victims_share = standing_of(shares, loss->queue)->fair_share.of[i];
        const double ours =
            saturation(side_left.of[i] + need.of[i], standing_of(shares, side)->fair_share.of[i]);
        const double theirs = saturation(left.of[i], victims_share);
        const bool is_involved = need.of[i] > 0 || loss->total.of[i] > 0;

        if (is_involved && ours > 1 && victims_share > 0 &&
            shares->saturation_factor * ours >= theirs)
            return false;
    }
    return true;
}

bool fair_shares_allow_losses(const struct fair_shares *shares, const struct bid *claim,
                              const struct loss_list *losses)
{
    const struct queue *claimant = claim->job->queue;

    VECTOR_EACH (leaf, losses) {
        const struct queue *side = queue_facing(claimant, leaf->queue);
        const struct loss loss = loss_below(losses, queue_facing(leaf->queue, claimant), claimant);

        if (!has_surplus(shares, side, claim->cost, &loss) ||
            !keeps_rank(shares, side, left_to(shares, losses, side), claim->cost, &loss))
            return false;
    }
    return true;
}
