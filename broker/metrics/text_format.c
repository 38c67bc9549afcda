/* Prometheus's text format, version 0.0.4. */
#include <math.h>
#include <stdio.h>

#include "metrics/family.h"

struct number_text {
    char text[32];
};

/* Whole numbers come out exact as far as a double holds them, and 0.1 as "0.1". */
static struct number_text format_number(double value)
{
    struct number_text number;

    snprintf(number.text, sizeof number.text, value == trunc(value) ? "%.17g" : "%.15g", value);
    return number;
}

static void write_label(struct text *out, bool is_first, const char *name, const char *value)
{
    text_printf(out, "%c%s=\"", is_first ? '{' : ',', name);
    while (*value != '\0') {
        const size_t plain = strcspn(value, "\\\"\n");

        text_add_bytes(out, value, plain);
        value += plain;
        if (*value != '\0') {
            text_printf(out, "\\%c", *value == '\n' ? 'n' : *value);
            value++;
        }
    }
    text_add(out, "\"");
}

/* bound is NULL except for a bucket. */
static void write_sample(struct text *out, const struct metric *metric, const char *suffix,
                         const struct series *series, const char *bound, double value)
{
    const size_t label_count = metric_label_count(metric);

    text_printf(out, "%s%s", metric->name, suffix);
    for (size_t i = 0; i < label_count; i++)
        write_label(out, i == 0, metric->labels[i], series->labels.values[i]);
    if (bound != NULL)
        write_label(out, label_count == 0, "le", bound);
    text_printf(out, "%s %s\n", label_count > 0 || bound != NULL ? "}" : "",
                format_number(value).text);
}

static void write_histogram(struct text *out, const struct metric *metric,
                            const struct series *series)
{
    const size_t bucket_count = metric_bucket_count(metric);
    uint64_t so_far = 0;

    for (size_t i = 0; i < bucket_count; i++) {
        so_far += series->counts[i];
        write_sample(out, metric, "_bucket", series, format_number(metric->buckets->bounds[i]).text,
                     (double)so_far);
    }
    so_far += series->counts[bucket_count];
    write_sample(out, metric, "_bucket", series, "+Inf", (double)so_far);
    write_sample(out, metric, "_sum", series, NULL, series->value);
    write_sample(out, metric, "_count", series, NULL, (double)so_far);
}

void family_write(const struct family *family, struct text *out)
{
    static const char *const type_names[] = {
        [METRIC_COUNTER] = "counter",
        [METRIC_GAUGE] = "gauge",
        [METRIC_HISTOGRAM] = "histogram",
    };
    const struct metric *metric = family->metric;

    text_printf(out, "# HELP %s %s\n", metric->name, metric->help);
    text_printf(out, "# TYPE %s %s\n", metric->name, type_names[metric->type]);
    VECTOR_EACH (series, &family->series) {
        if (metric->type == METRIC_HISTOGRAM)
            write_histogram(out, metric, series);
        else
            write_sample(out, metric, "", series, NULL, series->value);
    }
}
