/* Usage: bare-echo URL BYTES CALLS
 *
 * Calls an echo in another process over NNG's REQ and REP, and prints the median time in seconds.
 */
#include <nng/nng.h>
#include <nng/protocol/reqrep0/rep.h>
#include <nng/protocol/reqrep0/req.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void must(int result)
{
    if (result == 0)
        return;
    fprintf(stderr, "bare-echo: %s\n", nng_strerror(result));
    exit(EXIT_FAILURE);
}

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int compare_seconds(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* It ends with the call after the last that is timed, which needs no answer. */
static void echo(const char *url, size_t calls)
{
    nng_socket socket;
    nng_msg *message;

    must(nng_rep0_open(&socket));
    must(nng_listen(socket, url, NULL, 0));
    for (size_t i = 0; i < calls; i++) {
        must(nng_recvmsg(socket, &message, 0));
        nng_msg_clear(message);
        must(nng_sendmsg(socket, message, 0));
    }
    must(nng_recvmsg(socket, &message, 0));
}

static double median_call(const char *url, size_t bytes, size_t calls)
{
    double *seconds = calloc(calls, sizeof *seconds);
    nng_socket socket;
    nng_msg *message;

    must(seconds == NULL ? NNG_ENOMEM : 0);
    must(nng_req0_open(&socket));
    must(nng_dial(socket, url, NULL, NNG_FLAG_NONBLOCK));
    for (size_t i = 0; i < calls; i++) {
        must(nng_msg_alloc(&message, bytes));

        const double start = seconds_now();
        must(nng_sendmsg(socket, message, 0));
        must(nng_recvmsg(socket, &message, 0));
        seconds[i] = seconds_now() - start;
        nng_msg_free(message);
    }
    must(nng_send(socket, "", 0, 0));

    qsort(seconds, calls, sizeof *seconds, compare_seconds);
    const double median = seconds[calls / 2];
    free(seconds);
    return median;
}

int main(int argc, char **argv)
{
    must(argc == 4 ? 0 : NNG_EINVAL);

    const size_t calls = strtoul(argv[3], NULL, 10);
    must(calls > 0 ? 0 : NNG_EINVAL);

    const pid_t child = fork();
    must(child < 0 ? NNG_ENOMEM : 0);
    if (child == 0) {
        echo(argv[1], calls);
        _exit(EXIT_SUCCESS);
    }
    printf("%.9f\n", median_call(argv[1], strtoul(argv[2], NULL, 10), calls));
    return waitpid(child, NULL, 0) == child ? EXIT_SUCCESS : EXIT_FAILURE;
}
