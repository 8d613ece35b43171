/* debug.h - `cuemu debug`: the targets and options of `cuemu run`, under the debugger. */
#ifndef CUEMU_CLI_DEBUG_H
#define CUEMU_CLI_DEBUG_H

/* argv[0] is the subcommand's name. Returns the exit status. */
int debug_command(int argc, char **argv);

#endif
