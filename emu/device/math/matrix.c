#include "device/math/matrix.h"

#include "device/math/result.h"

#include <float.h>
#include <string.h>

/* Each loop over a strip's eight lines becomes a few vector instructions. The loader picks a copy
 * for the processor, which it does too early for the sanitizers. */
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif

#define INLINE static inline __attribute__((always_inline))
#define FOR_EACH_LINE(i) for (unsigned(i) = 0; (i) < MATRIX_SIDE; (i)++)
#define FOR_EACH_CELL(i) for (unsigned(i) = 0; (i) < MATRIX_CELLS; (i)++)

enum {
    FLOAT_BIAS = FLT_MAX_EXP - 1,
    FLOAT_FRACTION_BITS = FLT_MANT_DIG - 1,
    DOUBLE_BIAS = DBL_MAX_EXP - 1,
    DOUBLE_FRACTION_BITS = DBL_MANT_DIG - 1,
    NO_EXPONENT = -1000,   /* of a zero */
    KEPT_BITS = 25,        /* of each term, below the largest exponent */
    KEPT_BITS_OF_FP8 = 13, /* the same in a warpgroup's product of 8-bit floats */
};

/* Masks are for an element at the top of a word. */
struct real_format {
    unsigned exponent_bits;
    uint32_t magnitude;
    uint32_t least_special; /* the first magnitude that is not finite */
    bool has_infinity;
    int least_sum_exponent; /* a sum of this type is never lined up with a lower one */
};

static const struct real_format formats[] = {
    [CUEMU_MATRIX_f16] = {5, 0x7fff0000, 0x7c000000, true, -21},
    [CUEMU_MATRIX_bf16] = {8, 0x7fff0000, 0x7f800000, true, 0},
    [CUEMU_MATRIX_tf32] = {8, 0x7fffe000, 0x7f800000, true, 0},
    [CUEMU_MATRIX_f32] = {8, 0x7fffffff, 0x7f800000, true, -133},
    [CUEMU_MATRIX_e4m3] = {4, 0x7f000000, 0x7f000000, false, 0},
    [CUEMU_MATRIX_e5m2] = {5, 0x7f000000, 0x7c000000, true, 0},
};

struct matrix_form matrix_unpack_form(uint64_t form)
{
    return (struct matrix_form){.m = form >> 52,
                                .n = form >> 42 & 0x3ff,
                                .k = form >> 32 & 0x3ff,
                                .a = form >> 28 & 0xf,
                                .b = form >> 24 & 0xf,
                                .c = form >> 20 & 0xf,
                                .d = form >> 16 & 0xf,
                                .flags = form & 0xffff};
}

unsigned matrix_bits(enum cuemu_matrix_type type)
{
#define BITS_OF(name, bits) bits,
    static const uint8_t sizes[] = {CUEMU_MATRIX_TYPES(BITS_OF)};
    return sizes[type];
}

static bool is_fp8(enum cuemu_matrix_type type)
{
    return type == CUEMU_MATRIX_e4m3 || type == CUEMU_MATRIX_e5m2;
}

#define BIT_CAST(From, To, value)                                                                  \
    ((union {                                                                                      \
         From from;                                                                                \
         To to;                                                                                    \
     }){value}                                                                                     \
         .to)

INLINE double power_of_two(int exponent)
{
    return BIT_CAST(uint64_t, double, (uint64_t)(exponent + DOUBLE_BIAS) << DOUBLE_FRACTION_BITS);
}

INLINE int bias_of(enum cuemu_matrix_type type)
{
    return (1 << (formats[type].exponent_bits - 1)) - 1;
}

struct decoder {
    struct real_format format;
    float rebias;
    int32_t least_exponent;
};

/* A subnormal number has the least exponent of the type `held`, in which the tensor core gets it.
 */
INLINE struct decoder decoder_for(enum cuemu_matrix_type type, enum cuemu_matrix_type held)
{
    return (struct decoder){.format = formats[type],
                            .rebias = (float)power_of_two(FLOAT_BIAS - bias_of(type)),
                            .least_exponent = 1 - bias_of(held)};
}

/* Eight numbers, each at the top of a word. False if any is not finite. */
INLINE bool decode_reals(struct decoder decoder, const uint32_t *restrict bits,
                         double *restrict values, int32_t *restrict exponents)
{
    const struct real_format format = decoder.format;
    const int32_t least = decoder.least_exponent;
    uint32_t specials = 0;
    FOR_EACH_LINE (i) {
        const uint32_t magnitude = bits[i] & format.magnitude;
        const uint32_t widened = (bits[i] & 1U << 31) | magnitude >> (8 - format.exponent_bits);
        const float value = BIT_CAST(uint32_t, float, widened) * decoder.rebias;
        const int32_t exponent =
            (int32_t)(BIT_CAST(float, uint32_t, value) >> FLOAT_FRACTION_BITS & 0xff) - FLOAT_BIAS;
        const int32_t raised = exponent > least ? exponent : least;
        values[i] = value;
        exponents[i] = magnitude ? raised : NO_EXPONENT;
        specials |= format.least_special - 1 - magnitude;
    }
    if (!(specials >> 31))
        return true;
    FOR_EACH_LINE (i) {
        const uint32_t magnitude = bits[i] & format.magnitude;
        if (magnitude == format.least_special && format.has_infinity)
            values[i] = bits[i] >> 31 ? -INFINITY : INFINITY;
        else if (magnitude >= format.least_special)
            values[i] = NAN;
    }
    return false;
}

/* Puts each line's element k at the top of a word. */
INLINE void raise_elements(const struct matrix_strip *strip, unsigned width, unsigned k,
                           uint32_t flipped, uint32_t *restrict bits)
{
    FOR_EACH_LINE (i)
        bits[i] = strip->words[k * width / 32][i] << (32 - width - k * width % 32) ^ flipped;
}

VECTORIZED static void decode_integers(unsigned depth, enum cuemu_matrix_type type,
                                       struct matrix_strip *strip)
{
    const unsigned width = matrix_bits(type);
    const bool is_signed = type == CUEMU_MATRIX_s8 || type == CUEMU_MATRIX_s4;
    const int32_t kept = is_signed ? -1 : (1 << width) - 1;
    for (unsigned k = 0; k < depth; k++) {
        uint32_t bits[MATRIX_SIDE];
        raise_elements(strip, width, k, 0, bits);
        FOR_EACH_LINE (i)
            strip->values[k][i] = (int32_t)bits[i] >> (32 - width) & kept;
    }
}

static void decode_doubles(unsigned depth, struct matrix_strip *strip)
{
    for (size_t k = 0; k < depth; k++)
        FOR_EACH_LINE (i)
            strip->values[k][i] =
                BIT_CAST(uint64_t, double,
                         (uint64_t)strip->words[2 * k + 1][i] << 32 | strip->words[2 * k][i]);
}

VECTORIZED static void decode_real_strip(const struct matrix_form *form,
                                         enum cuemu_matrix_type type, bool negates,
                                         struct matrix_strip *strip)
{
    const unsigned width = matrix_bits(type);
    const enum cuemu_matrix_type held =
        is_fp8(type) && !form->is_warpgroup ? CUEMU_MATRIX_f16 : type;
    const struct decoder decoder = decoder_for(type, held);
    const unsigned depth = form->k;
    bool is_finite = true;
    for (unsigned k = 0; k < depth; k++) {
        uint32_t bits[MATRIX_SIDE];
        raise_elements(strip, width, k, (uint32_t)negates << 31, bits);
        is_finite &= decode_reals(decoder, bits, strip->values[k], strip->exponents[k]);
    }
    strip->is_finite = is_finite;
}

void matrix_decode(const struct matrix_form *form, enum cuemu_matrix_type type, bool negates,
                   struct matrix_strip *strip)
{
    if (type == CUEMU_MATRIX_f64)
        decode_doubles(form->k, strip);
    else if (form->d != CUEMU_MATRIX_s32)
        decode_real_strip(form, type, negates, strip);
    else if (type != CUEMU_MATRIX_b1)
        decode_integers(form->k, type, strip);
}

static uint16_t nearest_half(double value)
{
    return isnan(value) ? GPU_NARROW_NAN
                        : cuemu_rt_double_to_narrow(CUEMU_NARROW_HALF, value, CUEMU_ROUND_rn);
}

static float sum_at(const union matrix_sums *sums, enum cuemu_matrix_type type, unsigned cell)
{
    return type == CUEMU_MATRIX_f16
               ? cuemu_rt_narrow_to_float(CUEMU_NARROW_HALF, sums->halves[cell])
               : sums->floats[cell];
}

static void set_sum(union matrix_sums *sums, enum cuemu_matrix_type type, unsigned cell,
                    float value)
{
    if (type == CUEMU_MATRIX_f16)
        sums->halves[cell] = nearest_half(value);
    else
        sums->floats[cell] = isnan(value) ? GPU_FLOAT_NAN : value;
}

static void convert_sums(union matrix_sums *sums, enum cuemu_matrix_type from,
                         enum cuemu_matrix_type to)
{
    if (from == to)
        return;
    const union matrix_sums old = *sums;
    FOR_EACH_CELL (i)
        set_sum(sums, to, i, sum_at(&old, from, i));
}

/* The products that a tensor core adds to its sums at once: `count` pairs of neighbours along k. */
struct step {
    const struct matrix_strip *rows, *columns;
    unsigned first, count, stride;
    int kept_bits;
    enum cuemu_matrix_type type; /* of the sums */
};

#define FOR_EACH_PAIR(k, step)                                                                     \
    for (unsigned(k) = (step)->first; (k) < (step)->first + (step)->count * (step)->stride;        \
         (k) += (step)->stride)

/* A product's exponent is the sum of its factors', though it may be one more. */
INLINE void raise_to_products(const struct step *step, unsigned row, int32_t *restrict exponents)
{
    int32_t largest[MATRIX_SIDE];
    const int32_t least = formats[step->type].least_sum_exponent;
    FOR_EACH_LINE (i)
        largest[i] = exponents[i] > least ? exponents[i] : least;
    FOR_EACH_PAIR (k, step) {
        const int32_t(*const a)[MATRIX_SIDE] = &step->rows->exponents[k];
        const int32_t(*const b)[MATRIX_SIDE] = &step->columns->exponents[k];
        FOR_EACH_LINE (i) {
            const int32_t even = a[0][row] + b[0][i];
            const int32_t odd = a[1][row] + b[1][i];
            const int32_t larger = even > odd ? even : odd;
            largest[i] = larger > largest[i] ? larger : largest[i];
        }
    }
    memcpy(exponents, largest, sizeof largest);
}

/* Lines the terms up with the largest exponent, cuts each off some bits below that, and adds them
 * exactly. Sixteen products could overflow one integer, so each of a pair has its own. */
INLINE void add_row(const struct step *step, unsigned row, const int32_t *restrict exponents,
                    double *restrict sums)
{
    double scale[MATRIX_SIDE];
    uint32_t even[MATRIX_SIDE];
    uint32_t odd[MATRIX_SIDE] = {0};
    FOR_EACH_LINE (i) {
        scale[i] = power_of_two(step->kept_bits - exponents[i]);
        even[i] = (uint32_t)(int32_t)(sums[i] * scale[i]);
    }
    FOR_EACH_PAIR (k, step) {
        const double(*const a)[MATRIX_SIDE] = &step->rows->values[k];
        const double(*const b)[MATRIX_SIDE] = &step->columns->values[k];
        FOR_EACH_LINE (i) {
            even[i] += (uint32_t)(int32_t)(a[0][row] * b[0][i] * scale[i]);
            odd[i] += (uint32_t)(int32_t)(a[1][row] * b[1][i] * scale[i]);
        }
    }
    FOR_EACH_LINE (i)
        sums[i] = ((double)(int32_t)even[i] + (int32_t)odd[i]) *
                  power_of_two(exponents[i] - step->kept_bits);
}

static void keep_if_not_finite(const struct step *step, unsigned cell, double addend, double *sum)
{
    FOR_EACH_PAIR (pair, step)
        for (unsigned k = pair; k < pair + 2; k++)
            addend += step->rows->values[k][cell / MATRIX_SIDE] *
                      step->columns->values[k][cell % MATRIX_SIDE];
    if (!isfinite(addend))
        *sum = isnan(addend) ? GPU_FLOAT_NAN : addend;
}

/* Floats are rounded towards zero, but do overflow. No result is a negative zero. */
INLINE void round_sums(const struct step *step, const double *restrict exact,
                       union matrix_sums *restrict sums)
{
    if (step->type == CUEMU_MATRIX_f16) {
        FOR_EACH_CELL (i)
            sums->halves[i] = fabs(exact[i]) <= 0x1p-25 ? 0 : nearest_half(exact[i]);
        return;
    }
    const uint64_t float_bits = UINT64_MAX << (DOUBLE_FRACTION_BITS - FLOAT_FRACTION_BITS);
    uint32_t has_subnormals = 0;
    FOR_EACH_CELL (i) {
        const double cut =
            BIT_CAST(uint64_t, double, BIT_CAST(double, uint64_t, exact[i]) & float_bits);
        sums->floats[i] = (float)cut;
        has_subnormals |= (cut != 0) & (fabs(cut) < FLT_MIN);
    }
    for (unsigned i = 0; has_subnormals && i < MATRIX_CELLS; i++)
        if (fabs(exact[i]) < FLT_MIN)
            sums->floats[i] = cuemu_rt_double_to_float(exact[i], CUEMU_ROUND_rz) + 0.0F;
}

VECTORIZED static void take_step(const struct step *step, union matrix_sums *sums)
{
    uint32_t bits[MATRIX_CELLS];
    double addends[MATRIX_CELLS];
    double exact[MATRIX_CELLS];
    int32_t exponents[MATRIX_CELLS];
    const struct decoder decoder = decoder_for(step->type, step->type);
    bool is_finite = step->rows->is_finite && step->columns->is_finite;
    if (step->type == CUEMU_MATRIX_f16)
        FOR_EACH_CELL (i)
            bits[i] = (uint32_t)sums->halves[i] << 16;
    else
        memcpy(bits, sums->words, sizeof bits);
    for (unsigned at = 0; at < MATRIX_CELLS; at += MATRIX_SIDE)
        is_finite &= decode_reals(decoder, &bits[at], &addends[at], &exponents[at]);
    memcpy(exact, addends, sizeof exact);
    for (size_t row = 0; row < MATRIX_SIDE; row++) {
        raise_to_products(step, row, &exponents[row * MATRIX_SIDE]);
        add_row(step, row, &exponents[row * MATRIX_SIDE], &exact[row * MATRIX_SIDE]);
    }
    for (unsigned i = 0; !is_finite && i < MATRIX_CELLS; i++)
        keep_if_not_finite(step, i, addends[i], &exact[i]);
    round_sums(step, exact, sums);
}

/* A warp has no instruction for 8-bit floats. It multiplies them as halves, every other pair in
 * each of two steps, and adds C afterwards. */
static void multiply_fp8_as_halves(struct step step, union matrix_sums *sums)
{
    union matrix_sums product = {0};
    step.count /= 2;
    step.stride *= 2;
    for (step.first = 0; step.first < step.stride; step.first += 2)
        take_step(&step, &product);
    FOR_EACH_CELL (i)
        set_sum(sums, step.type, i, sum_at(&product, step.type, i) + sum_at(sums, step.type, i));
}

static void multiply_fp8(struct step step, union matrix_sums *sums)
{
    step.kept_bits = KEPT_BITS_OF_FP8;
    take_step(&step, sums);
    for (unsigned i = 0; step.type == CUEMU_MATRIX_f32 && i < MATRIX_CELLS; i++) {
        const uint32_t cut = sums->words[i] & UINT32_MAX
                                                  << (FLOAT_FRACTION_BITS - KEPT_BITS_OF_FP8);
        if (!isnan(sums->floats[i]))
            sums->words[i] = cut << 1 ? cut : 0;
    }
}

/* Nor has it one for m8n8k4, whose products it adds as ordinary floats. */
static void multiply_as_floats(const struct step *step, enum cuemu_matrix_type d,
                               union matrix_sums *sums)
{
    FOR_EACH_CELL (i) {
        const float addend = sum_at(sums, d, i);
        float sum = d == CUEMU_MATRIX_f16 ? addend : 0;
        for (unsigned k = 0; k < 2 * step->count; k++)
            sum += (float)(step->rows->values[k][i / MATRIX_SIDE] *
                           step->columns->values[k][i % MATRIX_SIDE]);
        set_sum(sums, d, i, d == CUEMU_MATRIX_f16 ? sum : sum + addend);
    }
}

static void saturate_reals(union matrix_sums *sums, enum cuemu_matrix_type type)
{
    const float most = type == CUEMU_MATRIX_f16 ? 65504 : FLT_MAX;
    FOR_EACH_CELL (i) {
        const float sum = sum_at(sums, type, i);
        set_sum(sums, type, i, isnan(sum) ? 0 : fminf(fmaxf(sum, -most), most));
    }
}

static void multiply_reals(const struct matrix_form *form, const struct matrix_strip *rows,
                           const struct matrix_strip *columns, union matrix_sums *sums)
{
    const bool is_halved = form->flags & CUEMU_MATRIX_WMMA && form->a == CUEMU_MATRIX_tf32;
    struct step step = {.rows = rows,
                        .columns = columns,
                        .count = form->k / (is_halved ? 4 : 2),
                        .stride = 2,
                        .kept_bits = KEPT_BITS,
                        .type = form->c == form->d ? form->d : CUEMU_MATRIX_f32};
    convert_sums(sums, form->c, step.type);
    if (is_fp8(form->a) && form->is_warpgroup)
        multiply_fp8(step, sums);
    else if (is_fp8(form->a))
        multiply_fp8_as_halves(step, sums);
    else if (form->a == CUEMU_MATRIX_f16 && form->k == 4)
        multiply_as_floats(&step, form->d, sums);
    else
        for (; step.first < form->k; step.first += 2 * step.count)
            take_step(&step, sums);
    convert_sums(sums, step.type, form->d);
    if (form->flags & CUEMU_MATRIX_SATURATE)
        saturate_reals(sums, form->d);
}

/* A NaN keeps its payload. B's goes before the sum's, and that before A's. */
static double add_double_product(double a, double b, double sum, enum cuemu_rounding rounding)
{
    const uint64_t quiet = (uint64_t)1 << (DOUBLE_FRACTION_BITS - 1);
    const double result =
        rounding == CUEMU_ROUND_rn
            ? fma(a, b, sum)
            : cuemu_rt_double_operation(NULL, CUEMU_OPERATION_FMA, rounding, a, b, sum);
    if (!isnan(result))
        return result;
    const double source = isnan(b) ? b : isnan(sum) ? sum : isnan(a) ? a : -INFINITY;
    return BIT_CAST(uint64_t, double, BIT_CAST(double, uint64_t, source) | quiet);
}

static void multiply_doubles(const struct matrix_form *form, const struct matrix_strip *rows,
                             const struct matrix_strip *columns, union matrix_sums *sums)
{
    for (unsigned k = 0; k < form->k; k++)
        FOR_EACH_CELL (i)
            sums->doubles[i] = add_double_product(
                rows->values[k][i / MATRIX_SIDE], columns->values[k][i % MATRIX_SIDE],
                sums->doubles[i], form->flags >> CUEMU_MATRIX_ROUNDING_SHIFT);
}

VECTORIZED static void multiply_integers(const struct matrix_form *form,
                                         const struct matrix_strip *rows,
                                         const struct matrix_strip *columns,
                                         union matrix_sums *sums)
{
    for (size_t row = 0; row < MATRIX_SIDE; row++) {
        uint32_t *const words = &sums->words[row * MATRIX_SIDE];
        double exact[MATRIX_SIDE];
        FOR_EACH_LINE (i)
            exact[i] = (int32_t)words[i];
        for (unsigned k = 0; k < form->k; k++)
            FOR_EACH_LINE (i)
                exact[i] += rows->values[k][row] * columns->values[k][i];
        const bool saturates = form->flags & CUEMU_MATRIX_SATURATE;
        FOR_EACH_LINE (i) {
            const int64_t sum = (int64_t)exact[i];
            const int64_t clamped = sum < INT32_MIN ? INT32_MIN : sum > INT32_MAX ? INT32_MAX : sum;
            words[i] = (uint32_t)(saturates ? clamped : sum);
        }
    }
}

VECTORIZED static void count_bits(const struct matrix_form *form, const struct matrix_strip *rows,
                                  const struct matrix_strip *columns, union matrix_sums *sums)
{
    for (unsigned word = 0; word < form->k / 32; word++)
        FOR_EACH_CELL (i) {
            const uint32_t a = rows->words[word][i / MATRIX_SIDE];
            const uint32_t b = columns->words[word][i % MATRIX_SIDE];
            sums->words[i] += __builtin_popcount(form->flags & CUEMU_MATRIX_XOR ? a ^ b : a & b);
        }
}

void matrix_multiply(const struct matrix_form *form, const struct matrix_strip *rows,
                     const struct matrix_strip *columns, union matrix_sums *sums)
{
    if (form->a == CUEMU_MATRIX_b1)
        count_bits(form, rows, columns, sums);
    else if (form->d == CUEMU_MATRIX_s32)
        multiply_integers(form, rows, columns, sums);
    else if (form->d == CUEMU_MATRIX_f64)
        multiply_doubles(form, rows, columns, sums);
    else
        multiply_reals(form, rows, columns, sums);
}
