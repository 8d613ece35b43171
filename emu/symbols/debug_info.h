/* debug_info.h - libdw's view of the code in this process.
 *
 * A file's debug information is read on first use and kept, so DIEs stay valid for the life of the
 * process, even after their library is closed. libdw is not thread-safe: hold the lock to use a DIE
 * while other host threads may be running. The functions of symbols/ take it themselves.
 */
#ifndef CUEMU_SYMBOLS_DEBUG_INFO_H
#define CUEMU_SYMBOLS_DEBUG_INFO_H

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

/* The lock is recursive. */
void debug_info_lock(void);
void debug_info_unlock(void);

/* The DWARF of the executable or shared object that holds the address, or NULL if it has none.
 * An address in memory is the DWARF's address plus *bias. */
Dwarf *debug_info_at(uintptr_t address, uintptr_t *bias);

/* The compilation unit that holds the code address. It needs no .debug_aranges. */
bool debug_info_unit(uintptr_t pc, Dwarf_Die *unit, uintptr_t *bias);

/* The compiler of that unit, which for GCC includes its command line; NULL if it is not known. */
const char *debug_info_producer(uintptr_t pc);

/* The scopes around the code address as they nest in the code, innermost first: lexical blocks and
 * inlined calls, then the out-of-line function, which is always last. Finds methods and lambdas
 * too. Returns how many, and an array to free; 0 and NULL if unknown. */
size_t debug_info_scopes(uintptr_t pc, Dwarf_Die **scopes);

/* The out-of-line function that holds the code address. */
bool debug_info_function(uintptr_t pc, Dwarf_Die *function);

/* The variables of that name with static storage, at file scope or inside a function, in the
 * compilation unit that holds `pc` (any unit of that file if pc is only a data address). A template
 * has one for each instance. `name` may be qualified, and those declared at `line` win, if any are.
 * Returns how many, and an array to free. */
size_t debug_info_variables(uintptr_t pc, const char *name, unsigned line, Dwarf_Die **variables);

/* The interned name of the ELF symbol that holds the address, or NULL. `offset` may be NULL. */
const char *debug_info_symbol(uintptr_t address, uintptr_t *offset);

#endif
