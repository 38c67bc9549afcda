#include "document/value.h"
#include "support.h"

READING_SUITE(wire);

static int read_json(const ProtobufCMessageDescriptor *type, const char *text, void *out,
                     struct berth_error *err)
{
    char *json = arena_strdup(&test_arena, text);

    for (char *quote = json; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    return pb_read_json(&test_arena, type, json, strlen(json), out, err);
}

static void *message_of(const ProtobufCMessageDescriptor *type, const char *text)
{
    struct berth_error err = {0};
    void *message;

    cr_assert_eq(read_json(type, text, &message, &err), BERTH_OK, "%s", err.message);
    return message;
}

static const char decision[] = "{'workload':'a/b','verdict':'VERDICT_ADMIT','reason':'No',"
                               "'podSets':[{'count':2,'flavors':{'cpu':'spot'}},{}],"
                               "'usage':[{'amount':'-9223372036854775808'}]}";

Test(wire, json_on_one_line)
{
    cr_assert_str_eq(shown(message_of(PB_DESCRIPTOR(decision), decision)), decision);
}

Test(wire, indented_json)
{
    const void *message = message_of(PB_DESCRIPTOR(decision), "{'podSets':[{'count':2},{}]}");

    cr_assert_str_eq(written(message, PB_JSON_INDENTED), "{\n"
                                                         "  \"podSets\": [\n"
                                                         "    {\n"
                                                         "      \"count\": 2\n"
                                                         "    },\n"
                                                         "    {}\n"
                                                         "  ]\n"
                                                         "}");
}

Test(wire, yaml_quotes_what_could_be_misread)
{
    cr_assert_str_eq(written(message_of(PB_DESCRIPTOR(decision), decision), PB_YAML),
                     "---\n"
                     "workload: a/b\n"
                     "verdict: VERDICT_ADMIT\n"
                     "reason: \"No\"\n"
                     "podSets:\n"
                     "  - count: 2\n"
                     "    flavors:\n"
                     "      cpu: spot\n"
                     "  - {}\n"
                     "usage:\n"
                     "  - amount: \"-9223372036854775808\"");
    cr_assert_str_eq(written(PB_NEW(&test_arena, decision), PB_YAML), "--- {}");
}

Test(wire, json_is_read_in_all_its_spellings)
{
    static const char *const cases[][2] = {
        {"{'name':'','cohort':false,'resourceGroups':[],'parent':null}", "{}"},
        {"{'parent':0,'weight':0,'namespaceSelector':{}}",
         "{'parent':0,'weight':0,'namespaceSelector':{}}"},
        {"{'strict_fifo':true,'parent':'4294967295'}", "{'parent':4294967295,'strictFifo':true}"},
        {"{'maxPriorityThreshold':-1e2}", "{'maxPriorityThreshold':-100}"},
        {"{'reclaimWithinCohort':3}", "{'reclaimWithinCohort':'PREEMPTION_ANY'}"},
        {"{'reclaimWithinCohort':99}", "{'reclaimWithinCohort':99}"},
        {"{'weight':'0.1'}", "{'weight':0.1}"},
        {"{'weight':0.30000000000000004}", "{'weight':0.30000000000000004}"},
        {"{'weight':'-Infinity'}", "{'weight':'-Infinity'}"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(shown(message_of(PB_DESCRIPTOR(queue), cases[i][0])), cases[i][1], "%s",
                         cases[i][0]);
    cr_expect_str_eq(
        shown(message_of(PB_DESCRIPTOR(pod_shape), "{'fingerprint':18446744073709551615}")),
        "{'fingerprint':'18446744073709551615'}");
}

Test(wire, bad_json_names_its_field)
{
    static const char *const cases[][2] = {
        {"", "broken JSON"},
        {"{} {}", "there is more after the value"},
        {"[]", "expected an object"},
        {"{'nmae':'x'}", "berth.v1.Workload has no field \"nmae\""},
        {"{\n'name':1}", "JSON:2: name: expected a string"},
        {"{'name':'a\\u0000b'}", "name: expected UTF-8 without NUL"},
        {"{'name':'\xFF'}", "name: expected UTF-8 without NUL"},
        {"{'priority':2147483648}", "priority: expected a whole number"},
        {"{'priority':1.5}", "priority: expected a whole number"},
        {"{'priority':{}}", "priority: expected a whole number"},
        {"{'namespace':-1}", "namespace: expected a whole number"},
        {"{'createdMs':'9223372036854775808'}", "createdMs: expected a whole number"},
        {"{'inactive':'true'}", "inactive: expected true or false"},
        {"{'podSets':{}}", "podSets: expected an array"},
        {"{'podSets':[null]}", "podSets: expected an object"},
        {"{'queue':0,'localQueue':0}", "localQueue: expected no other field of its oneof"},
        {"{'jobUid':'a','job_uid':'b'}", "jobUid: expected only one of its two names"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct berth_error err = {0};
        pb_workload *workload;

        cr_expect_eq(read_json(PB_DESCRIPTOR(workload), cases[i][0], &workload, &err),
                     BERTH_INVALID_ARGUMENT, "%s", cases[i][0]);
        expect_contains(err.message, cases[i][1]);
    }
}

/* A message of one bytes field, as protoc would describe it. */
struct blob {
    ProtobufCMessage base;
    ProtobufCBinaryData data;
};

static void init_blob(ProtobufCMessage *message);

static const ProtobufCMessageDescriptor blob_type = {
    .magic = PROTOBUF_C__MESSAGE_DESCRIPTOR_MAGIC,
    .name = "Blob",
    .sizeof_message = sizeof(struct blob),
    .n_fields = 1,
    .fields =
        &(const ProtobufCFieldDescriptor){"data", 1, PROTOBUF_C_LABEL_NONE, PROTOBUF_C_TYPE_BYTES,
                                          0, offsetof(struct blob, data)},
    .fields_sorted_by_name = &(const unsigned){0},
    .message_init = init_blob,
};

static void init_blob(ProtobufCMessage *message)
{
    message->descriptor = &blob_type;
}

Test(wire, bytes_are_base64)
{
    static const char *const cases[][3] = {
        {"{'data':'Zg=='}", "f", "{'data':'Zg=='}"},
        {"{'data':'Zm8'}", "fo", "{'data':'Zm8='}"},
        {"{'data':'Zm9vYmFy'}", "foobar", "{'data':'Zm9vYmFy'}"},
        {"{'data':'-_8='}", "\xFB\xFF", "{'data':'+/8='}"},
    };
    struct blob *blob;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        blob = message_of(&blob_type, cases[i][0]);
        cr_expect_str_eq(arena_strndup(&test_arena, (char *)blob->data.data, blob->data.len),
                         cases[i][1]);
        cr_expect_str_eq(shown(blob), cases[i][2]);
    }
    cr_expect_neq(read_json(&blob_type, "{'data':'Zm9vY'}", &blob, NULL), BERTH_OK);
    cr_expect_neq(read_json(&blob_type, "{'data':'Z=g='}", &blob, NULL), BERTH_OK);
}

Test(wire, any_string_reads_back_and_shows_no_control_character)
{
    static const char *const pieces[] = {
        "a",
        "no",
        "1",
        " ",
        ": ",
        "#",
        "\"",
        "\\",
        "\n",
        "\t",
        "\x1b",
        "\x7f",
        "é",
        "😀",
        "-",
        "\xC2\x85",
        "\xE2\x80\xA8",
        "\xEF\xBB\xBF",
        "\xEF\xBF\xBF",
    };
    uint64_t seed = 7;

    for (int round = 0; round < 600; round++) {
        struct text text = {.arena = &test_arena};
        pb_label *label = PB_NEW(&test_arena, label);
        const struct value *documents;

        for (uint32_t count = 1 + random_below(&seed, round % 50 == 0 ? 30000 : 4); count > 0;
             count--)
            text_add(&text, pieces[random_below(&seed, COUNT_OF(pieces))]);
        label->key = text_string(&text);

        const char *output = written(label, round % 3 == 0 ? PB_JSON_ONE_LINE : PB_YAML);
        const char *last_line = strchr(output, '\n') != NULL ? strchr(output, '\n') + 1 : output;
        cr_assert_eq(text_printable(&test_arena, last_line), last_line);
        cr_assert_eq(value_parse(&test_arena, "f", output, strlen(output), &documents, NULL), 0);
        cr_assert_str_eq(value_get(&documents->items[0], "key")->text, label->key);
    }
}

Test(wire, a_failed_write_is_an_error)
{
    FILE *full = fopen("/dev/full", "w");
    pb_label *label = PB_NEW(&test_arena, label);
    struct berth_error err;

    label->key = pb_string(repeated("x", 100000));
    cr_assert_neq(pb_write_text(full, &label->base, PB_JSON_INDENTED, &err), BERTH_OK);
    expect_contains(err.message, "No space left");
    fclose(full);
}

Test(wire, packing_keeps_a_given_zero)
{
    pb_queue *queue = PB_NEW(&test_arena, queue);
    pb_queue *copy;

    PB_SET(queue, parent, 0);

    const ProtobufCBinaryData bytes = pb_pack(&test_arena, &queue->base);
    cr_assert_eq(pb_unpack(&test_arena, PB_DESCRIPTOR(queue), bytes.data, bytes.len, &copy, NULL),
                 BERTH_OK);
    cr_assert(PB_HAS(copy, parent));
    cr_assert_not(PB_HAS(copy, weight));
}

Test(wire, unpacking_refuses_what_is_cut_short_or_not_utf8)
{
    static const char *const cases[][2] = {
        {"\x12\x05\x0a\x01", "malformed or truncated"},
        {"\x12\x03\x0a\x01\xff", "berth.v1.Flavor.name is not UTF-8"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct berth_error err = {0};
        pb_snapshot *snapshot;

        cr_expect_eq(pb_unpack(&test_arena, PB_DESCRIPTOR(snapshot), cases[i][0],
                               strlen(cases[i][0]), &snapshot, &err),
                     BERTH_INVALID_ARGUMENT);
        expect_contains(err.message, cases[i][1]);
    }
}

Test(wire, decoding_stops_at_the_limit_of_the_arena)
{
    const char *bytes = repeated("\x12\x02\x10\x01", 100000);
    const char *json = arena_printf(&test_arena, "{\"queues\":[%s{}]}", repeated("{},", 15000));
    struct arena small = {.limit = 2 << 20};
    pb_snapshot *snapshot;

    cr_assert_eq(pb_unpack(&small, PB_DESCRIPTOR(snapshot), bytes, strlen(bytes), &snapshot, NULL),
                 BERTH_RESOURCE_EXHAUSTED);
    arena_free(&small);
    cr_assert_eq(pb_read_json(&small, PB_DESCRIPTOR(snapshot), json, strlen(json), &snapshot, NULL),
                 BERTH_RESOURCE_EXHAUSTED);
    arena_free(&small);
}

Test(wire, a_bad_byte_is_found_at_every_place_in_a_long_string)
{
    /* A Flavor whose name has two words of 8 bytes, and 3 bytes more. */
    char flavor[] = "\x0a\x13"
                    "\x01\x7f"
                    "cdefghijklmnopqrs";
    const ProtobufCBinaryData bytes = {sizeof flavor - 1, (uint8_t *)flavor};
    const char bad_bytes[] = {'\0', '\x80', '\xff'};

    cr_assert_eq(pb_check_strings(PB_DESCRIPTOR(flavor), bytes, NULL), BERTH_OK);
    for (size_t place = 2; place < bytes.len; place++) {
        const char good = flavor[place];

        for (size_t i = 0; i < sizeof bad_bytes; i++) {
            flavor[place] = bad_bytes[i];
            cr_assert_eq(pb_check_strings(PB_DESCRIPTOR(flavor), bytes, NULL),
                         BERTH_INVALID_ARGUMENT, "byte %zu", place);
        }
        flavor[place] = good;
    }
}
