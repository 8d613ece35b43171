/* The debugger as its users meet it: transcripts, a terminal, and the promises about time. */
#include "support/support.h"

#include "base/alloc.h"
#include "base/words.h"

#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <pty.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROMPT "(cuemu)"
#define KERNELS "tests/repl/kernels.c"

static int build_targets(void **state)
{
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    /* The debugger's library is preloaded, and so comes before the sanitizer's. */
    const char *options = getenv("ASAN_OPTIONS");
    setenv("ASAN_OPTIONS", formatted("%s:verify_asan_link_order=0", options ? options : ""), 1);
#endif
    setenv("CUEMU_HISTORY", scratch_path("history"), 1);
    assert_status(CUEMU("cc", KERNELS, "-o", scratch_path("kernels.so")), 0);
    assert_status(CUEMU("cc", "-O2", KERNELS, "-o", scratch_path("optimized.so")), 0);
    assert_status(CUEMU("cc", "tests/repl/program.cu", "-o", scratch_path("program")), 0);
    assert_status(CUEMU("cc", "tests/repl/visits.cu", "-o", scratch_path("visits")), 0);
    assert_status(
        RUN("cc", "-g", "-shared", "-fPIC", "-Iinclude", KERNELS, "-o", scratch_path("plain.so")),
        0);
    return 0;
}

/* The words after "cuemu", in which a target that was built above goes by its bare name. */
static struct words command_of(const char *line)
{
    struct words words = {0};
    assert_true(words_split(&words, line, NULL));
    const char *paths[] = {build_path("bin/cuemu"), words.items[1], scratch_path(words.items[2])};
    for (size_t i = 0; i < COUNT_OF(paths); i += 2) {
        if (access(paths[i], F_OK) == 0) {
            free(words.items[i]);
            words.items[i] = alloc_string(paths[i]);
        }
    }
    *APPEND(words.items, words.count) = NULL;
    return words;
}

static struct outcome run_line(const char *line, const char *input)
{
    struct words words = command_of(line);
    struct outcome outcome = run_program(input, (const char *const *)words.items);
    words_free(&words);
    return outcome;
}

/* Host addresses differ between runs, and those of locals between compilers. */
static const char *mask_addresses(const char *text)
{
    struct text out = {0};
    for (const char *at; (at = strstr(text, "0x"));) {
        int digits = (int)strspn(at + 2, "0123456789abcdef");
        bool varies = digits == 16 || (digits == 12 && at[2] >= '5');
        text_addf(&out, "%.*s%s", (int)(at - text) + (varies ? 0 : 2 + digits), text,
                  varies ? "ADDRESS" : "");
        text = at + 2 + digits;
    }
    const char *masked = formatted("%s%s", text_string(&out), text);
    text_free(&out);
    return masked;
}

/* A finding's notes and advice have tests of their own, so here they are one line of dots. */
static const char *elide_advice(const char *text)
{
    struct text out = {0};
    for (bool eliding = false; *text;) {
        size_t length = strcspn(text, "\n") + (strchr(text, '\n') != NULL);
        bool is_advice = strncmp(text, "note: ", 6) == 0 || strncmp(text, "help: ", 6) == 0 ||
                         strncmp(text, "hardware: ", 10) == 0 || (eliding && *text == ' ');
        if (!is_advice)
            text_add_bytes(&out, text, length);
        else if (!eliding)
            text_add(&out, "...\n");
        eliding = is_advice;
        text += length;
    }
    const char *elided = formatted("%s", text_string(&out));
    text_free(&out);
    return elided;
}

/* Runs the command on a transcript's first line, and gives it those after the prompts. */
static struct outcome replay(const char *transcript)
{
    struct text input = {0};
    text_add(&input, "set echo on\n");
    for (const char *at = transcript; (at = strstr(at, "\n" PROMPT));) {
        at += strlen("\n" PROMPT);
        at += *at == ' ';
        text_addf(&input, "%.*s\n", (int)strcspn(at, "\n"), at);
    }
    int length = (int)strcspn(transcript, "\n");
    struct outcome outcome = run_line(formatted("%.*s", length - 2, transcript + 2), input.data);
    outcome.out =
        formatted("%.*s\n%s", length, transcript, elide_advice(mask_addresses(outcome.out)));
    text_free(&input);
    return outcome;
}

static void transcripts_are_true(void **state)
{
    (void)state;
    glob_t found;
    assert_int_equal(glob("tests/repl/transcripts/*.txt", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct outcome outcome = replay(file_contents(found.gl_pathv[i]));
        assert_golden(formatted("%s[exit status %d]\n", outcome.out, outcome.status),
                      found.gl_pathv[i]);
    }
    globfree(&found);
}

/* Its console blocks, joined, are one transcript, and its C block is the file that they debug. */
static void tutorial_is_true(void **state)
{
    (void)state;
    const char *page = file_contents("docs/debugger-tutorial.md");
    struct text transcript = {0};
    for (const char *at = page; (at = strstr(at, "```console\n"));) {
        at += strlen("```console\n");
        text_add_bytes(&transcript, at, strstr(at, "```") - at);
    }
    assert_contains(text_string(&transcript), PROMPT);
    assert_string_equal(replay(text_string(&transcript)).out, text_string(&transcript));
    assert_contains(page, file_contents("tests/repl/smooth.c"));
    text_free(&transcript);
}

#define MIXED "kernels.so --kernel mixed --grid 2 --block 48 --arg sums=zeros:2 --arg out=empty:96"
#define SHOW_STATE                                                                                 \
    "echo <<\ncuda\nbacktrace full\ninfo threads\ninfo blocks\ninfo shared\nmap v\n"               \
    "x/2xw sums\nx/96dw out\necho >>\n"

static const char *next_state(const char **output)
{
    const char *start = strstr(*output, "<<");
    assert_non_null(start);
    *output = strstr(start, ">>");
    assert_non_null(*output);
    return formatted("%.*s", (int)(*output - start), start);
}

static void steps_back_undo_steps_forward(void **state)
{
    (void)state;
    enum { TRIALS = 6, LINES_IN_THREAD = 40 };
    unsigned random = 1;
    for (unsigned seed = 0; seed < 4; seed++) {
        struct text input = {0};
        for (unsigned trial = 0; trial < TRIALS; trial++) {
            bool over_calls = trial % 3 == 2;
            unsigned lines = over_calls ? LINES_IN_THREAD / 2 : LINES_IN_THREAD;
            unsigned block = rand_r(&random) % 2, thread = rand_r(&random) % 48;
            unsigned lead = 1 + rand_r(&random) % (lines / 2),
                     count = 1 + rand_r(&random) % (lines / 2);
            const char *move = over_calls ? "next" : "step";
            text_addf(&input, "delete\ntbreak mixed if $block == %u && $thread == %u\nrun\n", block,
                      thread);
            text_addf(&input, "%s %u\n" SHOW_STATE "%s %u\n" SHOW_STATE, move, lead, move, count);
            for (unsigned i = 0; i < count; i++)
                text_addf(&input, "reverse-%s\n", move);
            text_addf(&input, SHOW_STATE "%s %u\n" SHOW_STATE, move, count);
        }
        const char *line =
            formatted("cuemu debug " MIXED " --seed %u --cc %s", seed, seed == 3 ? "6.1" : "9.0");
        const char *output = run_line(line, input.data).out;
        for (unsigned trial = 0; trial < TRIALS; trial++) {
            const char *before = next_state(&output), *after = next_state(&output);
            assert_contains(before, "mixed (");
            assert_string_not_equal(before, after);
            assert_string_equal(next_state(&output), before);
            assert_string_equal(next_state(&output), after);
        }
        text_free(&input);
    }
}

static const char *last_lines(const char *text, const char *first)
{
    const char *found = strstr(text, first);
    assert_non_null(found);
    return found;
}

/* The order of float atomics shows in the sums, so they are equal only if the schedules were. */
static void stepping_and_looking_change_nothing(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 3; seed++) {
        const char *options = formatted(MIXED " --seed %u --print sums --print out", seed);
        struct outcome run = run_line(formatted("cuemu run %s", options), NULL);
        struct outcome debug = run_line(
            formatted("cuemu debug %s", options),
            "start\nprint ring\nprint out[5]\nstep 2\nmap v\nstep 7\nthread 33\nnext 4\nmap "
            "ring[t]\nstep-warp\nbarrier\n"
            "rs 3\nblock 1\nstep-block\nblock 0\nwatch sums[1]\nc\nc\nrc\nwho sums[0]\ndelete\nc\n"
            "echo THE END\n");
        assert_status(run, 0);
        assert_status(debug, 0);
        assert_string_equal(last_lines(debug.out, "THE END") + strlen("THE END"), run.out);
    }
}

static void findings_are_those_of_a_run(void **state)
{
    (void)state;
    const char *options =
        "kernels.so --kernel count_up --grid 3 --block 4 --arg counter=empty:1 --json";
    const char *run = scratch_path("run.json"), *debug = scratch_path("debug.json");
    assert_status(run_line(formatted("cuemu run %s %s", options, run), NULL), 1);
    assert_status(
        run_line(formatted("cuemu debug %s %s", options, debug),
                 "run\nprint *counter\nc\nother\nrs\nc\nset stop-at-findings off\nc\nrc\n"),
        1);
    assert_string_equal(file_contents(debug), file_contents(run));
}

static void quitting_inside_a_launch_counts_its_finding_once(void **state)
{
    (void)state;
    const struct outcome outcome =
        run_line("cuemu debug program", "start\nset var data += 100\ncontinue\nquit\n");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "cuemu: 1 error in 1 launch");
}

static void failed_expectation_gives_a_command_that_stops_at_the_write(void **state)
{
    (void)state;
    struct outcome run = run_line("cuemu run kernels.so --kernel reverse --grid 1 --block 4 --arg "
                                  "in=iota:4 --arg out=zeros:4 --expect out=17,16,99,14",
                                  NULL);
    const char *command = last_lines(run.err, "cuemu debug ");
    struct outcome debug =
        run_line(formatted("%.*s", (int)strcspn(command, "\n"), command), "print i\n");
    assert_contains(debug.out, "Old value = 0\nNew value = 15\n");
    assert_contains(debug.out, "43\t    out[i] = other + bonus;\n$1 = 2\n");
}

#define COUNT_UP "cuemu debug kernels.so --kernel count_up --grid 1 --block 1 --arg counter=zeros:1"

static void scripts_come_before_standard_input(void **state)
{
    (void)state;
    const char *inner = scratch_file("inner script", "\xef\xbb\xbfprint 2\r\n\r\n# no repeat\r\n");
    const char *outer = scratch_file("outer", formatted("print 1\nsource '%s'\nprint 3", inner));
    const char *line = formatted(COUNT_UP " -x %s -ex 'print 4'", outer);
    assert_string_equal(run_line(line, "print 5").out, "$1 = 1\n$2 = 2\n$3 = 3\n$4 = 4\n$5 = 5\n");
    assert_lacks(run_line(formatted("%s --batch", line), "print 5\n").out, "$5");

    const char *loop = scratch_path("loop");
    scratch_file("loop", formatted("source %s\nsource %s\n", loop, loop));
    assert_string_equal(run_line(COUNT_UP, formatted("source %s\nprint 1\n", loop)).out,
                        "Scripts are nested more than 32 deep.\n$1 = 1\n");
    assert_status(run_line(COUNT_UP " -x no-such-script", NULL), 2);
    assert_status(run_line(COUNT_UP " --schedules 3", NULL), 2);
}

struct terminal {
    pid_t child;
    int master;
};

static struct terminal open_terminal(const char *line)
{
    struct words words = command_of(line);
    struct winsize size = {.ws_row = 50, .ws_col = 120};
    struct terminal terminal;
    terminal.child = forkpty(&terminal.master, NULL, NULL, &size);
    assert_true(terminal.child >= 0);
    if (terminal.child == 0) {
        setenv("TERM", "xterm", 1);
        setenv("INPUTRC", "/dev/null", 1);
        setenv("HOME", scratch_path("home"), 1);
        unsetenv("NO_COLOR");
        execv(words.items[0], words.items);
        _exit(127);
    }
    words_free(&words);
    return terminal;
}

/* Types the keys, and reads up to the reply and then the text that ends it. */
static void converse(struct terminal terminal, const char *keys, const char *reply, const char *end)
{
    enum { PATIENCE_MS = 60 * 1000 };
    struct text seen = {0};
    assert_int_equal(write(terminal.master, keys, strlen(keys)), strlen(keys));
    const char *found;
    while (!(found = strstr(text_string(&seen), reply)) || !strstr(found, end)) {
        struct pollfd readable = {terminal.master, POLLIN, 0};
        char letter;
        if (poll(&readable, 1, PATIENCE_MS) != 1 || read(terminal.master, &letter, 1) != 1) {
            kill(terminal.child, SIGKILL);
            fail_msg("expected \"%s\", but the terminal shows:\n%s", reply, text_string(&seen));
        }
        text_add_bytes(&seen, &letter, 1);
    }
    text_free(&seen);
}

static void ask(struct terminal terminal, const char *keys, const char *reply)
{
    converse(terminal, keys, reply, PROMPT " ");
}

static void await_exit(struct terminal terminal)
{
    int status;
    assert_int_equal(waitpid(terminal.child, &status, 0), terminal.child);
    assert_int_equal(status, 0);
    close(terminal.master);
}

static void close_terminal(struct terminal terminal)
{
    converse(terminal, "\004", "quit", "cuemu: ");
    await_exit(terminal);
}

#define ENDLESS                                                                                    \
    "cuemu debug kernels.so --kernel endless --grid 1 --block 2 --arg out=zeros:2 --max-steps "    \
    "1e15"

static void terminal_completes_remembers_and_interrupts(void **state)
{
    (void)state;
    struct terminal terminal = open_terminal(ENDLESS);
    ask(terminal, "", "");
    ask(terminal, "tbre\tendl\t\n", "Temporary breakpoint 1 at endless");
    ask(terminal, "run\n", "unsigned turns = 0;");
    ask(terminal, "next\n", "while (out[0] == 0)");
    ask(terminal, "\n", "turns++");
    ask(terminal, "print tur\t + blockD\t.x\t\n", "$1 = 2");
    ask(terminal, "info loc\t\n", "turns = 0");
    ask(terminal, "list kern\t19,19\n", "int result = x * x;");
    ask(terminal, "map threadIdx.x\n", "\033[38;5;160m1");
    scratch_file("greeting", "echo hello\\n\n");
    ask(terminal, formatted("source %s\t\n", scratch_path("gree")), "hello");
    converse(terminal, "continue\n", "continue", "\n");
    ask(terminal, "\003", "Interrupted.");
    ask(terminal, "reverse-step\n", "\t");
    converse(terminal, "half a comm", "half a comm", "");
    ask(terminal, "\003", "\n");
    converse(terminal, "\022tb", "endless", "");
    ask(terminal, "\003", "\n");
    ask(terminal, "\033[200~print 11\nprint 12\n\033[201~\n", "= 12");
    ask(terminal, "source ~/nothing\n", "/home/nothing");
    ask(terminal, "set var out[0] = 7\n", "\n");
    ask(terminal, "continue\n", "has ended, with no findings");
    ask(terminal, "print 6 * 7\n", "= 42");
    close_terminal(terminal);

    terminal = open_terminal(ENDLESS);
    ask(terminal, "", "");
    ask(terminal, "\033[A\n", "$1 = 42");
    close_terminal(terminal);
}

/* The pipe holds the debugger in its `source`, so the signal comes while no kernel runs. */
static struct terminal interrupt_script(const char *options)
{
    const char *const gate = scratch_path("gate");
    unlink(gate);
    assert_int_equal(mkfifo(gate, 0600), 0);
    const struct terminal terminal =
        open_terminal(formatted(ENDLESS " -ex 'source %s' -ex run %s", gate, options));
    const int writer = open(gate, O_WRONLY);
    assert_int_equal(kill(terminal.child, SIGINT), 0);
    assert_int_equal(close(writer), 0);
    return terminal;
}

static void ctrl_c_between_commands_ends_a_script(void **state)
{
    (void)state;
    struct terminal terminal = interrupt_script("-ex 'print 1'");
    ask(terminal, "", "Interrupted. The rest of the script is left out.");
    ask(terminal, "print 2\n", "$1 = 2");
    close_terminal(terminal);

    terminal = interrupt_script("--batch");
    converse(terminal, "", "Interrupted.", "cuemu: ");
    await_exit(terminal);
}

static void a_script_goes_on_when_ctrl_c_has_stopped_its_kernel(void **state)
{
    (void)state;
    const struct terminal terminal =
        open_terminal(ENDLESS " -ex 'set echo on' -ex run -ex 'print 1' --batch");
    converse(terminal, "", PROMPT " run", "\n");
    converse(terminal, "\003", "Interrupted.", "$1 = 1");
    await_exit(terminal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transcripts_are_true),
        cmocka_unit_test(tutorial_is_true),
        cmocka_unit_test(steps_back_undo_steps_forward),
        cmocka_unit_test(stepping_and_looking_change_nothing),
        cmocka_unit_test(findings_are_those_of_a_run),
        cmocka_unit_test(quitting_inside_a_launch_counts_its_finding_once),
        cmocka_unit_test(failed_expectation_gives_a_command_that_stops_at_the_write),
        cmocka_unit_test(scripts_come_before_standard_input),
        cmocka_unit_test(terminal_completes_remembers_and_interrupts),
        cmocka_unit_test(ctrl_c_between_commands_ends_a_script),
        cmocka_unit_test(a_script_goes_on_when_ctrl_c_has_stopped_its_kernel),
    };
    return cmocka_run_group_tests(tests, build_targets, NULL);
}
