#include "engine/placement/wording.h"

#include "engine/shortfall.h"

enum {
    CAUSES_IN_A_MESSAGE = 4
};

pb_shortfall *objection_shortfall(struct arena *arena, const struct objection *objection)
{
    if (objection->limit == PB_ENUM(LIMIT, UNSPECIFIED))
        return NULL;

    pb_shortfall *shortfall = PB_NEW(arena, shortfall);
    shortfall->resource = pb_string(objection->resource);
    shortfall->limit = objection->limit;
    shortfall->limit_at = pb_string(objection->limit_at);
    shortfall->need = amount_of(objection->need);
    shortfall->free = amount_of(objection->free);
    shortfall->capacity = amount_of(objection->capacity);
    return shortfall;
}

static void describe_misfit(struct text *out, const pb_node_misfit *misfit)
{
    if (misfit->node_count == 0) {
        text_add(out, "there is no node");
        return;
    }
    text_printf(out, "no node takes %s (of %u:", misfit->pod, misfit->node_count);
    for (size_t i = 0; i < misfit->n_causes && i < CAUSES_IN_A_MESSAGE; i++) {
        const pb_node_cause *cause = misfit->causes[i];

        text_printf(out, "%s %u %s%s", i > 0 ? "," : "", cause->node_count,
                    cause_words(cause->cause), cause->resource);
    }
    text_add(out, misfit->n_causes > CAUSES_IN_A_MESSAGE ? ", and others)" : ")");

    for (size_t i = 0; i < misfit->n_closest_shortfalls; i++) {
        const pb_shortfall *lack = misfit->closest_shortfalls[i];

        if (i == 0)
            text_printf(out, "; the closest, %s, has ", misfit->closest_node);
        text_printf(out, "%s%s of %s %s", i > 0 ? " and " : "",
                    amount_format(lack->resource, lack->free).text,
                    amount_format(lack->resource, lack->need).text, lack->resource);
    }
}

char *objection_text(struct arena *arena, const struct objection *objection)
{
    const pb_shortfall *shortfall = objection_shortfall(arena, objection);
    struct text out = {.arena = arena};

    if (objection->misfit != NULL)
        describe_misfit(&out, objection->misfit);
    if (shortfall != NULL)
        shortfall_describe(&out, shortfall);
    if (objection->words != NULL)
        text_printf(&out, "%s%s", out.length > 0 ? "; " : "", objection->words);
    return text_string(&out);
}

static uint32_t living(const struct tally *tally)
{
    return tally->placed + tally->reserved + tally->pending;
}

char *too_few_text(struct arena *arena, const struct job *job)
{
    VECTOR_EACH (role, &job->roles) {
        if (job->roles_count && living(&(*role)->tally) < (*role)->min_pods)
            return arena_printf(arena, "has %u of the %u pods that it needs in the role \"%s\"",
                                living(&(*role)->tally), (*role)->min_pods, (*role)->name);
    }
    return arena_printf(arena, "has %u of the %u pods that it needs", living(&job->tally),
                        job->spec->min_pods);
}
