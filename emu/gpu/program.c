/* A whole program on the GPU, alone or beside the emulator's build of it. */
#include "gpu/launches.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/process.h"
#include "base/temp_dir.h"
#include "job/input_tape.h"
#include "job/target.h"
#include "session/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct outcome {
    int status;
    struct text out;
    bool has_errors, would_hang; /* by the emulator's findings */
};

static bool run_program(const char *path, const struct setup *setup, struct process *process,
                        struct input_tape *tape, struct error *error)
{
    struct words command = {0};
    words_add(&command, setup->request.target); /* so that both builds print the same argv[0] */
    words_add_all(&command, &setup->request.program_args);
    process->command = &command;
    process->file = path;
    bool ok = (!tape || input_tape_play(tape, error)) && process_run(process, error);
    if (tape)
        input_tape_stop(tape);
    process->command = NULL;
    words_free(&command);
    return ok;
}

/* The executable lies in memory, so that nothing is left behind however the program ends. */
static bool run_on_gpu(const struct setup *setup, struct process *process, struct input_tape *tape,
                       struct error *error)
{
    const struct text *image = &setup->code.image;
    int file = memfd_create("cuemu-gpu-program", 0);
    bool ok = file >= 0 && write(file, image->data, image->length) == (ssize_t)image->length;
    if (!ok)
        error_set(error, "cannot unpack the GPU's program: %s", strerror(errno));
    char *path = alloc_format("/proc/self/fd/%d", file);
    ok = ok && run_program(path, setup, process, tape, error);
    free(path);
    if (file >= 0)
        close(file);
    return ok;
}

int program_run_on_gpu(const struct setup *setup)
{
    const struct options *common = &setup->request.common;
    if (common->json_path || common->sarif_path)
        return message_trouble("a program on the GPU has no findings to write; leave out --json "
                               "and --sarif, or use 'cuemu compare'");
    struct error error;
    struct process process = {0};
    if (!run_on_gpu(setup, &process, NULL, &error))
        return message_trouble("%s", error.message);
    return process.status;
}

static void read_findings(const json_t *report, bool strict, struct outcome *outcome)
{
    const json_t *findings = json_object_get(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const char *kind = "", *severity = "";
        json_unpack(json_array_get(findings, i), "{s:s, s:s}", "kind", &kind, "severity",
                    &severity);
        outcome->has_errors |= strict || strcmp(severity, "error") == 0;
        outcome->would_hang |= strcmp(kind, finding_kind_name(FINDING_DEADLOCK)) == 0 ||
                               strcmp(kind, finding_kind_name(FINDING_STEP_LIMIT)) == 0;
    }
}

/* A status of 1 or 2 may be the program's own. The report of its findings tells which. */
static bool collect_findings(const char *path, const struct options *common,
                             struct outcome *outcome, struct error *error)
{
    size_t size;
    char *text = file_read(path, &size, NULL);
    json_t *report = text ? json_loadb(text, size, 0, NULL) : NULL;
    bool ok = report || outcome->status != EXIT_TROUBLE ||
              FAIL(error, "the emulator could not run the program, so nothing was compared");
    read_findings(report, common->strict, outcome);
    if (report && common->json_path)
        ok = file_write(common->json_path, text, size, error);
    json_decref(report);
    free(text);
    return ok;
}

static bool run_on_emulator(const struct setup *setup, struct input_tape *tape,
                            struct outcome *outcome, struct error *error)
{
    const struct options *common = &setup->request.common;
    if (common->json_path && !file_check_writable(common->json_path, error))
        return false;
    char *program = target_program(&setup->request, error);
    char *folder = program ? temp_dir_create(NULL, error) : NULL;
    if (!folder) {
        free(program);
        return false;
    }
    struct options passed = *common;
    passed.json_path = alloc_format("%s/findings.json", folder);
    char *flags = options_format(&passed);
    struct words environment = {0};
    words_addf(&environment, OPTIONS_VARIABLE "=%s", flags);
    struct process process = {.setenv = &environment, .out = &outcome->out};
    bool ok = run_program(program, setup, &process, tape, error);
    outcome->status = process.status;
    fwrite(text_string(&outcome->out), 1, outcome->out.length, stdout);
    fflush(stdout);
    ok = ok && collect_findings(passed.json_path, common, outcome, error);
    words_free(&environment);
    free(flags);
    free(passed.json_path);
    temp_dir_remove(folder);
    free(program);
    return ok;
}

static int judge(const struct setup *setup, const struct line_rules *rules,
                 const struct outcome *emulator, const struct outcome *gpu)
{
    struct text report = {0};
    bool same_output = compare_lines("output", &emulator->out, &gpu->out, rules, &report);
    /* An error replaces the program's own status, so then there is none to compare. */
    bool same_status = emulator->has_errors || emulator->status == gpu->status;
    if (emulator->has_errors)
        text_addf(&report, "exit status: %d on the GPU\n", gpu->status);
    else if (same_status)
        text_addf(&report, "exit status: %d on both\n", gpu->status);
    else
        text_addf(&report, "exit status: emulator %d, GPU %d\n", emulator->status, gpu->status);
    if (emulator->has_errors)
        text_add(&report, MEND_ERRORS_FIRST);
    else if (!same_output)
        text_add(&report, "help: --rtol and --atol allow for rounding in printed numbers, and "
                          "--ignore-lines REGEX leaves out times and the device's name\n");
    bool agree = same_output && same_status;
    if (!agree || !emulator->has_errors)
        text_addf(&report, "cuemu: the emulator and %s %s\n", setup_label(setup),
                  agree ? "agree" : "differ");
    message_print(text_string(&report));
    text_free(&report);
    return agree && !emulator->has_errors ? EXIT_CLEAN : EXIT_FINDINGS;
}

static int compare_with_gpu(const struct setup *setup, const struct line_rules *rules,
                            struct input_tape *tape, const struct outcome *emulator)
{
    if (emulator->would_hang) {
        message_print(LEFT_OFF_GPU);
        return EXIT_FINDINGS;
    }
    struct error error;
    struct outcome gpu = {0};
    struct process process = {.out = &gpu.out};
    bool ok = run_on_gpu(setup, &process, tape, &error);
    gpu.status = process.status;
    int status = ok ? judge(setup, rules, emulator, &gpu) : message_trouble("%s", error.message);
    text_free(&gpu.out);
    return status;
}

int program_compare(const struct setup *setup, const struct line_rules *rules)
{
    if (setup->request.tolerance.ulp)
        return message_trouble("a printed number has no ULP; for a whole program use --rtol or "
                               "--atol");
    if (setup->request.schedule_count)
        return message_trouble("a program is compared under one schedule; choose it with --seed, "
                               "or use 'cuemu run --schedules'");
    struct error error;
    struct input_tape tape;
    struct outcome emulator = {0};
    int status = input_tape_open(&tape, &error) && run_on_emulator(setup, &tape, &emulator, &error)
                     ? compare_with_gpu(setup, rules, &tape, &emulator)
                     : message_trouble("%s", error.message);
    text_free(&emulator.out);
    input_tape_close(&tape);
    return status;
}
