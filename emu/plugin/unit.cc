#include "unit.h"

#include "attributes.h"
#include "emit.h"
#include "key.h"
#include "ptx_names.h"

#include <cuemu/ptx/marks.h>
#include <toplev.h>
#include <tree-pretty-print.h>

namespace
{

std::deque<site> sites;
std::map<std::pair<tree, unsigned>, unsigned> mirror_of; /* by function and order */
std::deque<variable> variables;
std::map<tree, variable *> variable_by_decl;

/* Static data, built from abi.h's own structs: the plugin runs on the machine that it compiles
 * for. A table is an array of pointers, so that any word can hold an address. */
class table
{
public:
    explicit table(const char *name)
    {
        /* The type is its own, because its length is filled in later. */
        tree type = make_node(ARRAY_TYPE);
        TREE_TYPE(type) = ptr_type_node;
        layout_type(type);
        decl = keep(build_decl(BUILTINS_LOCATION, VAR_DECL, create_tmp_var_name(name), type));
        SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
        TREE_STATIC(decl) = TREE_ADDRESSABLE(decl) = TREE_USED(decl) = 1;
        DECL_ARTIFICIAL(decl) = DECL_IGNORED_P(decl) = 1;
    }

    template <typename Record> void add(const Record &record)
    {
        static_assert(sizeof record % sizeof(uint64_t) == 0, "a record is whole words");
        uint64_t bits[sizeof record / sizeof(uint64_t)];
        memcpy(bits, &record, sizeof record);
        last_record = words.size();
        for (uint64_t value : bits)
            words.push_back(build_int_cstu(ptr_type_node, value));
    }

    /* Sets a pointer of the record that was added last. */
    void link(size_t offset, tree address)
    {
        if (address)
            words[last_record + offset / sizeof(uint64_t)] = fold_convert(ptr_type_node, address);
    }

    void link(size_t offset, const std::string &text) { link(offset, string_constant(text)); }
    void add_pointer(tree address) { words.push_back(fold_convert(ptr_type_node, address)); }

    /* Its address, or null if it is empty. */
    tree finish()
    {
        if (words.empty())
            return NULL_TREE;
        vec<constructor_elt, va_gc> *elements = nullptr;
        for (size_t i = 0; i < words.size(); i++)
            CONSTRUCTOR_APPEND_ELT(elements, size_int(i), words[i]);
        tree type = TREE_TYPE(decl);
        TYPE_DOMAIN(type) = build_index_type(size_int(words.size() - 1));
        layout_type(type);
        relayout_decl(decl);
        SET_DECL_ALIGN(decl, TYPE_ALIGN(ptr_type_node));
        DECL_USER_ALIGN(decl) = 1;
        DECL_INITIAL(decl) = build_constructor(type, elements);
        TREE_STATIC(DECL_INITIAL(decl)) = TREE_CONSTANT(DECL_INITIAL(decl)) = 1;
        varpool_node::add(decl);
        return address_in(decl);
    }

    tree decl;

private:
    std::vector<tree> words;
    size_t last_record = 0;
};

table &site_table()
{
    static table all("cuemu_sites");
    return all;
}

table &variable_table()
{
    static table all("cuemu_variables");
    return all;
}

cuemu_storage storage_of(tree decl)
{
    if (!is_global_var(decl))
        return CUEMU_STORAGE_LOCAL;
    if (is_shared_variable(decl))
        return DECL_EXTERNAL(decl) && !COMPLETE_TYPE_P(TREE_TYPE(decl))
                   ? CUEMU_STORAGE_DYNAMIC_SHARED
                   : CUEMU_STORAGE_SHARED;
    if (has_attribute(decl, "cuemu_managed"))
        return CUEMU_STORAGE_MANAGED;
    if (has_attribute(decl, "cuemu_constant"))
        return CUEMU_STORAGE_CONSTANT;
    return TREE_READONLY(decl) && !is_device_variable(decl) ? CUEMU_STORAGE_READ_ONLY
                                                            : CUEMU_STORAGE_DEVICE;
}

uint64_t known_size(tree bytes)
{
    return bytes && tree_fits_uhwi_p(bytes) ? tree_to_uhwi(bytes) : 0;
}

std::string type_name(tree type)
{
    if (POINTER_TYPE_P(type))
        return type_name(TREE_TYPE(type)) + (POINTER_TYPE_P(TREE_TYPE(type)) ? "*" : " *");
    static const std::map<std::string, std::string> usual_spellings = {
        {"short int", "short"},         {"short unsigned int", "unsigned short"},
        {"long int", "long"},           {"long unsigned int", "unsigned long"},
        {"long long int", "long long"}, {"long long unsigned int", "unsigned long long"},
    };
    /* A typedef may be a template's parameter, whose name says nothing. */
    tree name = TYPE_IDENTIFIER(TYPE_MAIN_VARIANT(type));
    if (!name || IDENTIFIER_ANON_P(name))
        name = TYPE_IDENTIFIER(type);
    if (!name || IDENTIFIER_ANON_P(name))
        return TREE_CODE(type) == UNION_TYPE ? "union" : "struct";
    auto usual = usual_spellings.find(IDENTIFIER_POINTER(name));
    return usual == usual_spellings.end() ? IDENTIFIER_POINTER(name) : usual->second;
}

std::string variable_name(tree decl)
{
    if (TREE_CODE(decl) == RESULT_DECL)
        return "(result)";
    if (!DECL_NAME(decl) || DECL_ARTIFICIAL(decl))
        return is_shared_variable(decl) ? "(anonymous union)" : "(temporary)";
    return IDENTIFIER_POINTER(DECL_NAME(decl));
}

std::string file_of(tree decl)
{
    return DECL_SOURCE_FILE(decl) ? DECL_SOURCE_FILE(decl) : main_input_filename;
}

/* PTX makes its local copies of parameters itself. */
uint32_t parameter_flags(const_tree decl)
{
    bool is_in_place = has_attribute(decl, "cuemu_grid_constant") || is_translated_ptx();
    return (TREE_READONLY(decl) ? CUEMU_VARIABLE_CONST : 0) |
           (is_in_place ? CUEMU_VARIABLE_GRID_CONSTANT : 0);
}

uint32_t variable_flags(const variable &object)
{
    tree decl = object.decl;
    if (object.storage == CUEMU_STORAGE_LOCAL || object.storage == CUEMU_STORAGE_DYNAMIC_SHARED)
        return TREE_CODE(decl) == PARM_DECL ? parameter_flags(decl) : 0;
    bool is_extern = DECL_EXTERNAL(decl) && object.storage != CUEMU_STORAGE_SHARED;
    bool is_public = TREE_PUBLIC(decl) && object.storage != CUEMU_STORAGE_READ_ONLY &&
                     (is_extern || !pairing_variables_are_private());
    return (TREE_READONLY(decl) ? CUEMU_VARIABLE_CONST : 0) |
           (object.is_used ? CUEMU_VARIABLE_USED : 0) |
           (object.has_pointers ? CUEMU_VARIABLE_HAS_POINTERS : 0) |
           (is_public ? CUEMU_VARIABLE_PUBLIC : 0) | (is_extern ? CUEMU_VARIABLE_EXTERN : 0);
}

bool has_image(const variable &object)
{
    return object.storage != CUEMU_STORAGE_LOCAL && !is_shared_variable(object.decl) &&
           !DECL_EXTERNAL(object.decl);
}

void emit_variable(table &into, const variable &object)
{
    tree decl = object.decl;
    tree element = TREE_TYPE(decl);
    tree row = NULL_TREE;
    for (bool outermost = true; TREE_CODE(element) == ARRAY_TYPE; outermost = false) {
        row = outermost ? NULL_TREE : element;
        element = TREE_TYPE(element);
    }
    cuemu_variable fields = {};
    fields.size = known_size(DECL_SIZE_UNIT(decl));
    fields.element_size = known_size(TYPE_SIZE_UNIT(element));
    if (row && fields.element_size)
        fields.row_length = known_size(TYPE_SIZE_UNIT(row)) / fields.element_size;
    fields.alignment = DECL_USER_ALIGN(decl) ? DECL_ALIGN_UNIT(decl) : TYPE_ALIGN_UNIT(element);
    fields.line = DECL_SOURCE_LINE(decl);
    fields.storage = object.storage;
    fields.flags = variable_flags(object);
    into.add(fields);
    into.link(offsetof(cuemu_variable, name), variable_name(decl));
    into.link(offsetof(cuemu_variable, key), is_global_var(decl) ? pairing_key(decl) : "");
    into.link(offsetof(cuemu_variable, element_type), type_name(element));
    into.link(offsetof(cuemu_variable, file), file_of(decl));
    if (has_image(object))
        into.link(offsetof(cuemu_variable, image), address_in(decl));
}

void emit_site(table &into, const site &place)
{
    into.add(place.fields);
    into.link(offsetof(cuemu_site, file), place.file);
    into.link(offsetof(cuemu_site, function), place.function);
    if (place.named)
        into.link(offsetof(cuemu_site, variable), address_of(place.named));
    if (place.source)
        into.link(offsetof(cuemu_site, source), address_of(place.source));
}

tree emit_parameters(tree function)
{
    table parameters("cuemu_parameters");
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter)) {
        tree type = TREE_TYPE(parameter);
        if (DECL_BY_REFERENCE(parameter))
            type = TREE_TYPE(type);
        parameters.add(cuemu_parameter{nullptr, uint32_t(known_size(TYPE_SIZE_UNIT(type))),
                                       TYPE_ALIGN_UNIT(type)});
        parameters.link(offsetof(cuemu_parameter, name),
                        DECL_NAME(parameter) ? IDENTIFIER_POINTER(DECL_NAME(parameter)) : "");
    }
    return parameters.finish();
}

void emit_kernel(table &into, const kernel &entry)
{
    table shared("cuemu_shared");
    for (const variable *object : entry.shared)
        shared.add_pointer(address_of(object));
    cuemu_kernel fields = {};
    fields.parameter_count = list_length(DECL_ARGUMENTS(entry.decl));
    fields.shared_count = entry.shared.size();
    fields.line = DECL_SOURCE_LINE(entry.decl);
    fields.traits = entry.traits;
    read_launch_limits(entry.decl, fields);
    into.add(fields);
    into.link(offsetof(cuemu_kernel, name), source_name(entry.decl));
    into.link(offsetof(cuemu_kernel, symbol), kernel_symbol(entry.decl));
    into.link(offsetof(cuemu_kernel, key), pairing_key(entry.decl));
    into.link(offsetof(cuemu_kernel, file), file_of(entry.decl));
    into.link(offsetof(cuemu_kernel, entry), address_in(entry.decl));
    into.link(offsetof(cuemu_kernel, invoke), address_in(entry.invoke));
    into.link(offsetof(cuemu_kernel, parameters), emit_parameters(entry.decl));
    into.link(offsetof(cuemu_kernel, shared), shared.finish());
}

void announce(tree unit_address)
{
    table pointer("cuemu_unit_pointer");
    pointer.add_pointer(unit_address);
    DECL_PRESERVE_P(pointer.decl) = 1;
    DECL_ATTRIBUTES(pointer.decl) = tree_cons(get_identifier("retain"), NULL_TREE, NULL_TREE);
    set_decl_section_name(pointer.decl, CUEMU_UNIT_SECTION);
    pointer.finish();
}

void set_columns(cuemu_site &fields, location_t location)
{
    expanded_location first = expand_location(get_start(location));
    expanded_location last = expand_location(get_finish(location));
    if (first.line != int(fields.line) || last.line != first.line || last.column < first.column ||
        last.column >= CUEMU_TRANSLATED_COLUMN)
        return;
    fields.first_column = first.column;
    fields.last_column = last.column;
}

} // namespace

variable *variable_of(tree decl)
{
    variable *&found = variable_by_decl[decl];
    if (!found) {
        variables.push_back({decl, storage_of(decl), false, unsigned(variables.size())});
        found = &variables.back();
    }
    return found;
}

void note_mirror_order(unsigned order, unsigned mirror)
{
    mirror_of[{current_function_decl, order}] = mirror;
}

void set_order(site &place, unsigned order)
{
    place.fields.order = order;
    place.fields.mirror_order = mirror_of[{current_function_decl, order}];
}

site *new_site(location_t location, unsigned order)
{
    if (LOCATION_LOCUS(location) <= BUILTINS_LOCATION)
        location = DECL_SOURCE_LOCATION(current_function_decl);
    expanded_location where = expand_location(location);
    site place = {};
    set_order(place, order);
    place.fields.line = where.line;
    /* A system header's macro, such as assert, marks the user's own line as a system one. */
    bool is_system = where.sysp && DECL_IN_SYSTEM_HEADER(current_function_decl);
    place.fields.flags = is_system ? CUEMU_SITE_SYSTEM : 0;
    if (!is_translated_ptx())
        set_columns(place.fields, location);
    place.file = where.file ? where.file : main_input_filename;
    place.function = source_name(current_function_decl);
    place.index = sites.size();
    sites.push_back(place);
    return &sites.back();
}

site *new_site(const gimple *statement)
{
    return new_site(gimple_location(statement), gimple_uid(statement));
}

tree address_of(const site *place)
{
    return address_in(site_table().decl, place->index * sizeof(cuemu_site));
}

tree address_of(const variable *object)
{
    return address_in(variable_table().decl, object->index * sizeof(cuemu_variable));
}

const site *site_at(tree address)
{
    poly_int64 offset;
    if (TREE_CODE(address) != ADDR_EXPR ||
        get_addr_base_and_unit_offset(TREE_OPERAND(address, 0), &offset) != site_table().decl)
        return nullptr;
    return &sites[offset.to_constant() / sizeof(cuemu_site)];
}

tree string_constant(const std::string &text)
{
    return build_string_literal(text.size() + 1, text.c_str());
}

void emit_unit(const std::vector<kernel> &kernels, const std::vector<tree> &callees,
               uint32_t traits, target_choice target)
{
    table kernel_table("cuemu_kernels"), callee_table("cuemu_callees"), unit("cuemu_unit");
    for (const variable &object : variables)
        emit_variable(variable_table(), object);
    for (const site &place : sites)
        emit_site(site_table(), place);
    for (const kernel &entry : kernels)
        emit_kernel(kernel_table, entry);
    for (tree callee : callees)
        callee_table.add_pointer(address_in(callee));

    cuemu_unit fields = {};
    fields.abi_version = CUEMU_ABI_VERSION;
    fields.arch = target.arch;
    fields.arch_given = target.given;
    fields.traits = traits;
    fields.site_count = sites.size();
    fields.variable_count = variables.size();
    fields.kernel_count = kernels.size();
    fields.callee_count = callees.size();
    unit.add(fields);
    unit.link(offsetof(cuemu_unit, file), main_input_filename);
    unit.link(offsetof(cuemu_unit, directory), get_src_pwd());
    unit.link(offsetof(cuemu_unit, variables), variable_table().finish());
    unit.link(offsetof(cuemu_unit, sites), site_table().finish());
    unit.link(offsetof(cuemu_unit, kernels), kernel_table.finish());
    unit.link(offsetof(cuemu_unit, callees), callee_table.finish());
    announce(unit.finish());
}
