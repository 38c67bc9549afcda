#include "document/relay.h"

#include <pthread.h>
#include <signal.h>

#include "base/prefetch.h"
#include "base/vector.h"

enum {
    BATCH_COUNT = 24,         /* enough to bridge the times when the visitor's tables grow */
    BATCHES_FOR_A_WAKING = 4, /* which costs the waker some microseconds */
    BATCH_SIZE = 256 * 1024,  /* small enough to stay in a core's cache */
    USUAL_OBJECT_SIZE = 2048,
};

struct parcel {
    struct value object;
    const struct value *list;
    struct parcel *next;
};

struct batch {
    struct arena arena;
    struct parcel *first;
    struct parcel *last;
};

struct relay {
    struct batch batches[BATCH_COUNT]; /* a ring */

    const struct relay_ends *ends;

    /* The parser's, until it has ended. */
    struct arena arena;
    bool has_lent;
    struct arena_mark before_loan;
    const struct value *list_members; /* only compared; see type_of_list() */
    int status;
    struct berth_error error;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    size_t filled; /* batches, since the start */
    size_t emptied;
    bool parser_has_ended;
    bool visitor_has_ended;
};

static void unlock_and_tell(struct relay *relay)
{
    pthread_mutex_unlock(&relay->lock);
    pthread_cond_signal(&relay->changed);
}

/* The parser's thread */

/* Replaces what the value points to by copies. The keys of a layout last long enough. */
static void detach(struct arena *arena, struct value *value)
{
    if (value->kind == VALUE_SCALAR)
        value->text = arena_strdup(arena, value->text);
    if (value->kind != VALUE_LIST && value->kind != VALUE_MAP)
        return;

    const bool owns_keys = value->kind == VALUE_MAP && value->layout == NULL;
    value->items = value_copy_items(arena, value->items, value->count);
    for (uint32_t i = 0; i < value->count; i++) {
        if (owns_keys)
            value->items[i].key = arena_strdup(arena, value->items[i].key);
        detach(arena, &value->items[i]);
    }
}

/* All that an item may need of its list, whose other members could be large. */
static const struct value *copy_type(struct arena *arena, const struct value *list)
{
    static const char *const keys[] = {"kind", "apiVersion"};
    struct value *values = ARENA_ARRAY(arena, struct value, 1 + COUNT_OF(keys));

    *values = (struct value){.kind = VALUE_MAP, .line = list->line, .items = values + 1};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct value *member = value_get(list, keys[i]);

        if (member != NULL)
            values->items[values->count++] = (struct value){
                .kind = member->kind,
                .key = keys[i],
                .text = member->text != NULL ? arena_strdup(arena, member->text) : NULL,
            };
    }
    return values;
}

/* Items in lent arenas that follow one another share a copy. Between those of two lists either the
 * depth changes, and with it where the builder has the list's members, or a list is sent. */
static const struct value *type_of_list(struct relay *relay, struct batch *batch,
                                        const struct value *list)
{
    const struct value *members = relay->has_lent && list != NULL ? list->items : NULL;
    const bool is_as_before =
        members != NULL && members == relay->list_members && batch->last != NULL;

    relay->list_members = members;
    if (is_as_before)
        return batch->last->list;
    return list != NULL ? copy_type(&batch->arena, list) : NULL;
}

/* Waits until the next batch is free. */
static int pass_batch(struct relay *relay, struct berth_error *err)
{
    pthread_mutex_lock(&relay->lock);
    if (++relay->filled - relay->emptied >= BATCHES_FOR_A_WAKING)
        pthread_cond_signal(&relay->changed);
    while (relay->filled - relay->emptied == BATCH_COUNT && !relay->visitor_has_ended)
        pthread_cond_wait(&relay->changed, &relay->lock);

    const bool is_wanted = !relay->visitor_has_ended;
    pthread_mutex_unlock(&relay->lock);
    return is_wanted ? BERTH_OK : error_set(err, BERTH_INTERNAL, "the visitor has failed");
}

static struct batch *open_batch(struct relay *relay)
{
    struct batch *batch = &relay->batches[relay->filled % BATCH_COUNT];

    if (batch->arena.held == 0) { /* one block, which rewinding keeps */
        arena_alloc(&batch->arena, BATCH_SIZE, 1);
        arena_rewind(&batch->arena, (struct arena_mark){0});
    }
    return batch;
}

struct arena *relay_lend(struct relay *relay)
{
    struct arena *arena = &open_batch(relay)->arena;

    relay->has_lent = true;
    relay->before_loan = arena_mark(arena);
    return arena;
}

void relay_reclaim(struct relay *relay)
{
    if (relay->has_lent)
        arena_rewind(&open_batch(relay)->arena, relay->before_loan);
    relay->has_lent = false;
}

int relay_send(void *context, const struct value *object, const struct value *list,
               struct berth_error *err)
{
    struct relay *relay = context;
    struct batch *batch = open_batch(relay);
    struct arena *arena = &batch->arena;
    struct parcel *parcel = ARENA_NEW(arena, struct parcel);

    parcel->object = *object;
    if (!relay->has_lent)
        detach(arena, &parcel->object);
    parcel->list = type_of_list(relay, batch, list);
    relay->has_lent = false;
    *(batch->last != NULL ? &batch->last->next : &batch->first) = parcel;
    batch->last = parcel;

    const struct arena_mark mark = arena_mark(arena);
    const bool is_full = mark.used > BATCH_SIZE * 7 / 8 || arena->held > 2 * (size_t)BATCH_SIZE;
    return is_full ? pass_batch(relay, err) : BERTH_OK;
}

static void *run_parser(void *context)
{
    struct relay *relay = context;

    relay->status = relay->ends->parse(relay->ends->input, &relay->arena, relay, &relay->error);
    pthread_mutex_lock(&relay->lock);
    relay->filled++;
    relay->parser_has_ended = true;
    unlock_and_tell(relay);
    return NULL;
}

/* The caller's thread */

/* Returns NULL after the last. */
static struct batch *await_batch(struct relay *relay)
{
    pthread_mutex_lock(&relay->lock);
    while (relay->emptied == relay->filled && !relay->parser_has_ended)
        pthread_cond_wait(&relay->changed, &relay->lock);

    const bool has_more = relay->emptied < relay->filled;
    pthread_mutex_unlock(&relay->lock);
    return has_more ? &relay->batches[relay->emptied % BATCH_COUNT] : NULL;
}

/* The next object follows this one, and is still in the other core's cache. */
PREFETCHER void prefetch_behind(const struct parcel *parcel)
{
    if (parcel->next != NULL)
        prefetch(parcel, USUAL_OBJECT_SIZE);
}

static int visit_all(void *context, struct berth_error *err)
{
    struct relay *relay = context;
    const struct relay_ends ends = *relay->ends;

    for (struct batch *batch; (batch = await_batch(relay)) != NULL;) {
        for (const struct parcel *parcel = batch->first; parcel != NULL; parcel = parcel->next) {
            prefetch_behind(parcel);
            TRY(ends.visit(ends.context, &parcel->object, parcel->list, err));
        }
        batch->first = batch->last = NULL;
        arena_rewind(&batch->arena, (struct arena_mark){0});
        pthread_mutex_lock(&relay->lock);
        if (relay->filled - ++relay->emptied <= BATCH_COUNT - BATCHES_FOR_A_WAKING)
            pthread_cond_signal(&relay->changed);
        pthread_mutex_unlock(&relay->lock);
    }
    if (relay->status != BERTH_OK)
        *err = relay->error;
    return relay->status;
}

/* Signals are for the threads of the program that calls us. */
static bool start_parser(struct relay *relay, pthread_t *thread)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    const bool has_started = pthread_create(thread, NULL, run_parser, relay) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

int relay_run(struct arena *arena, const struct relay_ends *ends, struct berth_error *err)
{
    struct relay relay = {
        .ends = ends,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    pthread_t thread;

    for (size_t i = 0; i < BATCH_COUNT; i++)
        relay.batches[i].arena.parent = &relay.arena;
    if (!start_parser(&relay, &thread))
        return ends->parse(ends->input, arena, NULL, err);

    const int status = arena_guard(arena, visit_all, &relay, err);
    pthread_mutex_lock(&relay.lock);
    relay.visitor_has_ended = true;
    unlock_and_tell(&relay);
    pthread_join(thread, NULL);
    for (size_t i = 0; i < BATCH_COUNT; i++)
        arena_free(&relay.batches[i].arena);
    return status;
}
