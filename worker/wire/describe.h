/* Short names for the messages of describe.proto. */
#ifndef BERTH_WIRE_DESCRIBE_H
#define BERTH_WIRE_DESCRIBE_H

#include "berth/v1/describe.pb-c.h"
#include "wire/explain.h"

typedef Berth__V1__DescribePoolRequest pb_describe_pool_request;
typedef Berth__V1__DescribePoolResponse pb_describe_pool_response;
typedef Berth__V1__NodeResource pb_node_resource;
typedef Berth__V1__NodeState pb_node_state;
typedef Berth__V1__PoolReport pb_pool_report;

#endif
