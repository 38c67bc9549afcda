/* Short names for the generated types of the service, the journal and what Redis holds. */
#ifndef BERTH_WIRE_SERVICE_H
#define BERTH_WIRE_SERVICE_H

#include "berth/v1/journal.pb-c.h"
#include "berth/v1/quota.pb-c.h"
#include "berth/v1/service.pb-c.h"
#include "berth/v1/storage.pb-c.h"
#include "wire/describe.h"
#include "wire/forest.h"

typedef Berth__V1__Answer pb_answer;
typedef Berth__V1__ApplyQuotaRequest pb_apply_quota_request;
typedef Berth__V1__ApplyQuotaResponse pb_apply_quota_response;
typedef Berth__V1__Call pb_call;
typedef Berth__V1__ClaimSheet pb_claim_sheet;
typedef Berth__V1__Cursor pb_cursor;
typedef Berth__V1__DecisionNotice pb_decision_notice;
typedef Berth__V1__Entry pb_entry;
typedef Berth__V1__ExplainRequest pb_explain_request;
typedef Berth__V1__ExplainResponse pb_explain_response;
typedef Berth__V1__ExportHead pb_export_head;
typedef Berth__V1__ExportRecord pb_export_record;
typedef Berth__V1__ExportTail pb_export_tail;
typedef Berth__V1__ExportedInput pb_exported_input;
typedef Berth__V1__ForgetPoolRequest pb_forget_pool_request;
typedef Berth__V1__ForgetPoolResponse pb_forget_pool_response;
typedef Berth__V1__GetInputRequest pb_get_input_request;
typedef Berth__V1__GetInputResponse pb_get_input_response;
typedef Berth__V1__GetQuotaRequest pb_get_quota_request;
typedef Berth__V1__GetQuotaResponse pb_get_quota_response;
typedef Berth__V1__GetStatusRequest pb_get_status_request;
typedef Berth__V1__GetStatusResponse pb_get_status_response;
typedef Berth__V1__HistoryStatus pb_history_status;
typedef Berth__V1__HoldRecord pb_hold_record;
typedef Berth__V1__HoldTable pb_hold_table;
typedef Berth__V1__ImportJournalRequest pb_import_journal_request;
typedef Berth__V1__ImportJournalResponse pb_import_journal_response;
typedef Berth__V1__IncarnationChange pb_incarnation_change;
typedef Berth__V1__KeepCursorRequest pb_keep_cursor_request;
typedef Berth__V1__KeepCursorResponse pb_keep_cursor_response;
typedef Berth__V1__KeepPartRequest pb_keep_part_request;
typedef Berth__V1__KeepPartResponse pb_keep_part_response;
typedef Berth__V1__Member pb_member;
typedef Berth__V1__Outcome pb_outcome;
typedef Berth__V1__PoolStatus pb_pool_status;
typedef Berth__V1__PublishSnapshotRequest pb_publish_snapshot_request;
typedef Berth__V1__PublishSnapshotResponse pb_publish_snapshot_response;
typedef Berth__V1__QuotaChange pb_quota_change;
typedef Berth__V1__ReadDecisionsRequest pb_read_decisions_request;
typedef Berth__V1__ReadDecisionsResponse pb_read_decisions_response;
typedef Berth__V1__RepairQuotaRequest pb_repair_quota_request;
typedef Berth__V1__RepairQuotaResponse pb_repair_quota_response;
typedef Berth__V1__ReplayFinding pb_replay_finding;
typedef Berth__V1__Reply pb_reply;
typedef Berth__V1__Report pb_report;
typedef Berth__V1__ReportOutcomeRequest pb_report_outcome_request;
typedef Berth__V1__ReportOutcomeResponse pb_report_outcome_response;
typedef Berth__V1__ScheduleRequest pb_schedule_request;
typedef Berth__V1__ScheduleResponse pb_schedule_response;
typedef Berth__V1__SharedCell pb_shared_cell;
typedef Berth__V1__SharedQueue pb_shared_queue;
typedef Berth__V1__SnapshotNotice pb_snapshot_notice;

/* No two methods of the service take the same type of request. */
static inline const ProtobufCMethodDescriptor *pb_method_taking(const ProtobufCMessage *request)
{
    const ProtobufCServiceDescriptor *service = PB_DESCRIPTOR(scheduler);
    unsigned at = 0;

    while (service->methods[at].input != request->descriptor) {
        at++;
        BERTH_ASSERT(at < service->n_methods);
    }
    return &service->methods[at];
}

static inline pb_cursor *pb_cursor_in(struct arena *arena, const char *incarnation,
                                      uint64_t sequence)
{
    pb_cursor *cursor = PB_NEW(arena, cursor);

    cursor->sequence = sequence;
    cursor->incarnation = pb_string(incarnation);
    return cursor;
}

/* Of whichever incarnation there is. */
static inline pb_cursor *pb_cursor_at(struct arena *arena, uint64_t sequence)
{
    return pb_cursor_in(arena, "", sequence);
}

#endif
