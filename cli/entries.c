#include "entries.h"

#include <inttypes.h>

#include "base/timestamp.h"
#include "forest_changes.h"
#include "table.h"

static void print_entry(const pb_entry *entry)
{
    print_line(COLOUR_BOLD, "entry %" PRIu64 "  %s  %spool %s  generation %" PRIu64 "  by %s",
               entry->sequence, timestamp_format(entry->committed_ms).text,
               entry->shadow ? "shadow " : "", entry->pool, entry->generation, entry->worker);
    if (entry->decisions == NULL ||
        entry->decisions->n_decisions + entry->decisions->n_evictions == 0)
        print_line(COLOUR_DIM, "Nothing new.");
    else
        output_decision_table(entry->decisions);
}

static void print_event(const pb_entry *entry, const char *what, const char *name)
{
    print_line(COLOUR_BOLD, "entry %" PRIu64 "  %s  %s%s", entry->sequence,
               timestamp_format(entry->committed_ms).text, what, name);
}

static void print_forest_entry(const pb_entry *entry)
{
    print_event(entry, "MCAD's forest  by ", entry->worker);
    print_forest_change(entry->forest);
}

int output_entry(enum output_format format, const pb_entry *entry, struct berth_error *err)
{
    if (format != OUTPUT_TABLE)
        return output_record(format, &entry->base, err);

    if (entry->damage[0] != '\0')
        print_line(COLOUR_RED, "entry %" PRIu64 " is damaged: %s", entry->sequence, entry->damage);
    else if (entry->pool_forgotten)
        print_event(entry, "forgot pool ", entry->pool);
    else if (entry->quota_change != NULL)
        print_event(entry, "shared quota ",
                    entry->quota_change->declaration_digest[0] != '\0' ? "declared" : "withdrawn");
    else if (entry->forest != NULL)
        print_forest_entry(entry);
    else
        print_entry(entry);
    print_line(COLOUR_NONE, "%s", "");
    return output_flush(err);
}
