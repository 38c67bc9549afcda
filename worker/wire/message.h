/* Protobuf messages in arenas, and short names for the generated types. */
#ifndef BERTH_WIRE_MESSAGE_H
#define BERTH_WIRE_MESSAGE_H

#include <stdbool.h>

#include "base/arena.h"
#include "berth/v1/check.pb-c.h"
#include "berth/v1/decision.pb-c.h"
#include "berth/v1/ledger.pb-c.h"
#include "berth/v1/snapshot.pb-c.h"

typedef Berth__V1__Admission pb_admission;
typedef Berth__V1__Allotment pb_allotment;
typedef Berth__V1__Amounts pb_amounts;
typedef Berth__V1__Charge pb_charge;
typedef Berth__V1__CheckFinding pb_check_finding;
typedef Berth__V1__CheckReport pb_check_report;
typedef Berth__V1__Claim pb_claim;
typedef Berth__V1__ClaimId pb_claim_id;
typedef Berth__V1__Decision pb_decision;
typedef Berth__V1__DecisionSet pb_decision_set;
typedef Berth__V1__DisruptionBudget pb_disruption_budget;
typedef Berth__V1__Flavor pb_flavor;
typedef Berth__V1__ForestAmounts pb_forest_amounts;
typedef Berth__V1__ForestNode pb_forest_node;
typedef Berth__V1__GpuShare pb_gpu_share;
typedef Berth__V1__Group pb_group;
typedef Berth__V1__Hold pb_hold;
typedef Berth__V1__HostPort pb_host_port;
typedef Berth__V1__Image pb_image;
typedef Berth__V1__Label pb_label;
typedef Berth__V1__LabelSet pb_label_set;
typedef Berth__V1__LedgerView pb_ledger_view;
typedef Berth__V1__Load pb_load;
typedef Berth__V1__LocalQueue pb_local_queue;
typedef Berth__V1__Namespace pb_namespace;
typedef Berth__V1__NamespaceQuota pb_namespace_quota;
typedef Berth__V1__Node pb_node;
typedef Berth__V1__NodeCause pb_node_cause;
typedef Berth__V1__NodeGroups pb_node_groups;
typedef Berth__V1__NodeMisfit pb_node_misfit;
typedef Berth__V1__NodePreference pb_node_preference;
typedef Berth__V1__Placement pb_placement;
typedef Berth__V1__Pod pb_pod;
typedef Berth__V1__PodAffinity pb_pod_affinity;
typedef Berth__V1__PodSet pb_pod_set;
typedef Berth__V1__PodSetGrant pb_pod_set_grant;
typedef Berth__V1__PodSetGrant__FlavorsEntry pb_pod_set_grant__flavors_entry;
typedef Berth__V1__PodShape pb_pod_shape;
typedef Berth__V1__Policy pb_policy;
typedef Berth__V1__PoolShare pb_pool_share;
typedef Berth__V1__Queue pb_queue;
typedef Berth__V1__QueueStanding pb_queue_standing;
typedef Berth__V1__Quota pb_quota;
typedef Berth__V1__Requirement pb_requirement;
typedef Berth__V1__ResourceGroup pb_resource_group;
typedef Berth__V1__ResourceStanding pb_resource_standing;
typedef Berth__V1__ResourceTerms pb_resource_terms;
typedef Berth__V1__RoleMinimum pb_role_minimum;
typedef Berth__V1__Seat pb_seat;
typedef Berth__V1__Selector pb_selector;
typedef Berth__V1__SharedView pb_shared_view;
typedef Berth__V1__Shortfall pb_shortfall;
typedef Berth__V1__Snapshot pb_snapshot;
typedef Berth__V1__Spread pb_spread;
typedef Berth__V1__Taint pb_taint;
typedef Berth__V1__Target pb_target;
typedef Berth__V1__Terms pb_terms;
typedef Berth__V1__Toleration pb_toleration;
typedef Berth__V1__Usage pb_usage;
typedef Berth__V1__Victim pb_victim;
typedef Berth__V1__Warning pb_warning;
typedef Berth__V1__Workload pb_workload;
typedef Berth__V1__Wrapper pb_wrapper;

/* An enum's value: PB_ENUM(VERDICT, ADMIT) is VERDICT_ADMIT of the enum Verdict. */
#define PB_ENUM(type, value) BERTH__V1__##type##__##type##_##value

/* Whether a field that is alone in `oneof optional_FIELD` was given, and a way to give it. */
#define PB_HAS(message, field) ((message)->optional_##field##_case != 0)
#define PB_SET(message, field, value)                                                \
    ((message)->optional_##field##_case = pb_field_number(&(message)->base, #field), \
     (message)->field = (value))

/* PB_NEW(arena, pod_set) is a new pb_pod_set with every field at its default. */
#define PB_DESCRIPTOR(name) (&berth__v1__##name##__descriptor)
#define PB_NEW(arena, name) ((pb_##name *)pb_new((arena), PB_DESCRIPTOR(name)))
void *pb_new(struct arena *arena, const ProtobufCMessageDescriptor *type);

uint32_t pb_field_number(const ProtobufCMessage *message, const char *field);

/* The generated structs have no const strings, though nothing writes through them. */
static inline char *pb_string(const char *string)
{
    return (char *)string;
}

/* ADMIT, PREEMPT or WAIT; or what to show for a verdict that a later berth may have. */
const char *verdict_name(Berth__V1__Verdict verdict);

ProtobufCBinaryData pb_pack(struct arena *arena, const ProtobufCMessage *message);

/* Whether both encode to the same bytes. */
bool pb_equal(struct arena *scratch, const ProtobufCMessage *a, const ProtobufCMessage *b);

/* A copy that shares nothing with the message. */
void *pb_copy(struct arena *arena, const ProtobufCMessage *message);

/* Decodes bytes from anywhere; *out, a pointer to the message's type, lives in the arena. Fails
 * with BERTH_INVALID_ARGUMENT if they are malformed or a string is not UTF-8 without NULs, and
 * with BERTH_RESOURCE_EXHAUSTED at the arena's limit: set one, as a message can grow 57-fold. */
int pb_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type, const void *bytes,
              size_t size, void *out, struct berth_error *err);

/* The same check of strings, without decoding, for bytes that are known to be well-formed. */
int pb_check_strings(const ProtobufCMessageDescriptor *type, ProtobufCBinaryData bytes,
                     struct berth_error *err);

#endif
