/* Prints what berth decides for the manifests named on the command line.
 *
 *     cc decide.c $(pkg-config --cflags --libs berth) -o decide
 *     ./decide story/queues.yaml story/3-reclaim.yaml */
#include <berth/berth.h>
#include <stdio.h>
#include <time.h>

static int read_manifests(char **paths, struct berth_snapshot **snapshot, struct berth_error *err)
{
    struct berth_reader *reader = NULL;
    int status = berth_reader_create(&reader, err);

    for (; status == BERTH_OK && *paths != NULL; paths++)
        status = berth_reader_add_path(reader, *paths, err);
    if (status == BERTH_OK)
        status = berth_reader_finish(reader, snapshot, err);
    berth_reader_destroy(reader);
    return status;
}

static void print_decision(const struct berth_decision *decision)
{
    static const char *const verdicts[] = {
        [BERTH_ADMIT] = "admit",
        [BERTH_PREEMPT] = "preempt for",
        [BERTH_WAIT] = "keep waiting",
    };

    printf("%s %s: %s\n", verdicts[berth_decision_verdict(decision)],
           berth_decision_workload(decision), berth_decision_message(decision));
    for (size_t i = 0; i < berth_decision_target_count(decision); i++) {
        const struct berth_target *target = berth_decision_target(decision, i);

        printf("  evict %s (%s)\n", berth_target_workload(target), berth_target_reason(target));
    }
}

int main(int argc, char **argv)
{
    struct berth_snapshot *snapshot = NULL;
    struct berth_decisions *decisions = NULL;
    struct berth_error err;

    if (argc < 2) {
        fprintf(stderr, "usage: %s FILE...\n", argv[0]);
        return 2;
    }

    int status = read_manifests(argv + 1, &snapshot, &err);
    if (status == BERTH_OK)
        status = berth_decide(snapshot, NULL, NULL, (int64_t)time(NULL) * 1000, &decisions, &err);
    if (status == BERTH_OK) {
        for (size_t i = 0; i < berth_decisions_count(decisions); i++)
            print_decision(berth_decisions_at(decisions, i));
    } else {
        fprintf(stderr, "%s\n", err.message);
    }
    berth_decisions_destroy(decisions);
    berth_snapshot_destroy(snapshot);
    return status == BERTH_OK ? 0 : 1;
}
