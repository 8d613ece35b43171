/* commands.h - the subcommands, one to a file. Each takes its own name as argv[0] and
 * returns the exit status. */
#ifndef CUEMU_CLI_COMMANDS_H
#define CUEMU_CLI_COMMANDS_H

int run_command(int argc, char **argv);
int debug_command(int argc, char **argv);
int cc_command(int argc, char **argv);
int compare_command(int argc, char **argv);
int diff_command(int argc, char **argv);
int info_command(int argc, char **argv);

#endif
