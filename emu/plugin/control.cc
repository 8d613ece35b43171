#include "control.h"

#include "access.h"
#include "emit.h"

namespace
{

/* Leaves room for a line's tick in front of each statement. */
const unsigned order_step = 2;
const unsigned access_weight = 4;

bool does_work(const gimple *statement)
{
    enum gimple_code code = gimple_code(statement);
    return code != GIMPLE_LABEL && code != GIMPLE_NOP && code != GIMPLE_PREDICT &&
           !is_bookkeeping(statement);
}

unsigned weight_of(const gimple *statement)
{
    if (!does_work(statement))
        return 0;
    bool is_access =
        gimple_assign_single_p(statement) &&
        (needs_check(gimple_assign_lhs(statement)) || needs_check(gimple_assign_rhs1(statement)));
    return is_access ? access_weight : 1;
}

bool is_known(location_t location)
{
    return LOCATION_LOCUS(location) > BUILTINS_LOCATION;
}

gimple *last_of(basic_block block)
{
    return gsi_stmt(gsi_last_nondebug_bb(block));
}

/* The loop's test, which is at its top or its bottom; else the jump back. */
location_t loop_location(edge back)
{
    for (basic_block block : {back->dest, back->src}) {
        gimple *last = last_of(block);
        if (last && is_a<gcond *>(last) && is_known(gimple_location(last)) &&
            loop_exits_from_bb_p(back->dest->loop_father, block))
            return gimple_location(last);
    }
    if (is_known(back->goto_locus))
        return back->goto_locus;
    for (basic_block block : {back->src, back->dest})
        for (gimple_stmt_iterator at = gsi_last_bb(block); !gsi_end_p(at); gsi_prev(&at))
            if (is_known(gimple_location(gsi_stmt(at))))
                return gimple_location(gsi_stmt(at));
    return UNKNOWN_LOCATION;
}

/* A topological order of the blocks that finishes each loop before it leaves it, and otherwise
 * follows the source, or for the mirror order goes against it. */
class numbering
{
public:
    explicit numbering(bool mirrored) : is_mirrored(mirrored) {}
    control_plan run();

private:
    unsigned number_loop(class loop *current);
    unsigned number_block(basic_block block);
    basic_block take_ready(class loop *current);
    void close_cycles(basic_block header, unsigned weight);

    bool is_mirrored;
    control_plan plan = {};
    std::map<basic_block, unsigned> position, waiting_for;
    std::map<unsigned, basic_block> ready;
    unsigned next_order = order_step;
};

unsigned numbering::number_block(basic_block block)
{
    unsigned weight = 0;
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
        gimple *statement = gsi_stmt(at);
        if (is_gimple_debug(statement))
            continue;
        gimple_set_uid(statement, next_order);
        next_order += order_step;
        plan.statements.push_back(statement);
        weight += weight_of(statement);
    }
    for (edge out : block->succs)
        if (!(out->flags & EDGE_DFS_BACK) && out->dest->index != EXIT_BLOCK &&
            --waiting_for[out->dest] == 0)
            ready[position[out->dest]] = out->dest;
    plan.total_weight += weight;
    return weight;
}

basic_block numbering::take_ready(class loop *current)
{
    for (auto [key, block] : ready) {
        if (flow_bb_inside_loop_p(current, block)) {
            ready.erase(key);
            return block;
        }
    }
    return nullptr;
}

void numbering::close_cycles(basic_block header, unsigned weight)
{
    for (edge in : header->preds)
        if (in->flags & EDGE_DFS_BACK)
            plan.back_edges.push_back({in, next_order, weight + 1, loop_location(in)});
    next_order += order_step;
}

/* Returns the weight of the blocks that are in no inner loop. */
unsigned numbering::number_loop(class loop *current)
{
    bool is_whole_function = !loop_outer(current);
    unsigned weight = is_whole_function ? 0 : number_block(current->header);
    std::vector<basic_block> tangled; /* cycles with several entries, which are no loops to GCC */
    while (basic_block block = take_ready(current)) {
        if (block->loop_father != current) {
            close_cycles(block, number_loop(block->loop_father));
            continue;
        }
        weight += number_block(block);
        if (std::any_of(block->preds->begin(), block->preds->end(),
                        [](edge in) { return in->flags & EDGE_DFS_BACK; }))
            tangled.push_back(block);
    }
    for (basic_block block : tangled)
        close_cycles(block, weight);
    return weight;
}

control_plan numbering::run()
{
    mark_dfs_back_edges();
    basic_block block;
    FOR_EACH_BB_FN (block, cfun) {
        position.emplace(block, is_mirrored ? UINT_MAX - position.size() : position.size());
        for (edge in : block->preds)
            waiting_for[block] += !(in->flags & EDGE_DFS_BACK);
    }
    basic_block first = single_succ(ENTRY_BLOCK_PTR_FOR_FN(cfun));
    ready[position[first]] = first;
    plan.entry_weight = number_loop(current_loops->tree_root) + 1;
    return plan;
}

tree take_fuel(sequence &code, unsigned weight)
{
    tree fuel = running_field(ptrdiff_type_node, offsetof(cuemu_running, fuel));
    tree left = code.binary(MINUS_EXPR, code.load(fuel), build_int_cst(ptrdiff_type_node, weight));
    code.store(fuel, left);
    return left;
}

void insert_loop_check(gimple *before, const back_edge &back, const site *place)
{
    sequence head(back.location), empty(back.location);
    tree left = take_fuel(head, back.weight);
    empty.call(RUNTIME(cuemu_rt_loop), {address_of(place)});
    diamond(before, head, {LT_EXPR, left, build_zero_cst(ptrdiff_type_node)}, empty);
}

void insert_line_call(gimple *before, location_t location, const site *place)
{
    sequence head(location), tick(location);
    tree stepping = head.load(running_field(uint32_type_node, offsetof(cuemu_running, stepping)));
    tick.call(RUNTIME(cuemu_rt_line), {address_of(place)});
    diamond(before, head, {NE_EXPR, stepping, build_zero_cst(uint32_type_node)}, tick);
}

void insert_tick(gimple *before, location_t location, unsigned order, bool is_entry)
{
    site *place = new_site(location, order);
    place->fields.order--;
    place->fields.mirror_order--;
    place->fields.flags |= CUEMU_SITE_LINE | (is_entry ? CUEMU_SITE_ENTRY : 0);
    insert_line_call(before, location, place);
}

struct tick {
    gimple *before; /* or null, and then it is on the edge */
    edge on;
    location_t location;
    unsigned order;
};

bool same_line(location_t a, location_t b)
{
    if (!is_known(a) || !is_known(b))
        return false;
    expanded_location first = expand_location(a), second = expand_location(b);
    return first.line == second.line && first.file == second.file;
}

bool starts_line(const gimple *statement)
{
    return gimple_code(statement) != GIMPLE_LABEL && !is_bookkeeping(statement) &&
           is_known(gimple_location(statement));
}

gimple *first_with_line(basic_block block)
{
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        if (!is_gimple_debug(gsi_stmt(at)) && starts_line(gsi_stmt(at)))
            return gsi_stmt(at);
    return nullptr;
}

location_t line_at_end(basic_block block)
{
    for (; block->index != ENTRY_BLOCK; block = single_pred(block)) {
        for (gimple_stmt_iterator at = gsi_last_bb(block); !gsi_end_p(at); gsi_prev(&at))
            if (!is_gimple_debug(gsi_stmt(at)) && starts_line(gsi_stmt(at)))
                return gimple_location(gsi_stmt(at));
        if (!single_pred_p(block))
            break;
    }
    return UNKNOWN_LOCATION;
}

bool is_on_one_line(const back_edge &back)
{
    class loop *cycle = back.place->dest->loop_father;
    basic_block block;
    FOR_EACH_BB_FN (block, cfun)
        if (flow_bb_inside_loop_p(cycle, block))
            for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
                if (starts_line(gsi_stmt(at)) &&
                    !same_line(gimple_location(gsi_stmt(at)), back.location))
                    return false;
    return is_known(back.location);
}

/* A line ticks when control comes to it from another line. */
void plan_block_ticks(basic_block block, std::vector<tick> &ticks)
{
    gimple *first = first_with_line(block);
    if (!first)
        return;
    location_t line = gimple_location(first);
    std::vector<edge> arrivals;
    for (edge in : block->preds)
        if (!same_line(line_at_end(in->src), line))
            arrivals.push_back(in);
    if (arrivals.size() == EDGE_COUNT(block->preds))
        ticks.push_back({first, nullptr, line, gimple_uid(first)});
    else
        for (edge in : arrivals)
            ticks.push_back({nullptr, in, line, gimple_uid(first)});

    for (gimple_stmt_iterator at = gsi_for_stmt(first); !gsi_end_p(at); gsi_next(&at)) {
        gimple *statement = gsi_stmt(at);
        if (is_gimple_debug(statement) || !starts_line(statement) ||
            same_line(gimple_location(statement), line))
            continue;
        line = gimple_location(statement);
        ticks.push_back({statement, nullptr, line, gimple_uid(statement)});
    }
}

/* A debugger stops at `break;` and at the closing brace, though neither has a statement. */
void mark_lines_without_code()
{
    basic_block block;
    FOR_EACH_BB_FN (block, cfun) {
        gimple *last = last_of(block);
        if (last && gimple_code(last) == GIMPLE_RETURN && is_known(cfun->function_end_locus)) {
            gimple_set_location(last, cfun->function_end_locus);
            gimple_set_block(last, DECL_INITIAL(current_function_decl));
        } else if (single_succ_p(block) && !(last && stmt_ends_bb_p(last))) {
            location_t jump = single_succ_edge(block)->goto_locus;
            location_t before = line_at_end(block);
            if (!is_known(jump) || LOCATION_LINE(jump) <= LOCATION_LINE(before))
                continue;
            sequence mark(jump);
            mark.add(gimple_build_nop());
            mark.append_to(block);
        }
    }
}

std::vector<tick> plan_ticks(const control_plan &plan)
{
    std::vector<tick> ticks;
    basic_block block;
    FOR_EACH_BB_FN (block, cfun)
        plan_block_ticks(block, ticks);
    for (const back_edge &back : plan.back_edges)
        if (is_on_one_line(back))
            ticks.push_back({nullptr, back.place, back.location, back.order});
    return ticks;
}

} // namespace

control_plan number_statements()
{
    mark_lines_without_code();
    control_plan mirror = numbering(true).run();
    std::vector<unsigned> mirror_orders;
    for (const gimple *statement : mirror.statements)
        mirror_orders.push_back(gimple_uid(statement));
    control_plan plan = numbering(false).run();

    for (size_t i = 0; i < mirror_orders.size(); i++)
        note_mirror_order(gimple_uid(mirror.statements[i]), mirror_orders[i]);
    std::map<edge, unsigned> cycles;
    for (const back_edge &back : mirror.back_edges)
        cycles[back.place] = back.order;
    for (const back_edge &back : plan.back_edges)
        note_mirror_order(back.order, cycles[back.place]);
    return plan;
}

void insert_fuel_and_ticks(const control_plan &plan, bool with_ticks)
{
    std::vector<tick> ticks = with_ticks ? plan_ticks(plan) : std::vector<tick>();
    std::map<edge, gimple *> anchors;
    auto anchor = [&](edge place) {
        gimple *&found = anchors[place];
        return found ? found : found = anchor_on_edge(place);
    };
    sequence entry(DECL_SOURCE_LOCATION(current_function_decl));
    take_fuel(entry, plan.entry_weight);
    entry.insert_before(anchor(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun))));

    std::map<unsigned, const site *> loop_sites;
    for (const back_edge &back : plan.back_edges) {
        const site *&place = loop_sites[back.order];
        if (!place)
            place = new_site(back.location, back.order);
        insert_loop_check(anchor(back.place), back, place);
    }
    auto first = std::min_element(ticks.begin(), ticks.end(),
                                  [](const tick &a, const tick &b) { return a.order < b.order; });
    for (const tick &line : ticks)
        insert_tick(line.before ? line.before : anchor(line.on), line.location, line.order,
                    &line == &*first);
    /* A debugger counts iterations, to match one thread's visit to a line with another's. */
    if (with_ticks)
        for (const back_edge &back : plan.back_edges)
            insert_line_call(anchor(back.place), back.location, loop_sites[back.order]);
    for (auto [place, statement] : anchors)
        remove_statement(statement);
}
