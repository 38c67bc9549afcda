/* A request climbs from its leaf to the root. It takes its seat at the lowest node that accepts it,
 * and every node above must accept it too. A node makes room by pushing its own consumers up to its
 * parent, and the root by preempting them. If the climb fails, a request of positive priority
 * preempts lower priorities along its way, and climbs again.
 *
 * Nothing is ever pushed to the seat that the request has found or below it, so the request is
 * entered in its list only when the climb has succeeded. */
#include "base/text.h"
#include "forest/describe.h"
#include "forest/seats.h"

/* One request in one tree. */
struct attempt {
    struct forest *forest;
    struct seat *seat;
    struct consumer_list *victims; /* NULL: it may preempt nobody */
};

static void narrate(const struct attempt *attempt, const char *format, ...) PRINTF_LIKE(2);
static void narrate(const struct attempt *attempt, const char *format, ...)
{
    const struct forest_narrator *narrator = attempt->forest->narrator;
    struct text sentence = {.arena = attempt->forest->arena};
    va_list arguments;

    if (narrator == NULL)
        return;
    text_printf(&sentence, "in %s, ", attempt->seat->leaf->tree->name);
    va_start(arguments, format);
    text_vprintf(&sentence, format, arguments);
    va_end(arguments);
    narrator->tell(narrator->context, text_string(&sentence));
}

static void preempt(const struct attempt *attempt, struct seat *victim, const char *ground)
{
    narrate(attempt, "it preempts %s, %s", victim->consumer->id, ground);
    VECTOR_PUSH(attempt->forest->arena, attempt->victims, victim->consumer);
    seat_move(attempt->forest, victim, NULL);
}

/* A request that is seated lower down is an owner, and takes back what was lent at any priority. */
static bool must_yield(const struct attempt *attempt, bool is_owner, const struct seat *other)
{
    if (other->node->parent == NULL && !other->consumer->preemptable)
        return false;
    return is_owner || other->consumer->priority < attempt->seat->consumer->priority;
}

/* The last of the node's list that has to yield, if all before it that must do so too; NULL if the
 * request would not fit without any of them. */
static struct seat *find_last_to_yield(const struct attempt *attempt, bool is_owner,
                                       const struct forest_node *node)
{
    struct forest_node without = *node;
    struct seat *other;

    TAILQ_FOREACH (other, &node->seated, link) {
        if (!must_yield(attempt, is_owner, other))
            continue;
        for (int i = 0; i < FOREST_RESOURCE_COUNT; i++)
            without.used[i] -= other->consumer->demand.of[i];
        if (seat_fits(&without, attempt->seat->consumer))
            break;
    }
    return other;
}

/* As in MCAD, those that yield go by the order of the list, and none is spared for being needless.
 */
static bool accepts(const struct attempt *attempt, bool is_owner, struct forest_node *node)
{
    const struct consumer *request = attempt->seat->consumer;

    if (seat_fits(node, request))
        return true;
    if (attempt->forest->narrator != NULL)
        narrate(attempt, "%s", forest_describe_lack(attempt->forest->arena, node, request));
    if (node->parent != NULL ? node->spec->hard : attempt->victims == NULL)
        return false;

    struct seat *last = find_last_to_yield(attempt, is_owner, node);
    if (last == NULL)
        return false;

    const struct seat *end = TAILQ_NEXT(last, link);
    for (struct seat *other = TAILQ_FIRST(&node->seated), *next; other != end; other = next) {
        next = TAILQ_NEXT(other, link);
        if (!must_yield(attempt, is_owner, other))
            continue;
        if (node->parent == NULL) {
            preempt(attempt, other, "which is seated at the root");
            continue;
        }
        narrate(attempt, "%s moves up to %s", other->consumer->id, node->parent->spec->name);
        seat_move(attempt->forest, other, node->parent);
    }
    return true;
}

/* Sends those that were pushed up since the mark back to the nodes that they had then. Unlike an
 * undo, and as in MCAD, they join the ends of those lists. Seats only rose, so a seat's first move
 * is the only one from below where it is now. */
static void roll_back(struct forest *forest, size_t mark)
{
    const size_t end = forest->moves.count;

    for (size_t i = mark; i < end; i++) {
        const struct seat_move move = forest->moves.items[i];

        if (move.node->depth > move.seat->node->depth)
            seat_move(forest, move.seat, move.node);
    }
}

/* Returns the node at which it stopped, or NULL if the request has its seat. */
static struct forest_node *climb(const struct attempt *attempt)
{
    struct forest *forest = attempt->forest;
    size_t mark = forest->moves.count;
    struct forest_node *found = NULL;
    bool has_met_limit = false;

    for (struct forest_node *node = attempt->seat->leaf; node != NULL; node = node->parent) {
        has_met_limit |= forest_node_binds(node);
        if (accepts(attempt, found != NULL, node)) {
            found = found != NULL ? found : node;
            continue;
        }
        roll_back(forest, mark);
        if (has_met_limit)
            return node;
        mark = forest->moves.count;
        found = NULL;
    }
    BERTH_ASSERT(found != NULL); /* the root has accepted it */
    narrate(attempt, "it is seated at %s", found->spec->name);
    seat_move(forest, attempt->seat, found);
    return NULL;
}

/* Goes through the lists from the blocker down to the request's leaf. Returns whether the request
 * then fits the blocker. */
static bool preempt_by_priority(const struct attempt *attempt, const struct forest_node *blocker)
{
    const struct consumer *request = attempt->seat->consumer;
    const struct forest_node *way[FOREST_LEVEL_LIMIT];
    size_t count = 0;

    for (const struct forest_node *node = attempt->seat->leaf; node != blocker->parent;
         node = node->parent)
        way[count++] = node;
    while (count > 0) {
        for (struct seat *other = TAILQ_FIRST(&way[--count]->seated), *next; other != NULL;
             other = next) {
            next = TAILQ_NEXT(other, link);
            if (!other->consumer->preemptable || other->consumer->priority >= request->priority)
                continue;
            preempt(attempt, other, "which has a lower priority");
            if (seat_fits(blocker, request))
                return true;
        }
    }
    return false;
}

/* Returns the blocker, or NULL. */
static const struct forest_node *allocate_in_tree(const struct attempt *attempt)
{
    const struct forest_node *blocker = climb(attempt);

    while (blocker != NULL && attempt->seat->consumer->priority > 0 &&
           preempt_by_priority(attempt, blocker))
        blocker = climb(attempt);
    if (blocker != NULL)
        narrate(attempt, "%s refuses it, so nothing moves in any tree", blocker->spec->name);
    return blocker;
}

struct allocation forest_allocate(struct forest *forest, struct consumer *request)
{
    struct consumer_list victims = {0};

    forest->moves.count = 0;
    for (size_t tree = 0; tree < forest->trees.count; tree++) {
        VECTOR_EACH (victim, &victims)
            seat_release(forest, &(*victim)->seats[tree]);

        const struct forest_node *blocker =
            allocate_in_tree(&(struct attempt){forest, &request->seats[tree], &victims});
        if (blocker != NULL) {
            forest_undo(forest);
            return (struct allocation){.blocker = blocker};
        }
    }
    VECTOR_EACH (victim, &victims)
        forest_release(forest, *victim);
    return (struct allocation){victims};
}

void forest_restore(struct forest *forest, struct consumer *consumer)
{
    for (size_t tree = 0; tree < forest->trees.count; tree++) {
        struct seat *seat = &consumer->seats[tree];

        forest->moves.count = 0;
        if (seat->leaf != NULL && climb(&(struct attempt){forest, seat}) != NULL)
            forest_undo(forest);
    }
    forest_force(forest, consumer);
}
