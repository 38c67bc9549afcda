#include "base/portable_math.h"

#include <math.h>

enum {
    SERIES_TERMS = 14
};

/* With x = m 2^e and t = (m - 1) / (m + 1), log x = e log 2 + 2 (t + t^3/3 + t^5/5 + ...). */
double portable_log(double x)
{
    int exponent;
    const double mantissa = frexp(x, &exponent);
    const double t = (mantissa - 1) / (mantissa + 1);
    double sum = 0;

    for (int term = SERIES_TERMS - 1; term >= 0; term--)
        sum = sum * t * t + 1.0 / (2 * term + 1);
    return exponent * M_LN2 + 2 * t * sum;
}

/* With x = e log 2 + t, exp x = 2^e (1 + t + t^2/2! + ...). */
double portable_exp(double x)
{
    const int exponent = (int)(x / M_LN2);
    const double t = x - exponent * M_LN2;
    double sum = 1;

    for (int term = SERIES_TERMS; term > 0; term--)
        sum = 1 + sum * t / term;
    return ldexp(sum, exponent);
}
