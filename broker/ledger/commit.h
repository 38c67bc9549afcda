/* The one write that makes decisions count. */
#ifndef BERTH_LEDGER_COMMIT_H
#define BERTH_LEDGER_COMMIT_H

#include "base/text.h"
#include "ledger/members.h"

enum share_standing {
    SHARE_NONE,    /* the pool has no declared queue */
    SHARE_SOUND,   /* its charges show all that it may be running */
    SHARE_AWAITED, /* they may lack grants that Redis has lost */
};

/* What has the pool decided again; each takes in those before it. */
enum change_topic {
    TOPIC_DECLARATION,
    TOPIC_CLAIMS,
    TOPIC_RELEASES,
};

/* A commit's part in shared quota. The texts are charges, as in ledger/shares.h. */
struct share_update {
    /* Of what was read. */
    uint64_t quota_version;
    int64_t seen_change;

    enum share_standing standing;
    struct text local_charges;
    struct text shared_charges;
    struct text rises;
    ProtobufCBinaryData claims; /* a ClaimSheet */

    enum change_topic topic;
    int64_t fresh_until_ms;
    int64_t recheck_ms; /* 0, or when to decide again even with no change */
};

struct commit {
    const char *incarnation; /* under which all was read */
    struct lease lease;
    int64_t validity_ms;

    /* Its previous_sequence is the version of the pool that was read. */
    const pb_entry *entry;
    const pb_ledger_view *view; /* not in the entry: it is large, and few readers want it */
    bool is_news;               /* if not, only `share` is written */
    ProtobufCBinaryData answer; /* a DecisionSet */
    ProtobufCBinaryData waits;  /* see replica/news.h */
    const pb_hold_table *holds;
    size_t open_holds;
    size_t reports_taken; /* from the front of the pool's queue */
    struct share_update share;
};

struct commit_result {
    uint64_t sequence;
    bool is_conflict; /* it was refused for another's change to shared quota: decide again */
};

/* Appends the entry, and replaces the pool's answer, holds, charges and claims: all, or nothing.
 * Fails with BERTH_ABORTED on a conflict, if the lease is lost, or if the pool has changed since it
 * was read. */
int ledger_commit(struct ledger *ledger, struct arena *arena, const struct commit *commit,
                  struct commit_result *result, struct berth_error *err);

#endif
