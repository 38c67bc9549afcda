/* An entry has only the WAITs that changed, so checking it takes the pool's previous answer. Where
 * that is not to be had, after a finding, the next entry's WAITs need only be among those of its
 * answer: one fault is then reported once, and not again for every later entry. */
#include "replay/verify.h"

#include <inttypes.h>

#include "base/text.h"
#include "engine/engine.h"
#include "ledger/blob.h"
#include "model/declaration.h"
#include "replay/verify_forest.h"
#include "replica/news.h"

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

static bool is_in_checkpoint(const struct verifier *verifier, const pb_entry *entry)
{
    return entry->sequence <= verifier->history->trimmed_through;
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

static int check_place(const struct verifier *verifier, const struct trail *trail,
                       const pb_entry *entry, struct berth_error *err)
{
    const bool follows_unreadable = entry->previous_sequence > trail->sequence &&
                                    entry->previous_sequence <= verifier->last_unreadable;

    if (entry->decisions == NULL)
        return error_set(err, BERTH_DATA_LOSS, "it has no decisions");
    if (is_in_checkpoint(verifier, entry))
        return BERTH_OK;
    if (entry->previous_sequence != trail->sequence && !follows_unreadable)
        return error_set(err, BERTH_DATA_LOSS,
                         "it claims to follow entry %" PRIu64 " of its pool, and follows %" PRIu64,
                         entry->previous_sequence, trail->sequence);
    if (entry->generation < trail->generation)
        return error_set(err, BERTH_DATA_LOSS, "its generation is older than the one before it");
    return BERTH_OK;
}

static int decide_again(const struct verifier *verifier, struct arena *arena, const pb_entry *entry,
                        pb_decision_set **answer, struct berth_error *err)
{
    struct engine_input input;
    TRY(history_load_inputs(verifier->history, arena, entry, &input, err));

    struct engine_output output;
    const int status = engine_decide(arena, &input, &output, err);
    if (status == BERTH_INVALID_ARGUMENT || status == BERTH_FAILED_PRECONDITION)
        return error_set(err, BERTH_ABORTED, "its inputs are refused: %s", err->message);
    TRY(status);
    *answer = output.decisions;
    return BERTH_OK;
}

static bool same_bytes(struct arena *arena, const ProtobufCMessage *a, const ProtobufCMessage *b)
{
    const struct arena_mark mark = arena_mark(arena);
    const ProtobufCBinaryData left = pb_pack(arena, a);
    const ProtobufCBinaryData right = pb_pack(arena, b);
    const bool same = left.len == right.len && memcmp(left.data, right.data, left.len) == 0;

    arena_rewind(arena, mark);
    return same;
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
    if (same_bytes(arena, &recorded->base, &replayed->base))
        return BERTH_OK;

    size_t at = 0;
    while (at < recorded->n_decisions && at < replayed->n_decisions &&
           same_bytes(arena, &recorded->decisions[at]->base, &replayed->decisions[at]->base))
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
                                   const pb_decision_set *answer)
{
    const struct waits recorded = waits_of(arena, entry->decisions);

    return waits_of(arena, news_in(arena, answer, &recorded));
}

static int check_entry(const struct verifier *verifier, struct arena *arena, struct trail *trail,
                       const pb_entry *entry, struct berth_error *err)
{
    pb_decision_set *answer = NULL;
    TRY(check_place(verifier, trail, entry, err));
    TRY(decide_again(verifier, arena, entry, &answer, err));

    const struct waits before = trail->waits_known && entry->previous_sequence == trail->sequence
                                    ? trail->waits
                                    : waits_left_out(arena, entry, answer);
    TRY(compare(arena, entry->decisions, news_in(arena, answer, &before), err));
    if (!text_equal(digest_of(pb_pack(arena, &answer->base)).text, entry->answer_digest))
        return error_set(err, BERTH_ABORTED,
                         "the digest of its whole answer is not that of replay");

    arena_free(&trail->waits_arena);
    trail->waits = waits_of(&trail->waits_arena, answer);
    return BERTH_OK;
}

static int follow_pool(struct verifier *verifier, struct arena *arena, const pb_entry *entry,
                       bool is_selected, struct berth_error *err)
{
    struct trail *trail = trail_of(verifier, entry->pool);
    struct token incarnation = trail->incarnation;

    if (begins_anew(&incarnation, entry))
        forget(trail);

    const int status = is_selected ? check_entry(verifier, arena, trail, entry, err) : BERTH_OK;
    trail->sequence = entry->sequence;
    trail->generation = entry->generation;
    trail->incarnation = incarnation;
    trail->waits_known = is_selected && status == BERTH_OK;
    return status;
}

/* It decides nothing, and each view has its own copy of what it declares. */
static int check_declaration(const struct verifier *verifier, struct arena *arena,
                             const pb_entry *entry, struct berth_error *err)
{
    const char *digest = entry->quota_change->declaration_digest;
    pb_snapshot *declaration;
    struct model *model;

    if (digest[0] == '\0')
        return BERTH_OK;
    TRY(history_load_input(verifier->history, arena, entry, digest, PB_DESCRIPTOR(snapshot),
                           &declaration, err));

    const int status = declaration_model(arena, declaration, &model, err);
    if (status == BERTH_INVALID_ARGUMENT)
        return error_set(err, BERTH_ABORTED, "its declaration is refused: %s", err->message);
    return status;
}

/* An entry that is not selected is followed only as far as later ones need. */
static int follow(struct verifier *verifier, struct arena *arena, const pb_entry *entry,
                  bool is_selected, struct berth_error *err)
{
    if (entry->damage[0] != '\0') {
        verifier->last_unreadable = entry->sequence;
        return error_set(err, BERTH_DATA_LOSS, "%s", entry->damage);
    }
    if (entry->quota_change != NULL)
        return is_selected ? check_declaration(verifier, arena, entry, err) : BERTH_OK;
    if (entry->pool_forgotten) {
        forget(trail_of(verifier, entry->pool));
        return BERTH_OK;
    }
    if (entry->forest == NULL)
        return follow_pool(verifier, arena, entry, is_selected, err);

    if (begins_anew(&verifier->forest_incarnation, entry)) {
        arena_free(&verifier->forest.arena);
        verifier->forest = (struct forest_trail){0};
    }
    return forest_trail_follow(&verifier->forest, arena, entry, err);
}

static int report(struct verifier *verifier, const pb_entry *entry, enum finding finding,
                  const char *detail, struct berth_error *err)
{
    struct verification *verification = verifier->verification;

    if (finding == FINDING_SAME && is_in_checkpoint(verifier, entry))
        return BERTH_OK;
    verification->totals[finding]++;
    return verification->report(verification->context, entry, finding, detail, err);
}

static int visit(void *context, const pb_entry *entry, struct berth_error *err)
{
    struct verifier *verifier = context;
    struct arena arena = {0};
    struct berth_error cause;

    const bool is_selected = selection_has_entry(verifier->selection, entry) &&
                             selection_narrow(&arena, verifier->selection, entry) != NULL;
    const int status = follow(verifier, &arena, entry, is_selected, &cause);
    arena_free(&arena);

    if (!is_selected)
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

static int forget_all(void *context, struct berth_error *err)
{
    struct verifier *verifier = context;

    (void)err;
    VECTOR_EACH (trail, &verifier->trails)
        forget(*trail);
    arena_free(&verifier->forest.arena);
    verifier->forest = (struct forest_trail){0};
    return BERTH_OK;
}

int history_verify(struct history *history, const struct selection *selection,
                   struct verification *verification, struct berth_error *err)
{
    struct verifier verifier = {history, selection, verification};
    const struct history_follower follower = {
        .pool = selection->pool,
        .last = selection->last,
        .begin = forget_all,
        .visit = visit,
        .context = &verifier,
    };

    verifier.pools.arena = &verifier.arena;
    const int status = history_follow(history, &follower, err);

    forget_all(&verifier, NULL);
    arena_free(&verifier.arena);
    return status;
}
