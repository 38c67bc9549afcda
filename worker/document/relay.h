/* Parses on a second thread, while the caller's visits the objects.
 *
 * The visitor sees what it would see without the relay, in the same order, and the parser's error
 * counts only once all objects before it have been visited. The threads share nothing but the
 * batches, each of which belongs to one of them at a time, and the fixed parts of layouts. */
#ifndef BERTH_DOCUMENT_RELAY_H
#define BERTH_DOCUMENT_RELAY_H

#include "document/document.h"

/* Hands each object to `visit`. It takes nothing from the arena, but runs under its guard. */
typedef int relay_parser(void *input, struct arena *arena, document_visitor *visit, void *context,
                         struct berth_error *err);

/* The visitor runs under the guard of `arena`. No thread is left when this returns; so the parser
 * must not wait for input that may never come. */
int relay_run(struct arena *arena, relay_parser *parse, void *input, document_visitor *visit,
              void *context, struct berth_error *err);

#endif
