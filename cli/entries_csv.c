/* Entries as a table for spreadsheets: a row for each decision, and for each victim. */
#include <inttypes.h>
#include <stdio.h>

#include "base/timestamp.h"
#include "csv.h"
#include "entries.h"
#include "wire/forest.h"
#include "wire/selection.h"

static void begin_row(const pb_entry *entry, const char *workload, const char *uid,
                      const char *queue)
{
    printf("%" PRIu64 ",%s", entry->sequence, timestamp_format(entry->committed_ms).text);
    csv_next_text(entry->pool);
    csv_next_text(workload);
    csv_next_text(uid);
    csv_next_text(queue);
}

static void end_row(const char *verdict, const char *reason, const char *preemptor,
                    const char *message)
{
    csv_next_text(verdict);
    csv_next_text(reason);
    csv_next_text(preemptor);
    csv_next_text(message);
    putchar('\n');
}

static void put_targets(const pb_entry *entry, pb_target *const *targets, size_t count,
                        const char *preemptor)
{
    for (size_t i = 0; i < count; i++) {
        const pb_target *target = targets[i];

        begin_row(entry, target->workload, target->uid, target->queue);
        end_row("EVICT", target->reason, preemptor != NULL ? preemptor : target->claimant,
                target->message);
    }
}

/* It has a leaf in each tree, and the row has the first. */
static void put_grant(const pb_entry *entry, const char *id, const pb_allocate_response *grant)
{
    begin_row(entry, id, "", grant->n_seats > 0 ? grant->seats[0]->leaf : "");
    end_row(verdict_name(selection_verdict_of_grant(grant)), "", "", "");
    for (size_t i = 0; i < grant->n_victims; i++) {
        begin_row(entry, grant->victims[i], "", "");
        end_row("EVICT", "", id, "");
    }
}

void output_entry_csv_heading(void)
{
    puts("sequence,committed,pool,workload,uid,queue,verdict,reason,preemptor,message");
}

void output_entry_csv(const pb_entry *entry)
{
    const pb_decision_set *set = entry->decisions;
    const pb_forest_change *change = entry->forest;

    if (entry->damage[0] != '\0')
        say("entry %" PRIu64 " is damaged: %s", entry->sequence, entry->damage);
    if (change != NULL && change->call_case == FOREST_CALL(ALLOCATE) &&
        change->allocate_response != NULL)
        put_grant(entry, change->allocate->id, change->allocate_response);
    if (set == NULL)
        return;
    for (size_t i = 0; i < set->n_decisions; i++) {
        const pb_decision *decision = set->decisions[i];

        begin_row(entry, decision->workload, decision->uid, decision->queue);
        end_row(verdict_name(decision->verdict), decision->reason, "", decision->message);
        put_targets(entry, decision->targets, decision->n_targets, decision->workload);
    }
    put_targets(entry, set->evictions, set->n_evictions, NULL);
}
