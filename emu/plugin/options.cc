#include "options.h"

#include "emit.h"

#include <opts.h>

#define FORCE(option, value)                                                                       \
    (global_options.x_##option = (value),                                                          \
     global_options_set.x_##option = decltype(global_options_set.x_##option)(1))

namespace
{

struct {
    tree node;
    int level;
    int for_size;
    int no_inline;
    bool fusing;
} asked;

void give_gpu_semantics()
{
    FORCE(flag_wrapv, 1);
    FORCE(flag_wrapv_pointer, 1);
    FORCE(flag_trapv, 0);
    FORCE(flag_non_call_exceptions, 0);
    FORCE(flag_strict_aliasing, 0);
    FORCE(flag_errno_math, 0);
    asked.fusing = !OPTION_SET_P(flag_fp_contract_mode) || flag_fp_contract_mode != FP_CONTRACT_OFF;
    FORCE(flag_fp_contract_mode, FP_CONTRACT_OFF);
    FORCE(flag_finite_math_only, 0);
    FORCE(flag_unsafe_math_optimizations, 0);
    FORCE(flag_associative_math, 0);
    FORCE(flag_reciprocal_math, 0);
    FORCE(flag_signed_zeros, 1);
    FORCE(flag_threadsafe_statics, 0);
    FORCE(flag_extern_tls_init, 0);
}

/* A bug has to do the same at every level, and not whatever an optimizer makes of it. */
void keep_bugs_as_written()
{
    FORCE(flag_finite_loops, 0);
    FORCE(flag_aggressive_loop_optimizations, 0);
    FORCE(flag_delete_null_pointer_checks, 0);
    FORCE(flag_isolate_erroneous_paths_dereference, 0);
    FORCE(flag_optimize_sibling_calls, 0);
    FORCE(flag_devirtualize, 0);
    FORCE(flag_devirtualize_speculatively, 0);
    FORCE(flag_fold_simple_inlines, 1);
    FORCE(flag_stack_reuse, SR_NONE);
    FORCE(flag_partial_inlining, 0);
    FORCE(flag_tree_tail_merge, 0);
    FORCE(flag_ipa_icf_functions, 0);
    FORCE(flag_ipa_icf_variables, 0);
#if BUILDING_GCC_MAJOR >= 13
    FORCE(flag_unreachable_traps, 0);
#endif
    /* It would become puts or putchar. */
    disable_builtin_function("printf");
}

} // namespace

void set_device_options()
{
    give_gpu_semantics();
    keep_bugs_as_written();
    FORCE(flag_omit_frame_pointer, 0);
    FORCE(flag_stack_clash_protection, 1);
    FORCE(flag_stack_protect, 0);
    /* What a stack held before depends on the number of workers. */
    FORCE(flag_auto_var_init, AUTO_INIT_ZERO);
    FORCE(flag_semantic_interposition, 0);
    FORCE(flag_plt, 0);
    FORCE(flag_var_tracking_assignments, 0);
    FORCE(debug_nonbind_markers_p, 0);
}

void hold_optimization()
{
    asked = {keep(optimization_default_node), optimize, optimize_size, flag_no_inline,
             asked.fusing};
    optimize = optimize_size = 0;
    flag_no_inline = 1;
    /* This alone keeps the front end from folding 1 / x and x / x, which hides a zero divisor. */
    flag_non_call_exceptions = 1;
    optimization_default_node = optimization_current_node =
        build_optimization_node(&global_options, &global_options_set);
}

void release_optimization()
{
    optimize = asked.level;
    optimize_size = asked.for_size;
    flag_no_inline = asked.no_inline;
    flag_non_call_exceptions = 0;
    optimization_default_node = optimization_current_node = asked.node;
}

bool is_fusing()
{
    return asked.fusing;
}

bool is_optimizing()
{
    return asked.level > 0;
}
