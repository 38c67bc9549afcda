/* Reads a file of Kubernetes objects, YAML or JSON, with only a few objects in memory at a time.
 *
 * An object is a document, an element of a document that is a list, or an element of another
 * object's `items`. An object with `items` is visited after them, and that list is then empty. */
#ifndef BERTH_DOCUMENT_DOCUMENT_H
#define BERTH_DOCUMENT_DOCUMENT_H

#include <stdio.h>

#include "document/limits.h"
#include "document/value.h"

/* object is never null, but need not be a map. If it is one of some object's `items`, list is that
 * object, or else NULL. Of list, only the texts of `kind` and `apiVersion` may be used, and they
 * are sure to be there only where the item lacks its own. Both live until the call returns. */
typedef int document_visitor(void *context, const struct value *object, const struct value *list,
                             struct berth_error *err);

/* Stops at the first error, the visitor's or its own. Takes nothing from the arena, but runs under
 * its guard: the visitor may allocate from it and from its children. It is called on the
 * caller's thread, though a large file is parsed on another. */
int document_read(struct arena *arena, const char *name, FILE *stream, const struct limits *limits,
                  document_visitor *visit, void *context, struct berth_error *err);

/* A stream over text, which must outlive it. The caller closes it. */
int document_open_text(const char *text, size_t size, FILE **stream, struct berth_error *err);

#endif
