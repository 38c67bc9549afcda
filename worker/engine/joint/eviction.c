#include "engine/joint/eviction.h"

#include "engine/joint/story.h"
#include "engine/joint/tenants.h"
#include "engine/joint/turn.h"

static bool is_mixed(const struct hunt *hunt)
{
    return hunt->best_toll.displaced > 0 && hunt->best_toll.evicted > 0;
}

static bool displaces_on_terms(const struct hunt *hunt)
{
    VECTOR_EACH (quarry, &hunt->best) {
        if ((*quarry)->unit->state != UNIT_RUNNING && quarry_has_terms(*quarry))
            return true;
    }
    return false;
}

/* Nobody is evicted merely to earn the right to take back an admission: the answer would show no
 * reason for it. */
static bool search(struct hunt *hunt, struct setback *setback)
{
    bool has_found = hunt_run(hunt);

    if (has_found && is_mixed(hunt) && displaces_on_terms(hunt)) {
        *hunt = (struct hunt){hunt->joint, hunt->seating, .displaces_by_right_alone = true};
        has_found = hunt_run(hunt);
    }
    setback->sought_victims |= hunt->setback.sought_victims;
    setback->search_was_cut_short |= hunt->setback.search_was_cut_short;
    setback->met_settled_plans |= hunt->setback.met_settled_plans;
    setback->hit_eviction_cap |= hunt->setback.hit_eviction_cap;
    return has_found;
}

bool eviction_quote(struct seating *seating, struct toll *toll, struct setback *setback)
{
    struct hunt hunt = {seating->joint, seating};
    const bool has_found = search(&hunt, setback);

    *toll = hunt.best_toll;
    return has_found;
}

/* All that are taken, dependents included. */
static struct victims losses_of(const struct hunt *hunt)
{
    struct arena *scratch = hunt->joint->session->scratch;
    struct victims losses = {0};

    VECTOR_EACH (entry, &hunt->taken) {
        const struct quarry *quarry = *entry;

        VECTOR_EACH (dependent, &quarry->dependents) {
            if ((*dependent)->seized_by == quarry->unit)
                VECTOR_PUSH(scratch, &losses,
                            (struct victim){(*dependent)->workload, quarry->rule});
        }
        VECTOR_PUSH(scratch, &losses, (struct victim){quarry->unit->workload, quarry->rule});
    }
    return losses;
}

/* Admissions of this cycle that are taken back leave no trace in the answer, so each eviction must
 * be needed, and allowed, as if they had never been. Where the best set has both, those are set
 * aside and the search is made again. Leaves all of *losses seized, whether or not they suffice. */
static bool seize_victims(struct seating *seating, struct setback *setback, struct victims *losses)
{
    struct joint *joint = seating->joint;

    do {
        struct hunt hunt = {joint, seating};
        if (!search(&hunt, setback))
            return false;

        hunt_take_best(&hunt);
        const struct victims taken = losses_of(&hunt);

        hunt_spare_from(&hunt, 0);
        VECTOR_EACH (loss, &taken) {
            struct unit *unit = unit_of(joint, loss->workload);
            if (is_mixed(&hunt) && unit->state == UNIT_RUNNING)
                continue;

            tenant_seize(joint, unit);
            VECTOR_PUSH(joint->session->scratch, losses, *loss);
        }
        if (!is_mixed(&hunt)) {
            joint->eviction_count += (size_t)hunt.best_toll.evicted;
            return true;
        }
    } while (!turn_has_quota(seating) || !seating_fits(seating, ROOM_FUTURE));
    return true;
}

bool eviction_carry_out(struct seating *seating, struct setback *setback)
{
    struct joint *joint = seating->joint;
    struct unit *claimant = seating->unit;
    const size_t evictions_before = joint->eviction_count;
    struct victims losses = {0};
    struct victims evicted = {0};

    if (!seize_victims(seating, setback, &losses) || !seating_fits(seating, ROOM_FUTURE)) {
        VECTOR_EACH (loss, &losses)
            tenant_put_back(joint, unit_of(joint, loss->workload));
        joint->eviction_count = evictions_before;
        return false;
    }

    VECTOR_EACH (loss, &losses) {
        struct unit *victim = unit_of(joint, loss->workload);

        if (victim->state == UNIT_RUNNING)
            VECTOR_PUSH(joint->session->arena, &evicted, *loss);
        story_note_fate(joint, claimant, victim, FATE_CHOSEN);
        tenant_remove(joint, victim, claimant);
    }

    const bool has_room =
        (evicted.count == 0 && turn_start(seating, false)) || turn_promise(seating, false);
    BERTH_ASSERT(has_room);
    claimant->plan->victims = evicted;
    claimant->eviction_count = joint->eviction_count - evictions_before;
    if (evicted.count > 0)
        joint->last_evicting_turn = claimant->turn;
    return true;
}
