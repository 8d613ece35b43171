/* die.h - small questions about DWARF entries. The caller holds debug_info_lock.
 *
 * Attributes are also looked for in an entry's abstract origin and specification.
 */
#ifndef CUEMU_SYMBOLS_DIE_H
#define CUEMU_SYMBOLS_DIE_H

#include "report/finding.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (int more_##child = dwarf_child((parent), &(child)) == 0; more_##child;                    \
         more_##child = dwarf_siblingof(&(child), &(child)) == 0)

uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise);
bool die_flag(Dwarf_Die *die, unsigned attribute);
const char *die_string(Dwarf_Die *die, unsigned attribute);

/* `result`, or NULL if there is no such attribute. */
Dwarf_Die *die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *result);

/* The class, namespace, function or unit in which it is declared. */
bool die_parent(Dwarf_Die *die, Dwarf_Die *parent);

/* With its namespaces and classes, and interned; NULL if it has no name. */
const char *die_qualified_name(Dwarf_Die *die);

/* A place in a file of the entry's unit, spelled as the compiler was given it. */
struct place die_place(Dwarf_Die *die, const char *file, unsigned line);
struct place die_declaration(Dwarf_Die *die);

/* The file with this number in the entry's unit, or NULL. */
const char *die_file(Dwarf_Die *die, uint64_t number);

/* A function's parameters in their declared order. Returns how many, and an array to free. */
size_t die_parameters(Dwarf_Die *function, Dwarf_Die **parameters);

/* Where a variable with static storage lies in its file. */
bool die_static_address(Dwarf_Die *variable, uint64_t *address);

/* Visits all that is under the entry, parents first, until `visit` returns true. */
bool die_walk(Dwarf_Die *root, bool (*visit)(void *context, Dwarf_Die *die), void *context);

/* Steps through the compilation units. Start with *cursor NULL. */
bool die_next_unit(Dwarf *dwarf, Dwarf_CU **cursor, Dwarf_Die *unit);

#endif
