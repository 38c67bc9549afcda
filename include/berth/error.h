/* How libberth reports failure. */
#ifndef BERTH_ERROR_H
#define BERTH_ERROR_H

/* The numbers are gRPC's, and the service answers with the same ones. A workload that has to wait
 * is a verdict and no error. */
enum berth_status {
    BERTH_OK = 0,
    BERTH_CANCELLED = 1,
    BERTH_INVALID_ARGUMENT = 3,
    BERTH_DEADLINE_EXCEEDED = 4,
    BERTH_NOT_FOUND = 5,
    BERTH_ALREADY_EXISTS = 6,
    BERTH_PERMISSION_DENIED = 7,
    BERTH_RESOURCE_EXHAUSTED = 8,
    BERTH_FAILED_PRECONDITION = 9,
    BERTH_ABORTED = 10,
    BERTH_OUT_OF_RANGE = 11,
    BERTH_UNIMPLEMENTED = 12,
    BERTH_INTERNAL = 13,
    BERTH_UNAVAILABLE = 14,
    BERTH_DATA_LOSS = 15,
    BERTH_UNAUTHENTICATED = 16,
};

/* Owned by the caller, and written only when a call fails. Functions accept NULL in its place. */
struct berth_error {
    int status;         /* an enum berth_status, the same as the call returned */
    char message[1020]; /* UTF-8; it may quote the input, control characters included */
};

#endif
