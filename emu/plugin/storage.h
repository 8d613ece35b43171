/* storage.h - which memory a statement of a function writes, and which writes a read may see.
 *
 * Memory is named by its root: a variable, or the pointer that it is reached from. Different roots
 * are taken not to alias, and the order of statements is ignored. A call writes what its callee
 * does, seen through the arguments.
 */
#ifndef CUEMU_PLUGIN_STORAGE_H
#define CUEMU_PLUGIN_STORAGE_H

#include "gcc.h"

struct storage {
    tree root; /* null if the operand is no memory */
    HOST_WIDE_INT offset, size;
    bool is_exact;    /* else it is anywhere in the root */
    bool is_indirect; /* it is what a pointer in those bytes points to */
};

class function_storage
{
public:
    struct write {
        gimple *statement;
        storage target;
        bool is_by_callee;
    };

    /* Null if this unit has no code for the function. The result lasts as long as the compiler. */
    static const function_storage *of(tree function);

    storage named_by(tree reference) const;
    storage pointed_to(tree pointer) const;
    std::vector<write> writes_seen_by(const gimple *statement, bool only_locals) const;

    /* All but those of the function's own locals and its result. */
    const std::vector<write> &outward_writes() const { return outward; }

private:
    void collect(tree function);
    void add(const write &each);
    void add_call(gcall *call);
    storage behind(const storage &pointer) const;
    storage in_caller(const storage &inside, const gcall *call) const;
    std::vector<storage> read_by(const gimple *statement) const;

    std::vector<std::pair<storage, storage>> held_pointers; /* part of a local, and its target */
    std::multimap<tree, write> by_root;
    std::vector<write> outward;
    std::set<tree> variables_read; /* static ones, by its callees too */
};

/* The statements of a function that this unit has code for, without phis and bookkeeping. */
std::vector<gimple *> statements_of(tree function);

/* Which argument this parameter, or its value on entry, stands for. Else -1. */
int parameter_index(tree value);

/* A pointer, or an integer as wide as one: translated PTX keeps its addresses in those. */
bool may_be_address(tree value);

/* What the statement converts between a generic and a short shared address. Else null. */
tree address_converted_by(const gimple *statement);

/* GCC's own tests of this work only in the current function. */
bool loop_contains(const class loop *cycle, basic_block block);

#endif
