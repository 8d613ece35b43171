/* debug.c - the command line of `cuemu debug`. */
#include "cli/commands.h"

#include "base/alloc.h"
#include "cc/toolchain.h"
#include "job/job.h"
#include "job/target.h"
#include "repl/console/console.h"
#include "repl/engine/driver.h"
#include "repl/preload/handover.h"
#include "session/message.h"

#include <stdio.h>
#include <stdlib.h>

struct first_commands {
    struct text lines;
    bool quits;
};

static bool add_command(void *target, const struct flag *flag, const char *command,
                        struct error *error)
{
    (void)flag, (void)error;
    struct first_commands *const first = target;
    text_addf(&first->lines, "%s%s", command, text_ends_with(command, "\n") ? "" : "\n");
    return true;
}

static bool add_script(void *target, const struct flag *flag, const char *path, struct error *error)
{
    char *const script = input_read_script(path, error);
    const bool ok = script && add_command(target, flag, script, error);
    free(script);
    return ok;
}

static const struct flag own_flags[] = {
    {"-x", "SCRIPT", "run the commands in a file first; may be repeated", .set = add_script},
    {"-ex", "COMMAND", "run one command first; may be repeated", .set = add_command},
    {"--batch", NULL, "quit after those, without reading standard input",
     FLAG_SETS(struct first_commands, quits)},
    {0},
};

static void print_help(void)
{
    puts("Usage: cuemu debug TARGET [options] [-x SCRIPT] [-- ARGS]\n\n"
         "The same run as `cuemu run`, under a debugger that takes gdb's commands and can go\n"
         "backwards. `help` at its prompt lists them.\n\n"
         "  cuemu debug app.cu\n"
         "  cuemu debug kernel.c --grid 4 --block 64 --arg out=zeros:256 -ex 'watch out[17]' -ex "
         "run\n");
    flags_print_help(own_flags);
    request_print_help();
}

static int debug_kernel(const struct request *request, const char *commands)
{
    struct error error;
    struct job *job = job_prepare(request, &error);
    struct session *session = job ? session_start(&request->common, &error) : NULL;
    if (!session) {
        job_free(job);
        return message_trouble("%s", error.message);
    }
    struct debugger debugger;
    struct console console;
    debugger_init(&debugger);
    debugger.module = job->library->module;
    console_init(&console, &debugger, commands);
    driver_attach(&debugger, session);
    job_run(job, session);
    int status = driver_finish(&debugger);
    console_free(&console);
    debugger_free(&debugger);
    session_destroy(session);
    job_free(job);
    return status;
}

static int debug_program(const struct request *request, const char *commands)
{
    struct error error;
    const struct toolchain *toolchain = toolchain_find(&error);
    char *program = toolchain ? target_program(request, &error) : NULL;
    if (program) {
        char *library = alloc_format("%s/lib/cuemu/libcuemu-debug.so", toolchain->prefix);
        if (handover_send(library, "", commands, &error))
            target_exec(program, request, &error);
        free(library);
        free(program);
    }
    return message_trouble("%s", error.message);
}

static int debug(const struct request *request, const char *commands)
{
    if (request->on_gpu)
        return message_trouble("the debugger works only on the emulator; leave out --device gpu");
    if (request->schedule_count)
        return message_trouble("the debugger follows one schedule; give --seed, not --schedules");
    return request->has_launch ? debug_kernel(request, commands) : debug_program(request, commands);
}

int debug_command(int argc, char **argv)
{
    struct first_commands first = {0};
    const struct flag_group own = {own_flags, &first};
    struct request request;
    struct error error;
    int status = EXIT_CLEAN;
    bool parsed = request_parse(&request, argc, argv, &own, &error);
    if (first.quits)
        text_add(&first.lines, "quit\n");
    if (!parsed)
        status = message_trouble("%s", error.message);
    else if (request.wants_help)
        print_help();
    else
        status = debug(&request, text_string(&first.lines));
    request_free(&request);
    text_free(&first.lines);
    return status;
}
