/* row.h - how an instruction is described. Each form of one is a row, in a table under rows/.
 *
 *     {"min T=s32|u32", "=d:T, a:T, b:T", "$a < $b ? $a : $b"}
 *
 * The form is the opcode and its groups of modifiers. PTX takes modifiers in any order, so each
 * goes to the first free group that has it; types, state spaces and .row/.col keep their order.
 *     word  ?word      a modifier that is required, or optional; the group is named after it,
 *                      with _ for ::
 *     name=a|b         one of these
 *     ?name=a|b        at most one; its text is "none" if there is none
 *     ~name=a|b        at most one; the first is the default
 * In an alternative, # is any number (m64n#k16), and @set stands for a set of rows/sets.c.
 * A special register is a row too: {"%ntid axis=x|y|z", "=d:u32", "blockDim.$axis"}.
 *
 * Operands have commas between them. A type is PTX's (u32, pred, f16x2), or a group's name, or
 * T.wide for twice T's width. Types that C lacks are their bits, in an unsigned integer. A constant
 * is an operand like any other, since an asm statement's may depend on a template.
 *     a:T  =d:T  +d:T  read, written, both. A predicate may be written !p, a result may be _.
 *     ?a:T             may be left out, and is then 0. Optional ones are filled from the left.
 *     =d:T|p:pred      two results, of which the second may be left out
 *     {a}:T*4          a vector: a local array. The count may be a group's number (*v for .v4,
 *                      and 1 without it), or left open (*). Also ={d} and +{d}.
 *     [a]  [a:shared]  an address, as a generic void pointer. Its space is that of the group named
 *                      "space", or of the group or the space given. Without one it is generic.
 *     [a,{c}:s32*dim]  an address or a handle, and coordinates
 *     a.:T             may be written -a or a.b0, for the video instructions
 *     <a>:T  =<a>:T    [name] of a scalar parameter, as its value
 *     a:label          a C label; a:targets is the cases of a switch that goes to each of a list
 *
 * The code is an expression, which is the value of the first result, or statements, which end in
 * ; or } and assign each result. It must be both C and C++, and is not preprocessed. Its own locals
 * start with "cuemu_".
 *     $a  ${a}         an operand; a group's text, with _ for ::; 1 or 0 for ?word
 *     ${x.given}       1 or 0, of a group or an optional operand
 *     ${x.count}       a vector's length; a group's first number, or 1 (4 for .v4, .x4 and .4d)
 *     ${x.index}       a group's place among its alternatives, from 0; -1 if it is not there
 *     ${x.upper}       a group's text in upper case
 *     ${d.whole}       a vector as one struct, aligned to its size
 *     ${T.c} ${T.bits} ${T.bytes} ${T.signed}      of a group that is a type
 *     ${x.m} ${x.n} ${x.k}                         of a group that is a shape
 *     ${a.selector} ${a.negated}                   of an operand a.:T
 *     $site            the site for one cuemu_rt_ call
 *     $mnemonic        the instruction's name as a string
 *     $carry           the carry flag, to read or assign
 *
 * The first row whose form and operands fit is taken.
 */
#ifndef CUEMU_PTX_ROW_H
#define CUEMU_PTX_ROW_H

#include "base/alloc.h"
#include "base/error.h"

#include <stdint.h>

struct ptx_match;

struct ptx_row {
    const char *form;
    const char *operands;
    const char *code;
    unsigned capability; /* the first that has it, 80 for 8.0; 0 for all */
    /* For what a pattern cannot say: refuses the instruction, or defines more names for the code.
     */
    bool (*refine)(struct ptx_match *match, struct error *error);
};

struct ptx_table {
    const char *header; /* in include/cuemu/ptx: what the code of its rows calls */
    const struct ptx_row *rows;
    size_t count;
};

/* Rows leave out their last members. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* Ends a file of rows/, whose array is named rows. */
#define PTX_TABLE(name)                                                                            \
    const struct ptx_table ptx_##name##_table = {#name ".h", rows, COUNT_OF(rows)}

/* For refine. What the code would get for ${name}, valid as long as the match. */
const char *ptx_match_text(struct ptx_match *match, const char *name);
long ptx_match_number(struct ptx_match *match, const char *name);

/* False if the operand is no literal number. */
bool ptx_match_constant(const struct ptx_match *match, const char *operand, int64_t *value);

__attribute__((format(printf, 3, 4))) void
ptx_match_define(struct ptx_match *match, const char *name, const char *format, ...);

#endif
