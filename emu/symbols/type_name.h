/* type_name.h - spelling types as C does. Every result is interned. */
#ifndef CUEMU_SYMBOLS_TYPE_NAME_H
#define CUEMU_SYMBOLS_TYPE_NAME_H

#include <elfutils/libdw.h>
#include <stdint.h>

/* NULL is void. The caller holds debug_info_lock. */
const char *type_name_of_die(Dwarf_Die *die);

/* `mark` is "*", "&" or "&&". */
const char *type_name_pointer(const char *target, const char *mark);
const char *type_name_array(const char *element, uint64_t count);

/* Puts the text where a declared name would stand: "int [4]" and "a" give "int a[4]". */
const char *type_name_insert(const char *type, const char *text);

/* The elements of one dimension of an array; 0 if it has no fixed bound. */
uint64_t type_name_bound(Dwarf_Die *subrange);

#endif
