#include "symbols.h"

#include "attributes.h"
#include "key.h"
#include "prepare.h"

namespace
{

void make_local(symtab_node *node)
{
    node->make_decl_local();
    node->set_comdat_group(NULL_TREE);
    if (!node->alias)
        node->set_section(nullptr);
    node->externally_visible = false;
    node->forced_by_abi = false;
    node->unique_name = false;
    node->resolution = LDPR_PREVAILING_DEF_IRONLY;
}

/* Each copy of an inline function refers to the sites of its own unit, so the linker must not
 * choose among them. A public name binds to this module's definition even if libc has it too. */
void settle_linkage(symtab_node *node)
{
    tree decl = node->decl;
    if (!node->definition || (VAR_P(decl) && DECL_IN_CONSTANT_POOL(decl)))
        return;
    if (DECL_EXTERNAL(decl) && !is_a<cgraph_node *>(node))
        return;
    bool is_instantiated_for_others = node->forced_by_abi && !DECL_EXTERNAL(decl);
    bool is_copy = DECL_COMDAT(decl) || DECL_ONE_ONLY(decl) || DECL_EXTERNAL(decl);
    bool is_private = VAR_P(decl) && !DECL_VIRTUAL_P(decl) && pairing_variables_are_private();
    if (node->same_comdat_group)
        node->dissolve_same_comdat_group_list();
    if (is_private || (is_copy && !is_instantiated_for_others)) {
        make_local(node);
    } else if (TREE_PUBLIC(decl)) {
        if (is_copy) {
            node->set_comdat_group(NULL_TREE);
            DECL_COMDAT(decl) = 0;
            DECL_WEAK(decl) = 1;
        }
        if (DECL_VISIBILITY(decl) == VISIBILITY_DEFAULT && !VAR_P(decl))
            DECL_VISIBILITY(decl) = VISIBILITY_PROTECTED;
    }
    if (!TREE_PUBLIC(decl) && !DECL_PRESERVE_P(decl))
        node->force_output = false;
}

bool is_needed(const device_code &code, symtab_node *node)
{
    if (is_shared_variable(node->decl))
        return false;
    return code.symbols.count(node) ||
           (node->alias && node->analyzed && code.symbols.count(node->ultimate_alias_target()));
}

/* At -O0 the compiler keeps what nothing uses, and here that would be unchecked device code. */
void drop_unless_host_uses(symtab_node *node)
{
    tree decl = node->decl;
    bool is_device_only = is_shared_variable(decl) || (has_attribute(decl, "cuemu_device") &&
                                                       !has_attribute(decl, "cuemu_host"));
    if (!is_device_only)
        return;
    make_local(node);
    node->force_output = false;
    DECL_PRESERVE_P(decl) = 0;
}

/* A kernel's defaults and the instance that --kernel asks for are read by the command line, which
 * may have only the device's half of the file. */
bool is_for_command_line(const symtab_node *node)
{
    if (!VAR_P(node->decl) || !DECL_NAME(node->decl))
        return false;
    std::string name = IDENTIFIER_POINTER(DECL_NAME(node->decl));
    return name.rfind("cuemu_defaults_", 0) == 0 || name == "cuemu_instance";
}

} // namespace

void separate_host_code(const device_code &code)
{
    if (lang_GNU_CXX())
        return;
    std::vector<cgraph_node *> callers;
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node)
        if (!code.symbols.count(node))
            callers.push_back(node);
    std::map<cgraph_node *, cgraph_node *> copies;
    for (size_t i = 0; i < callers.size(); i++) {
        for (cgraph_edge *call = callers[i]->callees; call; call = call->next_callee) {
            cgraph_node *callee = call->callee->ultimate_alias_target();
            if (!code.by_decl.count(callee->decl) || is_kernel(callee->decl))
                continue;
            cgraph_node *&copy = copies[callee];
            if (!copy) {
                copy = callee->create_version_clone_with_body(vNULL, nullptr, nullptr, nullptr,
                                                              nullptr, "host");
                callers.push_back(copy);
            }
            inside_function scope(callers[i]->decl);
            gimple_call_set_fndecl(call->call_stmt, copy->decl);
            call->redirect_callee(copy);
        }
    }
}

void settle_symbols(const device_code &code, const std::vector<symtab_node *> &original)
{
    std::vector<symtab_node *> unwanted;
    for (symtab_node *node : original) {
        if (is_needed(code, node))
            settle_linkage(node);
        else if (is_for_command_line(node))
            continue;
        else if (node->definition && lang_GNU_CXX())
            unwanted.push_back(node);
        else if (node->definition)
            drop_unless_host_uses(node);
    }
    for (symtab_node *node : unwanted)
        if (!VAR_P(node->decl) || !DECL_IN_CONSTANT_POOL(node->decl))
            node->remove();
    if (lang_GNU_CXX())
        symtab->clear_asm_symbols();
}
