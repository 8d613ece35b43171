/* A whole program on the GPU, alone or beside the emulator's build of it. */
#include "gpu/launches.h"

#include "base/alloc.h"
#include "base/file.h"
#include "job/child_run.h"
#include "job/target.h"
#include "session/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The executable lies in memory, so that nothing is left behind however the program ends. */
static bool run_on_gpu(const struct setup *setup, struct child_run *run, struct error *error)
{
    const struct text *image = &setup->code.image;
    int file = memfd_create("cuemu-gpu-program", 0);
    bool ok = file >= 0 && write(file, image->data, image->length) == (ssize_t)image->length;
    if (!ok)
        error_set(error, "cannot unpack the GPU's program: %s", strerror(errno));
    char *path = alloc_format("/proc/self/fd/%d", file);
    run->path = intern(path);
    free(path);
    ok = ok && child_run_unchecked(run, error);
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
    struct child_run run = {.request = &setup->request};
    return run_on_gpu(setup, &run, &error) ? run.status : message_trouble("%s", error.message);
}

/* The program writes the report files too, so that they have its findings if this process is
 * killed. A pipe would get both reports. */
static bool run_on_emulator(struct session *session, struct child_run *run, struct error *error)
{
    struct options options = *session->options;
    if (options.json_path && !file_is_replaceable(options.json_path))
        options.json_path = NULL;
    if (options.sarif_path && !file_is_replaceable(options.sarif_path))
        options.sarif_path = NULL;
    if (!input_tape_open(run->tape, error) ||
        !child_run_checked(run, &options, &session->suppressions, error))
        return false;
    fwrite(text_string(&run->output), 1, run->output.length, stdout);
    fflush(stdout);
    session_adopt(session, &run->outcome);
    /* A status of 2 may be the program's own. */
    return run->outcome.processes > 0 || run->status != EXIT_TROUBLE ||
           FAIL(error, "the emulator could not run the program, so nothing was compared");
}

static bool would_hang(const struct session *session)
{
    const struct finding_list *const findings = &session->device->findings;
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *const finding = findings->items[i];
        if ((finding->kind == FINDING_DEADLOCK || finding->kind == FINDING_STEP_LIMIT) &&
            !suppressions_match(&session->suppressions, finding))
            return true;
    }
    return false;
}

static void compare_runs(const struct setup *setup, const struct line_rules *rules,
                         struct session *session, const struct child_run *emulator,
                         const struct child_run *gpu)
{
    struct text report = {0};
    const bool has_errors = session_has_errors(session);
    const bool same_output =
        compare_lines("output", &emulator->output, &gpu->output, rules, &report);
    /* An error replaces the program's own status, so then there is none to compare. */
    const bool same_status = has_errors || emulator->status == gpu->status;
    if (has_errors)
        text_addf(&report, "exit status: %d on the GPU\n" FIX_ERRORS_FIRST, gpu->status);
    else if (same_status)
        text_addf(&report, "exit status: %d on both\n", gpu->status);
    else
        text_addf(&report, "exit status: emulator %d, GPU %d\n", emulator->status, gpu->status);
    if (!has_errors && !same_output)
        text_add(&report, "help: --rtol and --atol allow for rounding in printed numbers, and "
                          "--ignore-lines REGEX leaves out times and the device's name\n");
    const bool agree = same_output && same_status;
    if (!agree || !has_errors)
        text_addf(&report, "cuemu: the emulator and %s %s\n", setup_label(setup),
                  agree ? "agree" : "differ");
    message_print(text_string(&report));
    if (!agree)
        session_fail(session, FAILURE_COMPARE, (struct place){0}, report.data);
    text_free(&report);
}

static void run_both(const struct setup *setup, const struct line_rules *rules, const char *path,
                     struct session *session)
{
    struct error error;
    struct input_tape tape;
    struct child_run emulator = {
        .request = &setup->request, .path = path, .tape = &tape, .captures_output = true};
    struct child_run gpu = {.request = &setup->request, .tape = &tape, .captures_output = true};
    const bool has_run = run_on_emulator(session, &emulator, &error);
    if (has_run && would_hang(session)) {
        message_print(NOT_RUN_ON_GPU);
        session_fail(session, FAILURE_COMPARE, (struct place){0}, NOT_RUN_ON_GPU);
    } else if (has_run && run_on_gpu(setup, &gpu, &error)) {
        compare_runs(setup, rules, session, &emulator, &gpu);
    } else {
        session_trouble(session, "%s", error.message);
    }
    child_run_free(&emulator);
    child_run_free(&gpu);
    input_tape_close(&tape);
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
    char *const path = target_program(&setup->request, &error);
    struct session *const session = path ? session_start(&setup->request.common, &error) : NULL;
    if (session) {
        session->quiet = true;
        run_both(setup, rules, path, session);
    }
    free(path);
    return session ? session_end(session, EXIT_CLEAN) : message_trouble("%s", error.message);
}
