/* to_odd.h - arithmetic on floats and narrower numbers, as a double that can be rounded to their
 * format in any direction, with the result that rounding the exact value would have.
 */
#ifndef CUEMU_DEVICE_MATH_TO_ODD_H
#define CUEMU_DEVICE_MATH_TO_ODD_H

#include "base/float_format.h"

/* a + b, with its last bit set if it is inexact. Rounding that again to far fewer bits gives what
 * rounding the exact sum would. */
static inline double math_sum_to_odd(double a, double b)
{
    double sum = a + b, b_part = sum - a;
    double error = (a - (sum - b_part)) + (b - b_part);
    uint64_t bits = float_format_double_bits(sum);
    if (!isfinite(sum) || error == 0 || (bits & 1))
        return sum;
    bits += (error > 0) == (sum > 0) ? 1 : -1;
    return float_format_double(bits);
}

/* Products are exact in a double. Quotients and roots are not, but never come near a tie. */
static inline double math_result_to_odd(int operation, double a, double b, double c)
{
    switch (operation) {
    case CUEMU_OPERATION_ADD:
        return math_sum_to_odd(a, b);
    case CUEMU_OPERATION_SUB:
        return math_sum_to_odd(a, -b);
    case CUEMU_OPERATION_MUL:
        return a * b;
    case CUEMU_OPERATION_DIV:
        return a / b;
    case CUEMU_OPERATION_FMA:
        return math_sum_to_odd(a * b, c);
    default:
        return sqrt(a);
    }
}

#endif
