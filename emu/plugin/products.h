/* products.h - where each floating-point product goes, as nvcc sees it after inlining.
 *
 * A product is followed through copies, negations, members of locals, arguments and results, to the
 * sums that take it. Memory is followed without regard to aliases or branches, so a term that is
 * not `is_certain` is only likely to be the product. Nothing here changes the code.
 */
#ifndef CUEMU_PLUGIN_PRODUCTS_H
#define CUEMU_PLUGIN_PRODUCTS_H

#include "gcc.h"

struct function_products;

/* How many loops and divisions come before a statement. Each ends a block of the GPU's code. */
struct code_position {
    basic_block block;
    unsigned loops, divisions;
};

struct product {
    enum { MULTIPLIED, RECEIVED, RETURNED } kind; /* an argument is a product at some calls only */
    tree type;
    function_products *function;
    gimple *statement; /* the multiplication or the call; null if it is received */
    tree value;        /* of the multiplication */
    code_position position;
    product *in_callee;           /* the one that is returned */
    product *first;               /* the first with the same factors, which has what follows */
    std::set<uint64_t> consumers; /* the distinct sums and calls that take it */
    basic_block consumers_block;  /* where they all are */
    bool is_needed_rounded;       /* for something else than a sum, or out of a sum's reach */
    bool is_left_to_ptxas;        /* a difference takes it, or a sum that is written in PTX */
    bool leaves;                  /* as a result, or through a pointer */
    bool is_used_after_division;
};

/* A value of the program, and the product that it is, if any. */
struct product_term {
    product *source;
    bool is_negated;
    bool is_certain;   /* it came through registers alone */
    bool is_named;     /* it came through a variable, which a debugger can change */
    bool has_constant; /* it is one, or has one as a factor */
    bool has_minus;    /* an odd number of minus signs stand before it and its factors */
    unsigned rank;     /* higher for what depends on later loads; 0 for a constant */
    unsigned depth;    /* of the innermost loop in which it changes */
    uint64_t number;   /* the same for the same computation */
};

/* A float in a function's interface. */
struct product_port {
    int parameter; /* -1 for the result */
    bool is_pointee;
    HOST_WIDE_INT offset;
};

struct product_sum {
    gassign *statement;
    product_term terms[2];
};

struct product_handover {
    gimple *call;
    product_term argument;
    product *received;
};

struct function_products {
    tree decl;
    std::deque<product> products;
    std::vector<product_sum> sums;
    std::vector<product_handover> handovers;
    std::vector<std::pair<product_port, product *>> inputs;
    std::vector<std::pair<product_port, product_term>> outputs;
};

/* Before the statements are numbered. A function comes after those that it calls. */
std::vector<function_products *> follow_products(const std::vector<tree> &functions);

/* Whether the two run equally often, as the parts of one block of PTX do when an instruction's code
 * has branches. It needs both kinds of dominators. */
bool always_follows(basic_block later, basic_block earlier);

/* Whether sums alone take it, and all are within reach. */
bool is_only_summed(const product &candidate);

/* The second factor of a multiplication, or of a division by a power of two; else null. */
tree second_factor(const gimple *statement);

#endif
