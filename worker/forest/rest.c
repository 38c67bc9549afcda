#include "forest/rest.h"

#include <inttypes.h>

#include "base/amount.h"
#include "document/value.h"
#include "forest/forest.h"

static int read_string(const struct value *map, const char *key, char **out,
                       struct berth_error *err)
{
    const struct value *value = value_get(map, key);

    if (value == NULL || value->kind != VALUE_SCALAR || !value->quoted || value->mended)
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: expected a string, in UTF-8 with no NUL",
                         key);
    *out = pb_string(value->text);
    return BERTH_OK;
}

static bool read_integer(const struct value *value, int64_t least, int64_t most, int64_t *out)
{
    return !value->quoted && value_to_integer(value, out) && *out >= least && *out <= most;
}

static int read_groups(struct arena *arena, const struct value *groups,
                       pb_allocate_request *request, struct berth_error *err)
{
    if (groups == NULL)
        return BERTH_OK;
    if (groups->kind != VALUE_LIST)
        return error_set(err, BERTH_INVALID_ARGUMENT, "groups: expected a list");
    request->labels = ARENA_ARRAY(arena, pb_label *, groups->count);
    for (uint32_t i = 0; i < groups->count; i++) {
        pb_label *label = PB_NEW(arena, label);

        TRY(read_string(&groups->items[i], "groupcontext", &label->key, err));
        TRY(read_string(&groups->items[i], "groupid", &label->value, err));
        request->labels[request->n_labels++] = label;
    }
    return BERTH_OK;
}

static int read_demand(struct arena *arena, const struct value *list, pb_forest_amounts **out,
                       struct berth_error *err)
{
    struct forest_amounts demand = {0};
    bool is_good = list != NULL && list->kind == VALUE_LIST && list->count > FOREST_MEMORY &&
                   list->count <= FOREST_RESOURCE_COUNT;

    for (uint32_t i = 0; is_good && i < list->count; i++)
        is_good = read_integer(&list->items[i], 0,
                               i == FOREST_MEMORY ? AMOUNT_MAX / REST_MEGABYTE : AMOUNT_MAX,
                               &demand.of[i]);
    if (!is_good)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "demand: expected [MILLICORES, MEGABYTES] or [MILLICORES, MEGABYTES, "
                         "GPUS], in whole numbers from 0, and below 2^63 of bytes");
    demand.of[FOREST_MEMORY] *= REST_MEGABYTE;
    *out = forest_amounts_message(arena, demand);
    return BERTH_OK;
}

static int read_rank(const struct value *root, pb_allocate_request *request,
                     struct berth_error *err)
{
    const struct value *priority = value_get(root, "priority");
    const struct value *preemptable = value_get(root, "preemptable");
    int64_t number = 0;
    bool is_on = false;

    if (priority != NULL && !read_integer(priority, INT32_MIN, INT32_MAX, &number))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "priority: expected a whole number of 32 bits");
    if (preemptable != NULL && (preemptable->quoted || !value_to_bool(preemptable, &is_on)))
        return error_set(err, BERTH_INVALID_ARGUMENT, "preemptable: expected true or false");
    request->priority = (int32_t)number;
    request->preemptable = is_on;
    return BERTH_OK;
}

int rest_read_request(struct arena *arena, ProtobufCBinaryData body, pb_allocate_request **out,
                      struct berth_error *err)
{
    pb_allocate_request *request = PB_NEW(arena, allocate_request);
    const struct value *root;

    TRY(value_parse_json(arena, "the body", (const char *)body.data, body.len, &root, err));
    if (root->kind != VALUE_MAP)
        return error_set(err, BERTH_INVALID_ARGUMENT, "the body: expected a JSON object");
    TRY(read_string(root, "id", &request->id, err));
    TRY(read_groups(arena, value_get(root, "groups"), request, err));
    TRY(read_demand(arena, value_get(root, "demand"), &request->demand, err));
    TRY(read_rank(root, request, err));
    request->default_leaves = true; /* the client never learns the trees' names */
    *out = request;
    return BERTH_OK;
}

static void print_integer(struct printer *printer, int64_t number)
{
    char digits[24];

    snprintf(digits, sizeof digits, "%" PRId64, number);
    printer_literal(printer, digits);
}

void rest_print_request(struct printer *printer, const pb_allocate_request *request)
{
    struct forest_amounts demand = forest_amounts_of(request->demand);

    printer_member(printer, "id", request->id);
    printer_key(printer, "groups");
    printer_open(printer, "[]");
    for (size_t i = 0; i < request->n_labels; i++) {
        printer_item(printer);
        printer_open(printer, "{}");
        printer_member(printer, "groupcontext", request->labels[i]->key);
        printer_member(printer, "groupid", request->labels[i]->value);
        printer_close(printer, "{}");
    }
    printer_close(printer, "[]");

    demand.of[FOREST_MEMORY] /= REST_MEGABYTE;
    printer_key(printer, "demand");
    printer_open(printer, "[]");
    for (int i = 0; i < FOREST_RESOURCE_COUNT; i++) {
        if (i == FOREST_GPU && demand.of[i] == 0) /* MCAD's own protocol has no GPUs */
            continue;
        printer_item(printer);
        print_integer(printer, demand.of[i]);
    }
    printer_close(printer, "[]");

    printer_key(printer, "priority");
    print_integer(printer, request->priority);
    printer_key(printer, "preemptable");
    printer_literal(printer, request->preemptable ? "true" : "false");
}
