#include "metrics/exporter.h"

#include <sys/resource.h>

#include "base/clock.h"

static const struct metric build_info = {
    "berth_build_info",
    METRIC_GAUGE,
    "Always 1. The labels tell what this process is.",
    {"role", "version"},
};
static const struct metric ready = {
    "berth_ready",
    METRIC_GAUGE,
    "1 while this process can do its work, else 0.",
};
static const struct metric start_time = {
    "berth_process_start_time_seconds",
    METRIC_GAUGE,
    "When this process started, since the Unix epoch.",
};
static const struct metric cpu_time = {
    "berth_process_cpu_seconds_total",
    METRIC_COUNTER,
    "Processor time of all threads.",
};
static const struct metric peak_memory = {
    "berth_process_peak_resident_memory_bytes",
    METRIC_GAUGE,
    "The most memory that this process has had at once.",
};

void exporter_init(struct exporter *exporter, const char *role)
{
    *exporter = (struct exporter){.metrics = metrics_create()};
    pthread_mutex_init(&exporter->lock, NULL);
    error_format(&exporter->readiness, BERTH_UNAVAILABLE, "the %s is starting", role);
    metrics_set(exporter->metrics, &build_info, LABELS(role, BERTH_VERSION), 1);
    metrics_set(exporter->metrics, &start_time, NO_LABELS, (double)clock_wall_ms() / 1e3);
}

void exporter_destroy(struct exporter *exporter)
{
    metrics_destroy(exporter->metrics);
    pthread_mutex_destroy(&exporter->lock);
}

void exporter_set_readiness(struct exporter *exporter, int status, const struct berth_error *err)
{
    pthread_mutex_lock(&exporter->lock);
    if (status != BERTH_OK)
        exporter->readiness = *err;
    exporter->readiness.status = status;
    pthread_mutex_unlock(&exporter->lock);
}

int exporter_check_ready(struct exporter *exporter, struct berth_error *err)
{
    int status = BERTH_OK;

    pthread_mutex_lock(&exporter->lock);
    if (exporter->readiness.status != BERTH_OK)
        status = error_set(err, BERTH_UNAVAILABLE, "%s", exporter->readiness.message);
    pthread_mutex_unlock(&exporter->lock);
    return status;
}

static int write_vital_signs(struct exporter *exporter, struct text *out, struct berth_error *err)
{
    struct metrics *now = metrics_create();
    struct rusage usage = {0};

    getrusage(RUSAGE_SELF, &usage);
    metrics_set(now, &ready, NO_LABELS, exporter_check_ready(exporter, NULL) == BERTH_OK);
    metrics_add(now, &cpu_time, NO_LABELS, (double)clock_ns(CLOCK_PROCESS_CPUTIME_ID) / 1e9);
    metrics_set(now, &peak_memory, NO_LABELS, (double)usage.ru_maxrss * 1024);

    const int status = metrics_write(now, out, err);
    metrics_destroy(now);
    return status;
}

int exporter_scrape(struct exporter *exporter, struct text *out, struct berth_error *err)
{
    TRY(write_vital_signs(exporter, out, err));
    TRY(metrics_write(exporter->metrics, out, err));
    if (exporter->collect == NULL)
        return BERTH_OK;
    return exporter->collect(exporter->collector_context, out, err);
}
