#include "cc/ptx.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

enum { LONGEST_WORD = 95, MOST_ELEMENTS = 4 };

struct parser {
    const char *at;
    const char *constraints;
    struct text *code;
    bool on_floats; /* the instruction's type is .f32 or .f64 */
};

struct value {
    char code[LONGEST_WORD + 32];
};

/* Each is the function of that name in cuda/ptx.h, with cuemu_ptx_ before it and _ for dots. */
static const struct {
    unsigned inputs;
    const char *opcodes;
} functions[] = {
    {1, " bfind.u32 bfind.s32 bfind.u64 bfind.s64 bfind.shiftamt.u32 bfind.shiftamt.s32"
        " bfind.shiftamt.u64 bfind.shiftamt.s64 popc.b32 popc.b64 clz.b32 clz.b64 brev.b32"
        " not.b32 "},
    {2, " add.u32 add.s32 add.u64 add.s64 sub.u32 sub.s32 sub.u64 sub.s64 mul.lo.u32 mul.lo.s32"
        " mul.hi.u32 mul.hi.s32 mul.wide.u32 and.b32 or.b32 xor.b32 shl.b32 shr.b32 shr.u32"
        " shr.s32 "},
    {3, " bfe.u32 bfe.s32 bfe.u64 bfe.s64 prmt.b32 mad.lo.u32 mad.lo.s32"
        " vabsdiff4.u32.u32.u32.add "},
    {4, " bfi.b32 bfi.b64 lop3.b32 "},
};
static const char procedures[] = " membar.cta membar.gl membar.sys trap exit ";
static const char special_registers[] = " laneid warpid smid nsmid lanemask_eq lanemask_lt "
                                        "lanemask_le lanemask_gt lanemask_ge clock clock64"
                                        " globaltimer dynamic_smem_size ";
static const char index_registers[] = " tid ntid ctaid nctaid ";
static const char moves[] = " mov.b16 mov.u16 mov.s16 mov.b32 mov.u32 mov.s32 mov.f32 mov.b64"
                            " mov.u64 mov.s64 mov.f64 ";
static const char cache_hints[] =
    " weak ca cg cs lu cv wb wt L1::evict_normal L1::evict_unchanged"
    " L1::evict_first L1::evict_last L1::no_allocate L2::64B L2::128B L2::256B ";
static const char prefetches[] =
    " prefetch.L1 prefetch.L2 prefetch.global.L1 prefetch.global.L2"
    " prefetch.global.L2::evict_last prefetch.global.L2::evict_normal prefetchu.L1 ";
static const char memory_types[] = " b8 u8 s8 b16 u16 s16 b32 u32 s32 f32 b64 u64 s64 f64 ";

static bool is_listed(const char *list, const char *word)
{
    char spaced[LONGEST_WORD + 3];
    snprintf(spaced, sizeof spaced, " %s ", word);
    return strstr(list, spaced) != NULL;
}

static const char *skip_space_and_comments(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\n");
        if (strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\n");
        else if (strncmp(at, "/*", 2) == 0 && strstr(at + 2, "*/"))
            at = strstr(at + 2, "*/") + 2;
        else
            return at;
    }
}

static bool accept(struct parser *parser, const char *text)
{
    parser->at = skip_space_and_comments(parser->at);
    if (strncmp(parser->at, text, strlen(text)) != 0)
        return false;
    parser->at += strlen(text);
    return true;
}

static bool read_word(struct parser *parser, char word[LONGEST_WORD + 1])
{
    accept(parser, "");
    size_t length = 0;
    for (char c; (c = parser->at[length]) && (isalnum((unsigned char)c) || strchr("_.:", c));)
        length++;
    snprintf(word, LONGEST_WORD + 1, "%.*s", (int)length, parser->at);
    parser->at += length;
    return length > 0 && length <= LONGEST_WORD;
}

/* Gives the operand's constraint letter, or 0 and reads nothing. */
static char read_register(struct parser *parser, struct value *value)
{
    accept(parser, "");
    if (parser->at[0] != '%' || !isdigit((unsigned char)parser->at[1]))
        return 0;
    char *end;
    unsigned long number = strtoul(parser->at + 1, &end, 10);
    if (number >= strlen(parser->constraints))
        return 0;
    parser->at = end;
    snprintf(value->code, sizeof value->code, PTX_OPERAND "%lu", number);
    return parser->constraints[number];
}

static bool read_special_register(struct parser *parser, struct value *value)
{
    char name[LONGEST_WORD + 1];
    accept(parser, "%");
    if (!read_word(parser, name))
        return false;
    char *axis = strchr(name, '.');
    if (!axis) {
        snprintf(value->code, sizeof value->code, "cuemu_ptx_%s()", name);
        return is_listed(special_registers, name);
    }
    *axis++ = '\0';
    snprintf(value->code, sizeof value->code, "cuemu_ptx_%s().%c", name, *axis);
    return is_listed(index_registers, name) && is_listed(" x y z ", axis);
}

/* An integer, or a float's bits after 0f or 0d. */
static bool read_immediate(struct parser *parser, struct value *value)
{
    bool negative = accept(parser, "-");
    char word[LONGEST_WORD + 1], *end;
    if (!read_word(parser, word) || !isdigit((unsigned char)*word))
        return false;
    bool is_float = word[0] == '0' && word[1] && strchr("fFdD", word[1]);
    unsigned long long bits = is_float ? strtoull(word + 2, &end, 16) : strtoull(word, &end, 0);
    snprintf(value->code, sizeof value->code, negative ? "-%lluLL" : "%lluULL", bits);
    return (!*end || strcmp(end, "U") == 0) && (is_float ? !negative : !parser->on_floats);
}

static bool read_input(struct parser *parser, struct value *value)
{
    if (read_register(parser, value))
        return true;
    return accept(parser, "%") ? read_special_register(parser, value)
                               : read_immediate(parser, value);
}

static bool read_elements(struct parser *parser, struct value *values, unsigned count,
                          bool are_outputs)
{
    bool braced = accept(parser, "{");
    for (unsigned i = 0; i < count; i++) {
        if (i && !accept(parser, ","))
            return false;
        if (!(are_outputs ? read_register(parser, &values[i]) : read_input(parser, &values[i])))
            return false;
    }
    return braced ? accept(parser, "}") : count == 1;
}

/* Only a 64-bit operand can hold a pointer. */
static bool read_address(struct parser *parser, struct value *base, struct value *offset)
{
    *offset = (struct value){"0"};
    bool on_floats = parser->on_floats;
    parser->on_floats = false;
    bool ok = accept(parser, "[") && read_register(parser, base) == 'l' &&
              (!accept(parser, "+") || read_input(parser, offset)) && accept(parser, "]");
    parser->on_floats = on_floats;
    return ok;
}

struct access {
    bool is_volatile, is_global, is_read_only;
    unsigned count;
    char type[8]; /* "u32" or "s8" */
};

static bool read_modifiers(char *modifiers, struct access *access)
{
    *access = (struct access){.count = 1};
    for (char *word; (word = strsep(&modifiers, "."));) {
        if (is_listed(memory_types, word))
            snprintf(access->type, sizeof access->type, "%c%.2s", *word == 's' ? 's' : 'u',
                     word + 1);
        else if (is_listed(" v2 v4 ", word))
            access->count = word[1] - '0';
        else if (strcmp(word, "volatile") == 0)
            access->is_volatile = true;
        else if (strcmp(word, "global") == 0)
            access->is_global = true;
        else if (strcmp(word, "nc") == 0)
            access->is_read_only = true;
        else if (!is_listed(cache_hints, word))
            return false;
    }
    return *access->type;
}

static void add_space_check(struct text *code, const struct access *access, bool is_load)
{
    const char *const use = !is_load               ? "STORE, \"st.global\""
                            : access->is_read_only ? "READ_ONLY, \"ld.global.nc\""
                                                   : "LOAD, \"ld.global\"";
    text_addf(code,
              " cuemu_rt_global_access(cuemu_rt_here(), (uint64_t)cuemu_ptx_at,"
              " sizeof *cuemu_ptx_at, CUEMU_GLOBAL_%s);",
              use);
}

/* Opens a block with the type, and returns what leads from a value to its lanes. Only a struct may
 * have unwritten lanes, and C++ cannot copy a volatile one. */
static const char *add_vector_type(struct text *code, const struct access *access)
{
    const bool is_struct = access->count > 1 && !access->is_volatile;
    if (is_struct)
        text_addf(code, "{ typedef struct { cuemu_ptx_%s lanes[%u]; } __attribute__((aligned",
                  access->type, access->count);
    else
        text_addf(code, "{ typedef cuemu_ptx_%s __attribute__((vector_size", access->type);
    text_addf(code, "(%u * sizeof(cuemu_ptx_%s)))) cuemu_ptx_vector;", access->count, access->type);
    return is_struct ? ".lanes" : "";
}

/* A vector moves as one access, so that its alignment is checked as the GPU checks it. */
static bool translate_access(struct parser *parser, char *modifiers, bool is_load)
{
    struct access access;
    struct value base, offset, values[MOST_ELEMENTS];
    if (!read_modifiers(modifiers, &access))
        return false;
    if (!(is_load ? read_elements(parser, values, access.count, true) && accept(parser, ",") &&
                        read_address(parser, &base, &offset)
                  : read_address(parser, &base, &offset) && accept(parser, ",") &&
                        read_elements(parser, values, access.count, false)))
        return false;

    const char *const lanes = add_vector_type(parser->code, &access);
    text_addf(parser->code, " %s cuemu_ptx_vector *cuemu_ptx_at = (cuemu_ptx_vector *)(%s + %s);",
              access.is_volatile ? "volatile" : "", base.code, offset.code);
    if (access.is_global)
        add_space_check(parser->code, &access, is_load);
    text_addf(parser->code, " cuemu_ptx_vector cuemu_ptx_value = %s",
              is_load ? "*cuemu_ptx_at;" : "{");
    for (unsigned i = 0; i < access.count; i++) {
        if (is_load)
            text_addf(parser->code, " %s = cuemu_ptx_value%s[%u];", values[i].code, lanes, i);
        else
            text_addf(parser->code, " (cuemu_ptx_%s)%s,", access.type, values[i].code);
    }
    text_add(parser->code, is_load ? " }" : " }; *cuemu_ptx_at = cuemu_ptx_value; }");
    return true;
}

/* A move may also split a register into halves, or join two. */
static bool translate_move(struct parser *parser, const char *opcode)
{
    unsigned half = strtoul(opcode + strlen("mov.b"), NULL, 10) / 2;
    unsigned long long mask = (1ULL << half) - 1;
    struct value whole, halves[2];
    if (!read_register(parser, &whole)) {
        if (!read_elements(parser, halves, 2, true) || !accept(parser, ",") ||
            !read_input(parser, &whole))
            return false;
        text_addf(parser->code, "%s = %s & %lluULL; %s = %s >> %u & %lluULL;", halves[0].code,
                  whole.code, mask, halves[1].code, whole.code, half, mask);
        return true;
    }
    if (!accept(parser, ",") || !accept(parser, ""))
        return false;
    if (*parser->at == '{') {
        if (!read_elements(parser, halves, 2, false))
            return false;
        text_addf(parser->code, "%s = (%s & %lluULL) | (%s & %lluULL) << %u;", whole.code,
                  halves[0].code, mask, halves[1].code, mask, half);
        return true;
    }
    if (!read_input(parser, halves))
        return false;
    text_addf(parser->code, "%s = %s;", whole.code, halves->code);
    return true;
}

static void add_function_name(struct text *code, const char *opcode)
{
    text_add(code, "cuemu_ptx_");
    for (; *opcode; opcode++)
        text_add_bytes(code, *opcode == '.' ? "_" : opcode, 1);
}

static bool translate_function(struct parser *parser, const char *opcode, unsigned inputs)
{
    struct value value;
    if (!read_register(parser, &value))
        return false;
    text_addf(parser->code, "%s = ", value.code);
    add_function_name(parser->code, opcode);
    for (unsigned i = 0; i < inputs; i++) {
        if (!accept(parser, ",") || !read_input(parser, &value))
            return false;
        text_addf(parser->code, "%s%s", i ? ", " : "(", value.code);
    }
    text_add(parser->code, ");");
    return true;
}

static bool translate_instruction(struct parser *parser)
{
    char opcode[LONGEST_WORD + 1];
    if (!read_word(parser, opcode))
        return false;
    parser->on_floats = strstr(opcode, ".f") != NULL;
    if (strncmp(opcode, "ld.", 3) == 0 || strncmp(opcode, "st.", 3) == 0)
        return translate_access(parser, opcode + 3, *opcode == 'l');
    if (is_listed(prefetches, opcode)) { /* it never faults, so there is nothing to check */
        struct value base, offset;
        return read_address(parser, &base, &offset);
    }
    if (is_listed(moves, opcode))
        return translate_move(parser, opcode);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (is_listed(functions[i].opcodes, opcode))
            return translate_function(parser, opcode, functions[i].inputs);
    if (!is_listed(procedures, opcode) && !(strcmp(opcode, "bar.sync") == 0 && accept(parser, "0")))
        return false;
    add_function_name(parser->code, opcode);
    text_add(parser->code, "();");
    return true;
}

bool ptx_translate(const char *instructions, const char *constraints, struct text *code)
{
    struct parser parser = {instructions, constraints, code, false};
    /* GCC itself takes an empty statement, unless it has a constraint that only PTX knows. */
    if ((*instructions || strpbrk(constraints, "hlfd")) && !*skip_space_and_comments(instructions))
        return true;
    bool braced = accept(&parser, "{");
    do {
        if (!translate_instruction(&parser) || !accept(&parser, ";"))
            return false;
        if (braced && accept(&parser, "}"))
            braced = false;
        accept(&parser, "");
    } while (*parser.at);
    return !braced;
}
