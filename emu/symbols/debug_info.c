#include "symbols/debug_info.h"

#include "base/alloc.h"
#include "base/cxx_name.h"
#include "symbols/die.h"
#include "symbols/loaded.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct debug_file {
    struct elf_file file;
    Dwarf *dwarf;
};

struct die_list {
    Dwarf_Die *dies;
    size_t count;
};

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct map files_by_identity;
static struct map functions_by_unit; /* of struct die_list */

void debug_info_lock(void)
{
    pthread_mutex_lock(&lock);
}

void debug_info_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static struct debug_file *read_file(const struct loaded *object)
{
    static struct debug_file unreadable;
    struct elf_file opened;
    if (!loaded_open(object, &opened, NULL))
        return &unreadable;
    struct debug_file *file = map_get(&files_by_identity, opened.identity);
    if (file) {
        elf_file_close(&opened);
        return file;
    }
    file = alloc_zeroed(1, sizeof *file);
    *file = (struct debug_file){opened, dwarf_begin_elf(opened.elf, DWARF_C_READ, NULL)};
    map_put(&files_by_identity, opened.identity, file);
    return file;
}

static struct debug_file *file_at(uintptr_t address, uintptr_t *bias)
{
    static struct map files_by_object;
    static unsigned long long unloads;
    struct loaded object;
    if (!loaded_at(address, &object))
        return NULL;
    *bias = object.bias;
    debug_info_lock();
    /* Another object may since have come to lie where an unloaded one was. */
    if (object.unloads != unloads)
        map_free(&files_by_object, NULL);
    unloads = object.unloads;
    struct debug_file *file = map_get(&files_by_object, object.bias);
    if (!file) {
        file = read_file(&object);
        map_put(&files_by_object, object.bias, file);
    }
    debug_info_unlock();
    return file;
}

Dwarf *debug_info_at(uintptr_t address, uintptr_t *bias)
{
    const struct debug_file *const file = file_at(address, bias);
    return file ? file->dwarf : NULL;
}

bool debug_info_unit(uintptr_t pc, Dwarf_Die *unit, uintptr_t *bias)
{
    Dwarf *const dwarf = debug_info_at(pc, bias);
    bool found = false;
    debug_info_lock();
    for (Dwarf_CU *cursor = NULL; !found && die_next_unit(dwarf, &cursor, unit);)
        found = dwarf_haspc(unit, pc - *bias) > 0;
    debug_info_unlock();
    return found;
}

static bool collect_function(void *context, Dwarf_Die *die)
{
    struct die_list *const list = context;
    if (dwarf_tag(die) == DW_TAG_subprogram &&
        (dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges)))
        *APPEND(list->dies, list->count) = *die;
    return false;
}

static const struct die_list *functions_of(Dwarf_Die *unit)
{
    struct die_list *list = map_get(&functions_by_unit, (uintptr_t)unit->addr);
    if (!list) {
        list = alloc_zeroed(1, sizeof *list);
        die_walk(unit, collect_function, list);
        map_put(&functions_by_unit, (uintptr_t)unit->addr, list);
    }
    return list;
}

static bool find_function(uintptr_t pc, Dwarf_Die *function, uintptr_t *bias)
{
    Dwarf_Die unit;
    if (!debug_info_unit(pc, &unit, bias))
        return false;
    const struct die_list *const list = functions_of(&unit);
    for (size_t i = 0; i < list->count; i++) {
        /* What the linker discarded is left at address 0, where it may cover real code. */
        Dwarf_Addr low = 1;
        dwarf_lowpc(&list->dies[i], &low);
        if (low && dwarf_haspc(&list->dies[i], pc - *bias) > 0) {
            *function = list->dies[i];
            return true;
        }
    }
    return false;
}

bool debug_info_function(uintptr_t pc, Dwarf_Die *function)
{
    uintptr_t bias = 0;
    debug_info_lock();
    const bool found = find_function(pc, function, &bias);
    debug_info_unlock();
    return found;
}

/* Adds the scopes inside `scope`, innermost first, and then the scope itself. */
static void add_scopes(struct die_list *list, Dwarf_Die *scope, Dwarf_Addr address)
{
    Dwarf_Die child;
    FOR_EACH_CHILD (child, scope) {
        const int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
            dwarf_haspc(&child, address) > 0) {
            add_scopes(list, &child, address);
            break;
        }
    }
    *APPEND(list->dies, list->count) = *scope;
}

size_t debug_info_scopes(uintptr_t pc, Dwarf_Die **scopes)
{
    struct die_list list = {0};
    Dwarf_Die function;
    uintptr_t bias = 0;
    debug_info_lock();
    if (find_function(pc, &function, &bias))
        add_scopes(&list, &function, pc - bias);
    debug_info_unlock();
    *scopes = list.dies;
    return list.count;
}

struct variable_search {
    const char *name;
    const char *last_part;
    unsigned line;
    struct die_list at_line, elsewhere;
};

/* A shared variable's placeholder is thread-local, or has been optimized away. */
static bool may_be_static(Dwarf_Die *variable)
{
    Dwarf_Attribute location;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    uint64_t address = 0;
    if (!dwarf_attr(variable, DW_AT_location, &location) || die_static_address(variable, &address))
        return true;
    if (dwarf_getlocation(&location, &operations, &count) != 0 || count == 0)
        return false;
    const unsigned last = operations[count - 1].atom;
    return last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address;
}

static bool collect_variable(void *context, Dwarf_Die *die)
{
    struct variable_search *const search = context;
    const char *const name = dwarf_tag(die) == DW_TAG_variable ? dwarf_diename(die) : NULL;
    if (!name || strcmp(name, search->last_part) != 0 || !may_be_static(die))
        return false;
    const bool is_at_line = die_number(die, DW_AT_decl_line, 0) == search->line;
    if (is_at_line)
        *APPEND(search->at_line.dies, search->at_line.count) = *die;
    else if (cxx_name_ends_in(die_qualified_name(die), search->name))
        *APPEND(search->elsewhere.dies, search->elsewhere.count) = *die;
    return false;
}

size_t debug_info_variables(uintptr_t pc, const char *name, unsigned line, Dwarf_Die **variables)
{
    const char *const colon = strrchr(name, ':');
    struct variable_search search = {.name = name, .last_part = colon ? colon + 1 : name};
    search.line = line ? line : UINT32_MAX;
    Dwarf_Die unit;
    uintptr_t bias = 0;
    debug_info_lock();
    if (debug_info_unit(pc, &unit, &bias)) {
        die_walk(&unit, collect_variable, &search);
    } else {
        Dwarf *const dwarf = debug_info_at(pc, &bias);
        for (Dwarf_CU *cursor = NULL; die_next_unit(dwarf, &cursor, &unit);)
            die_walk(&unit, collect_variable, &search);
    }
    debug_info_unlock();
    if (search.at_line.count) {
        free(search.elsewhere.dies);
        search.elsewhere = search.at_line;
    }
    *variables = search.elsewhere.dies;
    return search.elsewhere.count;
}

const char *debug_info_symbol(uintptr_t address, uintptr_t *offset)
{
    uintptr_t bias = 0;
    const struct debug_file *const file = file_at(address, &bias);
    const char *name = NULL;
    struct elf_symbols symbols = {0};
    debug_info_lock();
    while (!name && file && file->file.elf && elf_file_next_symbol(&file->file, &symbols)) {
        const uintptr_t inside = address - bias - symbols.symbol.st_value;
        if (inside >= symbols.symbol.st_size || GELF_ST_TYPE(symbols.symbol.st_info) == STT_TLS)
            continue;
        name = intern(symbols.name);
        if (offset)
            *offset = inside;
    }
    debug_info_unlock();
    return name;
}

const char *debug_info_producer(uintptr_t pc)
{
    Dwarf_Die unit;
    uintptr_t bias = 0;
    debug_info_lock();
    const char *const producer =
        debug_info_unit(pc, &unit, &bias) ? die_string(&unit, DW_AT_producer) : NULL;
    debug_info_unlock();
    return producer;
}
