/* Short names for the generated types of MCAD's forest. */
#ifndef BERTH_WIRE_FOREST_H
#define BERTH_WIRE_FOREST_H

#include "berth/v1/forest.pb-c.h"
#include "wire/message.h"

typedef Berth__V1__AllocateRequest pb_allocate_request;
typedef Berth__V1__AllocateResponse pb_allocate_response;
typedef Berth__V1__Consumer pb_consumer;
typedef Berth__V1__ForestChange pb_forest_change;
typedef Berth__V1__ForestDeclaration pb_forest_declaration;
typedef Berth__V1__ForestState pb_forest_state;
typedef Berth__V1__ReleaseRequest pb_release_request;
typedef Berth__V1__ReleaseResponse pb_release_response;

/* The cases of ForestChange.call: FOREST_CALL(ALLOCATE). */
#define FOREST_CALL(name) BERTH__V1__FOREST_CHANGE__CALL_##name

#endif
