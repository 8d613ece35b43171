/* syntax.h - PTX as it was written, with its names not yet looked up. All of it is in an arena. */
#ifndef CUEMU_PTX_SYNTAX_H
#define CUEMU_PTX_SYNTAX_H

#include "ptx/lex.h"
#include "ptx/type.h"

enum ptx_number_kind {
    PTX_NUMBER_SIGNED,
    PTX_NUMBER_UNSIGNED,
    PTX_NUMBER_SINGLE, /* a float, given by its bits */
    PTX_NUMBER_DOUBLE,
    PTX_NUMBER_DEFERRED, /* an integer that only the compiler can work out */
};

struct ptx_number {
    enum ptx_number_kind kind;
    uint64_t bits;
    const char *code; /* if deferred */
};

/* A number, or a name with a number added to it. */
struct ptx_value {
    const char *name;
    const char *selector; /* x of %tid.x, b0 of a.b0 */
    struct ptx_number number;
    bool is_indexed; /* name[number] */
    bool is_inverted, is_negated;
    bool is_masked; /* one byte of an address, 0xff00(name) */
};

enum ptx_operand_kind {
    PTX_OPERAND_SCALAR,
    PTX_OPERAND_VECTOR,  /* {a, b} */
    PTX_OPERAND_ADDRESS, /* [a + 4], [a, {x, y}] */
    PTX_OPERAND_LIST,    /* (a, b) */
};

struct ptx_operand {
    enum ptx_operand_kind kind;
    struct ptx_value value; /* of a scalar or an address */
    struct ptx_value *elements;
    size_t count;
    const struct ptx_value *second; /* p of d|p */
};

struct ptx_instruction {
    const char *mnemonic; /* whole: "ld.global.f32" */
    const struct ptx_value *guard;
    struct ptx_operand *operands;
    size_t operand_count;
};

struct ptx_declaration {
    const char *name;
    enum ptx_space space;
    const struct ptx_type *type;
    const char *opaque; /* "texref" */
    unsigned lanes;     /* 4 for .v4, else 1 */
    unsigned alignment; /* at least its element's size */
    uint64_t range;     /* 5 for %r<5>, else 0 */
    uint64_t count;     /* of scalars in all; 0 for name[] */
    bool is_array, is_extern, is_managed;
    struct ptx_value *initials; /* of its first scalars */
    size_t initial_count;
    uint32_t line;
};

struct ptx_signature {
    struct ptx_declaration *results, *parameters;
    size_t result_count, parameter_count;
};

/* A place in the source that the PTX was made from. Files are numbered by .file. */
struct ptx_place {
    uint32_t file, line, column;
};

enum ptx_statement_kind {
    PTX_STATEMENT_INSTRUCTION,
    PTX_STATEMENT_DECLARATION,
    PTX_STATEMENT_LABEL,
    PTX_STATEMENT_TARGETS,   /* name: .branchtargets a, b; */
    PTX_STATEMENT_PROTOTYPE, /* name: .callprototype ..., or .calltargets with no signature */
    PTX_STATEMENT_OPEN,
    PTX_STATEMENT_CLOSE,
    PTX_STATEMENT_PLACE,
};

struct ptx_statement {
    enum ptx_statement_kind kind;
    uint32_t line;
    const char *label;
    union {
        struct ptx_instruction instruction;
        const struct ptx_declaration *declaration;
        struct ptx_operand targets;
        const struct ptx_signature *prototype;
        struct {
            struct ptx_place place, inlined_at; /* the latter's line is 0 if it is not inlined */
        };
    };
    struct ptx_statement *next;
};

struct ptx_function {
    const char *name;
    struct ptx_signature signature;
    bool is_kernel, has_body;
    struct ptx_statement *body;
    uint32_t most_threads; /* from .maxntid or .reqntid, else 0 */
    uint32_t block[3];     /* from .reqntid, else 0 */
    uint32_t cluster[3];   /* from .reqnctapercluster, else 0 */
    uint32_t most_blocks;  /* from .maxclusterrank, else 0 */
    bool needs_cluster;    /* from .explicitcluster */
    uint32_t line, last_line;
};

struct ptx_module {
    const char *target;
    unsigned capability; /* 90 for sm_90a */
    bool is_debug;
    struct ptx_function *functions;
    struct ptx_declaration *variables;
    struct ptx_alias {
        const char *name, *function;
        uint32_t line;
    } * aliases;
    struct ptx_source {
        uint32_t number;
        const char *path; /* with its escapes */
    } * sources;
    size_t function_count, variable_count, alias_count, source_count;
};

/* A literal as a float of this many bits. */
uint64_t ptx_float_bits(struct ptx_number number, unsigned width);

/* Each of these reports through the lexer. */
struct ptx_number ptx_parse_number(struct ptx_lexer *lexer);
uint64_t ptx_parse_count(struct ptx_lexer *lexer, uint64_t most, const char *what);
struct ptx_value ptx_parse_value(struct ptx_lexer *lexer);

/* From its state space up to, but without, its name. */
struct ptx_declaration ptx_parse_specifiers(struct ptx_lexer *lexer);

/* One name, with its size and initial values. */
struct ptx_declaration ptx_parse_declarator(struct ptx_lexer *lexer,
                                            const struct ptx_declaration *specifiers);

/* (results) name (parameters). Returns the name. */
const char *ptx_parse_signature(struct ptx_lexer *lexer, struct ptx_signature *signature);

/* What follows .pragma, which only tunes the compiler. */
void ptx_parse_pragma(struct ptx_lexer *lexer);

/* Up to the brace that closes a function, or in an asm statement to the end. */
struct ptx_statement *ptx_parse_statements(struct ptx_lexer *lexer);

void ptx_parse_module(struct ptx_lexer *lexer, struct ptx_module *module);

#endif
