#include "bit_casts.h"

#include "emit.h"

namespace
{

bool is_bit_cast(const gimple *statement)
{
    static const std::set<std::string> casts = {"cuemu_ptx_bits_of_f32", "cuemu_ptx_bits_of_f64",
                                                "cuemu_ptx_f32_of_bits", "cuemu_ptx_f64_of_bits"};
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    return callee && DECL_NAME(callee) && gimple_call_lhs(statement) &&
           casts.count(IDENTIFIER_POINTER(DECL_NAME(callee)));
}

} // namespace

void expand_bit_casts()
{
    for (gimple *call : all_statements()) {
        if (!is_bit_cast(call))
            continue;
        tree target = gimple_call_lhs(call);
        gimple_call_set_lhs(call, NULL_TREE);
        sequence code(call);
        code.store(target, code.unary(VIEW_CONVERT_EXPR, TYPE_MAIN_VARIANT(TREE_TYPE(target)),
                                      gimple_call_arg(call, 0)));
        code.insert_before(call);
        remove_statement(call);
    }
}
