/* gcc.h - GCC's internal headers, in the one order in which they compile.
 *
 * The plugin is loaded by both the C and the C++ compiler, so it may use a macro of the C++ front
 * end but must not link against any of its functions.
 */
#ifndef CUEMU_PLUGIN_GCC_H
#define CUEMU_PLUGIN_GCC_H

/* GCC's system.h poisons names that the standard headers use. */
#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

// clang-format off
#include <gcc-plugin.h>
#include <tree.h>
#include <cp/cp-tree.h>
#include <stringpool.h>
#include <attribs.h>
#include <bversion.h>
#include <basic-block.h>
#include <cfganal.h>
#include <cfghooks.h>
#include <cfgloop.h>
#include <context.h>
#include <diagnostic-core.h>
#include <fold-const.h>
#include <gimple.h>
#include <gimple-iterator.h>
#include <gimple-fold.h>
#include <gimplify.h>
#include <gimplify-me.h>
#include <ssa.h>
#include <cgraph.h>
#include <langhooks.h>
#include <stor-layout.h>
#include <tree-cfg.h>
#include <tree-cfgcleanup.h>
#include <tree-dfa.h>
#include <tree-eh.h>
#include <tree-into-ssa.h>
#include <tree-pass.h>
#include <tree-ssa.h>
#include <varasm.h>
// clang-format on

#include <cuemu/abi.h>

/* From GCC 15 the C++ front end's header turns this into a call of a function that cc1 lacks. */
#undef seen_error

/* Gives a call a copy of its callee, and keeps the original. ipa-inline.h declares the function,
 * but needs headers that GCC does not install. */
#if BUILDING_GCC_MAJOR >= 16
void clone_inlined_nodes(cgraph_edge *, bool, bool, bool, int *);
inline void clone_for_inlining(cgraph_edge *call)
{
    clone_inlined_nodes(call, true, true, false, nullptr);
}
#else
void clone_inlined_nodes(cgraph_edge *, bool, bool, int *);
inline void clone_for_inlining(cgraph_edge *call)
{
    clone_inlined_nodes(call, true, false, nullptr);
}
#endif

#endif
