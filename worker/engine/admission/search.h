/* A search for victims, and the parts that all ways of searching share. */
#ifndef BERTH_ENGINE_SEARCH_H
#define BERTH_ENGINE_SEARCH_H

#include "engine/session.h"

struct victim {
    struct workload *workload;
    enum eviction_rule rule;
};

struct victims {
    VECTOR_OF(struct victim);
};

/* What becomes of a running workload in a search. */
enum fate {
    FATE_OPEN,
    FATE_CHOSEN,
    FATE_NOT_NEEDED,
    FATE_NOT_REACHED,
    FATE_DEARER,
    FATE_NOT_ENOUGH,
    FATE_PREEMPTOR_BORROWS,
    FATE_SHARE_TOO_LOW,
    FATE_NO_LONGER_BORROWING,
    FATE_NOT_BORROWING,
    FATE_PRIORITY_TOO_HIGH,
    FATE_POLICY_NEVER,
    FATE_QUEUE_INACTIVE,
    FATE_EVICTION_FAILED,
    FATE_READMITTED,
    FATE_UNEVICTABLE,
    FATE_TOO_YOUNG,
    FATE_SETTLED,
    FATE_OTHER_CELLS,

    FATE_COUNT,
};

struct search {
    struct session *session;
    const struct workload *preemptor;
    struct usage need;
    struct usage contested; /* the cells that are short; the amounts do not matter */
    enum fate *notes;       /* optional, by workload: for an explanation */

    bool within_nominal; /* the need fits only if the queue would not have to borrow */
    struct victims victims;
    size_t start; /* the undo log's mark from before the first victim */
};

/* The caller sets the first group of fields. Asks the policy, and leaves the model as it was. The
 * list is in the session's scratch arena, and is empty if no victims make the need fit. */
struct victims search_victims(struct search *search);

/* Why a running workload is no candidate, whatever the way of searching; FATE_OPEN if it is one. */
enum fate search_immunity(const struct search *search, const struct workload *workload);

/* The part of that which the policies of the two queues decide. */
enum fate search_precedence(const struct workload *preemptor, const struct workload *other);

/* Whether the preemptor may take another queue's borrower even if it then borrows itself. */
bool search_is_fair_game_for_a_borrower(const struct workload *preemptor,
                                        const struct workload *other);

/* The part of search_immunity() that the ledger decides. */
enum fate search_protection(const struct workload *workload);

pb_target *search_target(struct arena *arena, const struct workload *preemptor,
                         struct victim victim);

/* Says why a candidate is passed over. That it was taken in some attempt outweighs this. */
static inline void search_note(const struct search *search, const struct workload *workload,
                               enum fate fate)
{
    if (search->notes != NULL && search->notes[workload->index] != FATE_NOT_ENOUGH)
        search->notes[workload->index] = fate;
}

/* One queue's candidates: those that were told to stop first, and then all in victim order. */
struct candidates {
    struct workload *const *next;
    struct workload *const *end;
};

struct candidates candidates_of(const struct search *search, const struct queue *queue);
void candidates_advance(const struct search *search, struct candidates *candidates);

/* NULL when there are no more. */
static inline struct workload *candidates_first(const struct candidates *candidates)
{
    return candidates->next != candidates->end ? *candidates->next : NULL;
}

/* search_note(), for all that are left. */
void candidates_note(const struct search *search, struct candidates candidates, enum fate fate);

/* Across queues: told to stop; then outside the preemptor's queue; then in victim order. */
int search_compare_candidates(const struct search *search, const struct workload *a,
                              const struct workload *b);

/* Takes the workload out, as the next victim. */
void search_take(struct search *search, struct workload *workload, enum eviction_rule rule);

bool search_need_fits(const struct search *search);

/* Victims are gathered greedily, so a late large one can make an early small one needless. This
 * walks back and spares each that the need can do without. All that are left are then needed,
 * though a smaller set may exist. */
void search_trim(struct search *search);

/* Puts all victims back, for another attempt. */
void search_restart(struct search *search);

#endif
