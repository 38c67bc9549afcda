/* KAI's action `allocate` as a program's own loop. It prints each turn and its outcome.
 *
 *     cc turns.c $(pkg-config --cflags --libs berth) -o turns
 *     ./turns kai */
#include <berth/berth.h>
#include <stdio.h>
#include <time.h>

static int take_turn(struct berth_session *session, struct berth_jobs_order *order,
                     struct berth_error *err)
{
    const struct berth_job *job = berth_jobs_order_pop(order);
    bool placed;

    const int status = berth_session_allocate(session, job, &placed, err);
    if (status != BERTH_OK)
        return status;
    printf("%s of %s %s\n", berth_job_name(job), berth_job_queue(job),
           placed ? "gets room" : "finds no room");

    /* An elastic job grows by one pod a turn. */
    if (placed && berth_job_pending_pods(job) > 0)
        return berth_jobs_order_push(order, job, err);
    return BERTH_OK;
}

static int allocate(struct berth_session *session, struct berth_error *err)
{
    struct berth_jobs_order *order = NULL;
    size_t count;
    const struct berth_job *const *jobs = berth_session_pending_jobs(session, &count);

    int status = berth_jobs_order_create(session, &order, err);
    if (status == BERTH_OK)
        status = berth_jobs_order_set(order, BERTH_ORDER_FILTER_UNREADY, true, err);
    if (status == BERTH_OK)
        status = berth_jobs_order_fill(order, jobs, count, err);
    while (status == BERTH_OK && !berth_jobs_order_is_empty(order))
        status = take_turn(session, order, err);
    berth_jobs_order_destroy(order);
    return status;
}

int main(int argc, char **argv)
{
    const int64_t now_ms = (int64_t)time(NULL) * 1000;
    struct berth_reader *reader = NULL;
    struct berth_snapshot *snapshot = NULL;
    struct berth_session *session = NULL;
    struct berth_error err;

    if (argc != 2) {
        fprintf(stderr, "usage: %s FILE|FOLDER\n", argv[0]);
        return 2;
    }

    int status = berth_reader_create(&reader, &err);
    if (status == BERTH_OK)
        status = berth_reader_add_path(reader, argv[1], &err);
    if (status == BERTH_OK)
        status = berth_reader_finish(reader, &snapshot, &err);
    if (status == BERTH_OK)
        status = berth_session_create(snapshot, NULL, NULL, now_ms, &session, &err);
    if (status == BERTH_OK)
        status = allocate(session, &err);
    if (status != BERTH_OK)
        fprintf(stderr, "%s\n", err.message);
    berth_session_destroy(session);
    berth_snapshot_destroy(snapshot);
    berth_reader_destroy(reader);
    return status == BERTH_OK ? 0 : 1;
}
