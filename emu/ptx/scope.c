#include "ptx/scope.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_STEM = 40 };

void ptx_scope_open(struct ptx_scope *scope)
{
    if (scope->depth == scope->deepest)
        PTX_APPEND(scope->arena, scope->open, scope->deepest);
    scope->open[scope->depth++] = ++scope->block_count;
}

void ptx_scope_close(struct ptx_scope *scope)
{
    scope->depth -= scope->depth > 0;
}

void ptx_scope_free(struct ptx_scope *scope)
{
    map_free(&scope->by_name, NULL);
}

bool ptx_scope_is_open(const struct ptx_scope *scope, const struct ptx_symbol *symbol)
{
    return !symbol->depth ||
           (symbol->depth <= scope->depth && scope->open[symbol->depth - 1] == symbol->block);
}

/* Symbols of closed blocks are dropped when they are met. */
static struct ptx_symbol *find_exactly(struct ptx_scope *scope, const char *name)
{
    const uint64_t key = hash_string(0, name);
    struct ptx_symbol *symbol = map_get(&scope->by_name, key);
    if (symbol && !ptx_scope_is_open(scope, symbol)) {
        while (symbol && !ptx_scope_is_open(scope, symbol))
            symbol = symbol->hidden;
        map_put(&scope->by_name, key, symbol);
    }
    return symbol;
}

static const char *name_in_c(struct ptx_scope *scope, const char *name)
{
    char *const c_name =
        ptx_format(scope->arena, "cuemu_%u_%.*s", scope->symbol_count, LONGEST_STEM, name);
    for (char *at = c_name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    return c_name;
}

struct ptx_symbol *ptx_scope_add(struct ptx_scope *scope, enum ptx_symbol_kind kind,
                                 const char *name)
{
    struct ptx_symbol *const symbol = ptx_allocate(scope->arena, sizeof *symbol);
    scope->symbol_count++;
    *symbol = (struct ptx_symbol){.kind = kind,
                                  .number = scope->symbol_count,
                                  .name = name,
                                  .c_name = name_in_c(scope, name),
                                  .depth = (unsigned)scope->depth,
                                  .block = scope->depth ? scope->open[scope->depth - 1] : 0,
                                  .hidden = find_exactly(scope, name)};
    map_put(&scope->by_name, hash_string(0, name), symbol);
    return symbol;
}

struct ptx_symbol *ptx_scope_declare(struct ptx_scope *scope,
                                     const struct ptx_declaration *declaration)
{
    const char *const name = declaration->range
                                 ? ptx_format(scope->arena, "%s<>", declaration->name)
                                 : declaration->name;
    struct ptx_symbol *const symbol = ptx_scope_add(scope, PTX_SYMBOL_DATA, name);
    symbol->declaration = declaration;
    return symbol->hidden && symbol->hidden->depth == symbol->depth ? NULL : symbol;
}

/* It lives in the block of the symbol that it is a part of. */
static struct ptx_symbol *find_part(struct ptx_scope *scope, const struct ptx_symbol *whole,
                                    const char *name, unsigned lanes)
{
    struct ptx_symbol *part = find_exactly(scope, name);
    if (part && part->depth >= whole->depth)
        return part;
    struct ptx_declaration *const declaration = ptx_allocate(scope->arena, sizeof *declaration);
    *declaration = *whole->declaration;
    declaration->name = name;
    declaration->lanes = lanes;
    declaration->range = 0;
    part = ptx_scope_add(scope, PTX_SYMBOL_DATA, name);
    part->declaration = declaration;
    part->depth = whole->depth;
    part->block = whole->block;
    return part;
}

struct ptx_symbol *ptx_scope_lane(struct ptx_scope *scope, const struct ptx_symbol *vector,
                                  unsigned lane)
{
    return find_part(scope, vector, ptx_format(scope->arena, "%s.%c", vector->name, "xyzw"[lane]),
                     1);
}

struct ptx_symbol *ptx_scope_find(struct ptx_scope *scope, const char *name)
{
    struct ptx_symbol *const exact = find_exactly(scope, name);
    size_t stem = strlen(name);
    while (stem > 0 && isdigit((unsigned char)name[stem - 1]))
        stem--;
    if (!name[stem] || (exact && exact->depth == scope->depth))
        return exact;
    const struct ptx_symbol *const range =
        find_exactly(scope, ptx_format(scope->arena, "%.*s<>", (int)stem, name));
    const bool is_in_range = range && strtoull(name + stem, NULL, 10) < range->declaration->range;
    return is_in_range ? find_part(scope, range, name, range->declaration->lanes) : exact;
}
