#include "flow.h"

#include "atomic_form.h"
#include "attributes.h"
#include "emit.h"
#include "library.h"
#include "prepare.h"
#include "reach.h"

namespace
{

/* Enough for any expression that people write, and it keeps the searches short. */
const unsigned deepest = 12;

bool is_name(tree value)
{
    return value && TREE_CODE(value) == SSA_NAME;
}

bool is_left_from(const class loop *cycle, basic_block block)
{
    for (edge out : block->succs)
        if (!loop_contains(cycle, out->dest))
            return true;
    return false;
}

bool holds(tree operand, tree value)
{
    return get_base_address(operand) == value;
}

bool same_value(tree a, tree b, unsigned depth);

bool same_definition(const gimple *a, const gimple *b, unsigned depth)
{
    if (address_converted_by(a))
        return same_value(address_converted_by(a), address_converted_by(b), depth + 1);
    if (!is_gimple_assign(a) || !is_gimple_assign(b) ||
        gimple_assign_rhs_code(a) != gimple_assign_rhs_code(b))
        return false;
    for (unsigned i = 1; i < gimple_num_ops(a); i++)
        if (!same_value(gimple_op(a, i), gimple_op(b, i), depth + 1))
            return false;
    return true;
}

/* Without an optimizer, p[i] += x works out its address twice. */
bool same_value(tree a, tree b, unsigned depth)
{
    if (a == b)
        return true;
    if (!a || !b || TREE_CODE(a) != TREE_CODE(b) || depth > deepest)
        return false;
    if (is_name(a))
        return same_definition(SSA_NAME_DEF_STMT(a), SSA_NAME_DEF_STMT(b), depth);
    if (!EXPR_P(a))
        return operand_equal_p(a, b, 0);
    for (int i = 0; i < TREE_OPERAND_LENGTH(a); i++)
        if (!same_value(TREE_OPERAND(a, i), TREE_OPERAND(b, i), depth))
            return false;
    return true;
}

/* A check of an address's space comes with an access, and is no use of its own. */
bool checks_space(const gimple *statement)
{
    return runtime_name(statement) == "global_access";
}

bool only_passes_time(const gimple *call)
{
    std::string name = runtime_name(call);
    return name == "here" || name == "sleep" || checks_space(call) || address_converted_by(call) ||
           (gimple_call_flags(call) & ECF_CONST);
}

} // namespace

tree dataflow::parameter_of(tree function, unsigned index)
{
    cgraph_node *body = function ? body_of(function) : nullptr;
    tree parameter = body ? chain_index(index, DECL_ARGUMENTS(body->decl)) : NULL_TREE;
    if (!parameter || !is_gimple_reg(parameter))
        return parameter;
    return ssa_default_def(DECL_STRUCT_FUNCTION(body->decl), parameter);
}

tree dataflow::callee_of(const gimple *statement)
{
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    cgraph_node *body = callee ? body_of(callee) : nullptr;
    return body && is_device_callable(callee) && library_role_of(callee) == library_role::none
               ? body->decl
               : NULL_TREE;
}

tree dataflow::defined_by(const gimple *statement)
{
    if (is_a<const gphi *>(statement))
        return gimple_phi_result(statement);
    tree target = gimple_get_lhs(statement);
    return !target || is_name(target) ? target : local_of(target);
}

/* Those that have such a statement, themselves or in what they call. */
std::set<tree>
dataflow::functions_reaching(const std::function<bool(const gimple *)> &is_wanted) const
{
    std::multimap<tree, tree> called_from;
    std::vector<tree> pending;
    for (tree function : functions) {
        for (const gimple *statement : statements_of(function)) {
            if (is_wanted(statement))
                pending.push_back(function);
            else if (tree callee = callee_of(statement))
                called_from.emplace(callee, function);
        }
    }
    std::set<tree> reaching;
    while (!pending.empty()) {
        tree function = pending.back();
        pending.pop_back();
        if (!reaching.insert(function).second)
            continue;
        const auto [first, last] = called_from.equal_range(function);
        for (auto call = first; call != last; ++call)
            pending.push_back(call->second);
    }
    return reaching;
}

const slicer &dataflow::slicer_of(tree function)
{
    return slicers.try_emplace(function, function).first->second;
}

/* Of a checked access, or of a call of device code. */
site &dataflow::site_for(tree function, gimple *statement, call_sites &sites) const
{
    if (const memory_access *access = checked(statement))
        return *access->place;
    inside_function scope(function);
    site *&place = sites[statement];
    if (!place)
        place = new_site(statement);
    return *place;
}

/* Follows a value to the statements that do more with it than pass it on. */
class dataflow::walk
{
public:
    /* It does not go on to the callers of `home`. */
    walk(const dataflow &facts, reach distance, tree home = NULL_TREE)
        : flow(facts), how(distance), limit(home)
    {
    }

    std::vector<use> from(tree start)
    {
        follow(start);
        while (!pending.empty()) {
            tree value = pending.back();
            pending.pop_back();
            for (gimple *user : flow.users_of(value))
                if (!passes_on(user, value))
                    ends.push_back({user, value});
        }
        return ends;
    }

private:
    void follow(tree value)
    {
        if (value && !virtual_operand_p(value) && seen.insert(value).second)
            pending.push_back(value);
    }

    bool keeps_enough(tree_code code) const
    {
        if (how == reach::influence || CONVERT_EXPR_CODE_P(code))
            return true;
        if (how == reach::arithmetic)
            return TREE_CODE_CLASS(code) != tcc_comparison;
        return how == reach::masked_bits &&
               (code == BIT_AND_EXPR || code == BIT_IOR_EXPR || code == LSHIFT_EXPR ||
                code == RSHIFT_EXPR || code == BIT_INSERT_EXPR);
    }

    void follow_across(gimple *statement, tree value)
    {
        if (is_gimple_call(statement)) {
            for (unsigned i = 0; i < gimple_call_num_args(statement); i++)
                if (holds(gimple_call_arg(statement, i), value))
                    follow(parameter_of(gimple_call_fndecl(statement), i));
            if (how == reach::influence)
                follow(defined_by(statement));
        } else if (gimple_code(statement) == GIMPLE_RETURN) {
            auto calls = flow.callers.find(flow.function_of.at(statement));
            if (calls != flow.callers.end() && calls->first != limit)
                for (gimple *call : calls->second)
                    follow(defined_by(call));
        } else if (is_ctrl_stmt(statement) && how == reach::influence) {
            basic_block join = flow.post_dominator.at(gimple_bb(statement));
            if (join && join->index != EXIT_BLOCK)
                for (gphi_iterator at = gsi_start_phis(join); !gsi_end_p(at); gsi_next(&at))
                    follow(gimple_phi_result(at.phi()));
        }
    }

    bool passes_on(gimple *statement, tree value)
    {
        if (checks_space(statement))
            return true;
        if (address_converted_by(statement) &&
            (how == reach::arithmetic || how == reach::influence)) {
            follow(defined_by(statement));
            return true;
        }
        if (is_gimple_assign(statement)) {
            bool passes = gimple_assign_single_p(statement)
                              ? holds(gimple_assign_rhs1(statement), value)
                              : keeps_enough(gimple_assign_rhs_code(statement));
            if (!passes || !defined_by(statement))
                return false;
        } else if (!is_a<gphi *>(statement)) {
            if (how != reach::same_bits)
                follow_across(statement, value);
            return false;
        }
        tree target = defined_by(statement);
        follow(target);
        return is_name(target) || !TREE_ADDRESSABLE(target); /* else a pointer may read it */
    }

    const dataflow &flow;
    const reach how;
    const tree limit;
    std::set<tree> seen;
    std::vector<tree> pending;
    std::vector<use> ends;
};

void dataflow::add_function(const std::vector<gimple *> &statements,
                            const std::vector<memory_access> &found)
{
    functions.push_back(current_function_decl);
    for (const memory_access &access : found)
        accesses.emplace(access.statement, access);
    for (gimple *statement : statements) {
        if (is_bookkeeping(statement))
            continue;
        for (unsigned i = 0; i < gimple_num_ops(statement); i++) {
            tree operand = gimple_op(statement, i);
            if (tree local = operand ? local_of(operand) : NULL_TREE)
                (operand == gimple_get_lhs(statement) && i == 0 ? writers : readers)[local]
                    .push_back(statement);
        }
        if (is_gimple_call(statement) && gimple_call_fndecl(statement))
            callers[gimple_call_fndecl(statement)].push_back(statement);
        if (is_gimple_call(statement) || gimple_code(statement) == GIMPLE_RETURN ||
            checked(statement))
            function_of[statement] = current_function_decl;
        for (class loop *cycle = gimple_bb(statement)->loop_father; loop_outer(cycle);
             cycle = loop_outer(cycle))
            loop_statements[cycle].push_back(statement);
    }
    calculate_dominance_info(CDI_POST_DOMINATORS);
    basic_block block;
    FOR_EACH_BB_FN (block, cfun)
        post_dominator[block] = get_immediate_dominator(CDI_POST_DOMINATORS, block);
    free_dominance_info(CDI_POST_DOMINATORS);
}

std::vector<gimple *> dataflow::users_of(tree value) const
{
    if (!is_name(value)) {
        auto found = readers.find(value);
        return found == readers.end() ? std::vector<gimple *>() : found->second;
    }
    std::vector<gimple *> users;
    imm_use_iterator at;
    use_operand_p each;
    FOR_EACH_IMM_USE_FAST (each, at, value)
        if (!is_gimple_debug(USE_STMT(each)))
            users.push_back(USE_STMT(each));
    return users;
}

std::vector<dataflow::use> dataflow::final_uses(tree value, reach how) const
{
    return walk(*this, how).from(value);
}

const memory_access *dataflow::checked(const gimple *statement) const
{
    auto found = accesses.find(statement);
    return found == accesses.end() || found->second.local ? nullptr : &found->second;
}

bool dataflow::decides_loop_exit(tree value) const
{
    for (const use &end : final_uses(value, reach::influence)) {
        if (!is_a<gcond *>(end.statement) && !is_a<gswitch *>(end.statement))
            continue;
        basic_block block = gimple_bb(end.statement);
        class loop *cycle = block->loop_father;
        basic_block join = post_dominator.at(block);
        if (loop_outer(cycle) &&
            (is_left_from(cycle, block) || !join || !loop_contains(cycle, join)))
            return true;
    }
    return false;
}

bool dataflow::stores_value(const use &end) const
{
    const memory_access *store = checked(end.statement);
    return store && store->is_store && holds(gimple_assign_rhs1(end.statement), end.value);
}

/* Whether the value of this load or call becomes the expected value of a compare-and-swap. A
 * helper's may do so for only some of its callers, so those are flagged. */
bool dataflow::flag_seeds(gimple *source, std::set<gimple *> &seen, call_sites &sites) const
{
    if (!seen.insert(source).second)
        return false;
    tree home = function_of.at(source);
    bool is_returned = false;
    for (const use &end : walk(*this, reach::masked_bits, home).from(defined_by(source))) {
        is_returned |= is_a<greturn *>(end.statement) && function_of.at(end.statement) == home;
        if (calls_atomic(end.statement) &&
            gimple_call_arg(end.statement, EXPECTED_ARGUMENT) == end.value) {
            site_for(home, source, sites).fields.flags |= CUEMU_SITE_GUARDS_ATOMIC;
            return true;
        }
    }
    bool seeds = false;
    if (is_returned && callers.count(home))
        for (gimple *call : callers.at(home))
            seeds |= flag_seeds(call, seen, sites);
    return seeds;
}

/* Given that the loop changes no memory but its own locals. */
bool dataflow::is_invariant(tree value, const class loop *cycle, unsigned depth) const
{
    if (!value || CONSTANT_CLASS_P(value))
        return true;
    if (is_name(value)) {
        gimple *source = SSA_NAME_DEF_STMT(value);
        if (!gimple_bb(source) || !loop_contains(cycle, gimple_bb(source)))
            return true;
        /* In `v = *p; while (!v) v = *p;` the value comes round through a phi. */
        if (gphi *phi = dyn_cast<gphi *>(source)) {
            for (unsigned i = 0; i < gimple_phi_num_args(phi); i++)
                if (depth > deepest || !is_invariant(gimple_phi_arg_def(phi, i), cycle, depth + 4))
                    return false;
            return true;
        }
        if (tree converted = address_converted_by(source))
            return is_invariant(converted, cycle, depth);
        if (!is_gimple_assign(source) || depth > deepest)
            return false;
        for (unsigned i = 1; i < gimple_num_ops(source); i++)
            if (!is_invariant(gimple_op(source, i), cycle, depth + 1))
                return false;
        return true;
    }
    if (DECL_P(value)) {
        auto found = writers.find(value);
        return found == writers.end() ||
               std::none_of(found->second.begin(), found->second.end(), [&](gimple *writer) {
                   return loop_contains(cycle, gimple_bb(writer));
               });
    }
    for (int i = 0; EXPR_P(value) && i < TREE_OPERAND_LENGTH(value); i++)
        if (!is_invariant(TREE_OPERAND(value, i), cycle, depth))
            return false;
    return true;
}

/* A loop that has a way out of its own, such as a counter, is no spin. */
bool dataflow::is_plain_spin(const memory_access &load) const
{
    class loop *cycle = gimple_bb(load.statement)->loop_father;
    if (!loop_outer(cycle) || !is_invariant(load.reference(), cycle, 0))
        return false;
    for (gimple *statement : loop_statements.at(cycle)) {
        if (checked(statement) && checked(statement)->is_store)
            return false;
        if (is_gimple_call(statement) && !only_passes_time(statement))
            return false;
        if (gimple_code(statement) == GIMPLE_ASM ||
            (gimple_has_volatile_ops(statement) && checked(statement)))
            return false;
        if (is_ctrl_stmt(statement) && is_left_from(cycle, gimple_bb(statement)) &&
            !(is_invariant(gimple_op(statement, 0), cycle, 0) &&
              (!is_a<const gcond *>(statement) || is_invariant(gimple_op(statement, 1), cycle, 0))))
            return false;
    }
    return decides_loop_exit(defined_by(load.statement));
}

bool dataflow::is_update(const memory_access &store) const
{
    std::set<tree> seen;
    std::vector<tree> pending = {gimple_assign_rhs1(store.statement)};
    while (!pending.empty() && seen.size() < 8 * deepest) {
        tree value = get_base_address(pending.back());
        pending.pop_back();
        if (!value || !seen.insert(value).second)
            continue;
        std::vector<gimple *> sources;
        if (is_name(value))
            sources = {SSA_NAME_DEF_STMT(value)};
        else if (writers.count(value))
            sources = writers.at(value);
        for (gimple *source : sources) {
            if (const memory_access *load = checked(source)) {
                if (same_value(load->reference(), store.reference(), 0))
                    return true;
            } else if (gphi *phi = dyn_cast<gphi *>(source)) {
                for (unsigned i = 0; i < gimple_phi_num_args(phi); i++)
                    pending.push_back(gimple_phi_arg_def(phi, i));
            } else {
                for (unsigned i = 1; i < gimple_num_ops(source); i++)
                    if (gimple_op(source, i))
                        pending.push_back(gimple_op(source, i));
            }
        }
    }
    return false;
}

bool dataflow::find_copies(tree value, const memory_access &load, std::vector<site *> &stores) const
{
    if (!is_name(value) && (!VAR_P(value) || TREE_ADDRESSABLE(value) || !writers.count(value) ||
                            writers.at(value).size() != 1))
        return false;
    for (gimple *user : users_of(value)) {
        if (!gimple_assign_single_p(user) || gimple_assign_rhs1(user) != value)
            return false;
        const memory_access *store = checked(user);
        if (!store && !find_copies(gimple_assign_lhs(user), load, stores))
            return false;
        if (store && store->place->fields.size != load.place->fields.size)
            return false;
        if (store)
            stores.push_back(store->place);
    }
    return true;
}

bool dataflow::is_via_argument(const memory_access &load) const
{
    tree function = function_of.at(load.statement);
    if (!is_kernel(function))
        return false;
    const storage source = function_storage::of(function)->named_by(load.reference());
    return is_name(source.root) && !source.is_indirect && parameter_index(source.root) >= 0;
}

void dataflow::flag_load(const memory_access &load, call_sites &sites) const
{
    cuemu_site &fields = load.place->fields;
    tree target = gimple_assign_lhs(load.statement);
    tree value = defined_by(load.statement);
    bool is_volatile = fields.flags & CUEMU_SITE_VOLATILE;
    if (is_via_argument(load))
        fields.flags |= CUEMU_SITE_VIA_ARGUMENT;
    std::set<gimple *> seen;
    if (fields.size <= sizeof(cuemu_wide) && flag_seeds(load.statement, seen, sites))
        fields.flags |= CUEMU_SITE_CAS_SEED;
    else if (!is_volatile && is_plain_spin(load))
        fields.flags |= CUEMU_SITE_PLAIN_SPIN;

    std::vector<site *> stores;
    if (!is_volatile && find_copies(target, load, stores) && !stores.empty()) {
        fields.flags |= CUEMU_SITE_COPY;
        for (site *store : stores)
            store->source = load.place;
    } else if ((fields.flags & CUEMU_SITE_AGGREGATE) && target == value) {
        fields.used_bytes = bytes_used_after(load.statement, 0);
    }
}

uint32_t dataflow::flags_of_atomic(const gimple *atomic) const
{
    tree result = defined_by(atomic);
    const std::vector<use> ends = final_uses(result, reach::influence);
    if (ends.empty())
        return CUEMU_SITE_RESULT_UNUSED;
    const auto is_address = [&](const use &end) {
        return checked(end.statement) && !stores_value(end);
    };
    if (std::all_of(ends.begin(), ends.end(), is_address))
        return CUEMU_SITE_RESULT_INDEXES;
    return decides_loop_exit(result) ? CUEMU_SITE_POLL : 0;
}

void dataflow::set_flags(call_sites &sites)
{
    /* In the order of the source, since it decides that of the new sites. */
    for (tree function : functions) {
        for (const gimple *statement : statements_of(function)) {
            const memory_access *access = checked(statement);
            if (access && !access->is_store)
                flag_load(*access, sites);
            else if (access && is_update(*access))
                access->place->fields.flags |= CUEMU_SITE_UPDATE;
        }
    }
    for (auto [statement, place] : sites) {
        if (calls_atomic(statement))
            place->fields.flags |= flags_of_form(statement) | flags_of_atomic(statement);
    }
    flag_polls(sites);
    flag_atomic_idioms(sites);
}
