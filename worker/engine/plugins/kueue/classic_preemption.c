/* Kueue's classic search for victims, over flat cohorts and trees alike.
 *
 * Candidates are tried in one long order. Each queue keeps its own sorted, and all of a queue's are
 * of one class, so that order is merged lazily: a search costs what it takes, not what is
 * running. */
#include "base/heap.h"
#include "engine/admission/search.h"

/* In the order in which they are taken. */
enum class {
    CLASS_OWED,     /* the need is within the quota of the preemptor's side of the tree */
    CLASS_BORROWER, /* another queue that borrows */
    CLASS_OWN,      /* the preemptor's queue */
    CLASS_COUNT,
};

struct source {
    const struct queue *queue;
    const struct queue *meeting; /* the lowest node above both it and the preemptor */
    enum class class;
    struct candidates candidates; /* never empty */
};

struct sources {
    VECTOR_OF(struct source);
};

/* Others' workloads can be taken only while every node up to the meeting point borrows. */
static bool shields(const struct search *search, const struct queue *node)
{
    return !quota_is_over_in(node, &search->contested);
}

static bool is_exposed(const struct search *search, const struct source *source)
{
    for (const struct queue *node = source->queue; node != source->meeting; node = node->parent) {
        if (shields(search, node))
            return false;
    }
    return true;
}

static void add_source(const struct search *search, struct source source, struct sources *sources)
{
    source.candidates = candidates_of(search, source.queue);
    if (candidates_first(&source.candidates) != NULL)
        VECTOR_PUSH(search->session->scratch, sources, source);
}

/* Adds source->queue, or the queues below it, if they are exposed. */
static void add_borrowers(const struct search *search, struct source source,
                          struct sources *sources)
{
    const struct queue *node = source.queue;

    if (shields(search, node))
        return;
    add_source(search, source, sources);
    VECTOR_EACH (child, &node->children) {
        source.queue = *child;
        add_borrowers(search, source, sources);
    }
}

static struct sources find_sources(const struct search *search)
{
    const struct queue *own = search->preemptor->queue;
    struct sources sources = {0};

    add_source(search, (struct source){own, own, CLASS_OWN}, &sources);
    if (own->spec->reclaim_within_cohort == PB_ENUM(PREEMPTION, UNSPECIFIED))
        return sources;

    const struct queue *coverer = quota_coverer(search->session->scratch, own, &search->need);
    for (const struct queue *mine = own; mine->parent != NULL; mine = mine->parent) {
        const enum class class =
            coverer != NULL && coverer->depth >= mine->depth ? CLASS_OWED : CLASS_BORROWER;

        VECTOR_EACH (sibling, &mine->parent->children) {
            if (*sibling != mine)
                add_borrowers(search, (struct source){*sibling, mine->parent, class}, &sources);
        }
    }
    return sources;
}

static int compare_sources(const void *left, const void *right, void *search)
{
    const struct source *a = left;
    const struct source *b = right;
    const struct workload *first_of_a = candidates_first(&a->candidates);
    const struct workload *first_of_b = candidates_first(&b->candidates);

    if (first_of_a->evicted == first_of_b->evicted && a->class != b->class)
        return COMPARE(a->class, b->class);
    return search_compare_candidates(search, first_of_a, first_of_b);
}

/* Takes the source's first candidate if the attempt may, and returns whether it did. */
static bool take_first(struct search *search, const struct source *source)
{
    struct workload *candidate = candidates_first(&source->candidates);
    enum eviction_rule rule = source->class == CLASS_OWN ? EVICT_IN_QUEUE : EVICT_RECLAIM;

    if (source->class == CLASS_BORROWER &&
        search_is_fair_game_for_a_borrower(search->preemptor, candidate)) {
        rule = EVICT_RECLAIM_WHILE_BORROWING;
    } else if (source->class == CLASS_BORROWER && !search->within_nominal) {
        search_note(search, candidate, FATE_PREEMPTOR_BORROWS);
        return false;
    }
    search_take(search, candidate, rule);
    return true;
}

/* An attempt that keeps the preemptor within its nominal quota may take from any borrower; one
 * that lets it borrow may take only those whom its policy names. */
static bool attempt(struct search *search, const struct sources *sources, bool within_nominal)
{
    const bool borrowers_count =
        within_nominal || search->preemptor->queue->spec->preempt_while_borrowing;
    struct arena *scratch = search->session->scratch;
    struct heap heap = {scratch, compare_sources, search};
    struct source *next;

    search_restart(search);
    search->within_nominal = within_nominal;
    VECTOR_EACH (source, sources) {
        if (source->class != CLASS_BORROWER || borrowers_count)
            heap_push(&heap, arena_copy(scratch, source, sizeof *source));
        else
            candidates_note(search, source->candidates, FATE_PREEMPTOR_BORROWS);
    }

    while ((next = heap_pop(&heap)) != NULL) {
        if (!is_exposed(search, next)) { /* once lost, that never comes back */
            candidates_note(search, next->candidates, FATE_NO_LONGER_BORROWING);
            continue;
        }
        if (take_first(search, next) && search_need_fits(search)) {
            search_trim(search);
            return true;
        }
        candidates_advance(search, &next->candidates);
        if (candidates_first(&next->candidates) != NULL)
            heap_push(&heap, next);
    }
    return false;
}

static bool has_used_up_nominal(const struct search *search)
{
    const struct queue *queue = search->preemptor->queue;

    VECTOR_EACH (entry, &search->contested) {
        if (quota_used(queue, entry->cell) >= queue->quotas[entry->cell].nominal)
            return true;
    }
    return false;
}

static bool run(void *state, struct search *search)
{
    const bool may_borrow = search->preemptor->queue->spec->preempt_while_borrowing;
    const struct sources sources = find_sources(search);
    bool has[CLASS_COUNT] = {false};

    (void)state;
    VECTOR_EACH (source, &sources)
        has[source->class] = true;

    if ((!has[CLASS_OWED] && !has[CLASS_BORROWER]) || (!may_borrow && has_used_up_nominal(search)))
        return attempt(search, &sources, false);

    const bool within_nominal_first = !may_borrow && !has[CLASS_OWED];
    return attempt(search, &sources, within_nominal_first) ||
           attempt(search, &sources, !within_nominal_first);
}

static bool serves_borrowers(const struct queue *queue)
{
    return queue->spec->preempt_while_borrowing;
}

const struct plugin plugin_classic_preemption = {
    .name = "classic-preemption",
    .summary = "evicts from borrowers first, then from the own queue",
    .answers[ASK_VICTIMS].search = &(const struct victim_search){run, serves_borrowers, shields},
};
