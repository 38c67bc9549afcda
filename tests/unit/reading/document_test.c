#include "document/document.h"
#include "document/limits.h"
#include "document/source.h"
#include "support.h"

READING_SUITE(document);

static void outline(struct text *text, const struct value *value)
{
    if (value->kind == VALUE_NULL || value->kind == VALUE_SCALAR) {
        text_add(text, value->kind == VALUE_NULL ? "~" : value->text);
        return;
    }
    text_add(text, value->kind == VALUE_MAP ? "{" : "[");
    for (uint32_t i = 0; i < value->count; i++) {
        text_add(text, i > 0 ? "," : "");
        if (value->kind == VALUE_MAP)
            text_printf(text, "%s:", value->items[i].key);
        outline(text, &value->items[i]);
    }
    text_add(text, value->kind == VALUE_MAP ? "}" : "]");
}

static int note_visit(void *context, const struct value *object, const struct value *list,
                      struct berth_error *err)
{
    struct text *visits = context;
    const struct value *list_kind = value_get(list, "kind");

    (void)err;
    text_add(visits, visits->length > 0 ? " " : "");
    outline(visits, object);
    if (list_kind != NULL)
        text_printf(visits, "@%s", list_kind->text);
    return BERTH_OK;
}

/* The objects that are visited, and then any error. */
static const char *visits_of_bytes(const char *name, const char *bytes, size_t size)
{
    struct text visits = {.arena = &test_arena};
    struct berth_error err;
    FILE *stream;

    cr_assert_eq(document_open_text(bytes, size, &stream, &err), BERTH_OK);
    if (document_read(&test_arena, name, stream, &standard_limits, note_visit, &visits, &err) !=
        BERTH_OK)
        text_printf(&visits, "!%s", err.message);
    fclose(stream);
    return text_string(&visits);
}

static const char *visits_of(const char *text)
{
    return visits_of_bytes("f", text, strlen(text));
}

Test(document, syntax_as_people_save_it)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"# only a comment\n---\n---\n", ""},
        {"a: 1\n---\n# empty\n---\nb: [x, ~]\n...\n", "{a:1} {b:[x,~]}"},
        {"  a: 1\n  b: 2\n", "{a:1,b:2}"},
        {"\xEF\xBB\xBF"
         "a: 1\r\nb:\r\n  - 2\r\n",
         "{a:1,b:[2]}"},
        {"a: 1\n\xEF\xBB\xBF---\nb: 2\n---\n\xEF\xBB\xBF"
         "c: 3\nd: 4\n",
         "{a:1} {b:2} {c:3,d:4}"},
        {"{a: 1, b: 'null'}", "{a:1,b:null}"},
        {"\xEF\xBB\xBF\t{\"a\"\n: \"\\ud83d\\ude00\"}", "{a:😀}"},
        {"{\"a\":1}{\"b\":2}\n{\"c\":9007199254740993}", "{a:1} {b:2} {c:9007199254740993}"},
        {"{\"a\":1}\n\xEF\xBB\xBF{\"b\":2}", "{a:1} {b:2}"},
        {"{\"a\":1}\n---\nb: 2", "{a:1} {b:2}"},
        {"[{\"a\":1},null,{\"b\":2}]", "{a:1} {b:2}"},
        {"{\"a\":\"x\\u0000y\"}", "{a:x\xEF\xBF\xBDy}"},
        {"a: &x [1, 2]\nb: *x", "{a:[1,2],b:[1,2]}"},
        {"a: &x {p: 1, q: 1}\nb: {<<: *x, q: 2}", "{a:{p:1,q:1},b:{q:2,p:1}}"},
        {"b: {<<: [{p: 1}, {p: 2, q: 2}], '<<': 3}", "{b:{<<:3,p:1,q:2}}"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(visits_of(cases[i][0]), cases[i][1], "%s\ngave %s", cases[i][0],
                         visits_of(cases[i][0]));
}

Test(document, items_are_visited_one_at_a_time)
{
    static const char *const cases[][2] = {
        {"items: [{kind: A, apiVersion: v}]\nkind: List",
         "{kind:A,apiVersion:v} {items:[],kind:List}"},
        {"items: [{n: 1}, {n: 2}]\nkind: AList", "{n:1}@AList {n:2}@AList {items:[],kind:AList}"},
        {"items: [{s: &s {p: 1}}, {s: *s}]", "{s:{p:1}} {s:{p:1}} {items:[]}"},
        {"items: [&o {n: 1}, {<<: *o, m: 2}]", "{n:1} {m:2,n:1} {items:[]}"},
        {"items: &all [{n: 1}]", "{n:1} {items:[]}"},
        {"spec: {items: [1]}", "{spec:{items:[1]}}"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(visits_of(cases[i][0]), cases[i][1], "%s\ngave %s", cases[i][0],
                         visits_of(cases[i][0]));
}

Test(document, an_item_is_visited_before_the_rest_is_parsed)
{
    expect_contains(visits_of("{\"items\":[{\"kind\":\"A\",\"apiVersion\":\"v\"},\n{\"ki"),
                    "{kind:A,apiVersion:v}!f:2: broken JSON: the text ends too early");
}

Test(document, broken_syntax_names_its_line)
{
    static const char *const cases[][2] = {
        {"a: 1\nb: [1\nc: 2\n", "!f:3: broken YAML"},
        {"a:\n\tb: 1\n", "!f:2: broken YAML"},
        {"a: 1\n\nb: \xFF\n", "!f:3: broken YAML"},
        {"{\"a\":1}\n\n{\"b\":\n}", "!f:4: broken JSON"},
        {"a: 1\nb: 2\na: 3", "!f:3: the key \"a\" is also on line 1"},
        {"{\"a\":1,\n\"a\":2}", "!f:2: the key \"a\" is also on line 1"},
        {"a: &x 1\n---\nb: *x", "!f:3: the alias *x has no anchor"},
        {"a: &x [*x]", "!f:1: the alias *x is inside its own anchor"},
        {"a: {<<: 1}", "!f:1: << takes a map"},
        {"a:\n  b: {{ .Values.b }}", "!f:2: a key must be a string; is this a template"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(visits_of(cases[i][0]), cases[i][1]);
}

Test(document, a_file_named_json_is_held_to_json)
{
    expect_contains(visits_of_bytes("f.json", "{a: 1}", 6), "!f.json:1: broken JSON");
}

Test(document, lines_are_counted_across_windows)
{
    const char *blank = repeated("\n", SOURCE_WINDOW + 5);
    const char *expected = arena_printf(&test_arena, "!f:%d: the key", SOURCE_WINDOW + 6);

    expect_contains(visits_of(arena_printf(&test_arena, "{\"a\":1,%s\"a\":2}", blank)), expected);
    expect_contains(visits_of(arena_printf(&test_arena, "a: 1%sa: 2", blank)), expected);
}

static const char *visits_of_utf16(const uint_least16_t *start, size_t smileys, int low_byte)
{
    static const uint_least16_t smiley[] = u"😀";
    struct text bytes = {.arena = &test_arena};

    for (size_t piece = 0; piece <= smileys; piece++) {
        for (const uint_least16_t *unit = piece == 0 ? start : smiley; *unit != 0; unit++) {
            uint8_t pair[2];

            pair[low_byte] = (uint8_t)*unit;
            pair[1 - low_byte] = (uint8_t)(*unit >> 8);
            text_add_bytes(&bytes, pair, sizeof pair);
        }
    }
    return visits_of_bytes("f", bytes.bytes, bytes.length);
}

Test(document, utf16_of_either_byte_order)
{
    const size_t many = SOURCE_WINDOW / 2; /* so that a pair of surrogates straddles a window */
    const char *expected = arena_printf(&test_arena, "{éa:%s}", repeated("😀", many));

    for (int low_byte = 0; low_byte < 2; low_byte++) {
        cr_assert(text_equal(visits_of_utf16(u"\uFEFFéa: ", many, low_byte), expected));
        cr_assert_str_eq(visits_of_utf16(u"\uFEFF{\"a\":\r\n1}", 0, low_byte), "{a:1}");
        cr_assert_str_eq(visits_of_utf16(u"\uFEFFa:\n \xD800 ", 0, low_byte),
                         "!f:2: broken UTF-16");
    }
}

Test(document, depth_is_limited)
{
    const char *deepest = arena_printf(&test_arena, "a: %s%s", repeated("[", LIMIT_DEPTH - 1),
                                       repeated("]", LIMIT_DEPTH - 1));

    cr_assert_null(strchr(visits_of(deepest), '!'));
    expect_contains(visits_of(repeated("[", 1000000)), "nested deeper than the limit");
    expect_contains(visits_of(repeated("{a: ", 1000000)), "nested deeper than the limit");
    expect_contains(visits_of(arena_printf(&test_arena, "a: &x %s\nb: [*x]", deepest + 3)),
                    "!f:2: nested deeper than the limit");
}

Test(document, aliases_cannot_multiply_without_end)
{
    struct text bomb = {.arena = &test_arena};

    text_add(&bomb, "a0: &a0 x\n");
    for (int level = 1; level < 30; level++)
        text_printf(&bomb, "a%d: &a%d [%s]\n", level, level,
                    repeated(arena_printf(&test_arena, "*a%d,", level - 1), 9));
    expect_contains(visits_of(text_string(&bomb)), "!f:7: an object has more than the limit");
}

Test(document, an_object_is_limited_in_size)
{
    const char *huge = repeated(repeated("x", 1 << 20), LIMIT_OBJECT_MIB + 1);

    expect_contains(visits_of(arena_printf(&test_arena, "{\"a\":\"%s\"}", huge)),
                    "an object is larger than the limit");
    expect_contains(visits_of(arena_printf(&test_arena, "a: %s", huge)),
                    "an object is larger than the limit");
}

Test(document, a_list_is_not_limited_as_one_object)
{
    const char *item = arena_printf(&test_arena, "{\"a\":[%s0]},", repeated("0,", 1000));
    const char *items = repeated(item, LIMIT_OBJECT_VALUES / 1000 + 1);

    cr_assert_null(strchr(visits_of(arena_printf(&test_arena, "{\"items\":[%s{}]}", items)), '!'));
}

Test(document, scalars_read_as_kubernetes_reads_them)
{
    static const char text[] = "[1000, '1000', 1e3, 1_000, 0x3e8, 01750, 1000.0]\n---\n---\n"
                               "[1.5, 1k, 1E, '', 1e30, [], 0x]\n---\n[true, 'True', yes, on]";
    const struct value *documents;
    int64_t number;
    bool truth;

    cr_assert_eq(value_parse(&test_arena, "f", text, strlen(text), &documents, NULL), BERTH_OK);
    cr_assert_eq(documents->count, 3);

    const struct value *lists = documents->items;
    for (uint32_t i = 0; i < lists[0].count; i++)
        cr_expect(value_to_integer(&lists[0].items[i], &number) && number == 1000, "item %u", i);
    for (uint32_t i = 0; i < lists[1].count; i++)
        cr_expect_not(value_to_integer(&lists[1].items[i], &number), "item %u", i);
    for (uint32_t i = 0; i < lists[2].count; i++)
        cr_expect(value_to_bool(&lists[2].items[i], &truth) && truth, "item %u", i);
}
