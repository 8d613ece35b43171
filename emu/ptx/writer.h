/* writer.h - the state of one translation into C, which a file and asm statements share.
 *
 * Statements become C statements, labels become labels, and registers become locals. Blocks leave
 * no trace, since each symbol has a C name of its own: the caller declares those that were used.
 */
#ifndef CUEMU_PTX_WRITER_H
#define CUEMU_PTX_WRITER_H

#include "base/text.h"
#include "base/words.h"
#include "ptx/scope.h"

struct ptx_writer {
    struct ptx_arena *arena;
    struct ptx_scope scope;
    struct error *error;
    struct words *headers;   /* those that the code needs, each once */
    struct text types, code; /* the structs that the code needs, and its statements */
    struct map defined_types;
    struct ptx_symbol **used; /* in the order of first use */
    size_t used_count, statement_count;
    uint32_t line; /* of the statement in hand */

    /* In a file. An asm statement has no function, and its capability is checked when it runs. */
    const struct ptx_function *function;
    struct text prologue; /* what runs before its first statement */
    const char *return_statement;
    struct ptx_symbol *frame; /* the variable in which LLVM gathers the function's locals */
    bool has_short_frame;     /* its address was taken in 32 bits */
    unsigned capability;
    bool trusts_spaces; /* no generic address of shared or local memory is ever made */
    /* Comes before each statement of code, to say where it is. */
    void (*mark_line)(struct ptx_writer *writer, const struct ptx_statement *statement);
};

/* The name of the register that holds the carry flag. PTX cannot spell it. */
#define PTX_CARRY "carry flag"

/* Frees the arena too. */
void ptx_writer_free(struct ptx_writer *writer);

/* These append to writer->code. */
bool ptx_write_statements(struct ptx_writer *writer, const struct ptx_statement *first);
bool ptx_write_instruction(struct ptx_writer *writer, const struct ptx_instruction *instruction);
bool ptx_write_call(struct ptx_writer *writer, const struct ptx_instruction *call);

/* Adds the carry flag to the innermost block. */
void ptx_declare_carry(struct ptx_writer *writer);

/* Notes the use, and gives the C name. */
const char *ptx_use(struct ptx_writer *writer, struct ptx_symbol *symbol);
void ptx_need_header(struct ptx_writer *writer, const char *name);

/* Registers hold integers without a sign. */
const struct ptx_type *ptx_stored_type(const struct ptx_declaration *declaration);

/* The C type of a register or a parameter. An array is a struct, defined in writer->types. */
const char *ptx_parameter_type(struct ptx_writer *writer, const struct ptx_declaration *parameter);

/* Functions take and give scalars as bits, since a prototype may differ from the function in all
 * but their sizes. */
const struct ptx_type *ptx_passed_type(const struct ptx_declaration *parameter);
const char *ptx_passed_type_in_c(struct ptx_writer *writer,
                                 const struct ptx_declaration *parameter);
const char *ptx_result_type(struct ptx_writer *writer, const struct ptx_signature *signature);

/* "TYPE NAME[COUNT] ATTRIBUTES", with no semicolon. */
const char *ptx_declaration_in_c(struct ptx_writer *writer, const struct ptx_symbol *symbol);

#endif
