#include "engine/joint/misfits.h"

static struct shortage look_at_nodes(struct seating *seating)
{
    struct shortage shortage;

    shortage.misfit = seating_misfit(seating, &shortage.seated);
    return shortage;
}

struct shortage misfits_find(struct misfits *misfits, struct seating *seating)
{
    struct session *session = seating->joint->session;

    if (session->skips_shortcuts || !seating_only_needs_room(seating))
        return look_at_nodes(seating);

    const struct party *party = &seating->parties.items[0];
    const uint32_t key[] = {party->kind->index, party->count};
    bool is_new;
    const uint32_t number = names_intern_bytes(&misfits->keys, key, sizeof key, &is_new);
    if (is_new)
        VECTOR_PUSH(misfits->keys.arena, &misfits->known, look_at_nodes(seating));

    struct shortage shortage = misfits->known.items[number];
    const struct unit *unit = seating->unit;
    const size_t first_left_out = unit->part->is_nameless ? 0 : shortage.seated;

    shortage.misfit = arena_copy(session->arena, shortage.misfit, sizeof *shortage.misfit);
    shortage.misfit->pod = pb_string(unit->sets[party->set].items[first_left_out]->key);
    return shortage;
}
