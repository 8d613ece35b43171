/* access.h - the loads and stores of a function that need a check. */
#ifndef CUEMU_PLUGIN_ACCESS_H
#define CUEMU_PLUGIN_ACCESS_H

#include "emit.h"
#include "unit.h"

struct memory_access {
    gassign *statement;
    bool is_store;
    site *place;
    tree local; /* the local that it names, if it needs no more than a bounds test */

    tree reference() const
    {
        return is_store ? gimple_assign_lhs(statement) : gimple_assign_rhs1(statement);
    }
};

/* The bytes that a memory reference covers. A bit-field covers the unit that it shares with its
 * neighbours. */
struct extent {
    tree base;            /* a declaration, a literal, or a MEM_REF of a pointer's value */
    tree variable_offset; /* or null */
    HOST_WIDE_INT offset;
    HOST_WIDE_INT size;
};

extent extent_of(tree reference);

/* A statement's own location may be a whole assignment, or the name that a declaration declares. */
location_t access_location(const gimple *statement, tree reference);

/* The local variable that holds this operand, or null. */
tree local_of(tree operand);

/* Whether the operand is memory that is not known to be in bounds and private to the thread. */
bool needs_check(tree operand);

/* Goes through temporaries until each operand that needs a check is the only one of a plain
 * assignment. The address that a check returns is good only until the next check. */
void isolate_accesses();

/* Gives each its site. The statements must be numbered. */
std::vector<memory_access> find_accesses(const std::vector<gimple *> &statements);

/* Where the bytes start: in their base, and as a device address. */
tree offset_of(sequence &code, const extent &bytes);
tree device_address(sequence &code, const extent &bytes);

/* Replaces each address of a variable that is used as a value by its device address. */
void translate_addresses(const std::vector<gimple *> &statements);

void insert_checks(const std::vector<memory_access> &accesses);

/* The runtime function that checks an access at this site. */
tree check_function(const site &place);

#endif
