#include "support/emulator.h"

#include <string.h>

static struct cuemu *open_with(const char *options)
{
    emulator_use("tests/core/kernels.c", "-O0");
    return emulator_open(options);
}

static void every_thread_of_a_3d_launch_runs_once_under_any_seed(void **state)
{
    (void)state;
    enum { THREADS = 3 * 2 * 5 * 7 * 3 * 2 };
    for (int seed = 0; seed < 4; seed++) {
        open_with(formatted("--seed %d", seed));
        int *const out = emulator_zeros(THREADS);
        emulator_run(&(struct cuemu_launch){
            .kernel = "indices", .grid = {3, 2, 5}, .block = {7, 3, 2}, .args = {CUEMU_ARGS(out)}});
        assert_silent();
        for (int i = 0; i < THREADS; i++)
            assert_int_equal(emulator_read(out + i), 1);
    }
}

enum { ARRIVALS = 4 * 64 };

static void read_arrivals(int seed, int *order)
{
    struct cuemu *const gpu = open_with(formatted("--seed %d", seed));
    int *const device = emulator_zeros(ARRIVALS);
    LAUNCH("arrival", 4, 64, emulator_zeros(1), device);
    assert_true(cuemu_read(gpu, order, device, ARRIVALS * sizeof *order));
}

static void seeds_ascend_descend_shuffle_and_repeat(void **state)
{
    (void)state;
    int orders[5][ARRIVALS];
    for (int seed = 0; seed < 4; seed++)
        read_arrivals(seed, orders[seed]);
    read_arrivals(3, orders[4]);
    for (int i = 0; i < ARRIVALS; i++) {
        assert_int_equal(orders[0][i], i);
        assert_int_equal(orders[1][i], ARRIVALS - 1 - i);
    }
    assert_memory_not_equal(orders[2], orders[0], sizeof orders[0]);
    assert_memory_not_equal(orders[2], orders[3], sizeof orders[0]);
    assert_memory_equal(orders[3], orders[4], sizeof orders[0]);
}

enum { MIXED_BLOCKS = 48, MIXED_THREADS = MIXED_BLOCKS * 64 };

struct run {
    int out[MIXED_THREADS], total;
    const char *text;
};

static void run_mixed(int jobs, int seed, int mode, struct run *run)
{
    struct cuemu *const gpu = open_with(formatted("--jobs %d --seed %d", jobs, seed));
    int *const out = emulator_zeros(MIXED_THREADS);
    int *const total = emulator_zeros(1);
    LAUNCH("mixed", MIXED_BLOCKS, 64, out, (float *)total, mode);
    assert_int_equal(cuemu_finding_count(gpu), mode == 3);
    assert_true(cuemu_read(gpu, run->out, out, sizeof run->out));
    run->total = emulator_read(total);
    run->text = formatted("%s%s", cuemu_output(gpu), cuemu_report(gpu, CUEMU_JSON));
}

static void workers_change_no_byte(void **state)
{
    (void)state;
    static struct run alone;
    static struct run shared;
    for (int trial = 0; trial < 8; trial++) {
        run_mixed(1, trial / 4 * 2, trial % 4, &alone);
        for (int jobs = 2; jobs <= 5; jobs += 3) {
            run_mixed(jobs, trial / 4 * 2, trial % 4, &shared);
            assert_memory_equal(alone.out, shared.out, sizeof alone.out);
            assert_int_equal(alone.total, shared.total);
            assert_string_equal(alone.text, shared.text);
        }
    }
}

static void lanes_converge_after_branches_and_loops(void **state)
{
    (void)state;
    const char *const options[] = {"", "--seed 2", "--cc 6.1", "--cc 6.1 --seed 3"};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        open_with(options[i]);
        int *const out = emulator_zeros(96);
        LAUNCH("active_lanes", 1, 32, out);
        assert_silent();
        assert_int_equal((unsigned)emulator_read(out + 1), 0xaaaaaaaa);
        assert_int_equal((unsigned)emulator_read(out + 32 + 1), 0xeeeeeeee);
        assert_int_equal((unsigned)emulator_read(out + 32 + 2), 0xcccccccc);
        assert_int_equal((unsigned)emulator_read(out + 32 + 3), 0x88888888);
        assert_int_equal((unsigned)emulator_read(out + 64), 0xffffffff);
    }
}

static void warp_calls_give_their_results_where_the_capability_has_them(void **state)
{
    (void)state;
    open_with("--seed 2");
    int *const out = emulator_zeros(128);
    LAUNCH("collectives", 1, 32, out);
    assert_silent();
    assert_int_equal(emulator_read(out + 5), 0x49249249);
    assert_int_equal(emulator_read(out + 32 + 9), 0xff00);
    assert_int_equal(emulator_read(out + 64), -26);
    assert_int_equal(emulator_read(out + 96 + 9), 9);
    assert_int_equal(emulator_read(out + 96 + 10), 8);
    open_with("--cc 7.5");
    LAUNCH("collectives", 1, 32, emulator_zeros(128));
    assert_contains(assert_error("launch-config", "reduce")->hint, "8.0");
}

static void masks_must_name_the_lanes_that_come(void **state)
{
    (void)state;
    open_with("");
    int *const out = emulator_zeros(32);
    LAUNCH("half_warps", 1, 32, out, 0);
    assert_int_equal(assert_error("warp-mask", "own mask")->count, 16);
    LAUNCH("half_warps", 1, 32, out, 1);
    assert_silent();
    LAUNCH("absent_lanes", 1, 32, out, 0);
    assert_silent();
    LAUNCH("absent_lanes", 1, 32, out, 1);
    assert_contains(assert_error("warp-mask", "absent")->message, "lanes 16..31");
    LAUNCH("absent_lanes", 1, 32, out, 2);
    assert_contains(assert_warning("warp-mask", "absent")->message, "lanes 16..31");
    LAUNCH("absent_lanes", 1, 32, out, 3);
    assert_contains(assert_warning("warp-mask", "absent")->message, "lane 20");
}

static void a_block_must_meet_at_one_barrier(void **state)
{
    (void)state;
    open_with("");
    int *const out = emulator_zeros(64);
    LAUNCH("barriers", 1, 64, out, 0);
    assert_silent();
    assert_int_equal(emulator_read(out + 63), 16);
    LAUNCH("barriers", 1, 64, out, 1);
    assert_warning("barrier-divergence", "inner barrier");
    LAUNCH("barriers", 1, 64, out, 2);
    assert_error("barrier-divergence", "inner barrier");
    LAUNCH("barriers", 1, 64, out, 3);
    assert_error("barrier-divergence", "lone barrier");
}

static void the_clock_never_runs_backwards(void **state)
{
    (void)state;
    open_with("");
    int *const times = emulator_zeros(4);
    LAUNCH("pause_for", 1, 1, times, 100000);
    LAUNCH("pause_for", 1, 1, times + 2, 0);
    assert_true(emulator_read(times + 1) >= 100000);
    assert_true(emulator_read(times + 2) > emulator_read(times + 1));
}

static void each_limit_is_that_of_its_capability(void **state)
{
    (void)state;
    static const struct {
        const char *options;
        struct cuemu_launch launch;
        const char *complaint;
    } cases[] = {
        {"--cc 1.3", {.grid = {1}, .block = {513}}, "allows 512"},
        {"--cc 1.3", {.grid = {1, 1, 2}, .block = {1}}, "z dimension"},
        {"--cc 2.0", {.grid = {65536}, .block = {1}}, "allows 65535"},
        {"", {.grid = {1}, .block = {33, 32}}, "1056 threads"},
        {"", {.grid = {1}, .block = {1, 1, 65}}, "allows 64"},
        {"", {.grid = {0}, .block = {1}}, "empty"},
        {"", {.grid = {1}, .block = {1}, .shared_bytes = 49153}, "is 49152"},
        {"--cc 7.5",
         {.grid = {1}, .block = {1}, .shared_bytes = 65537, .shared_opt_in = true},
         "is 65536"},
        {"--cc 7.5",
         {.grid = {1}, .block = {1}, .shared_bytes = 65536, .shared_opt_in = true},
         NULL},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct cuemu *const gpu = open_with(cases[i].options);
        int *const out = emulator_zeros(1);
        const struct cuemu_value args[] = {CUEMU_ARGS(out)};
        struct cuemu_launch launch = cases[i].launch;
        launch.kernel = "indices";
        memcpy(launch.args, args, sizeof args);
        emulator_run(&launch);
        assert_int_equal(emulator_read(out), !cases[i].complaint);
        if (cases[i].complaint)
            assert_contains(cuemu_find(gpu, "launch-config")->message, cases[i].complaint);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_thread_of_a_3d_launch_runs_once_under_any_seed),
        cmocka_unit_test(seeds_ascend_descend_shuffle_and_repeat),
        cmocka_unit_test(workers_change_no_byte),
        cmocka_unit_test(lanes_converge_after_branches_and_loops),
        cmocka_unit_test(warp_calls_give_their_results_where_the_capability_has_them),
        cmocka_unit_test(masks_must_name_the_lanes_that_come),
        cmocka_unit_test(a_block_must_meet_at_one_barrier),
        cmocka_unit_test(the_clock_never_runs_backwards),
        cmocka_unit_test(each_limit_is_that_of_its_capability),
    };
    return cmocka_run_group_tests(tests, NULL, emulator_close);
}
