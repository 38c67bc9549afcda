/* Short names for the messages of explain.proto. */
#ifndef BERTH_WIRE_EXPLAIN_H
#define BERTH_WIRE_EXPLAIN_H

#include "berth/v1/explain.pb-c.h"
#include "wire/message.h"

typedef Berth__V1__Candidate pb_candidate;
typedef Berth__V1__Explanation pb_explanation;
typedef Berth__V1__Fate pb_fate;
typedef Berth__V1__FlavorTrial pb_flavor_trial;
typedef Berth__V1__GpuTenant pb_gpu_tenant;
typedef Berth__V1__Holder pb_holder;
typedef Berth__V1__Holding pb_holding;
typedef Berth__V1__NodeGpus pb_node_gpus;
typedef Berth__V1__Place pb_place;
typedef Berth__V1__QueueReport pb_queue_report;
typedef Berth__V1__QueueState pb_queue_state;
typedef Berth__V1__QuotaState pb_quota_state;
typedef Berth__V1__ResourceTrial pb_resource_trial;
typedef Berth__V1__SharedGpu pb_shared_gpu;
typedef Berth__V1__Step pb_step;

#endif
