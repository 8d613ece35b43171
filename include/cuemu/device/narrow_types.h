/* narrow_types.h - a 16-bit format's two classes, their conversions and their packing.
 * A part of narrow.h, which explains the macros.
 */

#define CUEMU_WIDEN(value) cuemu_rt_narrow_to_float(CUEMU_FORMAT, (value).__x)
#define CUEMU_NARROW(value) CUEMU_NAMED(__float2, )(value)
#define CUEMU_FROM_BITS(bits) CUEMU_NAMED(__ushort_as_, )((unsigned short)(bits))
#define CUEMU_MAKE_PAIR(low, high) CUEMU_NAMED(make_, 2)(low, high)
#define CUEMU_WIDEN_TO(integer, value, mode)                                                       \
    (integer) cuemu_rt_float_to_integer(CUEMU_WIDEN(value), CUEMU_ROUND_##mode,                    \
                                        8 * sizeof(integer), (integer)-1 < 1)
#define CUEMU_INTEGER_BITS(integer, value, mode)                                                   \
    (unsigned short)cuemu_rt_integer_to_narrow(CUEMU_FORMAT, (uint64_t)value, (integer)-1 < 1,     \
                                               CUEMU_ROUND_##mode)

#define CUEMU_CAST_TO(integer)                                                                     \
    CUEMU_MEMBER operator integer() const                                                          \
    {                                                                                              \
        return CUEMU_WIDEN_TO(integer, *this, rz);                                                 \
    }
#define CUEMU_CASTS(integer)                                                                       \
    CUEMU_CAST_TO(integer)                                                                         \
    CUEMU_MEMBER CUEMU_ONE(integer value) : __x(CUEMU_INTEGER_BITS(integer, value, rn)) {}

struct CUEMU_ONE {
    unsigned short __x;

    CUEMU_ONE() = default;
    CUEMU_MEMBER constexpr CUEMU_ONE(CUEMU_RAW raw) : __x(raw.x) {}
    CUEMU_MEMBER operator CUEMU_RAW() const { return CUEMU_RAW{__x}; }
    template <int = 0> CUEMU_MEMBER CUEMU_ONE &operator=(CUEMU_RAW raw)
    {
        __x = raw.x;
        return *this;
    }

    /* The raw struct is the only way into and out of a volatile value. */
    CUEMU_MEMBER operator CUEMU_RAW() const volatile { return CUEMU_RAW{__x}; }
    template <int = 0> CUEMU_MEMBER void operator=(CUEMU_RAW raw) volatile { __x = raw.x; }

#ifdef CUEMU_WITH_CONVERSIONS
    CUEMU_MEMBER CUEMU_ONE(float value)
        : __x((unsigned short)cuemu_rt_float_to_narrow(CUEMU_FORMAT, value, CUEMU_ROUND_rn))
    {
    }
    CUEMU_MEMBER CUEMU_ONE(double value)
        : __x((unsigned short)cuemu_rt_double_to_narrow(CUEMU_FORMAT, value, CUEMU_ROUND_rn))
    {
    }
    CUEMU_MEMBER operator float() const
    {
        return CUEMU_WIDEN(*this);
    }
    CUEMU_MEMBER constexpr operator bool() const
    {
        return (__x & 0x7fff) != 0;
    }
    CUEMU_CAST_TO(char)
    CUEMU_CAST_TO(signed char)
    CUEMU_CAST_TO(unsigned char)
    CUEMU_CASTS(short)
    CUEMU_CASTS(unsigned short)
    CUEMU_CASTS(int)
    CUEMU_CASTS(unsigned)
    CUEMU_CASTS(long)
    CUEMU_CASTS(unsigned long)
    CUEMU_CASTS(long long)
    CUEMU_CASTS(unsigned long long)

    /* From the other 16-bit format. */
    enum { cuemu_format = CUEMU_FORMAT };
    template <class Other, int format = Other::cuemu_format>
    explicit CUEMU_MEMBER CUEMU_ONE(const Other &value)
        : CUEMU_ONE(cuemu_rt_narrow_to_float(format, value.__x))
    {
    }
#endif
};

struct __attribute__((aligned(4))) CUEMU_PAIR {
    CUEMU_ONE x, y;

    CUEMU_PAIR() = default;
    CUEMU_MEMBER constexpr CUEMU_PAIR(CUEMU_ONE low, CUEMU_ONE high) : x(low), y(high) {}
    CUEMU_MEMBER constexpr CUEMU_PAIR(CUEMU_RAW_PAIR raw) : x(CUEMU_RAW{raw.x}), y(CUEMU_RAW{raw.y})
    {
    }
    CUEMU_MEMBER operator CUEMU_RAW_PAIR() const { return CUEMU_RAW_PAIR{x.__x, y.__x}; }
};

/* These two avoid the constructors: a local whose address is never taken needs no checks. */
CUEMU_INLINE CUEMU_ONE CUEMU_NAMED(__ushort_as_, )(unsigned short bits)
{
    CUEMU_ONE value;
    value.__x = bits;
    return value;
}

CUEMU_INLINE CUEMU_PAIR CUEMU_NAMED(make_, 2)(CUEMU_ONE low, CUEMU_ONE high)
{
    CUEMU_PAIR pair;
    pair.x.__x = low.__x;
    pair.y.__x = high.__x;
    return pair;
}

CUEMU_FORMULA(CUEMU_ONE, CUEMU_NAMED(__short_as_, ), (short bits), CUEMU_FROM_BITS(bits))
CUEMU_FORMULA(unsigned short, CUEMU_NAMED(__, _as_ushort), (CUEMU_ONE a), a.__x)
CUEMU_FORMULA(short, CUEMU_NAMED(__, _as_short), (CUEMU_ONE a), (short)a.__x)

#define CUEMU_FROM_REAL(mode, real, suffix)                                                        \
    CUEMU_FORMULA(                                                                                 \
        CUEMU_ONE, CUEMU_NAMED(__##real##2, suffix), (real a),                                     \
        CUEMU_FROM_BITS(cuemu_rt_##real##_to_narrow(CUEMU_FORMAT, a, CUEMU_ROUND_##mode)))

CUEMU_FROM_REAL(rn, double, )
CUEMU_FROM_REAL(rn, float, )
CUEMU_FROM_REAL(rn, float, _rn)
CUEMU_FROM_REAL(rz, float, _rz)
CUEMU_FROM_REAL(ru, float, _ru)
CUEMU_FROM_REAL(rd, float, _rd)
CUEMU_FORMULA(float, CUEMU_NAMED(__, 2float), (CUEMU_ONE a), CUEMU_WIDEN(a))

#define CUEMU_NARROW_TO_INTEGER(mode, name, integer)                                               \
    CUEMU_FORMULA(integer, CUEMU_NAMED(__, 2##name##_##mode), (CUEMU_ONE a),                       \
                  CUEMU_WIDEN_TO(integer, a, mode))
#define CUEMU_NARROW_INTEGER(mode, name, integer)                                                  \
    CUEMU_NARROW_TO_INTEGER(mode, name, integer)                                                   \
    CUEMU_FORMULA(CUEMU_ONE, CUEMU_NAMED(__##name##2, _##mode), (integer a),                       \
                  CUEMU_FROM_BITS(CUEMU_INTEGER_BITS(integer, a, mode)))

CUEMU_NARROW_TO_INTEGER(rz, char, signed char)
CUEMU_NARROW_TO_INTEGER(rz, uchar, unsigned char)
CUEMU_ROUNDINGS(CUEMU_NARROW_INTEGER, short, short)
CUEMU_ROUNDINGS(CUEMU_NARROW_INTEGER, ushort, unsigned short)
CUEMU_ROUNDINGS(CUEMU_NARROW_INTEGER, int, int)
CUEMU_ROUNDINGS(CUEMU_NARROW_INTEGER, uint, unsigned)
CUEMU_ROUNDINGS(CUEMU_NARROW_INTEGER, ll, long long)
CUEMU_ROUNDINGS(CUEMU_NARROW_INTEGER, ull, unsigned long long)

#define CUEMU_PACKING(name, parameters, low, high)                                                 \
    CUEMU_FORMULA(CUEMU_PAIR, name, parameters, CUEMU_MAKE_PAIR(low, high))
#define CUEMU_DOUBLED(stem) CUEMU_NAMED(stem, 2)
#define CUEMU_EXPANDED(macro, argument) macro(argument)

CUEMU_PACKING(CUEMU_NAMED(__halves2, 2), (CUEMU_ONE a, CUEMU_ONE b), a, b)
CUEMU_PACKING(CUEMU_EXPANDED(CUEMU_DOUBLED, CUEMU_NAMED(__, 2)), (CUEMU_ONE a), a, a)
CUEMU_PACKING(CUEMU_NAMED(__low2, 2), (CUEMU_PAIR a), a.x, a.x)
CUEMU_PACKING(CUEMU_NAMED(__high2, 2), (CUEMU_PAIR a), a.y, a.y)
CUEMU_PACKING(CUEMU_NAMED(__lows2, 2), (CUEMU_PAIR a, CUEMU_PAIR b), a.x, b.x)
CUEMU_PACKING(CUEMU_NAMED(__highs2, 2), (CUEMU_PAIR a, CUEMU_PAIR b), a.y, b.y)
CUEMU_PACKING(__lowhigh2highlow, (CUEMU_PAIR a), a.y, a.x)
CUEMU_PACKING(CUEMU_NAMED(__float2, 2_rn), (float a), CUEMU_NARROW(a), CUEMU_NARROW(a))
CUEMU_PACKING(CUEMU_NAMED(__floats2, 2_rn), (float a, float b), CUEMU_NARROW(a), CUEMU_NARROW(b))
CUEMU_PACKING(CUEMU_NAMED(__float22, 2_rn), (float2 a), CUEMU_NARROW(a.x), CUEMU_NARROW(a.y))

CUEMU_FORMULA(CUEMU_ONE, CUEMU_NAMED(__low2, ), (CUEMU_PAIR a), a.x)
CUEMU_FORMULA(CUEMU_ONE, CUEMU_NAMED(__high2, ), (CUEMU_PAIR a), a.y)
CUEMU_FORMULA(float, __low2float, (CUEMU_PAIR a), CUEMU_WIDEN(a.x))
CUEMU_FORMULA(float, __high2float, (CUEMU_PAIR a), CUEMU_WIDEN(a.y))
CUEMU_FORMULA(float2, CUEMU_NAMED(__, 22float2), (CUEMU_PAIR a),
              make_float2(CUEMU_WIDEN(a.x), CUEMU_WIDEN(a.y)))
