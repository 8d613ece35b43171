#include "windows.h"

#include "emit.h"

namespace
{

/* Each takes three registers. */
const size_t most_held_windows = 3;

/* A copy of a window, in registers, for one load in a loop. Its limit is a multiple of the load's
 * size, or 0 after any call. */
struct held_window {
    tree base, limit, host;
};

using held_windows = std::vector<held_window>;

tree window_of(sequence &code, tree address)
{
    const unsigned size_bits = exact_log2(sizeof(cuemu_window));
    static_assert((sizeof(cuemu_window) & (sizeof(cuemu_window) - 1)) == 0, "indexed by a shift");
    tree shifted = code.binary(RSHIFT_EXPR, address, word(CUEMU_WINDOW_SHIFT - size_bits));
    tree offset = code.binary(BIT_AND_EXPR, shifted, word((CUEMU_WINDOW_COUNT - 1) << size_bits));
    tree windows = code.load(running_field(ptr_type_node, offsetof(cuemu_running, windows)));
    return code.binary(POINTER_PLUS_EXPR, windows, code.convert(sizetype, offset));
}

void release(sequence &code, const held_windows &all)
{
    for (const held_window &held : all)
        for (tree variable : {held.base, held.limit, held.host})
            code.store(variable, build_zero_cst(TREE_TYPE(variable)));
}

/* The alignment test is a branch of its own, which is cheaper than joining two conditions. */
void also_test_alignment(diamond &branch, const check &each, tree address)
{
    const cuemu_site &fields = each.place->fields;
    unsigned alignment = MAX(fields.size, fields.alignment);
    unsigned remainder = fields.alignment > fields.size ? fields.align_offset : 0;
    if (alignment == 1 || (each.place->is_always_aligned && fields.alignment == alignment))
        return;
    sequence second(each.call);
    tree low_bits = second.binary(BIT_AND_EXPR, address, word(alignment - 1));
    branch.also_take_if(second, {NE_EXPR, low_bits, word(remainder)});
}

void replace_check(gcall *call, const diamond &branch, tree if_taken, tree if_not)
{
    tree result = gimple_call_lhs(call);
    if (result)
        replace_uses_by(result, branch.merge(if_taken, if_not));
    remove_statement(call);
    if (result)
        release_ssa_name(result);
}

tree call_again(sequence &code, const gcall *call)
{
    return code.call(gimple_call_fndecl(call),
                     {gimple_call_arg(call, 0), gimple_call_arg(call, 1)});
}

/* `held`, if it is not null, is filled, and is one of `all`. */
void insert_window_test(const check &each, const held_window *held, const held_windows &all)
{
    const cuemu_site &fields = each.place->fields;
    size_t limit_field = fields.flags & CUEMU_SITE_STORE ? offsetof(cuemu_window, store_limit)
                                                         : offsetof(cuemu_window, load_limit);
    sequence head(each.call), hit(each.call), miss(each.call);
    tree address = head.convert(size_type_node, gimple_call_arg(each.call, 0));
    tree window = window_of(head, address);
    tree base = head.load(memory_at(size_type_node, window, offsetof(cuemu_window, base)));
    tree offset = head.binary(MINUS_EXPR, address, base);
    tree last = fields.size > 1 ? head.binary(BIT_IOR_EXPR, offset, word(fields.size - 1)) : offset;
    tree limit = head.load(memory_at(size_type_node, window, limit_field));
    tree host = hit.load(memory_at(ptr_type_node, window, offsetof(cuemu_window, host)));
    tree direct = hit.binary(POINTER_PLUS_EXPR, host, hit.convert(sizetype, offset));
    if (held) {
        hit.store(held->base, base);
        hit.store(held->limit, hit.binary(BIT_AND_EXPR, limit, word(-(uint64_t)fields.size)));
        hit.store(held->host, host);
    }
    tree checked = call_again(miss, each.call);
    release(miss, all);
    diamond branch(each.call, head, {GE_EXPR, last, limit}, miss, &hit,
                   profile_probability::unlikely());
    also_test_alignment(branch, each, address);
    replace_check(each.call, branch, checked, direct);
}

void insert_held_test(const check &each, const held_window &held, const held_windows &all)
{
    sequence head(each.call), hit(each.call), miss(each.call);
    tree address = head.convert(size_type_node, gimple_call_arg(each.call, 0));
    tree offset = head.binary(MINUS_EXPR, address, head.load(held.base));
    tree limit = head.load(held.limit);
    tree direct = hit.binary(POINTER_PLUS_EXPR, hit.load(held.host), hit.convert(sizetype, offset));
    tree checked = call_again(miss, each.call);
    check inner = {as_a<gcall *>(SSA_NAME_DEF_STMT(checked)), each.place};
    diamond branch(each.call, head, {GE_EXPR, offset, limit}, miss, &hit,
                   profile_probability::unlikely());
    also_test_alignment(branch, each, address);
    replace_check(each.call, branch, checked, direct);
    insert_window_test(inner, &held, all);
}

/* An object whose window is open with no record and no stores is one of the launch's inputs. So it
 * is not in shared memory and has not been written, which is all that this call would look for. */
void skip_for_inputs(gcall *global_access)
{
    sequence head(global_access), miss(global_access);
    tree address = gimple_call_arg(global_access, 1);
    tree window = window_of(head, address);
    auto field = [&](size_t offset) {
        return head.load(memory_at(size_type_node, window, offset));
    };
    tree offset = head.binary(MINUS_EXPR, address, field(offsetof(cuemu_window, base)));
    tree pages = field(offsetof(cuemu_window, pages));
    tree is_other = head.binary(BIT_IOR_EXPR, pages, field(offsetof(cuemu_window, store_limit)));
    tree load_limit = field(offsetof(cuemu_window, load_limit));
    tree limit = head.select(head.compare(NE_EXPR, is_other, word(0)), word(0), load_limit);
    miss.call(gimple_call_fndecl(global_access),
              {gimple_call_arg(global_access, 0), address, gimple_call_arg(global_access, 2),
               gimple_call_arg(global_access, 3), gimple_call_arg(global_access, 4)});
    diamond(global_access, head, {GE_EXPR, offset, limit}, miss, nullptr,
            profile_probability::unlikely());
    remove_statement(global_access);
}

bool can_be_inline(const check &each)
{
    return each.place && ISDIGIT(runtime_name(each.call).back()) &&
           each.place->fields.align_offset % each.place->fields.size == 0;
}

bool is_rare_call(const gimple *call)
{
    static const std::set<std::string> names = {"loop",        "not_finite",     "global_access",
                                                "row_overrun", "member_overrun", "unset_local"};
    return names.count(runtime_name(call));
}

struct loop_calls {
    std::vector<check> loads;
    std::vector<gimple *> rare;
    bool has_others;
};

/* For each innermost loop, in the order of their numbers. */
std::map<int, loop_calls> find_loop_calls(const std::vector<check> &checks)
{
    std::map<const gimple *, check> loads;
    for (const check &each : checks)
        if (can_be_inline(each) && !(each.place->fields.flags & CUEMU_SITE_STORE))
            loads[each.call] = each;
    std::map<int, loop_calls> found;
    for (gimple *statement : all_statements()) {
        const class loop *around = gimple_bb(statement)->loop_father;
        bool may_call = is_gimple_call(statement) && !gimple_call_internal_p(statement) &&
                        !(gimple_call_flags(statement) & ECF_CONST);
        if (!may_call || !loop_outer(around) || around->inner)
            continue;
        loop_calls &calls = found[around->num];
        if (loads.count(statement))
            calls.loads.push_back(loads[statement]);
        else if (is_rare_call(statement))
            calls.rare.push_back(statement);
        else
            calls.has_others = true;
    }
    return found;
}

void hold_windows(const class loop *around, const loop_calls &calls)
{
    held_windows all;
    for (size_t i = 0; i < calls.loads.size(); i++)
        all.push_back({create_tmp_reg(size_type_node), create_tmp_reg(size_type_node),
                       create_tmp_reg(ptr_type_node)});
    std::vector<edge> entries;
    for (edge in : around->header->preds)
        if (!flow_bb_inside_loop_p(around, in->src))
            entries.push_back(in);
    for (edge in : entries) {
        sequence start(calls.loads[0].call);
        release(start, all);
        start.append_to(split_edge(in));
    }
    for (gimple *call : calls.rare) {
        sequence after(call);
        release(after, all);
        after.insert_after(call);
    }
    for (size_t i = calls.loads.size(); i-- > 0;)
        insert_held_test(calls.loads[i], all[i], all);
}

/* A loop that only loads leaves its windows as they are, so it need not look them up each time.
 * Returns the calls that are gone. */
std::set<const gcall *> hold_windows_in_loops(const std::vector<check> &checks)
{
    std::set<const gcall *> done;
    if (cfun->calls_setjmp || cfun->has_nonlocal_label)
        return done;
    loop_optimizer_init(AVOID_CFG_MODIFICATIONS);
    free_dominance_info(CDI_DOMINATORS);
    for (const auto &[number, calls] : find_loop_calls(checks)) {
        const class loop *around = get_loop(cfun, number);
        if (calls.has_others || calls.loads.empty() || calls.loads.size() > most_held_windows ||
            bb_has_abnormal_pred(around->header) || bb_has_eh_pred(around->header))
            continue;
        for (const check &each : calls.loads)
            done.insert(each.call);
        hold_windows(around, calls);
    }
    loop_optimizer_finalize();
    return done;
}

} // namespace

std::vector<check> find_checks()
{
    std::vector<check> checks;
    for (gimple *statement : all_statements()) {
        std::string name = runtime_name(statement);
        if (!startswith(name.c_str(), "load") && !startswith(name.c_str(), "store"))
            continue;
        /* An optimizer may have merged two checks into one that takes either site. */
        const site *place = site_at(gimple_call_arg(statement, 1));
        checks.push_back({as_a<gcall *>(statement),
                          place && !(place->fields.flags & CUEMU_SITES_SPECIAL) ? place : nullptr});
    }
    return checks;
}

unsigned insert_window_tests()
{
    std::vector<check> checks = find_checks();
    if (checks.empty())
        return 0;
    free_dominance_info(CDI_DOMINATORS);
    for (gimple *statement : all_statements())
        if (runtime_name(statement) == "global_access")
            skip_for_inputs(as_a<gcall *>(statement));
    std::set<const gcall *> done = hold_windows_in_loops(checks);
    free_dominance_info(CDI_DOMINATORS);
    for (auto each = checks.rbegin(); each != checks.rend(); ++each)
        if (!done.count(each->call) && can_be_inline(*each))
            insert_window_test(*each, nullptr, {});
    mark_virtual_operands_for_renaming(cfun);
    return TODO_update_ssa;
}
