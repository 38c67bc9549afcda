/* The tables of nodes and of queues. That of jobs is in job_table.c. */
#include "replay/simulate/tables.h"

#include <strings.h>

#include "base/text.h"

enum {
    MEBIBYTE = 1 << 20,
    GIBIBYTE = 1 << 30,
    NODE_LIMIT = 100000,
    /* So that only what a table states limits a node. */
    PODS_PER_NODE = 100000,
};

/* A spreadsheet's last row may sum up the others, and would then count them twice. */
static void drop_totals(struct trace *trace, struct csv *csv)
{
    const struct csv_row *last = &csv->rows.items[csv->rows.count - 1];
    char *const *label = last->items;

    while (**label == '\0')
        label++;
    if (csv->rows.count == 1 ||
        (strcasecmp(*label, "total") != 0 && strcasecmp(*label, "sum") != 0))
        return;
    csv->rows.count--;
    trace_warn(trace, "TotalsIgnored",
               arena_printf(trace->arena, "%s:%u: a row of totals is left out",
                            text_printable(trace->arena, csv->file), last->line));
}

int table_read(struct trace *trace, const char *path, const char *const *headings,
               size_t column_count, struct csv *out, struct berth_error *err)
{
    struct text list = {.arena = trace->arena};

    TRY(csv_read(trace->arena, path, headings, column_count, out, err));
    drop_totals(trace, out);
    VECTOR_EACH (heading, &out->ignored)
        text_printf(&list, "%s\"%.100s\"", list.length > 0 ? ", " : "", *heading);
    if (list.length == 0)
        return BERTH_OK;

    const char *remark =
        text_printable(trace->arena, arena_printf(trace->arena, "%s: columns that are not used: %s",
                                                  path, text_string(&list)));
    VECTOR_EACH (warning, &trace->warnings) {
        if (text_equal((*warning)->code, "ColumnsIgnored"))
            (*warning)->message = arena_printf(trace->arena, "%s; %s", (*warning)->message, remark);
    }
    trace_warn(trace, "ColumnsIgnored", remark);
    return BERTH_OK;
}

/* A bare 16 would be 16 bytes, which nobody means. */
static int read_memory(const struct cells *cells, int column, int64_t *bytes,
                       struct berth_error *err)
{
    TRY(cells_amount(cells, column, 1, bytes, err));
    if (cells_have(cells, column) && *bytes > 0 && *bytes < MEBIBYTE)
        return cells_refuse(cells, column, err,
                            "would be bytes; write a unit, as in 16Gi, or call the column "
                            "memory_gib or memory_mib");
    return BERTH_OK;
}

int table_read_demand(const struct cells *cells, int first, struct demand *demand,
                      struct berth_error *err)
{
    int64_t *of = demand->of;

    TRY(cells_amount(cells, first + COLUMN_GPUS, THOUSANDTHS, &of[AXIS_GPU], err));
    TRY(cells_amount(cells, first + COLUMN_CPU, THOUSANDTHS, &of[AXIS_CPU], err));
    TRY(cells_amount(cells, first + COLUMN_CPU_MILLI, 1, &of[AXIS_CPU], err));
    TRY(read_memory(cells, first + COLUMN_MEMORY, &of[AXIS_MEMORY], err));
    TRY(cells_amount(cells, first + COLUMN_MEMORY_MIB, MEBIBYTE, &of[AXIS_MEMORY], err));
    return cells_amount(cells, first + COLUMN_MEMORY_GIB, GIBIBYTE, &of[AXIS_MEMORY], err);
}

int table_require_amounts(const struct csv *csv, int first, struct berth_error *err)
{
    for (int column = first; column < first + AMOUNT_COLUMN_COUNT; column++) {
        if (csv_has(csv, column))
            return BERTH_OK;
    }
    return error_set(err, BERTH_INVALID_ARGUMENT, "%s:%u: has no column gpus, cpu or memory",
                     csv->file, csv->header.line);
}

static int require_name(const struct cells *cells, int column, const char *heading,
                        const char **name, struct berth_error *err)
{
    if (!csv_has(cells->csv, column))
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s:%u: has no column %s", cells->csv->file,
                         cells->csv->header.line, heading);
    if (!cells_have(cells, column))
        return cells_refuse(cells, column, err, "is no name");
    return cells_text(cells, column, name, err);
}

static int require_whole_gpus(const struct cells *cells, int column, int64_t thousandths,
                              struct berth_error *err)
{
    if (thousandths != UNSTATED && thousandths % THOUSANDTHS != 0)
        return cells_refuse(cells, column, err, "is not a whole number of GPUs");
    return BERTH_OK;
}

/* Nodes */

enum node_column {
    NODE_NAME,
    NODE_MODEL,
    NODE_COUNT,
    NODE_AMOUNTS,
};

static const char *const node_headings[] = {"node name sn hostname", "gpumodel model", "count",
                                            AMOUNT_HEADINGS};

static pb_node *node_like(struct trace *trace, struct demand capacity, const char *model)
{
    pb_node *node = PB_NEW(trace->arena, node);
    pb_amounts *amounts = node->allocatable = trace_amounts_of(trace->arena, trace, capacity);

    amounts->resources[amounts->n_resources++] = names_find(&trace->resources, "pods");
    amounts->amounts[amounts->n_amounts++] = PODS_PER_NODE;
    if (model != NULL) {
        pb_label *label = PB_NEW(trace->arena, label);

        label->key = pb_string(GPU_MODEL_LABEL);
        label->value = pb_string(model);
        node->labels = arena_copy(trace->arena, &label, sizeof label);
        node->n_labels = 1;
    }
    return node;
}

static int read_nodes(struct trace *trace, const struct cells *cells, struct names *taken,
                      struct berth_error *err)
{
    const char *name = "";
    const char *model = NULL;
    struct demand capacity = {0};
    int64_t count = 1;

    TRY(require_name(cells, NODE_NAME, "node", &name, err));
    TRY(cells_text(cells, NODE_MODEL, &model, err));
    TRY(cells_integer(cells, NODE_COUNT, 0, NODE_LIMIT, &count, err));
    TRY(table_read_demand(cells, NODE_AMOUNTS, &capacity, err));
    TRY(require_whole_gpus(cells, NODE_AMOUNTS + COLUMN_GPUS, capacity.of[AXIS_GPU], err));

    const pb_node *pattern = node_like(trace, capacity, model);
    for (int i = 1; i <= count; i++) {
        pb_node *node = arena_copy(trace->arena, pattern, sizeof *node);
        bool is_new;

        node->name = count > 1 ? arena_printf(trace->arena, "%s-%d", name, i) : pb_string(name);
        if (names_intern(taken, node->name, &is_new) >= NODE_LIMIT)
            return cells_refuse(cells, NODE_NAME, err, "is past the limit of %d nodes", NODE_LIMIT);
        if (!is_new)
            return cells_refuse(cells, NODE_NAME, err, "names a node that is there already");
        VECTOR_PUSH(trace->arena, &trace->nodes, node);
    }
    return BERTH_OK;
}

int trace_add_node_table(struct trace *trace, const char *path, struct berth_error *err)
{
    struct names taken = {.arena = trace->arena};
    struct csv csv;

    TRY(table_read(trace, path, node_headings, COUNT_OF(node_headings), &csv, err));
    TRY(table_require_amounts(&csv, NODE_AMOUNTS, err));
    VECTOR_EACH (node, &trace->nodes)
        names_intern(&taken, (*node)->name, NULL);

    struct cells cells = cells_of(&csv, NODE_COUNT);
    VECTOR_EACH (row, &csv.rows) {
        cells.row = row;
        TRY(read_nodes(trace, &cells, &taken, err));
    }
    return BERTH_OK;
}

/* Queues */

enum queue_column {
    QUEUE_NAME,
    QUEUE_WEIGHT,
    QUEUE_QUOTAS,
    QUEUE_LIMITS = QUEUE_QUOTAS + AMOUNT_COLUMN_COUNT,
};

static const char *const queue_headings[] = {
    "queue name",  "weight",    AMOUNT_HEADINGS, "maxgpus",      "maxcpu",
    "maxcpumilli", "maxmemory", "maxmemorymib",  "maxmemorygib",
};

static int read_queue(struct trace *trace, const struct cells *cells, struct berth_error *err)
{
    const char *name = "";
    int64_t weight = THOUSANDTHS;

    TRY(require_name(cells, QUEUE_NAME, "queue", &name, err));
    if (names_find(&trace->queue_names, name) != NO_NAME)
        return cells_refuse(cells, QUEUE_NAME, err, "names a queue that is there already");

    struct trace_queue *queue = trace_queue_named(trace, name);
    TRY(cells_amount(cells, QUEUE_WEIGHT, THOUSANDTHS, &weight, err));
    queue->weight = (double)weight / THOUSANDTHS;
    TRY(table_read_demand(cells, QUEUE_QUOTAS, &queue->quota, err));
    TRY(table_read_demand(cells, QUEUE_LIMITS, &queue->limit, err));
    TRY(require_whole_gpus(cells, QUEUE_QUOTAS + COLUMN_GPUS, queue->quota.of[AXIS_GPU], err));
    TRY(require_whole_gpus(cells, QUEUE_LIMITS + COLUMN_GPUS, queue->limit.of[AXIS_GPU], err));
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
        if (queue->limit.of[axis] != UNSTATED && queue->limit.of[axis] < queue->quota.of[axis])
            return cells_refuse(cells, QUEUE_NAME, err, "has a maximum of %s below its quota",
                                axis_resource(axis));
    }
    return BERTH_OK;
}

int trace_add_queue_table(struct trace *trace, const char *path, struct berth_error *err)
{
    struct csv csv;

    if (trace->dialect[0] != '\0')
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s: the manifests have objects of %s, so their queues must be among them",
                         path, trace->dialect);
    TRY(table_read(trace, path, queue_headings, COUNT_OF(queue_headings), &csv, err));

    struct cells cells = cells_of(&csv, QUEUE_WEIGHT);
    VECTOR_EACH (row, &csv.rows) {
        cells.row = row;
        TRY(read_queue(trace, &cells, err));
    }
    trace->queues_are_declared = true;
    return BERTH_OK;
}
