/* fast_path.h - two passes that make checks cheaper in an optimized build, and change no finding.
 *
 * One removes the checks that inlining has shown to lie inside a local. The other, after the last
 * optimizer, puts abi.h's window test in front of each sized check.
 */
#ifndef CUEMU_PLUGIN_FAST_PATH_H
#define CUEMU_PLUGIN_FAST_PATH_H

void register_fast_path_passes(const char *plugin_name);

#endif
