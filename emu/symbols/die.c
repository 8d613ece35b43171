#include "symbols/die.h"

#include "base/alloc.h"
#include "base/text.h"
#include "symbols/lines.h"

#include <string.h>

/* Damaged debug information can refer to itself. */
enum { DEEPEST = 256 };

uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise)
{
    Dwarf_Attribute found;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) == 0 ? number
                                                                                       : otherwise;
}

bool die_flag(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    bool flag = false;
    return dwarf_formflag(dwarf_attr_integrate(die, attribute, &found), &flag) == 0 && flag;
}

const char *die_string(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

Dwarf_Die *die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *result)
{
    Dwarf_Attribute found;
    if (!dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), result))
        return NULL;
    /* A type that has a unit of its own leaves a stub behind. */
    dwarf_formref_die(dwarf_attr(result, DW_AT_signature, &found), result);
    return result;
}

/* The entry that stands in the namespace or class, for one that only refers to it. */
static Dwarf_Die original_of(Dwarf_Die *die)
{
    Dwarf_Die original = *die;
    Dwarf_Attribute found;
    for (int depth = 0; depth < DEEPEST; depth++)
        if (!dwarf_formref_die(dwarf_attr(&original, DW_AT_abstract_origin, &found), &original) &&
            !dwarf_formref_die(dwarf_attr(&original, DW_AT_specification, &found), &original))
            break;
    return original;
}

/* Moves `scope` one step down towards the entry, unless it is its parent. Entries lie in prefix
 * order, so the way is always through the last child not beyond it. */
static bool descend(Dwarf_Die *scope, Dwarf_Die *die)
{
    const Dwarf_Off offset = dwarf_dieoffset(die);
    Dwarf_Die child, inner = *die;
    FOR_EACH_CHILD (child, scope) {
        if (dwarf_dieoffset(&child) > offset)
            break;
        inner = child;
    }
    if (dwarf_dieoffset(&inner) == offset)
        return false;
    *scope = inner;
    return true;
}

static void add_enclosing_names(struct text *out, Dwarf_Die *die)
{
    Dwarf_Die scope;
    if (!dwarf_diecu(die, &scope, NULL, NULL))
        return;
    while (descend(&scope, die))
        if (dwarf_tag(&scope) != DW_TAG_subprogram && dwarf_diename(&scope))
            text_addf(out, "%s::", dwarf_diename(&scope));
}

bool die_parent(Dwarf_Die *die, Dwarf_Die *parent)
{
    Dwarf_Die original = original_of(die);
    if (!dwarf_diecu(&original, parent, NULL, NULL))
        return false;
    while (descend(parent, &original))
        continue;
    return true;
}

const char *die_qualified_name(Dwarf_Die *die)
{
    const char *const name = dwarf_diename(die);
    if (!name)
        return NULL;
    Dwarf_Die original = original_of(die);
    struct text text = {0};
    add_enclosing_names(&text, &original);
    text_add(&text, name);
    const char *const qualified = intern(text.data);
    text_free(&text);
    return qualified;
}

struct place die_place(Dwarf_Die *die, const char *file, unsigned line)
{
    Dwarf_Die unit;
    if (!file || !dwarf_diecu(die, &unit, NULL, NULL))
        return (struct place){0};
    const char *const directory = die_string(&unit, DW_AT_comp_dir);
    const char *const main_file = dwarf_diename(&unit);
    const size_t length = directory ? strlen(directory) : 0;
    if (length && main_file && main_file[0] != '/' && strncmp(file, directory, length) == 0 &&
        file[length] == '/')
        file += length + 1;
    return (struct place){.file = intern(file), .directory = intern(directory), .line = line};
}

const char *die_file(Dwarf_Die *die, uint64_t number)
{
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    if (!dwarf_diecu(die, &unit, NULL, NULL))
        return NULL;
    lines_prepare(&unit);
    return dwarf_getsrcfiles(&unit, &files, NULL) == 0 ? dwarf_filesrc(files, number, NULL, NULL)
                                                       : NULL;
}

/* dwarf_decl_file takes file 0 for none, but in DWARF 5 that is the unit's own. */
struct place die_declaration(Dwarf_Die *die)
{
    return die_place(die, die_file(die, die_number(die, DW_AT_decl_file, UINT64_MAX)),
                     (unsigned)die_number(die, DW_AT_decl_line, 0));
}

static void add_parameters(Dwarf_Die *parent, Dwarf_Die **parameters, size_t *count)
{
    Dwarf_Die child;
    FOR_EACH_CHILD (child, parent) {
        if (dwarf_tag(&child) == DW_TAG_formal_parameter)
            *APPEND(*parameters, *count) = child;
        else if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
            add_parameters(&child, parameters, count);
    }
}

/* An optimized instance may list its parameters in another order than its origin, or drop some. */
size_t die_parameters(Dwarf_Die *function, Dwarf_Die **parameters)
{
    Dwarf_Die origin;
    size_t count = 0;
    *parameters = NULL;
    add_parameters(die_reference(function, DW_AT_abstract_origin, &origin) ? &origin : function,
                   parameters, &count);
    return count;
}

bool die_static_address(Dwarf_Die *variable, uint64_t *address)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &location), &operations, &count) ||
        count != 1)
        return false;
    *address = operations[0].number;
    if (operations[0].atom == DW_OP_addrx || operations[0].atom == DW_OP_GNU_addr_index)
        return dwarf_getlocation_attr(&location, operations, &indexed) == 0 &&
               dwarf_formaddr(&indexed, address) == 0;
    return operations[0].atom == DW_OP_addr;
}

static bool walk(Dwarf_Die *root, bool (*visit)(void *context, Dwarf_Die *die), void *context,
                 int depth)
{
    Dwarf_Die child;
    FOR_EACH_CHILD (child, root)
        if (visit(context, &child) || (depth < DEEPEST && walk(&child, visit, context, depth + 1)))
            return true;
    return false;
}

bool die_walk(Dwarf_Die *root, bool (*visit)(void *context, Dwarf_Die *die), void *context)
{
    return walk(root, visit, context, 0);
}

bool die_next_unit(Dwarf *dwarf, Dwarf_CU **cursor, Dwarf_Die *unit)
{
    uint8_t kind = 0;
    Dwarf_Die split;
    if (!dwarf || dwarf_get_units(dwarf, *cursor, cursor, NULL, &kind, unit, &split) != 0)
        return false;
    /* After -gsplit-dwarf the entries are in a .dwo file, which may have gone. */
    if (kind == DW_UT_skeleton && split.addr)
        *unit = split;
    return true;
}
