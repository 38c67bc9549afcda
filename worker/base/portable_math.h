/* Functions whose last bits differ from one C library to the next, made of operations that IEEE 754
 * defines exactly. They are good to about 12 digits, and the same on every machine. */
#ifndef BERTH_BASE_PORTABLE_MATH_H
#define BERTH_BASE_PORTABLE_MATH_H

/* x is finite and above 0. */
double portable_log(double x);

/* x is between -700 and 700. */
double portable_exp(double x);

#endif
