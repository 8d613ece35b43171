/* The video instructions. */
#include "ptx/row.h"

#include <stdio.h>
#include <string.h>

/* An operand's suffix, such as .b0 or .h10: a size of lane, and lanes from the highest down. */
struct selector {
    int bits; /* 32 if there is none */
    const char *lanes;
    size_t count;
};

/* The lanes may be taken from so many words. */
static bool read_selector(struct ptx_match *match, const char *operand, int words,
                          struct selector *selector, struct error *error)
{
    char name[sizeof "a.selector"];
    snprintf(name, sizeof name, "%s.selector", operand);
    const char *const text = ptx_match_text(match, name);
    *selector = (struct selector){32, "0", 1};
    if (strcmp(text, "none") == 0)
        return true;
    *selector = (struct selector){text[0] == 'b' ? 8 : 16, text + 1, strlen(text + 1)};
    bool is_valid = (text[0] == 'b' || text[0] == 'h') && selector->count > 0;
    for (const char *lane = selector->lanes; *lane; lane++)
        is_valid &= *lane >= '0' && *lane < '0' + words * 32 / selector->bits;
    return is_valid || FAIL(error, ".%s selects no bytes or halves here", text);
}

static unsigned mask_of(const struct selector *selector)
{
    unsigned mask = 0;
    for (const char *lane = selector->lanes; *lane; lane++)
        mask |= UINT32_MAX >> (32 - selector->bits) << (*lane - '0') * selector->bits;
    return mask;
}

static bool read_part(struct ptx_match *match, const char *operand, struct selector *part,
                      struct error *error)
{
    return read_selector(match, operand, 1, part, error) &&
           (part->count == 1 || FAIL(error, "it takes one byte or half of an operand"));
}

/* Defines ${a_field} and ${b_field}, each a start and a length. */
static bool refine_sources(struct ptx_match *match, struct error *error)
{
    struct selector a, b;
    if (!read_part(match, "a", &a, error) || !read_part(match, "b", &b, error))
        return false;
    ptx_match_define(match, "a_field", "%d, %d", (*a.lanes - '0') * a.bits, a.bits);
    ptx_match_define(match, "b_field", "%d, %d", (*b.lanes - '0') * b.bits, b.bits);
    return true;
}

static bool refine_single(struct ptx_match *match, struct error *error)
{
    struct selector result;
    if (!read_part(match, "d", &result, error))
        return false;
    if (ptx_match_number(match, "join.given") + (result.bits < 32) !=
        ptx_match_number(match, "c.given"))
        return FAIL(error, "a fourth operand goes with .add, .min or .max, or with a part of the "
                           "result, such as .b0");
    ptx_match_define(match, "part", "%#xU", mask_of(&result));
    return refine_sources(match, error);
}

/* Defines the selectors with which __byte_perm gathers the operand's lanes from a and b. */
static bool define_gathering(struct ptx_match *match, const char *operand, int lanes,
                             const char *name, unsigned selectors, struct error *error)
{
    struct selector selector;
    if (!read_selector(match, operand, 2, &selector, error))
        return false;
    if (selector.bits < 32 && (selector.bits != 32 / lanes || selector.count != (size_t)lanes))
        return FAIL(error, "an operand needs %d lanes, as in %s", lanes,
                    lanes == 2 ? ".h10" : ".b3210");
    for (const char *lane = selector.lanes; selector.bits < 32 && *lane; lane++)
        selectors = lanes == 4 ? selectors << 4 | (*lane - '0')
                               : selectors << 8 | ((*lane - '0') * 0x22 + 0x10);
    ptx_match_define(match, name, "%#x", selectors & 0xffff);
    return true;
}

static bool refine_lanes(struct ptx_match *match, int lanes, struct error *error)
{
    struct selector result;
    if (!read_selector(match, "d", 1, &result, error))
        return false;
    if (result.bits < 32 && result.bits != 32 / lanes)
        return FAIL(error, "the result's lanes are %s", lanes == 2 ? "halves" : "bytes");
    ptx_match_define(match, "part", "%#xU", mask_of(&result));
    return define_gathering(match, "a", lanes, "a_lanes", 0x3210, error) &&
           define_gathering(match, "b", lanes, "b_lanes", 0x7654, error);
}

static bool refine_2(struct ptx_match *match, struct error *error)
{
    return refine_lanes(match, 2, error);
}

static bool refine_4(struct ptx_match *match, struct error *error)
{
    return refine_lanes(match, 4, error);
}

#define SOURCES " A=u32|s32 B=u32|s32"
#define TYPES " D=u32|s32" SOURCES
#define RELATION " relation=eq|ne|lt|le|gt|ge"

#define FLAG(value, name) " | " value " * CUEMU_VIDEO_" name
#define SOURCE_FLAGS "0" FLAG("${A.signed}", "SIGNED_A") FLAG("${B.signed}", "SIGNED_B")
#define FLAGS SOURCE_FLAGS FLAG("${D.signed}", "SIGNED") FLAG("$sat", "SATURATE")
#define PART_OF_A "cuemu_ptx_extract_$A($a, ${a_field})"
#define PART_OF_B "cuemu_ptx_extract_$B($b, ${b_field})"

/* clang-format off */
#define SINGLE(form, op, flags, b)                                                                 \
    {form " ?join=add|min|max", "=d.:b32, a.:b32, b.:b32, ?c:b32",                                 \
     "cuemu_rt_video(CUEMU_SIMD_" op ", " flags ", CUEMU_JOIN_${join.upper}, $part, " PART_OF_A    \
     ", " b ", $c)", 0, refine_single}

#define LANES(form, lanes, op, flags)                                                              \
    {form " ?add", "=d.:b32, a.:b32, b.:b32, c:b32",                                               \
     "cuemu_rt_video_lanes(CUEMU_SIMD_" op ", " flags FLAG("$add", "ACCUMULATE") ", " #lanes       \
     ", $part, __byte_perm($a, $b, ${a_lanes}), __byte_perm($a, $b, ${b_lanes}), $c)",             \
     30, refine_##lanes}

#define PACKED(name, op)                                                                           \
    LANES(name "2" TYPES " ?sat", 2, op, FLAGS), LANES(name "4" TYPES " ?sat", 4, op, FLAGS)
#define ARITHMETIC(name, op) SINGLE(name TYPES " ?sat", op, FLAGS, PART_OF_B), PACKED(name, op)
#define SHIFT(name, op)                                                                            \
    SINGLE(name " D=u32|s32 A=u32|s32 B=u32 ?sat clamp", op, FLAGS, PART_OF_B),                    \
    SINGLE(name " D=u32|s32 A=u32|s32 B=u32 ?sat wrap", op, FLAGS, PART_OF_B " & 31")
/* clang-format on */

static const struct ptx_row rows[] = {
    ARITHMETIC("vadd", "ADD"),
    ARITHMETIC("vsub", "SUB"),
    ARITHMETIC("vabsdiff", "DISTANCE"),
    ARITHMETIC("vmin", "MIN"),
    ARITHMETIC("vmax", "MAX"),
    PACKED("vavrg", "AVERAGE"),
    SHIFT("vshl", "LEFT"),
    SHIFT("vshr", "RIGHT"),
    SINGLE("vset" SOURCES RELATION, "${relation.upper}", "${A.signed} * CUEMU_VIDEO_SIGNED",
           PART_OF_B),
    LANES("vset2" SOURCES RELATION, 2, "${relation.upper}", SOURCE_FLAGS),
    LANES("vset4" SOURCES RELATION, 4, "${relation.upper}", SOURCE_FLAGS),
    {"vmad" TYPES " ?po ?sat ?scale=shr7|shr15", "=d:b32, a.:b32, b.:b32, c.:b32",
     "cuemu_rt_video_multiply_add(" FLAGS FLAG("$po", "PLUS_ONE")
         FLAG("(${a.negated} ^ ${b.negated})", "NEGATE_PRODUCT")
             FLAG("${c.negated}", "NEGATE_C") ", ${scale.given} * ${scale.count}, " PART_OF_A
                                              ", " PART_OF_B ", $c)",
     0, refine_sources},
};

PTX_TABLE(video);
