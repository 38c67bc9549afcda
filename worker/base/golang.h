/* Values as Go's standard library spells them, which is how they stand in Kubernetes' annotations
 * and in schedulers' arguments. Each returns false, and leaves *out alone, for any other text. */
#ifndef BERTH_BASE_GOLANG_H
#define BERTH_BASE_GOLANG_H

#include <stdbool.h>
#include <stdint.h>

/* 1, t, T, true, True or TRUE, and their opposites. */
bool go_parse_bool(const char *text, bool *out);

/* An optional sign, then decimal digits, within 64 bits. */
bool go_parse_integer(const char *text, int64_t *out);

/* "1h2m3.5s", "-90m", "0". Parts of a millisecond count as a whole one. */
bool go_parse_duration_ms(const char *text, int64_t *out);

#endif
