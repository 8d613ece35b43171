#include "fast_path.h"

#include "emit.h"
#include "unit.h"
#include "windows.h"

namespace
{

struct local_place {
    tree local;
    HOST_WIDE_INT offset;
};

/* Translated PTX holds its addresses as integers. */
bool adds_constant(gimple *statement)
{
    tree_code code = gimple_assign_rhs_code(statement);
    return (code == POINTER_PLUS_EXPR || code == PLUS_EXPR) &&
           TREE_CODE(gimple_assign_rhs2(statement)) == INTEGER_CST;
}

bool casts_address(gimple *statement)
{
    return gimple_assign_cast_p(statement) &&
           tree_nop_conversion_p(TREE_TYPE(gimple_assign_lhs(statement)),
                                 TREE_TYPE(gimple_assign_rhs1(statement)));
}

/* Whether the address is a constant distance from the start of a local. */
bool trace_to_local(tree address, local_place &found)
{
    for (found = {};;) {
        if (TREE_CODE(address) == ADDR_EXPR) {
            poly_int64 offset;
            tree base = get_addr_base_and_unit_offset(TREE_OPERAND(address, 0), &offset);
            if (base)
                found.offset += offset.to_constant();
            if (!base || TREE_CODE(base) != MEM_REF) {
                found.local = base;
                return base && DECL_P(base) && !is_global_var(base);
            }
            found.offset += int_cst_value(TREE_OPERAND(base, 1));
            address = TREE_OPERAND(base, 0);
        }
        if (TREE_CODE(address) != SSA_NAME)
            return false;
        gimple *source = SSA_NAME_DEF_STMT(address);
        if (runtime_name(source) == "local") {
            address = gimple_call_arg(source, 0);
            continue;
        }
        if (!is_gimple_assign(source) || gimple_assign_load_p(source))
            return false;
        if (adds_constant(source))
            found.offset += int_cst_value(gimple_assign_rhs2(source));
        else if (!gimple_assign_single_p(source) && !casts_address(source))
            return false;
        address = gimple_assign_rhs1(source);
    }
}

bool is_inside_local(const check &each, local_place &found)
{
    if (!each.place || !trace_to_local(gimple_call_arg(each.call, 0), found))
        return false;
    const cuemu_site &fields = each.place->fields;
    tree size = DECL_SIZE_UNIT(found.local);
    return tree_fits_shwi_p(size) && found.offset >= 0 &&
           found.offset + fields.size <= tree_to_shwi(size) &&
           DECL_ALIGN_UNIT(found.local) >= fields.alignment &&
           found.offset % fields.alignment == fields.align_offset;
}

/* As long as cuemu_rt_local is called for it, a local cannot be kept in registers. */
void remove_if_unused(tree value)
{
    if (TREE_CODE(value) == ADDR_EXPR)
        value = get_base_address(TREE_OPERAND(value, 0));
    if (TREE_CODE(value) == MEM_REF)
        value = TREE_OPERAND(value, 0);
    if (TREE_CODE(value) != SSA_NAME || !has_zero_uses(value))
        return;
    gimple *source = SSA_NAME_DEF_STMT(value);
    tree operand = is_gimple_call(source) ? gimple_call_arg(source, 0) : gimple_assign_rhs1(source);
    remove_statement(source);
    release_ssa_name(value);
    remove_if_unused(operand);
}

void fold_check(gcall *call, const local_place &found)
{
    tree address = gimple_call_arg(call, 0);
    tree result = gimple_call_lhs(call);
    if (result)
        replace_uses_by(result, address_in(found.local, found.offset));
    remove_statement(call);
    if (result)
        release_ssa_name(result);
    remove_if_unused(address);
}

/* The emulator pairs a copy's load with its stores, so it has to see all of them or none. */
const site *copy_of(const site *place)
{
    return place->fields.flags & CUEMU_SITE_COPY ? place : place->source;
}

unsigned fold_local_checks()
{
    std::vector<std::pair<check, local_place>> inside;
    std::set<const site *> visible_copies;
    for (const check &each : find_checks()) {
        local_place found;
        const site *place = site_at(gimple_call_arg(each.call, 1));
        if (is_inside_local(each, found))
            inside.push_back({each, found});
        else if (place && copy_of(place))
            visible_copies.insert(copy_of(place));
    }
    for (auto &[each, found] : inside)
        if (!visible_copies.count(copy_of(each.place)))
            fold_check(each.call, found);
    return inside.empty() ? 0 : TODO_update_address_taken | TODO_update_ssa;
}

class function_pass : public gimple_opt_pass
{
public:
    function_pass(const char *title, unsigned (*job)())
        : gimple_opt_pass({GIMPLE_PASS, title, OPTGROUP_NONE, TV_NONE, PROP_ssa, 0, 0, 0, 0}, g),
          work(job)
    {
    }

    opt_pass *clone() override { return new function_pass(name, work); }
    bool gate(function *) override { return optimize > 0; }
    unsigned execute(function *) override { return work(); }

private:
    unsigned (*work)();
};

void insert_after_each(const char *plugin_name, const char *reference, opt_pass *pass)
{
    register_pass_info position = {pass, reference, 0, PASS_POS_INSERT_AFTER};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
}

} // namespace

void register_fast_path_passes(const char *plugin_name)
{
    insert_after_each(plugin_name, "forwprop",
                      new function_pass("cuemu_locals", fold_local_checks));
    insert_after_each(plugin_name, "fre", new function_pass("cuemu_members", fold_local_checks));
    insert_after_each(plugin_name, "sanopt",
                      new function_pass("cuemu_windows", insert_window_tests));
}
