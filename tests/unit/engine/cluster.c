#include "cluster.h"

void *message_of(const ProtobufCMessageDescriptor *type, const char *json)
{
    char *text = arena_strdup(&test_arena, json);
    struct berth_error err;
    void *message;

    for (char *quote = text; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    cr_assert_eq(pb_read_json(&test_arena, type, text, strlen(text), &message, &err), BERTH_OK,
                 "%s\nin %s", err.message, text);
    return message;
}

struct engine_output decide_with_holds(const char *manifests, const char *holds)
{
    const struct engine_input input = {
        .snapshot = snapshot_of(manifests),
        .view = message_of(PB_DESCRIPTOR(ledger_view),
                           arena_printf(&test_arena, "{'holds': [%s]}", holds)),
        .now_ms = 1767312000000,
    };
    struct engine_output output;
    struct berth_error err;

    cr_assert_eq(engine_decide(&test_arena, &input, &output, &err), BERTH_OK, "%s", err.message);
    return output;
}

const char *summary_of(const struct engine_output *output)
{
    const size_t prefix = strlen("ns/");
    struct text summary = {.arena = &test_arena};

    for (size_t i = 0; i < output->decisions->n_decisions; i++) {
        const pb_decision *decision = output->decisions->decisions[i];

        text_printf(&summary, "%s%s=%s", i > 0 ? " " : "", decision->workload + prefix,
                    decision->reason);
        for (size_t k = 0; k < decision->n_targets; k++)
            text_printf(&summary, "%s%s", k == 0 ? "(" : " ",
                        decision->targets[k]->workload + prefix);
        text_add(&summary, decision->n_targets > 0 ? ")" : "");
    }
    return text_string(&summary);
}
