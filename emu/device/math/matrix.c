/* wmma's matrix product, rounded as the tensor cores of capability 9.0 round it. */
#include <float.h>
#include <string.h>

#include <cuemu/device/matrix_calls.h>

#include "device/math/result.h"

enum { LANES = 32, MOST_LINES = 32, MOST_DEPTH = 16, NO_EXPONENT = -1000 };

static const struct {
    unsigned size;
    int least_exponent; /* of a normal number */
} types[] = {
    [CUEMU_MATRIX_HALF] = {2, -14},  [CUEMU_MATRIX_BFLOAT16] = {2, -126},
    [CUEMU_MATRIX_TF32] = {4, -126}, [CUEMU_MATRIX_FLOAT] = {4, -126},
    [CUEMU_MATRIX_DOUBLE] = {8, 0},  [CUEMU_MATRIX_INT8] = {1, 0},
    [CUEMU_MATRIX_UINT8] = {1, 0},   [CUEMU_MATRIX_INT32] = {4, 0},
};

union element {
    int8_t i8;
    uint8_t u8;
    uint16_t u16;
    int32_t i32;
    float f32;
    double f64;
};

static double read_element(unsigned type, const void *fragment, unsigned index)
{
    union element in = {0};
    memcpy(&in, (const char *)fragment + index * types[type].size, types[type].size);
    switch (type) {
    case CUEMU_MATRIX_HALF:
        return cuemu_rt_narrow_to_float(CUEMU_NARROW_HALF, in.u16);
    case CUEMU_MATRIX_BFLOAT16:
        return cuemu_rt_narrow_to_float(CUEMU_NARROW_BFLOAT16, in.u16);
    case CUEMU_MATRIX_TF32:
        in.i32 &= ~0x1fff;
        return in.f32;
    case CUEMU_MATRIX_FLOAT:
        return in.f32;
    case CUEMU_MATRIX_DOUBLE:
        return in.f64;
    case CUEMU_MATRIX_INT8:
        return in.i8;
    case CUEMU_MATRIX_UINT8:
        return in.u8;
    default:
        return in.i32;
    }
}

static double clamp(double value, double least, double most)
{
    return isnan(value) ? 0 : fmin(fmax(value, least), most);
}

static void write_element(unsigned type, void *fragment, unsigned index, double value,
                          bool saturate)
{
    const double half_max = 65504;
    union element out = {.f64 = value};
    if (type == CUEMU_MATRIX_HALF) {
        value = saturate ? clamp(value, -half_max, half_max) : value;
        out.u16 = isnan(value)
                      ? GPU_NARROW_NAN
                      : cuemu_rt_double_to_narrow(CUEMU_NARROW_HALF, value, CUEMU_ROUND_rn);
    } else if (type == CUEMU_MATRIX_FLOAT) {
        value = saturate ? clamp(value, -FLT_MAX, FLT_MAX) : value;
        out.f32 = isnan(value) ? GPU_FLOAT_NAN : (float)value;
    } else if (type == CUEMU_MATRIX_INT32) {
        out.i32 = (int32_t)(int64_t)(saturate ? clamp(value, INT32_MIN, INT32_MAX) : value);
    }
    memcpy((char *)fragment + index * types[type].size, &out, types[type].size);
}

/* The rows of A, or the columns of B, that this lane's results need. */
static void unpack(const struct cuemu_matrix_product *product, int role, const void *fragments,
                   double lines[MOST_LINES][MOST_DEPTH])
{
    bool is_a = role == CUEMU_MATRIX_A;
    unsigned rows = is_a ? product->m : product->k, columns = is_a ? product->k : product->n;
    unsigned type = product->operand_type, count = is_a ? 4 : 8;
    unsigned first = (is_a ? product->lane / 4 : product->lane % 4) * count;
    for (unsigned lane = first; lane < first + count; lane++) {
        const char *fragment =
            (const char *)fragments + lane * (is_a ? product->a_bytes : product->b_bytes);
        for (unsigned i = 0; i < rows * columns / LANES; i++) {
            struct cuemu_matrix_place at =
                cuemu_matrix_place_of(role, rows, columns, types[type].size, lane, i);
            *(is_a ? &lines[at.row][at.column] : &lines[at.column][at.row]) =
                read_element(type, fragment, i);
        }
    }
}

static int exponent_of(double value, unsigned type)
{
    if (value == 0)
        return NO_EXPONENT;
    int exponent = ilogb(value);
    return exponent < types[type].least_exponent ? types[type].least_exponent : exponent;
}

/* One step of a tensor core. It lines its terms up with the largest exponent, cuts each off 25
 * bits below that, and adds them exactly. A product's exponent is the sum of its factors'. */
static double add_products(unsigned type, const double *a, const double *b, unsigned count,
                           double c, unsigned c_type)
{
    enum { KEPT_BITS = 25 };
    double plain = c;
    for (unsigned i = 0; i < count; i++)
        plain += a[i] * b[i];
    if (!isfinite(plain))
        return plain;
    int largest = exponent_of(c, c_type);
    for (unsigned i = 0; i < count; i++) {
        int exponent = exponent_of(a[i], type) + exponent_of(b[i], type);
        largest = exponent > largest ? exponent : largest;
    }
    if (largest < NO_EXPONENT / 2)
        return 0;
    double scale = ldexp(1, KEPT_BITS - largest);
    int64_t sum = (int64_t)(c * scale);
    for (unsigned i = 0; i < count; i++)
        sum += (int64_t)(a[i] * b[i] * scale);
    return (double)sum / scale;
}

static double cut_to_float(double value)
{
    return fabs(value) >= 0x1p128 ? value * INFINITY
                                  : cuemu_rt_double_to_float(value, CUEMU_ROUND_rz);
}

static double dot(const struct cuemu_matrix_product *product, const double *a, const double *b,
                  double c)
{
    unsigned type = product->operand_type;
    if (type == CUEMU_MATRIX_DOUBLE || product->d_type == CUEMU_MATRIX_INT32) {
        for (unsigned i = 0; i < product->k; i++)
            c = fma(a[i], b[i], c);
        return c;
    }
    unsigned step = type == CUEMU_MATRIX_TF32 ? 4 : product->k;
    for (unsigned i = 0; i < product->k; i += step) {
        c = add_products(type, a + i, b + i, step, c, product->c_type);
        if (product->d_type == CUEMU_MATRIX_FLOAT)
            c = cut_to_float(c);
    }
    return c;
}

void cuemu_rt_matrix_product(const struct cuemu_matrix_product *product, const void *a,
                             const void *b, const void *c, void *d)
{
    double rows[MOST_LINES][MOST_DEPTH], columns[MOST_LINES][MOST_DEPTH];
    unpack(product, CUEMU_MATRIX_A, a, rows);
    unpack(product, CUEMU_MATRIX_B, b, columns);
    for (unsigned i = 0; i < product->m * product->n / LANES; i++) {
        struct cuemu_matrix_place at = cuemu_matrix_place_of(CUEMU_MATRIX_ACCUMULATOR, product->m,
                                                             product->n, 0, product->lane, i);
        double sum =
            dot(product, rows[at.row], columns[at.column], read_element(product->c_type, c, i));
        write_element(product->d_type, d, i, sum, product->saturate);
    }
}
