#include "replay/what_if/what_if.h"

#include <inttypes.h>
#include <xxhash.h>

#include "base/text.h"
#include "replay/what_if/other_policy.h"
#include "replay/what_if/recorded_answer.h"
#include "replay/what_if/tally.h"

/* How a pool's last entry differed: a hash for each difference. */
struct trail {
    struct arena arena;
    struct names hashes;
};

struct inquiry {
    struct arena *arena;
    struct history *history;
    const struct what_if *what_if;
    struct names pools;
    VECTOR(struct trail *) trails; /* by the pool's number */
    struct names topics;           /* of the remarks that have been made */
    struct tally tally;
    pb_comparison_totals *totals;
};

static void remark_once(struct inquiry *inquiry, const char *topic, const char *remark)
{
    bool is_new;

    names_intern(&inquiry->topics, topic, &is_new);
    if (is_new)
        inquiry->what_if->listener.remarks(remark);
}

/* Deciding */

static bool is_refusal(int status)
{
    return status == BERTH_INVALID_ARGUMENT || status == BERTH_FAILED_PRECONDITION;
}

static int lay_manifests(struct inquiry *inquiry, struct arena *arena, const pb_entry *entry,
                         struct engine_input *input, struct berth_error *err)
{
    struct cluster_state state = {input->snapshot, input->view};
    struct overlay_effect effect;

    TRY(overlay_lay(arena, inquiry->what_if->overlay, &state, &effect, err));
    input->snapshot = state.snapshot;
    input->view = state.view;
    remark_once(
        inquiry, "overlay",
        arena_printf(arena, "in entry %" PRIu64 " the manifests replace %zu object%s, and add %zu",
                     entry->sequence, effect.replaced, plural(effect.replaced), effect.added));
    return BERTH_OK;
}

static int decide_with_change(struct inquiry *inquiry, struct arena *arena, const pb_entry *entry,
                              struct engine_input input, const pb_decision_set **answer,
                              struct berth_error *err)
{
    struct engine_output output;
    const char *remark;

    input.policy = other_policy(arena, inquiry->what_if->policy, input.policy,
                                input.snapshot->dialect, &remark);
    if (remark != NULL)
        remark_once(inquiry, remark, remark);
    if (inquiry->what_if->overlay != NULL)
        TRY(lay_manifests(inquiry, arena, entry, &input, err));
    TRY(engine_decide(arena, &input, &output, err));
    *answer = output.decisions;
    return BERTH_OK;
}

static void remark_on_mismatch(struct inquiry *inquiry, struct arena *arena, const pb_entry *entry)
{
    const char *cause =
        entry->engine_version == ENGINE_VERSION
            ? "may be damaged (see --verify)"
            : arena_printf(arena, "was made by engine %" PRIu32 ", and this is engine %d",
                           entry->engine_version, ENGINE_VERSION);

    remark_once(inquiry, cause,
                arena_printf(arena,
                             "entry %" PRIu64 " does not replay: it %s. Such entries are compared "
                             "as they were recorded, so not all that differs is due to the change",
                             entry->sequence, cause));
}

static int recall_answer(struct inquiry *inquiry, struct arena *arena, const pb_entry *entry,
                         const struct engine_input *input, const pb_decision_set *changed,
                         const pb_decision_set **answer, struct berth_error *err)
{
    struct engine_output output;
    const int status = engine_decide(arena, input, &output, err);

    if (status != BERTH_OK && !is_refusal(status))
        return status;
    if (status == BERTH_OK && entry_has_answer(arena, entry, output.decisions)) {
        *answer = output.decisions;
        return BERTH_OK;
    }
    remark_on_mismatch(inquiry, arena, entry);
    *answer = status == BERTH_OK ? entry_answer_completed(arena, entry, output.decisions, true)
                                 : entry_answer_completed(arena, entry, changed, false);
    return BERTH_OK;
}

static void remark_on_warnings(struct inquiry *inquiry, struct arena *arena,
                               const pb_decision_set *before, const pb_decision_set *after)
{
    struct names known = {.arena = arena};

    for (size_t i = 0; i < before->n_warnings; i++)
        names_intern(&known, before->warnings[i]->code, NULL);
    for (size_t i = 0; i < after->n_warnings; i++) {
        const pb_warning *warning = after->warnings[i];

        if (names_find(&known, warning->code) == NO_NAME)
            remark_once(inquiry, warning->code,
                        arena_printf(arena, "warning, with the change: %s", warning->message));
    }
}

/* Repeats */

static struct trail *trail_of(struct inquiry *inquiry, const char *pool)
{
    bool is_new;
    const uint32_t number = names_intern(&inquiry->pools, pool, &is_new);

    if (is_new)
        VECTOR_PUSH(inquiry->arena, &inquiry->trails, ARENA_NEW(inquiry->arena, struct trail));
    return inquiry->trails.items[number];
}

static void trail_clear(struct trail *trail)
{
    arena_free(&trail->arena);
    trail->hashes = (struct names){.arena = &trail->arena};
}

/* Of the workload, and of what each side says in the aspects that differ. */
static XXH128_hash_t hash_of(struct arena *scratch, const pb_difference *difference)
{
    const struct arena_mark mark = arena_mark(scratch);
    struct text text = {.arena = scratch};

    text_printf(&text, "%s\n%s\n", difference->workload, difference->uid);
    for (size_t i = 0; i < difference->n_aspects; i++) {
        const pb_aspect aspect = difference->aspects[i];

        text_printf(&text, "%d\n%s\n%s\n", (int)aspect,
                    difference_words(scratch, difference, aspect, SIDE_BEFORE),
                    difference_words(scratch, difference, aspect, SIDE_AFTER));
    }

    const XXH128_hash_t hash = XXH3_128bits(text.bytes, text.length);
    arena_rewind(scratch, mark);
    return hash;
}

/* Moves the trail on, and returns those that it did not have. */
static struct differences without_repeats(struct arena *arena, struct trail *trail,
                                          struct differences all)
{
    XXH128_hash_t *hashes = ARENA_ARRAY(arena, XXH128_hash_t, all.count);
    struct differences fresh = {0};

    for (size_t i = 0; i < all.count; i++) {
        hashes[i] = hash_of(arena, all.items[i]);
        if (names_find_bytes(&trail->hashes, &hashes[i], sizeof *hashes) == NO_NAME)
            VECTOR_PUSH(arena, &fresh, all.items[i]);
    }
    trail_clear(trail);
    for (size_t i = 0; i < all.count; i++)
        names_intern_bytes(&trail->hashes, &hashes[i], sizeof *hashes, NULL);
    return fresh;
}

/* Entries */

/* Whether replay would print that side of it. */
static bool selects_side(struct arena *arena, const struct selection *selection,
                         const pb_difference *difference, enum side side)
{
    pb_decision *decision = difference_decision(difference, side);
    const struct targets targets = difference_targets(difference, side);
    pb_decision_set set = BERTH__V1__DECISION_SET__INIT;
    pb_entry entry = BERTH__V1__ENTRY__INIT;

    entry.decisions = &set;
    if (decision != NULL) {
        set.decisions = &decision;
        set.n_decisions = 1;
    } else {
        set.evictions = (pb_target **)targets.items;
        set.n_evictions = targets.count;
    }
    return selection_narrow(arena, selection, &entry) != NULL;
}

static int report(struct inquiry *inquiry, struct arena *arena, const pb_entry *entry,
                  struct differences fresh, struct berth_error *err)
{
    const struct what_if *what_if = inquiry->what_if;
    struct differences selected = {0};

    VECTOR_EACH (each, &fresh) {
        pb_difference *difference = *each;

        if (!selects_side(arena, what_if->selection, difference, SIDE_BEFORE) &&
            !selects_side(arena, what_if->selection, difference, SIDE_AFTER))
            continue;
        difference->sequence = entry->sequence;
        difference->pool = entry->pool;
        difference->now_ms = entry->now_ms;
        tally_add(&inquiry->tally, arena, difference);
        VECTOR_PUSH(arena, &selected, difference);
    }
    if (selected.count == 0)
        return BERTH_OK;
    return what_if->listener.differs(what_if->listener.context, selected, err);
}

static int skip(const struct inquiry *inquiry, const pb_entry *entry, bool is_damaged,
                const char *detail, struct berth_error *err)
{
    const struct what_if_listener *listener = &inquiry->what_if->listener;
    pb_skipped_entry skipped = BERTH__V1__SKIPPED_ENTRY__INIT;

    skipped.sequence = entry->sequence;
    skipped.pool = entry->pool;
    skipped.damaged = is_damaged;
    skipped.detail = pb_string(detail);
    inquiry->totals->entries_skipped++;
    return listener->skips(listener->context, &skipped, err);
}

static int compare(struct inquiry *inquiry, struct arena *arena, const pb_entry *entry,
                   struct berth_error *err)
{
    struct engine_input input;
    const pb_decision_set *before;
    const pb_decision_set *after;

    int status = history_load_inputs(inquiry->history, arena, entry, &input, err);
    if (status == BERTH_DATA_LOSS)
        return skip(inquiry, entry, true, arena_strdup(arena, err->message), err);
    TRY(status);

    status = decide_with_change(inquiry, arena, entry, input, &after, err);
    if (is_refusal(status))
        return skip(inquiry, entry, false, arena_strdup(arena, err->message), err);
    TRY(status);

    TRY(recall_answer(inquiry, arena, entry, &input, after, &before, err));
    remark_on_warnings(inquiry, arena, before, after);
    inquiry->totals->entries_compared++;

    const struct differences all = differences_between(arena, before, after);
    return report(inquiry, arena, entry,
                  without_repeats(arena, trail_of(inquiry, entry->pool), all), err);
}

static int visit(void *context, const pb_entry *entry, struct berth_error *err)
{
    struct inquiry *inquiry = context;
    struct arena arena = {0};

    if (entry->damage[0] != '\0')
        return skip(inquiry, entry, true, entry->damage, err);
    if (entry->pool_forgotten)
        trail_clear(trail_of(inquiry, entry->pool));
    if (entry->forest != NULL)
        remark_once(inquiry, "forest", "calls to MCAD's shared forest are not decided again");
    if (entry->decisions == NULL)
        return BERTH_OK;

    const int status = compare(inquiry, &arena, entry, err);
    arena_free(&arena);
    return status;
}

int what_if_run(struct arena *arena, struct history *history, const struct what_if *what_if,
                pb_comparison_totals **totals, struct berth_error *err)
{
    const struct names none = {.arena = arena};
    struct inquiry inquiry = {
        .arena = arena,
        .history = history,
        .what_if = what_if,
        .pools = none,
        .topics = none,
        .tally = {none},
        .totals = PB_NEW(arena, comparison_totals),
    };
    const int status = history_walk(history, what_if->selection, visit, &inquiry, err);

    VECTOR_EACH (trail, &inquiry.trails)
        arena_free(&(*trail)->arena);
    tally_finish(&inquiry.tally, inquiry.totals);
    *totals = inquiry.totals;
    return status;
}
