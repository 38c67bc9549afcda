/* The rules of MCAD's forest, as scripts of calls on a state that is packed between each two. */
#include "forest/state.h"
#include "support.h"

SUITE(forest);

/* Words such as "t/a<root=4", with a "!" after the quota of a hard node. Quotas are of cpu. */
static pb_forest_change *declaration_of(const char *words)
{
    VECTOR(pb_forest_node *) nodes = {0};
    char *rest = arena_strdup(&test_arena, words);

    while (rest != NULL) {
        char *word = strsep(&rest, " ");
        pb_forest_node *node = PB_NEW(&test_arena, forest_node);

        node->tree = strsep(&word, "/");
        node->name = strsep(&word, "<");
        node->parent = strsep(&word, "=");
        node->quota = PB_NEW(&test_arena, forest_amounts);
        node->quota->cpu = strtol(word, &word, 10);
        node->hard = *word == '!';
        VECTOR_PUSH(&test_arena, &nodes, node);
    }
    return forest_change_to_declare(&test_arena,
                                    &(pb_snapshot){.forest = nodes.items, .n_forest = nodes.count});
}

/* "ID DEMAND PRIORITY TREE=LEAF...". An id in capitals cannot be preempted. */
static pb_allocate_request *request_of(const char *words)
{
    pb_allocate_request *request = PB_NEW(&test_arena, allocate_request);
    char *rest = arena_strdup(&test_arena, words);

    request->id = strsep(&rest, " ");
    request->preemptable = request->id[0] >= 'a';
    request->demand = PB_NEW(&test_arena, forest_amounts);
    request->demand->cpu = strtol(strsep(&rest, " "), NULL, 10);
    request->priority = (int32_t)strtol(strsep(&rest, " "), NULL, 10);
    request->labels = ARENA_ARRAY(&test_arena, pb_label *, strlen(words));
    while (rest != NULL) {
        pb_label *label = PB_NEW(&test_arena, label);

        label->key = strsep(&rest, "=");
        label->value = strsep(&rest, " ");
        request->labels[request->n_labels++] = label;
    }
    return request;
}

static pb_forest_change *perform(pb_forest_state **state, pb_forest_change *change)
{
    struct berth_error err;
    pb_forest_state *after;

    cr_assert_eq(forest_perform(&test_arena, *state, change, &after, &err), BERTH_OK, "%s",
                 err.message);
    if (after != NULL) {
        const ProtobufCBinaryData bytes = pb_pack(&test_arena, &after->base);

        cr_assert_eq(
            pb_unpack(&test_arena, PB_DESCRIPTOR(forest_state), bytes.data, bytes.len, state, &err),
            BERTH_OK);
    }
    return change;
}

/* Lines are "= NODES", "- ID" and requests. Returns each refusal and each victim. */
static const char *play(pb_forest_state **state, const char *script)
{
    struct text events = {.arena = &test_arena};
    char *rest = arena_strdup(&test_arena, script);

    while (rest != NULL) {
        const char *line = strsep(&rest, ";");

        if (line[0] == '=' || line[0] == '-') {
            perform(state, line[0] == '=' ? declaration_of(line + 2)
                                          : forest_change_to_release(&test_arena, line + 2));
            continue;
        }

        const pb_forest_change *change =
            perform(state, forest_change_to_allocate(&test_arena, request_of(line)));
        if (!change->allocate_response->fits)
            text_printf(&events, "%s:%s ", change->allocate->id, change->allocate_response->reason);
        for (size_t i = 0; i < change->allocate_response->n_victims; i++)
            text_printf(&events, "%s>%s ", change->allocate->id,
                        change->allocate_response->victims[i]);
    }
    return text_string(&events);
}

/* "root[x y] a[z]" */
static const char *lists_of(const pb_forest_state *state)
{
    struct text lists = {.arena = &test_arena};
    struct standing_forest standing;
    const struct seat *seat;

    cr_assert_eq(forest_load(&test_arena, state, &standing, NULL), BERTH_OK);
    VECTOR_EACH (tree, &standing.forest->trees) {
        VECTOR_EACH (node, &(*tree)->nodes) {
            if (TAILQ_EMPTY(&(*node)->seated))
                continue;
            text_printf(&lists, "%s%s[", lists.length > 0 ? " " : "", (*node)->spec->name);
            TAILQ_FOREACH (seat, &(*node)->seated, link)
                text_printf(&lists, "%s%s", seat->consumer->id, TAILQ_NEXT(seat, link) ? " " : "]");
        }
    }
    return text_string(&lists);
}

#define FLAT "= t/root<=10 t/a<root=4 t/b<root=4 t/h<root=2!;"
#define DEEP "= t/root<=12 t/m<root=6 t/a<m=2 t/b<m=4 t/c<root=6;"
#define TWO "= s/top<=10 s/p<top=2 s/q<top=8 t/root<=10 t/a<root=10 t/h<root=3!;"

static const struct {
    const char *name;
    const char *script;
    const char *outcome;
} scripts[] = {
    {"what a leaf cannot hold borrows", FLAT "x 3 0 t=a;y 3 0 t=a", "root[y] a[x]"},
    {"nothing borrows past a hard node", FLAT "x 3 0 t=h", "x:InsufficientQuota "},
    {"a soft root binds too", FLAT "x 11 9 t=a", "x:InsufficientQuota "},
    {"an owner takes back at any priority", FLAT "x 8 9 t=a;y 4 -1 t=b", "y>x b[y]"},
    {"but not from the unpreemptable", FLAT "X 8 0 t=a;y 4 9 t=b", "y:InsufficientQuota root[X]"},
    {"a borrower needs a higher priority", FLAT "x 8 1 t=a;y 5 1 t=b;z 5 2 t=b",
     "y:InsufficientQuota z>x root[z]"},
    {"a needless pick stays picked", FLAT "k 4 0 t=a;x 1 0 t=a;y 5 0 t=a;z 4 0 t=b",
     "z>x z>y a[k] b[z]"},
    {"priority preempts under a hard node", FLAT "x 1 0 t=h;y 1 0 t=h;z 1 1 t=h", "z>x h[y z]"},
    {"but only a priority above 0", FLAT "x 2 -5 t=h;z 1 0 t=h", "z:InsufficientQuota h[x]"},
    {"a sibling's consumers are safe", FLAT "x 4 0 t=a;y 2 0 t=h;z 5 9 t=b",
     "z:InsufficientQuota a[x] h[y]"},
    {"an owner pushes a borrower up", DEEP "X 4 0 t=a;y 4 0 t=b", "root[X] b[y]"},
    {"those that are rolled back join the end",
     "= t/root<=9 t/m<root=6 t/a<m=0 t/b<m=4 t/c<root=3;"
     "X 3 5 t=a;Y 2 5 t=a;v 2 0 t=c;w 1 0 t=b;= t/root<=8 t/m<root=6 t/a<m=0 t/b<m=4 t/c<root=3;"
     "z 1 1 t=b",
     "z>w c[v] m[Y X] b[z]"},
    {"a release lets a borrower down one level", DEEP "x 2 0 t=a;y 4 0 t=b;z 2 0 t=a;- x",
     "m[z] b[y]"},
    {"a borrower comes down only on the freed way", FLAT "x 4 0 t=a;y 3 0 t=a;z 1 0 t=b;- z",
     "root[y] a[x]"},
    {"and there it does", FLAT "x 4 0 t=a;y 3 0 t=a;- x", "a[y]"},
    {"a victim of one tree leaves all", TWO "x 8 0 s=p t=a;y 8 0 s=q t=a", "y>x q[y] a[y]"},
    {"a later tree's refusal undoes the earlier's preemption",
     TWO "w 3 0 s=p t=a;x 4 0 s=p t=a;y 4 0 s=q t=h", "y:InsufficientQuota top[w x] a[w x]"},
    {"every tree needs a label", TWO "x 1 0 s=p other=a", "x:MissingDesignation "},
    {"only leaves take consumers", FLAT "x 1 0 t=root;y 1 0 t=z",
     "x:NotALeafQueue y:QueueMissing "},
    {"a lone root is a leaf", "= t/root<=1;x 1 0 t=root", "root[x]"},
    {"with no tree nothing fits", "x 1 0 t=a", "x:NoQueue "},
    {"an id holds quota once", FLAT "x 1 0 t=a;x 2 0 t=b", "x:ConsumerExists a[x]"},
    {"a victim's id is taken until it is released",
     FLAT "x 8 0 t=a;y 4 0 t=b;x 1 0 t=a;- x;x 1 0 t=a", "y>x x:ConsumerExists a[x] b[y]"},
    {"seats outlast a lower quota", FLAT "x 4 0 t=a;y 2 0 t=a;= t/root<=1 t/a<root=1;z 0 0 t=a",
     "z:InsufficientQuota root[y] a[x]"},
    {"one whose leaf is gone goes to the root", FLAT "x 1 0 t=a;= t/root<=9 t/b<root=1", "root[x]"},
    {"one whose seat is off its way goes to its leaf",
     DEEP "x 4 0 t=a;= t/root<=9 t/m<root=6 t/a<root=1", "a[x]"},
    {"a new tree counts what runs", FLAT "x 1 0 t=a;" FLAT "= s/top<=1 s/default<top=1",
     "default[x]"},
    {"a tree that comes back has its consumers", FLAT "x 1 0 t=b;= s/top<=1;" FLAT "- y", "b[x]"},
};

Test(forest, scripts)
{
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        pb_forest_state *state = PB_NEW(&test_arena, forest_state);
        const char *events = play(&state, scripts[i].script);
        const char *outcome = arena_printf(&test_arena, "%s%s", events, lists_of(state));

        cr_expect_str_eq(outcome, scripts[i].outcome, "%s: %s", scripts[i].name, outcome);
    }
}

Test(forest, only_the_latest_victims_keep_their_ids)
{
    pb_forest_state *state = PB_NEW(&test_arena, forest_state);

    play(&state, FLAT "x 8 0 t=a");
    state->unreleased_victims = ARENA_ARRAY(&test_arena, char *, FOREST_VICTIM_MEMORY);
    for (int i = 0; i < FOREST_VICTIM_MEMORY; i++)
        state->unreleased_victims[state->n_unreleased_victims++] =
            arena_printf(&test_arena, "v%d", i);
    cr_expect_str_eq(play(&state, "y 4 0 t=b;v0 1 0 t=a;v1 1 0 t=a"), "y>x v1:ConsumerExists ");
}

Test(forest, a_declaration_that_dangles_or_repeats_is_refused)
{
    static const char *const cases[][2] = {
        {"t/b<=1 t/a<=1", "b is a second root of the tree t, beside a"},
        {"t/a<a=1", "a hangs under \"a\""},
        {"t/a<=1 t/a<=2", "has the node \"a\" twice"},
        {"t/a<=-1", "quota: cpu is negative"},
        {"/a<=1", "needs a tree and a name"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct berth_error err;
        pb_forest_state *after;

        cr_assert_eq(forest_perform(&test_arena, PB_NEW(&test_arena, forest_state),
                                    declaration_of(cases[i][0]), &after, &err),
                     BERTH_INVALID_ARGUMENT);
        expect_contains(err.message, cases[i][1]);
    }
}

static const char *random_trees(uint64_t *seed)
{
    struct text words = {.arena = &test_arena};

    for (const char *tree = "st"; *tree != '\0'; tree++) {
        text_printf(&words, "%s%c/n1<=%u", words.length > 0 ? " " : "", *tree,
                    20 + random_below(seed, 20));
        for (unsigned node = 2; node < 32; node++)
            text_printf(&words, " %c/n%u<n%u=%u%s", *tree, node, node / 2,
                        random_below(seed, 4 + 40 / node), random_below(seed, 12) == 0 ? "!" : "");
    }
    return text_string(&words);
}

/* Each consumer is seated in both trees, and what is below a root or hard node is within it. */
static void expect_limits_kept(const pb_forest_state *state)
{
    struct standing_forest standing;

    cr_assert_eq(forest_load(&test_arena, state, &standing, NULL), BERTH_OK);
    VECTOR_EACH (tree, &standing.forest->trees) {
        VECTOR_EACH (node, &(*tree)->nodes) {
            int64_t below = 0;

            VECTOR_EACH (consumer, &standing.consumers) {
                if (forest_node_covers(*node, (*consumer)->seats[(*tree)->index].leaf))
                    below += (*consumer)->demand.of[FOREST_CPU];
            }
            cr_assert(!forest_node_binds(*node) || below <= (*node)->quota.of[FOREST_CPU]);
            cr_assert((*node)->used[FOREST_CPU] <= (*node)->quota.of[FOREST_CPU]);
        }
    }
    for (size_t i = 0; i < state->n_consumers; i++)
        cr_assert_eq(state->consumers[i]->n_seats, 2);
}

/* Returns whether it was refused. */
static bool expect_refusal_to_change_nothing(const pb_forest_state *state, const char *words)
{
    const pb_allocate_request *request = request_of(words);
    const struct consumer model = {request->id, forest_amounts_of(request->demand),
                                   request->priority};
    struct standing_forest standing;

    cr_assert_eq(forest_load(&test_arena, state, &standing, NULL), BERTH_OK);
    if (forest_allocate(standing.forest, forest_new_consumer(standing.forest, model,
                                                             request->labels, request->n_labels))
            .blocker == NULL)
        return false;
    cr_assert_str_eq(shown(forest_save(&standing)), shown(state));
    return true;
}

/* Five levels, where MCAD's own forest miscounts after a second rollback. */
Test(forest, deep_trees_keep_their_limits_and_report_every_victim)
{
    uint64_t seed = 1;
    size_t victims = 0;
    size_t refusals = 0;

    for (int round = 0; round < 20; round++) {
        pb_forest_state *state = PB_NEW(&test_arena, forest_state);

        perform(&state, declaration_of(random_trees(&seed)));
        for (int step = 0; step < 40; step++) {
            const size_t before = state->n_consumers;
            const char *words = arena_printf(&test_arena, "%c%d", step % 5 ? 'x' : 'X', step);

            words = arena_printf(&test_arena, "%s %u", words, 1 + random_below(&seed, 6));
            words = arena_printf(&test_arena, "%s %u", words, random_below(&seed, 4));
            for (const char *tree = "st"; *tree != '\0'; tree++)
                words = arena_printf(&test_arena, "%s %c=n%u", words, *tree,
                                     16 + random_below(&seed, 16));
            refusals += expect_refusal_to_change_nothing(state, words);

            const pb_allocate_response *response =
                perform(&state, forest_change_to_allocate(&test_arena, request_of(words)))
                    ->allocate_response;
            cr_assert_eq(state->n_consumers, before + response->fits - response->n_victims);
            victims += response->n_victims;
            if (step % 4 == 3 && state->n_consumers > 0)
                perform(&state, forest_change_to_release(&test_arena, state->consumers[0]->id));
            expect_limits_kept(state);
        }
        arena_free(&test_arena);
    }
    cr_expect(victims > 50 && refusals > 50, "%zu victims, %zu refusals", victims, refusals);
}
