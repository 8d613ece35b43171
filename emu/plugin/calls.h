/* calls.h - rewriting the calls of a device function.
 *
 * Library calls go to the emulator, cuemu_rt_here() becomes a site, and a call of another device
 * function is entered in the chain of frames.
 */
#ifndef CUEMU_PLUGIN_CALLS_H
#define CUEMU_PLUGIN_CALLS_H

#include "unit.h"

/* Sites that are made before the calls are rewritten, so that they can be given flags. */
using call_sites = std::map<const gimple *, site *>;

/* A site for each call of cuemu_rt_here(), under the runtime call that it is passed to as well. */
void find_call_sites(const std::vector<gimple *> &statements, call_sites &sites);

/* The addresses in the statements must have been translated. */
void rewrite_calls(const std::vector<gimple *> &statements, const call_sites &sites);

/* A new function that does the job of cuemu_kernel.invoke. */
tree build_invoker(tree kernel);

#endif
