/* Guesses, deferred atomics, packing and spare workers change nothing that can be seen. */
#include "launch/state.h"
#include "support/direct.h"

#include <stdlib.h>
#include <string.h>

static const struct launch_config plainly;

static struct cuemu *open_with(const char *options)
{
    emulator_use("tests/core/shortcut_kernels.c", "-O2");
    return emulator_open(options);
}

static const struct shadow *shadow_of(const struct cuemu *gpu, unsigned worker)
{
    return &check_worker(whole_device(gpu->device)->workers[worker])->shadow;
}

static void a_late_write_to_an_input_is_checked_and_happens_once(void **state)
{
    (void)state;
    enum { THREADS = 8 * 64 };
    for (int at = THREADS - 1; at >= 0; at -= THREADS - 1) {
        struct cuemu *const gpu = open_with("");
        int *const sums = emulator_zeros(THREADS);
        int *const in = emulator_zeros(THREADS);
        LAUNCH("writes_its_input_late", 8, 64, sums, in, at);
        if (at)
            assert_silent();
        else
            assert_error("race", "late write");
        assert_string_equal(cuemu_output(gpu), "once\n");
        assert_int_equal(emulator_read(in + at), 7);
        for (int i = 0; i < THREADS; i++)
            assert_int_equal(emulator_read(sums + i), 1);
    }
}

static void an_input_needs_no_shadow_and_its_gaps_are_still_found(void **state)
{
    (void)state;
    enum { ROWS = 256, PITCH = 128, WIDTH = 100, THREADS = ROWS * WIDTH };
    struct cuemu *const gpu = open_with("--jobs 1");
    int *const out = emulator_zeros(THREADS + ROWS);
    int *const rows = cuemu_alloc(gpu, sizeof(int) * ROWS * PITCH);
    for (size_t row = 0; row < ROWS; row++)
        assert_true(cuemu_fill(gpu, rows + row * PITCH, 0, WIDTH * sizeof(int)));
    LAUNCH("reads_rows", ROWS, WIDTH, out, rows, PITCH, WIDTH);
    assert_silent();
    assert_int_equal(shadow_of(gpu, 0)->touched_bytes, THREADS * sizeof(int));
    LAUNCH("reads_rows", ROWS, WIDTH + 1, out, rows, PITCH, WIDTH + 1);
    assert_int_equal(assert_error("uninitialized", "padding")->count, ROWS);
}

struct updated {
    int sums[4], counts[5], seen;
    unsigned workers;
    const char *report;
};

static struct updated run_updates(const char *options, int blocks, int rounds, int peek)
{
    struct cuemu *const gpu = open_with(options);
    int *const sums = emulator_zeros(4);
    int *const counts = emulator_zeros(5);
    int *const seen = emulator_zeros(1);
    struct updated run = {.workers = DIRECT(gpu, plainly, "updates", blocks, 64, (float *)sums,
                                            counts, seen, rounds, peek)
                                         .workers};
    assert_true(cuemu_read(gpu, run.sums, sums, sizeof run.sums));
    assert_true(cuemu_read(gpu, run.counts, counts, sizeof run.counts));
    run.seen = emulator_read(seen);
    run.report = formatted("%s", cuemu_report(gpu, CUEMU_JSON));
    return run;
}

static unsigned compare_updates(const char *options, int jobs, int blocks, int rounds, int peek)
{
    const struct updated alone =
        run_updates(formatted("%s --jobs 1", options), blocks, rounds, peek);
    const struct updated shared =
        run_updates(formatted("%s --jobs %d", options, jobs), blocks, rounds, peek);
    assert_memory_equal(alone.sums, shared.sums, sizeof alone.sums);
    assert_memory_equal(alone.counts, shared.counts, sizeof alone.counts);
    assert_int_equal(alone.seen, shared.seen);
    assert_string_equal(alone.report, shared.report);
    return shared.workers;
}

static void unread_atomics_share_workers_and_keep_their_order(void **state)
{
    (void)state;
    for (int seed = 0; seed < 3; seed++)
        assert_int_equal(compare_updates(formatted("--seed %d", seed), 3, 128, 8, 0), 3);
    /* More than the logs hold, so that workers must wait for their turn. */
    assert_int_equal(compare_updates("", 3, 3, 2500, 0), 3);
}

static void a_late_result_waits_and_a_plain_look_takes_one_worker(void **state)
{
    (void)state;
    enum { PEEK_OWN = 1, PEEK_RESULT, PEEK_RACE };
    assert_int_equal(compare_updates("", 3, 128, 8, PEEK_RESULT), 3);
    assert_int_equal(compare_updates("", 3, 128, 8, PEEK_OWN), 1);
    assert_int_equal(compare_updates("", 3, 128, 8, PEEK_RACE), 1);
}

static void a_late_wait_for_a_later_block_ends(void **state)
{
    (void)state;
    struct cuemu *const gpu = open_with("--jobs 3");
    int *const flag = emulator_zeros(2);
    assert_int_equal(DIRECT(gpu, plainly, "waits_for_the_last", 128, 64, flag).workers, 1);
    assert_silent();
    assert_int_equal(emulator_read(flag + 1), 128 * 64 * 8);
}

static void many_workers_are_used_without_checks_too(void **state)
{
    (void)state;
    assert_int_equal(compare_updates("--check none", 4, 1024, 2, 0), 4);
    assert_int_equal(compare_updates("--check none", 4, 1024, 2, 3), 1);
}

static void packed_pages_keep_every_stamp(void **state)
{
    (void)state;
    enum { BLOCKS = 256, THREADS = 256, EACH = 48, BYTES = BLOCKS * THREADS * EACH };
    struct cuemu *const gpu = open_with("--jobs 1");
    unsigned char *const bytes = (unsigned char *)emulator_zeros(BYTES / sizeof(int));
    DIRECT(gpu, plainly, "fills_bytes", BLOCKS, THREADS, bytes, EACH, 5 * THREADS * EACH + 77);
    const struct cuemu_finding *const race = assert_error("race", "revisit");
    assert_int_equal(race->count, 1);
    assert_non_null(strstr(cuemu_report(gpu, CUEMU_TEXT), "(77,0,0)"));
    /* Unpacked, the stamps of a byte's read and write would take 16 bytes. */
    assert_in_range(shadow_of(gpu, 0)->array_bytes, 1, 9 * (uint64_t)BYTES);
    struct writer writer;
    assert_true(device_last_writer(gpu->device, (uintptr_t)bytes + THREADS * EACH + 9, &writer));
    assert_int_equal(writer.block.x, 1);
    assert_int_equal(writer.thread.x, 9);
    assert_int_equal(writer.place.line, emulator_line("bytes"));
}

static void assert_every_byte(struct cuemu *gpu, const void *bytes, size_t count, int expected)
{
    unsigned char *const copy = malloc(count);
    assert_true(cuemu_read(gpu, copy, bytes, count));
    assert_int_equal(copy[0], expected);
    assert_int_equal(memcmp(copy, copy + 1, count - 1), 0);
    free(copy);
}

static void pages_in_use_stay_within_the_allowance(void **state)
{
    (void)state;
    enum { BLOCKS = 16, THREADS = 256, BYTES = 3 << 20, LATE = BYTES - BLOCKS * THREADS };
    struct cuemu *const gpu = open_with("--jobs 2");
    unsigned char *const bytes = (unsigned char *)emulator_zeros(BYTES / sizeof(int));
    DIRECT(gpu, plainly, "strides", BLOCKS, THREADS, bytes, BYTES, -1);
    assert_silent();
    assert_every_byte(gpu, bytes, BYTES, 3);
    /* As arrays, each worker's stamps would take 16 bytes for each byte. */
    assert_int_equal(whole_device(gpu->device)->worker_count, 2);
    assert_in_range(shadow_of(gpu, 0)->array_bytes + shadow_of(gpu, 1)->array_bytes, 1,
                    14 * (uint64_t)BYTES);

    DIRECT(gpu, plainly, "strides", BLOCKS, THREADS, bytes, BYTES, LATE + 5 * THREADS + 77);
    assert_int_equal(assert_error("race", "strayed")->count, 1);
    assert_non_null(strstr(cuemu_report(gpu, CUEMU_TEXT), "(77,0,0)"));
    struct writer writer;
    assert_true(device_last_writer(gpu->device, (uintptr_t)bytes + LATE + THREADS + 9, &writer));
    assert_int_equal(writer.block.x, 1);
    assert_int_equal(writer.thread.x, 9);
    assert_int_equal(writer.place.line, emulator_line("strided"));
}

static void a_grid_barrier_clears_packed_pages(void **state)
{
    (void)state;
    enum { BLOCKS = 64, THREADS = 64, EACH = 512, BYTES = BLOCKS * THREADS * EACH };
    struct cuemu *const gpu = open_with("");
    unsigned char *const bytes = (unsigned char *)emulator_zeros(BYTES / sizeof(int));
    const struct launch_config together = {.cooperative = true};
    DIRECT(gpu, together, "swaps_bytes", BLOCKS, THREADS, bytes, EACH);
    assert_silent();
    assert_every_byte(gpu, bytes, BYTES, 6);
}

enum { WANDER_BLOCKS = 96, WANDER_THREADS = WANDER_BLOCKS * 64, WANDER_OBJECTS = 5 };

struct wandered {
    uint64_t contents, clock;
    unsigned workers;
    char *report;
};

static void forbid_guesses(struct cuemu *gpu, const struct cuemu_launch *launch)
{
    struct prepared prepared = {0};
    assert_true(api_prepare(gpu, launch, &prepared));
    map_put(&check_device(gpu->device)->misleading_reads, (uintptr_t)prepared.config.kernel, gpu);
    api_release_prepared(&prepared);
}

static struct wandered run_wanders(unsigned program, bool takes_shortcuts)
{
    struct cuemu *const gpu =
        open_with(formatted("--jobs %d --seed %u", takes_shortcuts ? 3 : 1, program % 3));
    const size_t bytes = 2 * sizeof(int) * WANDER_THREADS;
    int *data[WANDER_OBJECTS];
    for (unsigned i = 0; i < WANDER_OBJECTS; i++) {
        data[i] = cuemu_alloc(gpu, bytes);
        assert_true(cuemu_fill(gpu, data[i], (int)i, bytes - (program % 16 == i ? 12 : 0)));
    }
    const struct cuemu_launch launch = {
        .kernel = "wanders",
        .grid = {WANDER_BLOCKS},
        .block = {64},
        .args = {CUEMU_ARGS(data[0], data[1], data[2], data[3], data[4], program)}};
    if (!takes_shortcuts)
        forbid_guesses(gpu, &launch);
    const struct launch_result result = direct_launch(gpu, &launch, (struct launch_config){0});
    struct wandered run = {0, gpu->device->clock, result.workers,
                           strdup(cuemu_report(gpu, CUEMU_JSON))};
    for (unsigned i = 0; i < WANDER_OBJECTS; i++) {
        const struct region *const region = api_region(gpu, data[i], bytes);
        for (size_t at = 0; at < bytes; at++)
            run.contents =
                hash_number(run.contents, region->host[at] | region->written[at / 8] << 8);
    }
    return run;
}

static void random_programs_end_the_same_with_and_without_shortcuts(void **state)
{
    (void)state;
    const char *const wanted = getenv("CUEMU_FUZZ_ROUNDS");
    const unsigned count = wanted ? (unsigned)strtoul(wanted, NULL, 10) : 60;
    unsigned shared = 0;
    unsigned with_findings = 0;
    for (unsigned program = 0; program < count; program++) {
        const struct wandered plain = run_wanders(program, false);
        const struct wandered quick = run_wanders(program, true);
        assert_string_equal(plain.report, quick.report);
        assert_int_equal(plain.contents, quick.contents);
        assert_int_equal(plain.clock, quick.clock);
        shared += quick.workers > 1;
        with_findings += strstr(quick.report, "\"kind\"") != NULL;
        free(plain.report);
        free(quick.report);
    }
    assert_in_range(shared, count / 10, count);
    assert_in_range(with_findings, count / 10, count);
}

#ifndef __SANITIZE_THREAD__ /* which occupies the addresses of pinned and managed memory */
static void what_another_host_thread_can_see_is_never_undone(void **state)
{
    (void)state;
    const char *const program = scratch_path("beside_host");
    assert_status(CUEMU("cc", "-O2", "tests/core/beside_host.cu", "-o", program), 0);
    static const char *const checks[] = {"all", "uninitialized", "none"};
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        const struct outcome outcome = CUEMU("run", program, "--check", checks[i]);
        assert_status(outcome, 0);
        assert_string_equal(outcome.out, "message 1\nmessage 2\nmessage 3\nlost 0\nconsumed 7\n");
    }
}
#endif

/* Freed blocks are kept so that the launch can be undone, which must not look like a full heap. */
static void endless_allocation_is_refused_and_gives_no_null(void **state)
{
    (void)state;
    struct cuemu *const gpu = open_with("");
    int *const nulls = emulator_zeros(1);
    const struct launch_result result = DIRECT(gpu, plainly, "churns", 1, 1, nulls);
    assert_int_equal(result.status, LAUNCH_FAILED);
    assert_contains(result.error.message, "about a million");
    assert_int_equal(emulator_read(nulls), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_write_to_an_input_is_checked_and_happens_once),
        cmocka_unit_test(an_input_needs_no_shadow_and_its_gaps_are_still_found),
        cmocka_unit_test(unread_atomics_share_workers_and_keep_their_order),
        cmocka_unit_test(a_late_result_waits_and_a_plain_look_takes_one_worker),
        cmocka_unit_test(a_late_wait_for_a_later_block_ends),
        cmocka_unit_test(many_workers_are_used_without_checks_too),
        cmocka_unit_test(random_programs_end_the_same_with_and_without_shortcuts),
#ifndef __SANITIZE_THREAD__
        cmocka_unit_test(what_another_host_thread_can_see_is_never_undone),
#endif
        cmocka_unit_test(endless_allocation_is_refused_and_gives_no_null),
        cmocka_unit_test(packed_pages_keep_every_stamp),
        cmocka_unit_test(pages_in_use_stay_within_the_allowance),
        cmocka_unit_test(a_grid_barrier_clears_packed_pages),
    };
    return cmocka_run_group_tests(tests, NULL, emulator_close);
}
