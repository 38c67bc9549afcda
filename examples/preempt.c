/* Finds the victims of one workload, and evicts them through a callback. A real one would patch
 * the Workload's conditions; this one prints them.
 *
 *     cc preempt.c $(pkg-config --cflags --libs berth) -o preempt
 *     ./preempt serving/launch story/queues.yaml story/3-reclaim.yaml */
#include <berth/berth.h>
#include <stdio.h>
#include <time.h>

static int print_eviction(void *stream, const struct berth_decision *preemptor,
                          const struct berth_target *target, struct berth_error *err)
{
    (void)err;
    fprintf(stream, "%s gives way to %s: %s\n", berth_target_workload(target),
            berth_decision_workload(preemptor), berth_reason_wording(berth_target_reason(target)));
    return BERTH_OK;
}

static int preempt(const struct berth_snapshot *snapshot, const char *workload,
                   struct berth_error *err)
{
    const int64_t now_ms = (int64_t)time(NULL) * 1000;
    struct berth_decisions *plan;
    size_t issued;

    int status = berth_find_targets(snapshot, NULL, NULL, now_ms, workload, &plan, err);
    if (status != BERTH_OK)
        return status;

    const struct berth_decision *decision = berth_decisions_at(plan, 0);
    status = berth_issue_preemptions(decision, print_eviction, stdout, &issued, err);
    printf("issued %zu of %zu\n", issued, berth_decision_target_count(decision));
    berth_decisions_destroy(plan);
    return status;
}

int main(int argc, char **argv)
{
    struct berth_reader *reader = NULL;
    struct berth_snapshot *snapshot = NULL;
    struct berth_error err;

    if (argc < 3) {
        fprintf(stderr, "usage: %s NAMESPACE/NAME FILE...\n", argv[0]);
        return 2;
    }

    int status = berth_reader_create(&reader, &err);
    for (int i = 2; i < argc && status == BERTH_OK; i++)
        status = berth_reader_add_path(reader, argv[i], &err);
    if (status == BERTH_OK)
        status = berth_reader_finish(reader, &snapshot, &err);
    if (status == BERTH_OK)
        status = preempt(snapshot, argv[1], &err);
    if (status != BERTH_OK)
        fprintf(stderr, "%s\n", err.message);
    berth_snapshot_destroy(snapshot);
    berth_reader_destroy(reader);
    return status == BERTH_OK ? 0 : 1;
}
