/* Usage: bare-BUS PORT NAME INCARNATION COUNT <SAMPLES
 * Sends COUNT messages to 127.0.0.1, going round the samples, and prints the seconds that it took.
 * A sample is a pool and a size in digits, each ended by a NUL, and then a body of that size. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bare.h"

static char samples[16 << 20];

void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static double seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Returns where the next sample starts. */
static const char *read_sample(const char *at, struct message *message)
{
    const char *digits = at + strlen(at) + 1;

    message->pool = at;
    message->size = strtoul(digits, NULL, 10);
    message->body = digits + strlen(digits) + 1;
    return message->body + message->size;
}

int main(int argc, char **argv)
{
    require(argc == 5, "usage: PORT NAME INCARNATION COUNT <SAMPLES");

    const size_t count = strtoul(argv[4], NULL, 10);
    const char *end = samples + fread(samples, 1, sizeof samples - 1, stdin);
    const char *next = samples;
    struct message *messages = calloc(count, sizeof *messages);

    require(messages != NULL && feof(stdin), "reading the samples");
    for (size_t i = 0; i < count; i++) {
        next = read_sample(next < end ? next : samples, &messages[i]);
        snprintf(messages[i].id, sizeof messages[i].id, "%s-%zu", argv[3], i + 1);
        bare_address(&messages[i], argv[2]);
    }
    bare_connect("127.0.0.1", (int)strtol(argv[1], NULL, 10));

    const double start = seconds();
    bare_send(messages, count);
    printf("%f\n", seconds() - start);
    free(messages);
    return EXIT_SUCCESS;
}
