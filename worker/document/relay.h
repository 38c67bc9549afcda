/* Parses on a second thread, while the caller's visits the objects.
 *
 * The visitor sees what it would see without the relay, in the same order, and the parser's error
 * counts only once all objects before it have been visited. The threads share nothing but the
 * batches, each of which belongs to one of them at a time, and the fixed parts of layouts. */
#ifndef BERTH_DOCUMENT_RELAY_H
#define BERTH_DOCUMENT_RELAY_H

#include "document/document.h"

struct relay;

/* Hands each object to relay_send(). It takes nothing from the arena, but runs under its guard. */
typedef int relay_parser(void *input, struct arena *arena, struct relay *relay,
                         struct berth_error *err);

struct relay_ends {
    relay_parser *parse;
    void *input;
    document_visitor *visit;
    void *context;
};

/* The visitor runs under the guard of `arena`. No thread is left when this returns; so the parser
 * must not wait for input that may never come. If there is no thread to be had, the parser runs on
 * the caller's, with a relay of NULL. */
int relay_run(struct arena *arena, const struct relay_ends *ends, struct berth_error *err);

/* For the parser */

/* Its context is the relay. It copies the object, unless that was made in a lent arena. */
document_visitor relay_send;

/* Lends an arena for all of the next object that is sent. */
struct arena *relay_lend(struct relay *relay);

/* Ends a loan, and frees what was made in the arena if it has not been sent. */
void relay_reclaim(struct relay *relay);

#endif
