#include "repl/engine/scopes.h"

#include "base/alloc.h"
#include "repl/expr/expr.h"
#include "symbols/debug_info.h"
#include "symbols/die.h"
#include "symbols/locate.h"
#include "symbols/prototype.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_INLINED = 64 };

struct scope_list {
    struct scope *items;
    size_t count;
};

/* A number's form may be shorter than its type. */
bool scopes_read_constant(Dwarf_Die *die, struct local *local)
{
    Dwarf_Attribute attribute;
    Dwarf_Block block;
    Dwarf_Word number;
    const uint64_t size = local->type->size;
    if (!dwarf_attr_integrate(die, DW_AT_const_value, &attribute) || size > VALUE_MAX_BYTES)
        return false;
    const char *string = local->type->kind == TYPE_ARRAY ? dwarf_formstring(&attribute) : NULL;
    if (string)
        block = (Dwarf_Block){strlen(string), (unsigned char *)string};
    else if (size <= sizeof number && dwarf_formudata(&attribute, &number) == 0)
        block = (Dwarf_Block){size, (unsigned char *)&number};
    else if (dwarf_formblock(&attribute, &block) != 0)
        return false;
    if (block.length > size)
        return false;
    local->constant = memcpy(alloc_zeroed(size + 1, 1), block.data, block.length);
    local->kind = LOCAL_CONSTANT;
    return true;
}

static bool is_static_location(const Dwarf_Op *location, size_t length)
{
    uint8_t last = location[length - 1].atom;
    return last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address ||
           (length == 1 &&
            (last == DW_OP_addr || last == DW_OP_addrx || last == DW_OP_GNU_addr_index));
}

static void read_location(Dwarf_Die *die, Dwarf_Addr address, struct local *local)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *location;
    size_t length;
    local->kind = LOCAL_OPTIMIZED_OUT;
    if (scopes_read_constant(die, local) ||
        !dwarf_attr_integrate(die, DW_AT_location, &attribute) ||
        dwarf_getlocation_addr(&attribute, address, &location, &length, 1) != 1 || !length)
        return;
    local->kind = is_static_location(location, length) ? LOCAL_STATIC : LOCAL_ON_STACK;
    local->location = location;
    local->location_length = length;
}

static bool has_local(const struct scope *scope, size_t first, const char *name)
{
    for (size_t i = first; i < scope->local_count; i++)
        if (strcmp(scope->locals[i].name, name) == 0)
            return true;
    return false;
}

static void add_children(struct scope *scope, Dwarf_Die *block, Dwarf_Addr address, size_t first)
{
    Dwarf_Die die;
    FOR_EACH_CHILD (die, block) {
        int tag = dwarf_tag(&die), line = 0, column = 0;
        const char *name = dwarf_diename(&die);
        if (tag == DW_TAG_GNU_formal_parameter_pack)
            add_children(scope, &die, address, first);
        if (!name || has_local(scope, first, name) ||
            (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter &&
             tag != DW_TAG_template_value_parameter))
            continue;
        dwarf_decl_line(&die, &line);
        dwarf_decl_column(&die, &column);
        struct local *local = APPEND(scope->locals, scope->local_count);
        local->name = name;
        local->type = type_of_die(&die);
        prototype_describe_entry(&die, &local->name, &local->type);
        local->line = line;
        local->column = column;
        local->is_parameter = tag == DW_TAG_formal_parameter;
        local->is_hidden = tag == DW_TAG_template_value_parameter ||
                           strncmp(name, "cuemu_", strlen("cuemu_")) == 0 ||
                           (dwarf_hasattr_integrate(&die, DW_AT_artificial) && name[0] == '_');
        read_location(&die, address, local);
    }
}

/* An inlined copy leaves its static variables and template arguments with its origin. */
static void add_locals(struct scope *scope, Dwarf_Die *block, Dwarf_Addr address)
{
    size_t first = scope->local_count;
    Dwarf_Die origin;
    add_children(scope, block, address, first);
    if (die_reference(block, DW_AT_abstract_origin, &origin))
        add_children(scope, &origin, address, first);
}

/* Before DWARF 3 the base is a list, which has an expression for each stretch of code. */
static Dwarf_Op frame_base_of(Dwarf_Die *function, Dwarf_Addr address)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t length;
    bool found = dwarf_getlocation_addr(dwarf_attr(function, DW_AT_frame_base, &attribute), address,
                                        &ops, &length, 1) == 1;
    return found && length == 1 ? ops[0] : (Dwarf_Op){0};
}

static void read_scopes(uintptr_t pc, struct scope_list *list)
{
    struct place places[MAX_INLINED];
    size_t place_count = locate_pc(pc, places, COUNT_OF(places));
    Dwarf_Die *dies;
    size_t count = debug_info_scopes(pc, &dies), first = 0;
    uintptr_t bias = 0;
    debug_info_at(pc, &bias);
    for (size_t i = 0; i < count && list->count < place_count; i++) {
        int tag = dwarf_tag(&dies[i]);
        if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine)
            continue;
        const char *file = die_declaration(&dies[i]).file;
        if (!file || locate_is_user_file(file)) {
            struct place place = places[list->count];
            struct scope *scope = APPEND(list->items, list->count);
            *scope = (struct scope){.place = place,
                                    .pc = pc,
                                    .frame_base = frame_base_of(&dies[count - 1], pc - bias),
                                    .function = dies[i]};
            for (size_t block = first; block <= i; block++)
                add_locals(scope, &dies[block], pc - bias);
        }
        first = i + 1;
    }
    free(dies);
}

const struct scope *scopes_at(uintptr_t pc, size_t *count)
{
    static struct map known;
    struct scope_list *list = map_get(&known, pc);
    if (!list) {
        list = alloc_zeroed(1, sizeof *list);
        debug_info_lock();
        read_scopes(pc, list);
        debug_info_unlock();
        map_put(&known, pc, list);
    }
    *count = list->count;
    return list->items;
}

static const struct type *find_type_in(Dwarf_Die *block, const char *name)
{
    Dwarf_Die die;
    FOR_EACH_CHILD (die, block) {
        int tag = dwarf_tag(&die);
        const char *own = dwarf_diename(&die);
        bool named = own && strcmp(own, name) == 0;
        const struct type *inner = tag == DW_TAG_lexical_block ? find_type_in(&die, name) : NULL;
        if (inner)
            return inner;
        if (named && tag == DW_TAG_template_type_parameter)
            return type_of_die(&die);
        if (named && (tag == DW_TAG_typedef || tag == DW_TAG_structure_type))
            return type_from_die(&die);
    }
    return NULL;
}

const struct type *scope_find_type(const struct scope *scope, const char *name)
{
    Dwarf_Die function = scope->function, origin;
    debug_info_lock();
    const struct type *type = find_type_in(&function, name);
    if (!type && die_reference(&function, DW_AT_abstract_origin, &origin))
        type = find_type_in(&origin, name);
    debug_info_unlock();
    return type;
}
