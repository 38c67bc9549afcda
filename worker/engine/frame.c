#include "engine/frame.h"

#include "engine/catalog.h"
#include "engine/session.h"

enum plugin_switch question_switch(enum question question)
{
    static const enum plugin_switch switches[QUESTION_COUNT] = {
        [ASK_WORKLOAD_ORDER] = SWITCH_JOB_ORDER, [ASK_QUEUE_ORDER] = SWITCH_QUEUE_ORDER,
        [ASK_POD_ORDER] = SWITCH_TASK_ORDER,     [ASK_READY] = SWITCH_JOB_READY,
        [ASK_ALLOWED] = SWITCH_ALLOCATABLE,      [ASK_ENTITLED] = SWITCH_PREEMPTIVE,
        [ASK_STARVING] = SWITCH_JOB_STARVING,    [ASK_OVERUSED] = SWITCH_OVERUSED,
        [ASK_ENQUEUE] = SWITCH_JOB_ENQUEUED,     [TELL_ENQUEUED] = SWITCH_JOB_ENQUEUED,
        [ASK_VIABLE] = SWITCH_JOB_PIPELINED,     [ASK_PREEMPTABLE] = SWITCH_PREEMPTABLE,
        [ASK_RECLAIMABLE] = SWITCH_RECLAIMABLE,  [ASK_SHUFFLED] = SWITCH_VICTIM,
        [ASK_NODE_FILTER] = SWITCH_PREDICATE,    [ASK_NEIGHBOUR_FILTER] = SWITCH_PREDICATE,
        [ASK_NODE_SCORE] = SWITCH_NODE_ORDER,    [ASK_RANKING] = SWITCH_NODE_ORDER,
    };

    return switches[question];
}

static int check_arguments(const struct frame *frame, const char *owner,
                           const struct arguments *arguments, struct berth_error *err)
{
    const struct value *given = frame->dialect->is_lenient ? NULL : arguments->given;

    for (uint32_t i = 0; given != NULL && i < given->count; i++) {
        const struct value *value = &given->items[i];
        const struct parameter *parameter = parameter_find(arguments->parameters, value->key);

        if (arguments->parameters == NULL)
            return error_set(err, BERTH_INVALID_ARGUMENT, "%s takes no arguments", owner);
        if (parameter == NULL)
            return error_set(err, BERTH_INVALID_ARGUMENT, "%s has no argument %s", owner,
                             value->key);
        if (value->kind != VALUE_NULL && !parameter_accepts(parameter, value))
            return error_set(err, BERTH_INVALID_ARGUMENT, "%s: the value has the wrong type",
                             value->key);
    }
    return BERTH_OK;
}

static int add_action(struct arena *arena, const struct policy_entry *entry, struct frame *frame,
                      struct berth_error *err)
{
    const struct action *action = catalog_action(frame->dialect->name, entry->name);
    if (action == NULL)
        return catalog_refuse(arena, frame->dialect->name, ENTRY_ACTION, entry->name, err);

    const struct step step = {action, {action->parameters, entry->arguments}};
    VECTOR_PUSH(arena, &frame->steps, step);
    TRY(check_arguments(frame, entry->name, &step.arguments, err));
    return action->check != NULL ? action->check(&step.arguments, err) : BERTH_OK;
}

static void seat(struct arena *arena, const struct member *member, struct frame *frame)
{
    const struct switches switches = member->setup.switches;
    const uint64_t silent =
        switch_is_on(switches, SWITCH_HIERARCHY) ? 0 : member->plugin->only_with_hierarchy;

    for (enum question question = 0; question < QUESTION_COUNT; question++) {
        const union answer answer = member->plugin->answers[question];

        if (answer.order != NULL /* whichever member is set */ &&
            switch_is_on(switches, question_switch(question)) &&
            (silent & QUESTION_BIT(question)) == 0)
            VECTOR_PUSH(arena, &frame->panels[question], (struct panelist){answer, member});
    }
}

static int add_plugin(struct arena *arena, const struct policy_entry *entry, size_t tier,
                      struct frame *frame, struct text *unknown, struct berth_error *err)
{
    const struct plugin *plugin = catalog_plugin(frame->dialect->name, entry->name);

    if (plugin == NULL && !frame->dialect->is_lenient)
        return catalog_refuse(arena, frame->dialect->name, ENTRY_PLUGIN, entry->name, err);
    if (plugin == NULL) {
        text_printf(unknown, "%s%s", unknown->length > 0 ? ", " : "", entry->name);
        return BERTH_OK;
    }

    struct member *member = ARENA_NEW(arena, struct member);
    *member =
        (struct member){plugin, {{plugin->parameters, entry->arguments}, entry->switches}, tier};
    TRY(check_arguments(frame, entry->name, &member->setup.arguments, err));
    if (plugin->check != NULL)
        TRY(plugin->check(&member->setup.arguments, err));
    VECTOR_PUSH(arena, &frame->members, member);
    seat(arena, member, frame);
    return BERTH_OK;
}

static void add_core(struct arena *arena, struct frame *frame)
{
    struct member *member = ARENA_NEW(arena, struct member);

    *member = (struct member){frame->dialect->core, .tier = frame->policy->tiers.count};
    VECTOR_PUSH(arena, &frame->members, member);
    seat(arena, member, frame);
}

static int locate(const struct policy_entry *entry, int status, struct berth_error *err)
{
    if (status != BERTH_OK)
        error_prefix(err, "%s:%u", entry->file, entry->line);
    return status;
}

static void warn_of_unknown(struct arena *arena, struct frame *frame, const char *plugins)
{
    pb_warning *warning = PB_NEW(arena, warning);

    warning->code = pb_string("UnknownPlugin");
    warning->message = arena_printf(
        arena, "berth does not have these plugins, and decides without them: %s", plugins);
    VECTOR_PUSH(arena, &frame->warnings, warning);
}

int frame_open(struct arena *arena, const struct policy *policy, struct frame *frame,
               struct berth_error *err)
{
    struct text unknown = {.arena = arena};

    *frame = (struct frame){.policy = policy, .dialect = catalog_dialect(policy->dialect)};
    if (frame->dialect == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT, "unknown dialect \"%s\"", policy->dialect);
    VECTOR_EACH (entry, &policy->actions)
        TRY(locate(entry, add_action(arena, entry, frame, err), err));
    for (size_t tier = 0; tier < policy->tiers.count; tier++) {
        VECTOR_EACH (entry, &policy->tiers.items[tier])
            TRY(locate(entry, add_plugin(arena, entry, tier, frame, &unknown, err), err));
    }
    if (frame->dialect->core != NULL)
        add_core(arena, frame);

    VECTOR_EACH (warning, &policy->warnings)
        VECTOR_PUSH(arena, &frame->warnings, *warning);
    if (unknown.length > 0)
        warn_of_unknown(arena, frame, text_string(&unknown));
    return BERTH_OK;
}

static bool judges_nodes(const struct plugin *plugin)
{
    return plugin->answers[ASK_NODE_FILTER].node_filter != NULL ||
           plugin->answers[ASK_NODE_SCORE].node_score != NULL;
}

void frame_begin(const struct frame *frame, struct session *session)
{
    VECTOR_EACH (entry, &frame->members) {
        struct member *member = *entry;
        const struct plugin *plugin = member->plugin;
        const bool is_idle = session->cluster == NULL && judges_nodes(plugin);

        member->state =
            plugin->open != NULL && !is_idle ? plugin->open(session, &member->setup) : session;
    }
}

bool frame_has_action(const struct frame *frame, const struct action *action)
{
    VECTOR_EACH (step, &frame->steps) {
        if (step->action == action)
            return true;
    }
    return false;
}

int ask_order(const struct frame *frame, enum question question, const void *a, const void *b)
{
    VECTOR_EACH (panelist, &frame->panels[question]) {
        const int order = panelist->answer.order(panelist->member->state, a, b);

        if (order != 0)
            return order;
    }
    return 0;
}

int ask_workload_order(const struct frame *frame, const struct workload *a,
                       const struct workload *b)
{
    const int order = ask_order(frame, ASK_WORKLOAD_ORDER, a, b);

    return order != 0 ? order : frame->dialect->last_resort(a, b);
}
