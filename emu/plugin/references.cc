#include "references.h"

#include "attributes.h"
#include "options.h"

namespace
{

/* The parameter that the access is a constant distance after, unless the emulator has to see it. */
tree parameter_behind(const memory_access &access)
{
    const uint32_t seen = uint32_t(CUEMU_SITE_COPY) | CUEMU_SITES_SPECIAL;
    const cuemu_site &fields = access.place->fields;
    extent bytes = extent_of(access.reference());
    if (fields.flags & seen || access.place->source || TREE_CODE(bytes.base) != MEM_REF ||
        bytes.variable_offset || bytes.offset < 0 ||
        bytes.offset % fields.alignment != fields.align_offset)
        return NULL_TREE;
    tree pointer = TREE_OPERAND(bytes.base, 0);
    return TREE_CODE(pointer) == SSA_NAME && SSA_NAME_IS_DEFAULT_DEF(pointer) &&
                   SSA_NAME_VAR(pointer) && TREE_CODE(SSA_NAME_VAR(pointer)) == PARM_DECL
               ? pointer
               : NULL_TREE;
}

} // namespace

local_references::local_references(const std::vector<memory_access> &accesses)
{
    if (is_optimizing() || is_kernel(current_function_decl))
        return;
    std::vector<tree> parameters;
    for (const memory_access &access : accesses) {
        tree parameter = parameter_behind(access);
        if (!parameter)
            continue;
        span &reached = spans[parameter];
        extent bytes = extent_of(access.reference());
        reached.size = MAX(reached.size, bytes.offset + bytes.size);
        reached.alignment = MAX(reached.alignment, access.place->fields.alignment);
        if (++reached.uses == 2)
            parameters.push_back(parameter);
    }
    sequence code(DECL_SOURCE_LOCATION(current_function_decl));
    for (tree parameter : parameters) {
        span &reached = spans[parameter];
        reached.real = code.call(RUNTIME(cuemu_rt_local_span),
                                 {parameter, word(reached.size), word(reached.alignment)});
        tree address = code.convert(size_type_node, parameter);
        reached.trusted = code.select(code.compare(NE_EXPR, reached.real, null_pointer_node),
                                      address, code.unary(BIT_NOT_EXPR, size_type_node, address));
    }
    if (!code.empty())
        code.append_to(split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun))));
}

/* The parameter is compared each time, because a debugger may have changed it. */
tree local_references::insert(const memory_access &access, sequence &check, tree checked) const
{
    auto found = spans.find(parameter_behind(access));
    if (found == spans.end() || !found->second.real) {
        check.insert_before(access.statement);
        return checked;
    }
    sequence head(access.statement), known(access.statement);
    tree address = head.convert(size_type_node, found->first);
    tree real = known.binary(POINTER_PLUS_EXPR, found->second.real,
                             size_int(extent_of(access.reference()).offset));
    return diamond(access.statement, head, {NE_EXPR, address, found->second.trusted}, check, &known)
        .merge(checked, real);
}
