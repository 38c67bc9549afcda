/* An entry has only the WAITs that changed, so checking it takes the pool's previous answer. Where
 * that is not to be had, after a finding, the next entry's WAITs need only be among those of its
 * answer: one fault is then reported once, and not again for every later entry. */
#include "replay/verify.h"

#include <inttypes.h>
#include <sys/sysinfo.h>

#include "base/amount.h"
#include "base/text.h"
#include "engine/engine.h"
#include "ledger/blob.h"
#include "replay/rerun.h"
#include "replay/verify_forest.h"
#include "replica/news.h"

/* Each holds a decision's memory. */
enum {
    PENDING_LIMIT = 8
};

/* An entry that has been read, and awaits its turn to be compared. */
struct pending {
    struct rerun rerun;
    bool is_selected;
    bool is_in_checkpoint;
};

/* What is remembered of a pool's last entry. */
struct trail {
    uint64_t sequence;
    uint64_t generation;
    struct token incarnation;
    bool waits_known;
    struct waits waits;
    struct arena waits_arena;
};

struct verifier {
    struct history *history;
    const struct selection *selection;
    struct verification *verification;
    struct arena arena;
    struct names pools;
    VECTOR(struct trail *) trails; /* by the pool's number */
    uint64_t last_unreadable;      /* of whichever pool: nobody can tell */
    struct forest_trail forest;
    struct token forest_incarnation;

    struct pending ring[PENDING_LIMIT];
    size_t ring_size;
    size_t begun; /* how many so far */
    size_t ended;
};

static struct trail *trail_of(struct verifier *verifier, const char *pool)
{
    bool added;
    const uint32_t number = names_intern(&verifier->pools, pool, &added);

    if (added) {
        struct trail *trail = ARENA_NEW(&verifier->arena, struct trail);

        trail->waits_known = true; /* there were none */
        VECTOR_PUSH(&verifier->arena, &verifier->trails, trail);
    }
    return verifier->trails.items[number];
}

static void forget(struct trail *trail)
{
    arena_free(&trail->waits_arena);
    *trail = (struct trail){.waits_known = true};
}

/* An import brings history and no state, so in its incarnation every line of entries begins anew.
 * Updates *last, the incarnation of the line's last entry. */
static bool begins_anew(struct token *last, const pb_entry *entry)
{
    const bool is_new =
        entry->previous_sequence == 0 && !text_equal(last->text, entry->incarnation);

    snprintf(last->text, sizeof last->text, "%s", entry->incarnation);
    return is_new;
}

/* Each check fails with BERTH_DATA_LOSS for damage, and BERTH_ABORTED for another answer. */

static int outcome_of(const struct rerun *rerun, struct berth_error *err)
{
    *err = rerun->cause;
    return rerun->status;
}

static int check_place(const struct verifier *verifier, const struct trail *trail,
                       const pb_entry *entry, struct berth_error *err)
{
    const bool follows_unreadable = entry->previous_sequence > trail->sequence &&
                                    entry->previous_sequence <= verifier->last_unreadable;

    if (entry->previous_sequence != trail->sequence && !follows_unreadable)
        return error_set(err, BERTH_DATA_LOSS,
                         "it claims to follow entry %" PRIu64 " of its pool, and follows %" PRIu64,
                         entry->previous_sequence, trail->sequence);
    if (entry->generation < trail->generation)
        return error_set(err, BERTH_DATA_LOSS, "its generation is older than the one before it");
    return BERTH_OK;
}

static const char *describe(struct arena *arena, const pb_decision_set *set, size_t at)
{
    if (at == set->n_decisions)
        return "nothing more";

    const pb_decision *decision = set->decisions[at];
    return arena_printf(arena, "%s %s (%s: %.300s)", verdict_name(decision->verdict),
                        decision->workload, decision->reason, decision->message);
}

static int compare(struct arena *arena, const pb_decision_set *recorded,
                   const pb_decision_set *replayed, struct berth_error *err)
{
    if (pb_equal(arena, &recorded->base, &replayed->base))
        return BERTH_OK;

    size_t at = 0;
    while (at < recorded->n_decisions && at < replayed->n_decisions &&
           pb_equal(arena, &recorded->decisions[at]->base, &replayed->decisions[at]->base))
        at++;
    if (at == recorded->n_decisions && at == replayed->n_decisions)
        return error_set(err, BERTH_ABORTED, "its evictions or warnings are not those of replay");

    const char *before = describe(arena, recorded, at);
    const char *after = describe(arena, replayed, at);
    if (text_equal(before, after))
        return error_set(err, BERTH_ABORTED, "the details of %s are not those of replay", before);
    return error_set(err, BERTH_ABORTED, "it has %s, and replay gives %s", before, after);
}

/* The best guess at the previous answer's WAITs: those of this one that the entry leaves out. */
static struct waits waits_left_out(struct arena *arena, const pb_entry *entry,
                                   const pb_decision_set *answer, struct waits own)
{
    const struct waits recorded = waits_of(arena, entry->decisions);

    return waits_of(arena, news_in(arena, answer, own, recorded));
}

static int check_entry(const struct verifier *verifier, struct pending *pending,
                       struct trail *trail, struct berth_error *err)
{
    struct arena *arena = &pending->rerun.arena;
    const pb_entry *entry = pending->rerun.entry;
    const pb_decision_set *answer = pending->rerun.answer;

    if (entry->decisions == NULL)
        return error_set(err, BERTH_DATA_LOSS, "it has no decisions");
    if (!pending->is_in_checkpoint)
        TRY(check_place(verifier, trail, entry, err));
    TRY(outcome_of(&pending->rerun, err));

    const struct waits own = waits_of(arena, answer);
    const struct waits before = trail->waits_known && entry->previous_sequence == trail->sequence
                                    ? trail->waits
                                    : waits_left_out(arena, entry, answer, own);
    TRY(compare(arena, entry->decisions, news_in(arena, answer, own, before), err));
    if (!digest_matches(entry->answer_digest, pb_pack(arena, &answer->base)))
        return error_set(err, BERTH_ABORTED,
                         "the digest of its whole answer is not that of replay");

    arena_free(&trail->waits_arena);
    trail->waits = own;
    trail->waits.hashes.data = arena_copy(&trail->waits_arena, own.hashes.data, own.hashes.len);
    return BERTH_OK;
}

static int follow_pool(struct verifier *verifier, struct pending *pending, struct berth_error *err)
{
    const pb_entry *entry = pending->rerun.entry;
    struct trail *trail = trail_of(verifier, entry->pool);
    struct token incarnation = trail->incarnation;

    if (begins_anew(&incarnation, entry))
        forget(trail);

    const int status = pending->is_selected ? check_entry(verifier, pending, trail, err) : BERTH_OK;
    trail->sequence = entry->sequence;
    trail->generation = entry->generation;
    trail->incarnation = incarnation;
    trail->waits_known = pending->is_selected && status == BERTH_OK;
    return status;
}

/* An entry that is not selected is followed only as far as later ones need. */
static int follow(struct verifier *verifier, struct pending *pending, struct berth_error *err)
{
    const pb_entry *entry = pending->rerun.entry;

    if (entry->damage[0] != '\0') {
        verifier->last_unreadable = entry->sequence;
        return error_set(err, BERTH_DATA_LOSS, "%s", entry->damage);
    }
    if (entry->quota_change != NULL)
        return outcome_of(&pending->rerun, err);
    if (entry->pool_forgotten) {
        forget(trail_of(verifier, entry->pool));
        return BERTH_OK;
    }
    if (entry->forest == NULL)
        return follow_pool(verifier, pending, err);

    if (begins_anew(&verifier->forest_incarnation, entry)) {
        arena_free(&verifier->forest.arena);
        verifier->forest = (struct forest_trail){0};
    }
    return forest_trail_follow(&verifier->forest, &pending->rerun.arena, entry, err);
}

static int report(struct verifier *verifier, const pb_entry *entry, enum replay_finding finding,
                  const char *detail, struct berth_error *err)
{
    struct verification *verification = verifier->verification;

    verification->totals[finding]++;
    return verification->report(verification->context, entry, finding, detail, err);
}

static int judge(struct verifier *verifier, struct pending *pending, struct berth_error *err)
{
    const pb_entry *entry = pending->rerun.entry;
    struct berth_error cause;
    const int status = follow(verifier, pending, &cause);

    if (!pending->is_selected || (status == BERTH_OK && pending->is_in_checkpoint))
        return BERTH_OK;
    if (status == BERTH_OK)
        return report(verifier, entry, FINDING_SAME, "", err);
    if (status == BERTH_ABORTED && entry->engine_version != ENGINE_VERSION) {
        error_prefix(&cause, "it was made by engine %" PRIu32 ", and this is engine %d",
                     entry->engine_version, ENGINE_VERSION);
        return report(verifier, entry, FINDING_OTHER_ENGINE, cause.message, err);
    }
    if (status == BERTH_ABORTED || status == BERTH_DATA_LOSS)
        return report(verifier, entry, FINDING_DAMAGED, cause.message, err);
    return error_set(err, status, "entry %" PRIu64 ": %s", entry->sequence, cause.message);
}

/* In their order, until no more than so many are pending. */
static int judge_down_to(struct verifier *verifier, size_t most, struct berth_error *err)
{
    while (verifier->begun - verifier->ended > most) {
        struct pending *oldest = &verifier->ring[verifier->ended++ % verifier->ring_size];

        rerun_await_end(&oldest->rerun);
        const int status = judge(verifier, oldest, err);
        rerun_free(&oldest->rerun);
        TRY(status);
    }
    return BERTH_OK;
}

static bool is_selected(const struct selection *selection, const pb_entry *entry)
{
    struct arena arena = {0};
    const bool has_any =
        selection_has_entry(selection, entry) && selection_narrow(&arena, selection, entry) != NULL;

    arena_free(&arena);
    return has_any;
}

static int visit(void *context, const pb_entry *entry, struct berth_error *err)
{
    struct verifier *verifier = context;
    TRY(judge_down_to(verifier, verifier->ring_size - 1, err));

    struct pending *next = &verifier->ring[verifier->begun % verifier->ring_size];
    next->is_selected = is_selected(verifier->selection, entry);
    next->is_in_checkpoint = entry->sequence <= verifier->history->trimmed_through;
    TRY(rerun_begin(&next->rerun, verifier->history, entry, next->is_selected, err));
    verifier->begun++;
    return BERTH_OK;
}

static void forget_all(struct verifier *verifier)
{
    VECTOR_EACH (trail, &verifier->trails)
        forget(*trail);
    arena_free(&verifier->forest.arena);
    verifier->forest = (struct forest_trail){0};
}

static int begin_anew(void *context, struct berth_error *err)
{
    TRY(judge_down_to(context, 0, err));
    forget_all(context);
    return BERTH_OK;
}

int history_verify(struct history *history, const struct selection *selection,
                   struct verification *verification, struct berth_error *err)
{
    struct verifier verifier = {history, selection, verification};
    const struct history_follower follower = {
        .pool = selection->pool,
        .last = selection->last,
        .begin = begin_anew,
        .visit = visit,
        .context = &verifier,
    };

    verifier.pools.arena = &verifier.arena;
    verifier.ring_size = (size_t)amount_min(get_nprocs() + 1, PENDING_LIMIT);

    int status = history_follow(history, &follower, err);
    if (status == BERTH_OK)
        status = judge_down_to(&verifier, 0, err);

    for (size_t i = 0; i < verifier.ring_size; i++)
        rerun_free(&verifier.ring[i].rerun);
    forget_all(&verifier);
    arena_free(&verifier.arena);
    return status;
}
