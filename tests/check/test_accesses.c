#include "support/emulator.h"

#include <string.h>

static const char *level;

static struct cuemu *open_with(const char *options)
{
    emulator_use("tests/check/memory_kernels.c", level);
    return emulator_open(options);
}

static void global_bounds_are_exact_and_the_launch_goes_on(void **state)
{
    (void)state;
    open_with("");
    int *const out = emulator_zeros(100);
    int *const neighbour = emulator_zeros(1 << 16);
    LAUNCH("store_at", 2, 64, out, 0);
    const struct cuemu_finding *const finding = assert_error("out-of-bounds", "store");
    assert_int_equal(finding->count, 28);
    assert_int_equal(finding->thread[0], 36);
    assert_contains(finding->hint, "128 threads for 100 elements");
    assert_int_equal(emulator_read(out + 99), 7);
    const long long strays[] = {-1, 20000, INT32_MAX, INT32_MIN, 1LL << 50};
    for (size_t i = 0; i < sizeof strays / sizeof *strays; i++) {
        LAUNCH("store_at", 1, 1, out, strays[i]);
        assert_error("out-of-bounds", "store");
    }
    assert_int_equal(emulator_read(neighbour + 20000 - 128), 0);
}

static void a_bad_load_has_no_follow_on_findings(void **state)
{
    (void)state;
    open_with("");
    LAUNCH("divide_by_loaded", 1, 8, emulator_zeros(1), emulator_zeros(1), 1);
    assert_int_equal(assert_error("out-of-bounds", "load")->count, 8);
}

static void assert_read_and_write(struct cuemu *gpu, const char *kind, const char *mark)
{
    assert_int_equal(cuemu_finding_count(gpu), 2);
    for (size_t i = 0; i < 2; i++) {
        const struct cuemu_finding *const finding = cuemu_get_finding(gpu, i);
        assert_string_equal(finding->kind, kind);
        assert_int_equal(finding->place.line, emulator_line(mark));
    }
    assert_int_not_equal(!strstr(cuemu_get_finding(gpu, 0)->message, "write"),
                         !strstr(cuemu_get_finding(gpu, 1)->message, "write"));
}

static void a_bad_read_and_a_bad_write_on_one_line_are_two_findings(void **state)
{
    (void)state;
    enum { ELEMENT, RANGE, MEMBER };
    struct cuemu *const gpu = open_with("");
    int *const cells = emulator_zeros(2);
    int *const askew = (int *)((char *)cells + 1);
    LAUNCH("moves_at", 1, 1, cells + 2, cells - 1, ELEMENT);
    assert_read_and_write(gpu, "out-of-bounds", "moves");
    LAUNCH("moves_at", 1, 1, cells, cells, RANGE);
    assert_read_and_write(gpu, "out-of-bounds", "moves range");
    LAUNCH("moves_at", 1, 1, cells, cells, MEMBER);
    assert_read_and_write(gpu, "out-of-bounds", "moves member");
    LAUNCH("moves_at", 1, 1, askew, askew, ELEMENT);
    assert_read_and_write(gpu, "misaligned", "moves");
    LAUNCH("moves_at", 1, 1, (int *)NULL, (int *)NULL, ELEMENT);
    assert_read_and_write(gpu, "null-pointer", "moves");
    cuemu_free(gpu, cells);
    LAUNCH("moves_at", 1, 1, cells, cells, ELEMENT);
    assert_read_and_write(gpu, "use-after-free", "moves");
}

static void a_local_belongs_to_its_thread(void **state)
{
    (void)state;
    open_with("");
    int *const out = emulator_zeros(1);
    LAUNCH("shares_local", 1, 8, out, 3U);
    assert_silent();
    assert_int_equal(emulator_read(out), 6);
    LAUNCH("shares_local", 1, 8, out, 4U);
    assert_contains(assert_error("invalid-pointer", "foreign")->message,
                    "another thread's local array 'mine'");
}

static void a_grid_constant_belongs_to_all_threads(void **state)
{
    (void)state;
    open_with("");
    int *const out = emulator_zeros(8);
    LAUNCH("shares_parameter", 1, 8, out, 5);
    assert_silent();
    assert_int_equal(emulator_read(out + 7), 5);
}

static void a_const_parameter_is_no_other_local_in_any_thread(void **state)
{
    (void)state;
    open_with("");
    int *const out = emulator_zeros(1024);
    LAUNCH("passes_parameter", 1, 1024, out, 5);
    assert_silent();
    assert_int_equal(emulator_read(out + 37), 5);
}

static void each_turn_of_a_loop_is_checked(void **state)
{
    (void)state;
    struct cuemu *const gpu = open_with("");
    int *const out = emulator_zeros(1);
    char *const bytes = cuemu_alloc(gpu, 403);
    assert_true(cuemu_fill(gpu, bytes, 1, 398));
    LAUNCH("sums_up", 1, 1, out, bytes, 4, 99);
    assert_silent();
    assert_int_equal(emulator_read(out), 99 * 0x01010101);
    LAUNCH("sums_up", 1, 1, out, bytes, 4, 100);
    assert_error("uninitialized", "in a loop");
    assert_true(cuemu_fill(gpu, bytes, 0, 403));
    LAUNCH("sums_up", 1, 1, out, bytes, 4, 101);
    assert_error("out-of-bounds", "in a loop");
    LAUNCH("sums_up", 1, 1, out, bytes + 40, -4, 12);
    assert_error("out-of-bounds", "in a loop");
    LAUNCH("sums_up", 1, 1, out, bytes, 6, 8);
    assert_error("misaligned", "in a loop");
}

static void a_full_heap_is_named(void **state)
{
    (void)state;
    open_with("");
    emulator_run(&(struct cuemu_launch){.kernel = "exhausts_heap", .grid = {1}, .block = {1}});
    assert_contains(assert_error("null-pointer", "no room")->hint, "cudaLimitMallocHeapSize");
}

static void null_freed_and_host_pointers_are_told_apart(void **state)
{
    (void)state;
    struct cuemu *const gpu = open_with("");
    LAUNCH("store_at", 1, 1, (int *)NULL, 1000);
    assert_error("null-pointer", "store");
    int host = 0;
    LAUNCH("store_at", 1, 1, &host, 0);
    assert_error("invalid-pointer", "store");
    assert_int_equal(host, 0);
    int *const freed = emulator_zeros(1);
    cuemu_free(gpu, freed);
    emulator_zeros(1);
    LAUNCH("store_at", 1, 1, freed, 0);
    assert_error("use-after-free", "store");
}

static void each_variable_has_its_own_bounds(void **state)
{
    (void)state;
    open_with("");
    int *const out = emulator_zeros(1);
    LAUNCH("shared_at", 1, 1, out, 4);
    assert_string_equal(assert_error("out-of-bounds", "shared")->object, "first");
    assert_int_equal(emulator_read(out), 5);
    LAUNCH("constant_at", 1, 1, out, 3, 0);
    assert_silent();
    assert_int_equal(emulator_read(out), 5);
    LAUNCH("constant_at", 1, 1, out, 4, 0);
    assert_string_equal(assert_error("out-of-bounds", "constant")->space, "constant");
    LAUNCH("constant_at", 1, 1, out, 0, 1);
    assert_error("invalid-pointer", "constant store");
    LAUNCH("local_at", 1, 1, out, 3, 2);
    assert_silent();
    assert_int_equal(emulator_read(out), 51);
    LAUNCH("local_at", 1, 1, out, -1, 0);
    assert_string_equal(assert_error("out-of-bounds", "local")->object, "values");
    LAUNCH("local_at", 1, 1, out, 0, 4);
    assert_int_equal(assert_error("out-of-bounds", "through pointer")->caller_count, 1);
}

static void the_first_cards_tolerate_what_later_ones_refuse(void **state)
{
    (void)state;
    open_with("--cc 1.3");
    int *out = emulator_zeros(16);
    LAUNCH("vector_at", 1, 1, (char *)out, 20);
    assert_warning("misaligned", "vector");
    assert_int_equal(emulator_read(out + 4), 1);
    LAUNCH("shared_at", 1, 1, out, 100);
    assert_warning("out-of-bounds", "shared");
    open_with("--cc 2.0");
    out = emulator_zeros(16);
    LAUNCH("vector_at", 1, 1, (char *)out, 20);
    assert_error("misaligned", "vector");
    assert_int_equal(emulator_read(out + 4) + emulator_read(out + 5), 0);
}

static void unwritten_bytes_may_be_copied_but_not_used(void **state)
{
    (void)state;
    struct cuemu *const gpu = open_with("");
    int *const half = cuemu_alloc(gpu, 8 * sizeof(int));
    int *const copy = emulator_zeros(8);
    cuemu_fill(gpu, half, 0, 4 * sizeof(int));
    LAUNCH("copy_through_tile", 1, 8, half, copy, 8);
    assert_silent();
    LAUNCH("add_one", 1, 8, copy, emulator_zeros(8));
    assert_int_equal(assert_error("uninitialized", "use")->count, 4);
    LAUNCH("copy_through_tile", 1, 8, emulator_zeros(8), copy, 6);
    assert_int_equal(assert_error("uninitialized", "tile")->count, 2);
    LAUNCH("copy_record", 1, 1, cuemu_alloc(gpu, 24), copy, 0);
    assert_silent();
    LAUNCH("copy_record", 1, 1, cuemu_alloc(gpu, 24), copy, 1);
    assert_error("uninitialized", "member");
}

static void the_device_heap_is_checked_like_any_allocation(void **state)
{
    (void)state;
    open_with("");
    int *const out = emulator_zeros(1);
    LAUNCH("heap", 1, 1, out, 1, 0);
    assert_silent();
    LAUNCH("heap", 1, 1, out, 2, 0);
    assert_int_equal(assert_error("out-of-bounds", "heap")->related[0].place.line,
                     emulator_line("allocated"));
    LAUNCH("heap", 1, 1, out, 0, 1);
    assert_int_equal(assert_error("use-after-free", "heap")->related[1].place.line,
                     emulator_line("freed"));
    LAUNCH("heap", 1, 1, out, 0, 2);
    assert_error("api-misuse", "freed");
}

static void hostile_kernels_leave_the_emulator_standing(void **state)
{
    (void)state;
    open_with("--max-steps 5000000");
    int *const out = emulator_zeros(64);
    LAUNCH("recurse", 2, 2, out, -1);
    assert_int_equal(assert_error("stack-overflow", "recursion")->count, 4);
    LAUNCH("call_at", 1, 1, (void *)out, out);
    assert_error("invalid-pointer", "call");
    LAUNCH("count_up", 2, 32, out, 2, 0);
    assert_contains(assert_error("step-limit", "loop")->hint, "--max-steps");
    LAUNCH("count_up", 1, 2, out, 1, 1);
    assert_silent();
    LAUNCH("recurse", 1, 1, out, 1000);
    assert_silent();
    assert_int_equal(emulator_read(out), 1000);
}

static void printf_is_held_to_its_format(void **state)
{
    (void)state;
    const struct cuemu *const gpu = open_with("");
    LAUNCH("print_wrongly", 1, 1, 0);
    assert_silent();
    assert_string_equal(cuemu_output(gpu), " 1.50|ab  |-1|2|%|  7\n");
    for (int which = 1; which <= 4; which++) {
        LAUNCH("print_wrongly", 1, 1, which);
        assert_warning("format", "format");
    }
}

static void arithmetic_findings_are_warnings(void **state)
{
    (void)state;
    open_with("--check all,nan");
    int *const out = emulator_zeros(2);
    LAUNCH("divide", 1, 1, out, 0, 1.0F);
    assert_warning("arithmetic", "divide");
    assert_int_equal(emulator_read(out), -1);
    LAUNCH("divide", 1, 1, out, 1, 0.0F);
    assert_warning("nan", "not finite");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(global_bounds_are_exact_and_the_launch_goes_on),
        cmocka_unit_test(a_bad_load_has_no_follow_on_findings),
        cmocka_unit_test(a_bad_read_and_a_bad_write_on_one_line_are_two_findings),
        cmocka_unit_test(a_local_belongs_to_its_thread),
        cmocka_unit_test(a_grid_constant_belongs_to_all_threads),
        cmocka_unit_test(a_const_parameter_is_no_other_local_in_any_thread),
        cmocka_unit_test(each_turn_of_a_loop_is_checked),
        cmocka_unit_test(a_full_heap_is_named),
        cmocka_unit_test(null_freed_and_host_pointers_are_told_apart),
        cmocka_unit_test(each_variable_has_its_own_bounds),
        cmocka_unit_test(the_first_cards_tolerate_what_later_ones_refuse),
        cmocka_unit_test(unwritten_bytes_may_be_copied_but_not_used),
        cmocka_unit_test(the_device_heap_is_checked_like_any_allocation),
        cmocka_unit_test(hostile_kernels_leave_the_emulator_standing),
        cmocka_unit_test(printf_is_held_to_its_format),
        cmocka_unit_test(arithmetic_findings_are_warnings),
    };
    level = "-O0";
    const int failed = cmocka_run_group_tests_name("unoptimised", tests, NULL, emulator_close);
    level = "-O2";
    return failed + cmocka_run_group_tests_name("optimised", tests, NULL, emulator_close);
}
