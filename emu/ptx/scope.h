/* scope.h - what the names in a piece of PTX stand for. Everything is in the arena. */
#ifndef CUEMU_PTX_SCOPE_H
#define CUEMU_PTX_SCOPE_H

#include "base/map.h"
#include "ptx/syntax.h"

enum ptx_symbol_kind {
    PTX_SYMBOL_DATA, /* a register, a parameter or a variable */
    PTX_SYMBOL_FUNCTION,
    PTX_SYMBOL_LABEL, /* also a list of targets, or a prototype */
};

struct ptx_symbol {
    enum ptx_symbol_kind kind;
    const char *name;
    const char *c_name;
    union {
        const struct ptx_declaration *declaration;
        const struct ptx_function *function;
        const struct ptx_statement *statement;
    };
    bool is_parameter; /* C declares it, as a function's parameter or an asm's operand */
    bool is_used;      /* it is in the writer's list */
    bool is_written;   /* by some instruction */
    unsigned number;   /* symbols are numbered from 1 as they are made */
    unsigned depth;    /* of its block */
    unsigned block;    /* which one */
    const struct ptx_function *shortened_in; /* the last whose prologue has its short address */
    struct ptx_symbol *hidden;               /* the one that had its name before */
};

/* Start from {.arena = arena}. */
struct ptx_scope {
    struct ptx_arena *arena;
    struct map by_name;
    unsigned *open; /* the blocks that are open, outermost first */
    size_t depth, deepest;
    unsigned block_count, symbol_count;
};

void ptx_scope_open(struct ptx_scope *scope);
void ptx_scope_close(struct ptx_scope *scope);
void ptx_scope_free(struct ptx_scope *scope);

/* A new symbol in the innermost block. It hides any other of its name. */
struct ptx_symbol *ptx_scope_add(struct ptx_scope *scope, enum ptx_symbol_kind kind,
                                 const char *name);

/* NULL if the innermost block has that name already. */
struct ptx_symbol *ptx_scope_declare(struct ptx_scope *scope,
                                     const struct ptx_declaration *declaration);

/* NULL if there is none. A register of a range, or a lane of one, is made on first use. */
struct ptx_symbol *ptx_scope_find(struct ptx_scope *scope, const char *name);
struct ptx_symbol *ptx_scope_lane(struct ptx_scope *scope, const struct ptx_symbol *vector,
                                  unsigned lane);

bool ptx_scope_is_open(const struct ptx_scope *scope, const struct ptx_symbol *symbol);

static inline bool ptx_symbol_is_in(const struct ptx_symbol *symbol, enum ptx_space space)
{
    return symbol && symbol->kind == PTX_SYMBOL_DATA && symbol->declaration->space == space;
}

#endif
