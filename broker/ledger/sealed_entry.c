/* On the wire, a nested message and bytes look alike. So these types are copies of the generated
 * descriptors, each with one field changed. */
#include "ledger/sealed_entry.h"

#include <pthread.h>
#include <stddef.h>
#include <string.h>

enum {
    MOST_FIELDS = 32
};

struct sealed_entry {
    pb_entry entry;
    protobuf_c_boolean has_decisions; /* an empty set is not the same as none */
    ProtobufCBinaryData decisions;
};

struct variant {
    ProtobufCMessageDescriptor type;
    ProtobufCFieldDescriptor fields[MOST_FIELDS];
};

static struct variant entry_variant;
static struct variant page_variant;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void init_entry(ProtobufCMessage *message)
{
    *(struct sealed_entry *)message = (struct sealed_entry){.entry = BERTH__V1__ENTRY__INIT};
    message->descriptor = &entry_variant.type;
}

/* Returns the copy's field of that name. */
static ProtobufCFieldDescriptor *copy_type(struct variant *copy,
                                           const ProtobufCMessageDescriptor *type, const char *name)
{
    BERTH_ASSERT(type->n_fields <= MOST_FIELDS);
    memcpy(copy->fields, type->fields, type->n_fields * sizeof *type->fields);
    copy->type = *type;
    copy->type.fields = copy->fields;
    return &copy->fields[protobuf_c_message_descriptor_get_field_by_name(type, name) -
                         type->fields];
}

static void make_types(void)
{
    ProtobufCFieldDescriptor *decisions =
        copy_type(&entry_variant, PB_DESCRIPTOR(entry), "decisions");

    decisions->label = PROTOBUF_C_LABEL_OPTIONAL;
    decisions->type = PROTOBUF_C_TYPE_BYTES;
    decisions->descriptor = NULL;
    decisions->quantifier_offset = offsetof(struct sealed_entry, has_decisions);
    decisions->offset = offsetof(struct sealed_entry, decisions);
    entry_variant.type.sizeof_message = sizeof(struct sealed_entry);
    entry_variant.type.message_init = init_entry;

    copy_type(&page_variant, PB_DESCRIPTOR(read_decisions_response), "entries")->descriptor =
        &entry_variant.type;
}

const ProtobufCMessageDescriptor *sealed_entry_type(void)
{
    pthread_once(&once, make_types);
    return &entry_variant.type;
}

const ProtobufCMessageDescriptor *sealed_page_type(void)
{
    pthread_once(&once, make_types);
    return &page_variant.type;
}

int sealed_entry_check(const pb_entry *entry, struct berth_error *err)
{
    BERTH_ASSERT(entry->base.descriptor == &entry_variant.type);
    return pb_check_strings(PB_DESCRIPTOR(decision_set),
                            ((const struct sealed_entry *)entry)->decisions, err);
}
