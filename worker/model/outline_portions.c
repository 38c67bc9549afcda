/* Divides one resource down an outline. In the other systems a parent's quota includes its
 * children's, and its limit binds them all. A cohort has no such hold on its children's own quota,
 * so where they ask for more than a limit above them, each gets less. */
#include "model/outline.h"

#include "base/error.h"

struct sums {
    __int128 firm;
    __int128 wanted;
};

static struct sums sums_below(const struct branch *branch)
{
    struct sums sums = {0};

    VECTOR_EACH (child, &branch->children) {
        sums.firm += (*child)->portion.firm;
        sums.wanted += (*child)->portion.wanted;
    }
    return sums;
}

static int64_t clamped(int64_t least, __int128 sum, int64_t most)
{
    return amount_min(amount_max(least, sum < most ? (int64_t)sum : most), most);
}

static void gather_wants(struct branch *branch, int64_t total)
{
    const struct stake *stake = &branch->stake;
    const struct sums below = sums_below(branch);
    const int64_t firm = amount_max(stake->deserved, stake->guarantee);
    const bool wants_all = stake->entitlement == ENTITLED_TO_ALL || branch->parent == NULL;

    branch->portion = (struct portion){
        .firm = clamped(firm, below.firm, stake->limit),
        .wanted = clamped(amount_max(firm, wants_all ? total : 0), below.wanted, stake->limit),
        .is_flexible = stake->entitlement == ENTITLED_BY_WEIGHT,
    };
}

/* Firm wants are met first. Whichever kind falls short does so in proportion. */
static void ration(const struct branch *parent)
{
    const struct sums sums = sums_below(parent);
    const __int128 room = parent->portion.amount;

    BERTH_ASSERT(room >= 0);
    VECTOR_EACH (child, &parent->children) {
        struct portion *own = &(*child)->portion;

        if (sums.wanted <= room)
            own->amount = own->wanted;
        else if (sums.firm <= room)
            own->amount = own->firm + (int64_t)((own->wanted - own->firm) * (room - sums.firm) /
                                                (sums.wanted - sums.firm));
        else
            own->amount = (int64_t)(own->firm * room / sums.firm);
    }
}

/* What the flexible children have to divide, and their weights. */
struct pot {
    int64_t amount;
    double claims;
};

static struct pot pot_of(const struct branch *parent)
{
    struct pot pot = {parent->portion.amount};

    VECTOR_EACH (child, &parent->children) {
        if ((*child)->portion.is_flexible)
            pot.claims += (*child)->claim;
        else
            pot.amount -= (*child)->portion.amount;
    }
    return pot;
}

static int64_t part_of(struct pot pot, const struct branch *branch)
{
    return branch->claim > 0 ? amount_floor((double)pot.amount * branch->claim / pot.claims) : 0;
}

/* A child that has more than its part already keeps that, and the others divide the rest. */
static void divide_by_weight(const struct branch *parent)
{
    struct pot pot;

    for (bool is_settled = false; !is_settled;) {
        is_settled = true;
        pot = pot_of(parent);
        VECTOR_EACH (child, &parent->children) {
            struct portion *own = &(*child)->portion;

            if (own->is_flexible && own->amount > part_of(pot, *child))
                own->is_flexible = is_settled = false;
        }
    }
    VECTOR_EACH (child, &parent->children) {
        if ((*child)->portion.is_flexible)
            (*child)->portion.amount = amount_min(part_of(pot, *child), (*child)->stake.limit);
    }
}

void outline_divide(struct outline *outline, int64_t total)
{
    struct branch *root = outline->branches.items[0];

    for (size_t i = outline->branches.count; i-- > 0;)
        gather_wants(outline->branches.items[i], total);
    root->portion.amount = root->portion.wanted;
    VECTOR_EACH (branch, &outline->branches) {
        ration(*branch);
        if ((*branch)->portion.amount < PRACTICALLY_UNBOUNDED) /* a part of that means nothing */
            divide_by_weight(*branch);
    }
}
