#include "comparison_output.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "csv.h"
#include "table.h"

enum {
    WIDEST_LIST = 60 /* bytes; a gang may have a thousand nodes */
};

static const char *const aspect_names[] = {
    [PB_ENUM(ASPECT, VERDICT)] = "verdict",   [PB_ENUM(ASPECT, REASON)] = "reason",
    [PB_ENUM(ASPECT, VICTIMS)] = "victims",   [PB_ENUM(ASPECT, COUNTS)] = "counts",
    [PB_ENUM(ASPECT, FLAVORS)] = "flavors",   [PB_ENUM(ASPECT, NODES)] = "nodes",
    [PB_ENUM(ASPECT, EVICTION)] = "eviction",
};

/* One side, in sum. All are empty if it says nothing of the workload. */
struct stance {
    const char *verdict;
    const char *reason;
    const char *message;
    enum colour colour;
};

static struct stance stance_of(const pb_difference *difference, enum side side)
{
    const pb_decision *decision = difference_decision(difference, side);
    const struct targets targets = difference_targets(difference, side);

    if (decision != NULL)
        return (struct stance){verdict_name(decision->verdict), decision->reason, decision->message,
                               verdict_colour(decision->verdict)};
    if (targets.count > 0)
        return (struct stance){"EVICT", targets.items[0]->reason, targets.items[0]->message,
                               COLOUR_RED};
    return (struct stance){"", "", "", COLOUR_DIM};
}

/* Tables */

static const char *shortened(struct arena *arena, const char *words)
{
    size_t more = 0;

    if (*words == '\0')
        return "-";

    const char *cut = strlen(words) > WIDEST_LIST ? strchr(words + WIDEST_LIST, ' ') : NULL;
    for (const char *space = cut; space != NULL; space = strchr(space + 1, ' '))
        more++;
    if (cut == NULL)
        return words;
    return arena_printf(arena, "%.*s and %zu more", (int)(cut - words), words, more);
}

static void add_stance(struct table *table, struct stance stance)
{
    if (stance.verdict[0] == '\0')
        table_cell(table, stance.colour, "-");
    else
        table_cell(table, stance.colour, "%s %s", stance.verdict, stance.reason);
}

static void add_detail(struct arena *arena, struct table *table, const pb_difference *difference,
                       pb_aspect aspect)
{
    const char *before = difference_words(arena, difference, aspect, SIDE_BEFORE);
    const char *after = difference_words(arena, difference, aspect, SIDE_AFTER);

    if (*before == '\0' && *after == '\0')
        return;
    table_cell(table, COLOUR_DIM, "  %s", aspect_names[aspect]);
    table_cell(table, COLOUR_NONE, "%s", "");
    table_cell(table, COLOUR_NONE, "%s", shortened(arena, before));
    table_cell(table, COLOUR_NONE, "%s", shortened(arena, after));
    table_cell(table, COLOUR_NONE, "%s", "");
}

static void add_rows(struct arena *arena, struct table *table, const pb_difference *difference)
{
    table_cell(table, COLOUR_NONE, "%s", difference->workload);
    table_cell(table, COLOUR_NONE, "%s", difference->queue[0] != '\0' ? difference->queue : "-");
    add_stance(table, stance_of(difference, SIDE_BEFORE));
    add_stance(table, stance_of(difference, SIDE_AFTER));
    table_cell(table, COLOUR_NONE, "%s", stance_of(difference, SIDE_AFTER).message);

    for (size_t i = 0; i < difference->n_aspects; i++) {
        const pb_aspect aspect = difference->aspects[i];

        if (aspect == PB_ENUM(ASPECT, VERDICT) || aspect == PB_ENUM(ASPECT, EVICTION))
            add_detail(arena, table, difference, PB_ENUM(ASPECT, VICTIMS));
        else if (aspect != PB_ENUM(ASPECT, REASON))
            add_detail(arena, table, difference, aspect);
    }
}

static void print_table(struct arena *arena, struct differences differences)
{
    static const char *const headings[] = {"WORKLOAD", "QUEUE", "WAS", "WOULD BE", "WHY", NULL};
    const pb_difference *first = differences.items[0];
    struct table *table = table_create(arena, headings);

    print_line(COLOUR_BOLD, "entry %" PRIu64 "  %s  pool %s", first->sequence,
               timestamp_format(first->now_ms).text, first->pool);
    VECTOR_EACH (difference, &differences)
        add_rows(arena, table, *difference);
    table_print(table);
    print_line(COLOUR_NONE, "%s", "");
}

static void print_totals(const pb_comparison_totals *totals)
{
    static const char *const headings[] = {
        "QUEUE",
        "DIFFERENCES",
        "NEWLY ADMITTED",
        "NO LONGER ADMITTED",
        "NEWLY EVICTED",
        "NO LONGER EVICTED",
        NULL,
    };
    struct arena arena = {0};
    struct table *table = table_create(&arena, headings);

    for (size_t i = 0; i < totals->n_queues; i++) {
        const pb_queue_differences *queue = totals->queues[i];
        const uint64_t counts[] = {queue->differences, queue->newly_admitted,
                                   queue->no_longer_admitted, queue->newly_evicted,
                                   queue->no_longer_evicted};

        table_cell(table, COLOUR_NONE, "%s", queue->queue[0] != '\0' ? queue->queue : "-");
        for (size_t k = 0; k < COUNT_OF(counts); k++)
            table_cell(table, counts[k] > 0 ? COLOUR_NONE : COLOUR_DIM, "%" PRIu64, counts[k]);
    }
    if (totals->n_queues > 0)
        table_print(table);
    else if (totals->entries_skipped == 0)
        print_line(COLOUR_GREEN, "Nothing differs in %" PRIu64 " %s.", totals->entries_compared,
                   totals->entries_compared == 1 ? "entry" : "entries");
    arena_free(&arena);
}

/* CSV: a row for each aspect */

void output_comparison_heading(const struct comparison_output *output)
{
    if (output->is_csv)
        puts("sequence,time,pool,workload,uid,queue,aspect,verdict_before,reason_before,"
             "detail_before,verdict_after,reason_after,detail_after,message_after");
}

static void put_side(struct arena *arena, const pb_difference *difference, pb_aspect aspect,
                     enum side side)
{
    const struct stance stance = stance_of(difference, side);
    const bool is_said = aspect == PB_ENUM(ASPECT, VERDICT) || aspect == PB_ENUM(ASPECT, REASON);

    csv_next_text(stance.verdict);
    csv_next_text(stance.reason);
    csv_next_text(
        difference_words(arena, difference, is_said ? PB_ENUM(ASPECT, VICTIMS) : aspect, side));
}

static void put_rows(struct arena *arena, const pb_difference *difference)
{
    for (size_t i = 0; i < difference->n_aspects; i++) {
        printf("%" PRIu64 ",%s", difference->sequence, timestamp_format(difference->now_ms).text);
        csv_next_text(difference->pool);
        csv_next_text(difference->workload);
        csv_next_text(difference->uid);
        csv_next_text(difference->queue);
        csv_next_text(aspect_names[difference->aspects[i]]);
        put_side(arena, difference, difference->aspects[i], SIDE_BEFORE);
        put_side(arena, difference, difference->aspects[i], SIDE_AFTER);
        csv_next_text(stance_of(difference, SIDE_AFTER).message);
        putchar('\n');
    }
}

/* Any form */

static bool is_for_programs(const struct comparison_output *output)
{
    return !output->is_csv && output->format != OUTPUT_TABLE;
}

static int write_differences(enum output_format format, struct differences differences,
                             struct berth_error *err)
{
    pb_comparison record = BERTH__V1__COMPARISON__INIT;

    record.record_case = COMPARISON_RECORD(DIFFERENCE);
    VECTOR_EACH (difference, &differences) {
        record.difference = *difference;
        TRY(output_record(format, &record.base, err));
    }
    return BERTH_OK;
}

int output_differences(void *context, struct differences differences, struct berth_error *err)
{
    const struct comparison_output *output = context;
    struct arena arena = {0};

    if (is_for_programs(output))
        return write_differences(output->format, differences, err);
    if (output->is_csv) {
        VECTOR_EACH (difference, &differences)
            put_rows(&arena, *difference);
    } else {
        print_table(&arena, differences);
    }
    arena_free(&arena);
    return output_flush(err);
}

int output_skipped_entry(void *context, pb_skipped_entry *skipped, struct berth_error *err)
{
    const struct comparison_output *output = context;
    pb_comparison record = BERTH__V1__COMPARISON__INIT;

    record.record_case = COMPARISON_RECORD(SKIPPED);
    record.skipped = skipped;
    if (is_for_programs(output))
        return output_record(output->format, &record.base, err);
    say("entry %" PRIu64 " %s: %s", skipped->sequence,
        skipped->damaged ? "is damaged" : "is refused with the change", skipped->detail);
    return BERTH_OK;
}

int output_comparison_totals(const struct comparison_output *output, pb_comparison_totals *totals,
                             struct berth_error *err)
{
    pb_comparison record = BERTH__V1__COMPARISON__INIT;

    record.record_case = COMPARISON_RECORD(TOTALS);
    record.totals = totals;
    if (is_for_programs(output))
        return output_record(output->format, &record.base, err);
    if (!output->is_csv)
        print_totals(totals);
    return output_flush(err);
}
