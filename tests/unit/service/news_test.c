/* What an entry keeps of an answer. */
#include "replica/news.h"
#include "support.h"

SUITE(news);

/* "a+ b1": a is admitted, and b waits with the message "1". */
static pb_decision_set *answer_of(const char *words)
{
    pb_decision_set *set = PB_NEW(&test_arena, decision_set);

    set->decisions = ARENA_ARRAY(&test_arena, pb_decision *, strlen(words));
    for (size_t at = 0; at < strlen(words); at += strlen("a+ ")) {
        pb_decision *decision = PB_NEW(&test_arena, decision);

        decision->workload = arena_strndup(&test_arena, words + at, 1);
        decision->message = arena_strndup(&test_arena, words + at + 1, 1);
        decision->verdict = words[at + 1] == '+' ? PB_ENUM(VERDICT, ADMIT) : PB_ENUM(VERDICT, WAIT);
        set->decisions[set->n_decisions++] = decision;
    }
    return set;
}

Test(news, only_the_waits_that_changed_are_kept)
{
    static const struct {
        const char *before;
        const char *answer;
        const char *news;
    } cases[] = {
        {"", "a+ b1", "a+ b1"},
        {"a1 b1", "b1 a1", ""},
        {"a1 b1", "a1 b2 c1", "b2 c1"},
        {"a+ b1", "a+ b+", "a+ b+"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct waits before = waits_of(&test_arena, answer_of(cases[i].before));
        const pb_decision_set *answer = answer_of(cases[i].answer);

        cr_expect_str_eq(shown(news_in(&test_arena, answer, waits_of(&test_arena, answer), before)),
                         shown(answer_of(cases[i].news)));
    }
}

Test(news, an_entry_is_completed_by_the_waits_of_a_later_answer)
{
    const pb_decision_set *whole =
        news_with_waits(&test_arena, answer_of("a+ b1"), answer_of("a2 b2 c1 d+"));

    cr_expect_str_eq(shown(whole), shown(answer_of("a+ b2 c1")));
}
