#include "base/alloc.h"
#include "base/spelling.h"
#include "cli/commands.h"
#include "data/file.h"
#include "session/message.h"
#include "session/report_files.h"
#include "session/session.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *usage;
    const char *summary;
    bool takes_report_files; /* --json and --sarif, for findings */
} commands[] = {
    {"run", run_command, "TARGET [options]", "run a kernel or a program with every check on",
     .takes_report_files = true},
    {"debug", debug_command, "TARGET [options]", "the same run, under the debugger",
     .takes_report_files = true},
    {"cc", cc_command, "FILE... -o OUT", "compile .c and .cu files, with nvcc's flags",
     .takes_report_files = false},
    {"compare", compare_command, "TARGET [options]", "run here and on a GPU, and compare",
     .takes_report_files = true},
    {"diff", diff_command, "A B", "compare two saved buffers, or two folders",
     .takes_report_files = false},
    {"info", info_command, "TARGET | --cc CC", "list kernels and variables, or a GPU's limits",
     .takes_report_files = false},
};

static void print_usage(FILE *stream)
{
    fputs("cuemu runs CUDA code on the CPU, finds its bugs, and repeats any run exactly.\n\n"
          "Usage:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  cuemu %-7s %-17s %s\n", commands[i].name, commands[i].usage,
                commands[i].summary);
    fputs("  cuemu COMMAND --help            a command's options\n"
          "  cuemu --version\n\n"
          "A TARGET is a .c or .cu file, a kernel library, or a program built by `cuemu cc`.\n\n"
          "Examples:\n"
          "  cuemu run app.cu\n"
          "  cuemu cc kernel.c -o kernel.so\n"
          "  cuemu run kernel.so --grid 4,96 --block 32,8 --shmem 352 --arg bins=88\n"
          "  cuemu debug app.cu\n\n"
          "Exit status: 0 if no error was found, 1 if one was, 2 if cuemu could not do the job.\n",
          stream);
}

static void out_of_memory(void)
{
    fputs("cuemu: out of memory; use a smaller input, or raise `ulimit -v`\n", stderr);
    _exit(EXIT_TROUBLE);
}

/* With a handler, a write past `ulimit -f` fails as on a full disk. Unlike SIG_IGN, a handler is
 * not passed on to the programs that cuemu runs. */
static void on_file_too_large(int signal)
{
    (void)signal;
}

static int run_command_of(const struct command *command, int argc, char **argv)
{
    /* Each command is a run of its own, even if a checked program has started it. */
    unsetenv(SHARED_LOG_VARIABLE);
    if (command->takes_report_files && (argc != 2 || strcmp(argv[1], "--help") != 0))
        report_files_withdraw(argc, argv);
    return command->run(argc, argv);
}

static int run_named(int argc, char **argv)
{
    struct spelling spelling = {.word = argv[0]};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[0], commands[i].name) == 0)
            return run_command_of(&commands[i], argc, argv);
        spelling_consider(&spelling, commands[i].name);
    }
    if (!spelling.best && access(argv[0], F_OK) == 0)
        return message_trouble("'%s' is no command; did you mean `cuemu run %s`?", argv[0],
                               argv[0]);
    return message_trouble("unknown command '%s'%s\n`cuemu --help` lists the commands.", argv[0],
                           spelling_suggestion(&spelling));
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_TROUBLE;
    }
    if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
        puts("cuemu " CUEMU_VERSION);
        return EXIT_CLEAN;
    }
    if (strcmp(argv[1], "help") == 0 && argc > 2)
        return run_named(2, (char *[]){argv[2], "--help", NULL});
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0) {
        print_usage(stdout);
        return EXIT_CLEAN;
    }
    return run_named(argc - 1, argv + 1);
}

static void note_file(const char *path, const char *note)
{
    message_note("%s: %s", path, note);
}

/* Said with no formatting, which needs more stack than there may be. */
static bool has_enough_stack(void)
{
    enum { LEAST_STACK_BYTES = 64 << 10 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= LEAST_STACK_BYTES)
        return true;
    fputs("cuemu: the stack limit is too small; raise `ulimit -s` to 64 or more\n", stderr);
    return false;
}

int main(int argc, char **argv)
{
    if (!has_enough_stack())
        return EXIT_TROUBLE;
    alloc_on_failure(out_of_memory);
    data_on_note(note_file);
    signal(SIGXFSZ, on_file_too_large);
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0)
        return message_trouble("cannot write to standard output: %s", strerror(errno));
    if (ferror(stdout))
        return message_trouble("cannot write to standard output");
    return status;
}
