/* What the two halves of snapshot_validate() share. */
#ifndef BERTH_MODEL_CHECKER_H
#define BERTH_MODEL_CHECKER_H

#include "base/text.h"
#include "model/model.h"

#define REQUIRE(condition, ...)                                         \
    do {                                                                \
        if (!(condition))                                               \
            return error_set(err, BERTH_INVALID_ARGUMENT, __VA_ARGS__); \
    } while (0)

struct checker {
    const pb_snapshot *snapshot;
    struct arena *arena;
    struct names seen; /* in the table being checked */
    struct text key;

    /* Each use of a resource or flavor leaves the current stamp, which finds repeats in linear
     * time. Stamps only grow. */
    size_t *resource_stamps;
    size_t *flavor_stamps;
    size_t stamp;
};

/* scope tells apart things that may share a name. */
bool checker_first_sees(struct checker *checker, size_t scope, const char *name);
int check_name(struct checker *checker, size_t scope, const char *name, struct berth_error *err);

int check_index(const char *field, uint32_t index, size_t count, struct berth_error *err);
int check_amount(const char *field, int64_t amount, struct berth_error *err);
int check_enum(const char *field, const ProtobufCEnumDescriptor *type, int value,
               struct berth_error *err);
int check_resources(struct checker *checker, const char *field, const uint32_t *resources,
                    const int64_t *amounts, size_t count, struct berth_error *err);
int check_taints(const char *field, pb_taint *const *taints, size_t count, struct berth_error *err);
/* Passes NULL. */
int check_selector(const char *field, const pb_selector *selector, struct berth_error *err);

int check_allotment(struct checker *checker, const pb_queue *queue, struct berth_error *err);
int check_terms(const pb_queue *queue, struct berth_error *err);
int check_placement_rules(struct checker *checker, const pb_pod_shape *shape,
                          struct berth_error *err);

/* Each checks one entry of a table of the snapshot. */
typedef int entry_check(struct checker *checker, size_t at, struct berth_error *err);

entry_check check_group; /* of a workload that has one */
entry_check check_node;
entry_check check_label_set;
entry_check check_pod;
entry_check check_disruption_budget;
entry_check check_namespace_quota;

#endif
