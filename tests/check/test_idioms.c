/* Which uses of volatile accesses and atomics are silent, which are warnings, and which errors. */
#include "support/emulator.h"

#include <string.h>
#include <unistd.h>

enum verdict { SILENT, WARNING, ERROR };
enum { IN_HELPER, BY_OFFSET, BY_INDEX, BY_MASK, AS_HALF, BY_HALF_INDEX, AS_INT };
enum { SEEDS = 3, THREADS = 64 };

/* The last two are nvcc's flags for PTX, in which the same idioms must be found. */
static const char *const levels[] = {"-O0", "-O2", "-lineinfo", "-G"};
enum { SOURCE_LEVELS = 2, OPTIMIZED_PTX = SOURCE_LEVELS };

static size_t level_count(void)
{
    return have_program("nvcc") ? sizeof levels / sizeof *levels : SOURCE_LEVELS;
}

static struct cuemu *open_at(size_t level)
{
    const char *const source = "tests/check/idiom_kernels.cu";
    const char *const ptx = scratch_path(formatted("idioms%s.ptx", levels[level]));
    if (level >= SOURCE_LEVELS && access(ptx, F_OK) != 0)
        assert_status(RUN("nvcc", "-arch=sm_90", "-ptx", levels[level], source, "-o", ptx), 0);
    emulator_use(level < SOURCE_LEVELS ? source : ptx,
                 level < SOURCE_LEVELS ? levels[level] : "-O0");
    return emulator_open("");
}

/* The latest launch's worst finding has this severity, and all are of this kind. */
static void expect(struct cuemu *gpu, const char *what, enum verdict wanted, const char *kind)
{
    enum verdict worst = SILENT;
    for (size_t i = 0; i < cuemu_finding_count(gpu); i++) {
        const struct cuemu_finding *const finding = cuemu_get_finding(gpu, i);
        const enum verdict verdict = finding->is_error ? ERROR : WARNING;
        if (verdict > wanted || strcmp(finding->kind, kind) != 0)
            fail_msg("%s: line %u: %s", what, finding->place.line, finding->message);
        worst = verdict > worst ? verdict : worst;
    }
    if (worst != wanted)
        fail_msg("%s: %s was missed", what, wanted == ERROR ? "an error" : "a warning");
}

static void expect_races(enum verdict wanted, unsigned blocks, const char *const *kernels)
{
    for (size_t level = 0; level < level_count(); level++) {
        for (const char *const *kernel = kernels; *kernel; kernel++) {
            /* Once nvcc has unrolled its nine tries, there is no loop. */
            if (level == OPTIMIZED_PTX && strcmp(*kernel, "waits_with_return") == 0)
                continue;
            for (uint64_t seed = 0; seed < SEEDS; seed++) {
                struct cuemu *const gpu = open_at(level);
                cuemu_set_seed(gpu, seed);
                LAUNCH(*kernel, blocks, THREADS, emulator_zeros(64), emulator_zeros(256));
                expect(gpu, formatted("%s %s, seed %d", *kernel, levels[level], (int)seed), wanted,
                       "race");
            }
        }
    }
}

#define EXPECT_RACES(wanted, blocks, ...)                                                          \
    expect_races(wanted, blocks, (const char *const[]){__VA_ARGS__, NULL})

static void a_load_in_a_loop_that_it_can_end_is_a_poll(void **state)
{
    (void)state;
    EXPECT_RACES(SILENT, 1, "waits", "waits_in_helper", "waits_in_member", "waits_for_member",
                 "waits_with_ptx", "waits_for_struct", "waits_in_lambda", "waits_through_pointer",
                 "waits_with_variable", "waits_with_break", "waits_with_return", "waits_with_vote",
                 "waits_after_priming", "waits_after_test", "waits_at_barrier",
                 "waits_for_its_block", "waits_after_priming_in_place", "waits_for_array",
                 "waits_for_its_warp", "waits_through_getter", "waits_for_its_turn",
                 "waits_for_swap");
}

static void any_other_volatile_load_needs_its_barrier(void **state)
{
    (void)state;
    EXPECT_RACES(ERROR, 1, "tests", "tests_in_helper", "tests_with_ptx",
                 "tests_and_waits_elsewhere", "tests_in_counted_loop", "tests_and_continues",
                 "tests_and_asserts", "asserts_in_loop", "adds_in_member", "adds_in_lambda",
                 "bounds_a_loop", "converges_without_syncwarp");
}

static void a_poll_acquires_from_every_byte_that_it_reads(void **state)
{
    (void)state;
    EXPECT_RACES(SILENT, 3, "waits_for_vector", "waits_for_uncached_vector",
                 "waits_for_half_of_a_store");
}

static void volatile_accesses_across_blocks_are_a_warning(void **state)
{
    (void)state;
    EXPECT_RACES(WARNING, 3, "memoizes");
    EXPECT_RACES(ERROR, 3, "adds_across_blocks", "raises_in_last_block");
}

static void a_look_before_an_atomic_is_a_warning(void **state)
{
    (void)state;
    EXPECT_RACES(WARNING, 3, "checks_max", "checks_min_of_variable", "checks_float_max",
                 "checks_for_last", "checks_bit", "checks_visited", "checks_room",
                 "checks_slot_in_members", "checks_through_accessor", "checks_new_max",
                 "checks_new_bits");
}

static void a_read_that_decides_more_than_that_is_an_error(void **state)
{
    (void)state;
    EXPECT_RACES(ERROR, 3, "checks_stock", "checks_room_only_before", "exchanges_for_max",
                 "checks_other_element", "keeps_what_it_checked", "reads_after_max", "reads_sum",
                 "reads_count_last", "checks_before_clearing", "checks_and_reads_too",
                 "counts_with_max");
}

static unsigned char *bytes_with(struct cuemu *gpu, size_t size, size_t written)
{
    unsigned char *const bytes = cuemu_alloc(gpu, size);
    cuemu_fill(gpu, bytes, 0, written);
    return bytes;
}

static void the_spare_bytes_of_an_enclosing_word_count_as_set(void **state)
{
    (void)state;
    for (size_t level = 0; level < level_count(); level++) {
        struct cuemu *const gpu = open_at(level);
        for (int form = IN_HELPER; form < AS_INT; form++) {
            const char *const what = formatted("form %d at %s", form, levels[level]);
            for (size_t size = 5; size <= 8; size += 3) {
                unsigned char *const bytes = bytes_with(gpu, size, 5);
                unsigned char count = 0;
                LAUNCH("counts_byte", 2, THREADS, bytes, 4, form);
                expect(gpu, what, SILENT, "");
                cuemu_read(gpu, &count, bytes + 4, 1);
                assert_int_equal(count, 2 * THREADS);
            }
            /* nvcc folds a constant index, and leaves no trace of the byte. */
            if (level == OPTIMIZED_PTX && (form == BY_INDEX || form == BY_HALF_INDEX))
                continue;
            int *const out = emulator_zeros(1);
            LAUNCH("counts_shared_byte", 1, THREADS, out, form);
            expect(gpu, what, SILENT, "");
            assert_int_equal(emulator_read(out), THREADS);
        }
        LAUNCH("counts_half_by_branch", 1, THREADS, bytes_with(gpu, 2, 2));
        expect(gpu, "a half that a branch picks", SILENT, "");
        LAUNCH("counts_beside_store", 1, THREADS, bytes_with(gpu, 4, 4), 1);
        expect(gpu, "a store to a spare byte", WARNING, "race");
    }
}

static void the_byte_that_is_meant_is_checked(void **state)
{
    (void)state;
    struct cuemu *const gpu = open_at(0);
    for (int form = IN_HELPER; form <= AS_INT; form++) {
        const char *const what = formatted("form %d", form);
        const int index = form == AS_INT ? 4 : 6;
        LAUNCH("counts_byte", 1, 1, bytes_with(gpu, 5, 5), index, form);
        expect(gpu, what, ERROR, "out-of-bounds");
        LAUNCH("counts_byte", 1, 1, bytes_with(gpu, 8, 8), 8, form);
        expect(gpu, what, ERROR, "out-of-bounds");
        LAUNCH("counts_byte", 1, 1, bytes_with(gpu, 8, 5), index, form);
        expect(gpu, what, ERROR, "uninitialized");
    }
    LAUNCH("lowers_byte", 1, 1, bytes_with(gpu, 5, 5), 5);
    expect(gpu, "an atomic that changes nothing", ERROR, "out-of-bounds");
    LAUNCH("counts_beside_store", 1, THREADS, bytes_with(gpu, 4, 4), 0);
    expect(gpu, "a store to the same byte", ERROR, "race");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_in_a_loop_that_it_can_end_is_a_poll),
        cmocka_unit_test(any_other_volatile_load_needs_its_barrier),
        cmocka_unit_test(a_poll_acquires_from_every_byte_that_it_reads),
        cmocka_unit_test(volatile_accesses_across_blocks_are_a_warning),
        cmocka_unit_test(a_look_before_an_atomic_is_a_warning),
        cmocka_unit_test(a_read_that_decides_more_than_that_is_an_error),
        cmocka_unit_test(the_spare_bytes_of_an_enclosing_word_count_as_set),
        cmocka_unit_test(the_byte_that_is_meant_is_checked),
    };
    return cmocka_run_group_tests(tests, NULL, emulator_close);
}
