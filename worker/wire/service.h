/* Short names for the generated types of the service, the journal and what Redis holds. */
#ifndef BERTH_WIRE_SERVICE_H
#define BERTH_WIRE_SERVICE_H

#include "berth/v1/journal.pb-c.h"
#include "berth/v1/service.pb-c.h"
#include "berth/v1/storage.pb-c.h"
#include "wire/message.h"

typedef Berth__V1__Answer pb_answer;
typedef Berth__V1__Call pb_call;
typedef Berth__V1__Cursor pb_cursor;
typedef Berth__V1__DecisionNotice pb_decision_notice;
typedef Berth__V1__Entry pb_entry;
typedef Berth__V1__ExplainRequest pb_explain_request;
typedef Berth__V1__ExplainResponse pb_explain_response;
typedef Berth__V1__Finding pb_finding;
typedef Berth__V1__GetInputRequest pb_get_input_request;
typedef Berth__V1__GetInputResponse pb_get_input_response;
typedef Berth__V1__GetStatusRequest pb_get_status_request;
typedef Berth__V1__GetStatusResponse pb_get_status_response;
typedef Berth__V1__HoldRecord pb_hold_record;
typedef Berth__V1__HoldTable pb_hold_table;
typedef Berth__V1__Member pb_member;
typedef Berth__V1__Outcome pb_outcome;
typedef Berth__V1__PoolStatus pb_pool_status;
typedef Berth__V1__PublishSnapshotRequest pb_publish_snapshot_request;
typedef Berth__V1__PublishSnapshotResponse pb_publish_snapshot_response;
typedef Berth__V1__ReadDecisionsRequest pb_read_decisions_request;
typedef Berth__V1__ReadDecisionsResponse pb_read_decisions_response;
typedef Berth__V1__Reply pb_reply;
typedef Berth__V1__Report pb_report;
typedef Berth__V1__ReportOutcomeRequest pb_report_outcome_request;
typedef Berth__V1__ReportOutcomeResponse pb_report_outcome_response;
typedef Berth__V1__ScheduleRequest pb_schedule_request;
typedef Berth__V1__ScheduleResponse pb_schedule_response;
typedef Berth__V1__SnapshotNotice pb_snapshot_notice;
typedef Berth__V1__StoredInput pb_stored_input;

static inline pb_cursor *pb_cursor_at(struct arena *arena, uint64_t sequence)
{
    pb_cursor *cursor = PB_NEW(arena, cursor);

    cursor->sequence = sequence;
    return cursor;
}

#endif
