/* The journal as letters, which a thread reads one page ahead of the thread that sends them. So a
 * bus that is down costs two pages of memory, however long the journal grows. */
#ifndef BERTH_BRIDGE_PAGES_H
#define BERTH_BRIDGE_PAGES_H

#include "bridge/envelope.h"
#include "bridge/station.h"
#include "ledger/blob.h"

/* A cursor that needs no arena. */
struct place {
    uint64_t sequence;
    struct token incarnation;
};

struct page {
    struct arena arena;
    VECTOR(struct letter) letters;
    struct place after; /* where to go on once they are all sent */
};

/* Ready for use with `station` set. */
struct pages {
    struct station *station;
    struct page ring[2];

    /* Under the station's monitor. */
    uint64_t filled;  /* pages so far */
    uint64_t emptied; /* likewise */
    uint64_t journal_end;
    uint64_t sent_through; /* a sequence */
};

/* The body of the reading thread, whose context is a struct pages. */
void *pages_run(void *context);

/* For the sending thread: the next page, or NULL after timeout_ms. It stays the next until
 * pages_done(). */
struct page *pages_await(struct pages *pages, int timeout_ms);
void pages_done(struct pages *pages, struct page *page);

/* After both threads have ended. */
void pages_release(struct pages *pages);

#endif
