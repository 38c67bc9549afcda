/* The body of an allocation in MCAD's REST protocol, for both of its ends. docs/mcad.md has the
 * form. Memory travels in megabytes of 10^6 bytes. */
#ifndef BERTH_FOREST_REST_H
#define BERTH_FOREST_REST_H

#include "wire/forest.h"
#include "wire/json_printer.h"

#define REST_TREES_PATH "/json"
#define REST_ALLOCATE_PATH "/quota/alloc"
#define REST_RELEASE_PATH "/quota/release/"

enum {
    REST_MEGABYTE = 1000000
};

/* Fields that it does not know are passed over. */
int rest_read_request(struct arena *arena, ProtobufCBinaryData body, pb_allocate_request **out,
                      struct berth_error *err);

/* Into a map that is open. Memory is rounded down. */
void rest_print_request(struct printer *printer, const pb_allocate_request *request);

#endif
