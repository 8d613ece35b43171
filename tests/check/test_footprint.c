#include "launch/footprint.h"
#include "support/direct.h"

#include <stdlib.h>

enum { BLOCKS = 64, THREADS = 64, COUNT = BLOCKS * THREADS };

static struct cuemu *gpu;
static struct footprint *footprint;

static int open_emulator(void **state)
{
    (void)state;
    emulator_use("tests/core/shortcut_kernels.c", "-O2");
    gpu = emulator_open("");
    return 0;
}

static int close_emulator(void **state)
{
    footprint_free(footprint);
    return emulator_close(state);
}

#define FOOTPRINT(...)                                                                             \
    DIRECT(gpu, (struct launch_config){.wants_footprint = true}, __VA_ARGS__).footprint

static bool has_byte(const struct byte_set *set, size_t at)
{
    return byte_set_meet(set, &(struct byte_set){.first = at, .end = at + 1}, &at);
}

static const struct footprint_page *page_with(const void *byte, enum use use)
{
    for (size_t i = 0; i < footprint->page_count; i++) {
        const struct footprint_page *const page = &footprint->pages[i];
        const uint64_t offset = (uintptr_t)byte - page->address;
        if (page->use == use && offset < PAGE_BYTES && has_byte(&page->bytes, offset))
            return page;
    }
    return NULL;
}

static void each_written_byte_has_its_thread_and_line(void **state)
{
    (void)state;
    int *const data = emulator_zeros(3 * (size_t)COUNT);
    footprint = FOOTPRINT("stores", BLOCKS, THREADS, data, 2, 1);
    for (size_t i = 0; i < 3 * (size_t)COUNT; i++)
        assert_int_equal(page_with(&data[i], USE_WRITE) != NULL, i % 2 && i < 2 * (size_t)COUNT);
    const int *const last = &data[2 * COUNT - 1];
    const struct footprint_page *const page = page_with(last, USE_WRITE);
    const struct writer user =
        footprint_user(footprint, &page->stamps, (uintptr_t)last - page->address);
    assert_int_equal(user.block.x, BLOCKS - 1);
    assert_int_equal(user.thread.x, THREADS - 1);
    assert_int_equal(user.place.line, emulator_line("store"));
}

static void an_input_is_known_to_the_byte(void **state)
{
    (void)state;
    int *const data = emulator_zeros(2 * (size_t)COUNT);
    footprint = FOOTPRINT("loads", BLOCKS, THREADS, emulator_zeros(COUNT), data, 2000);
    const char *const bytes = (const char *)data;
    assert_null(page_with(bytes + 7999, USE_READ));
    assert_non_null(page_with(bytes + 8000, USE_READ));
    assert_non_null(page_with(bytes + 8000 + COUNT * sizeof(int) - 1, USE_READ));
    assert_null(page_with(bytes + 8000 + COUNT * sizeof(int), USE_READ));
    assert_null(page_with(bytes + 8000, USE_WRITE));
}

static struct byte_set random_set(bool model[PAGE_BYTES], unsigned *seed)
{
    struct byte_set set = {0};
    size_t first = (size_t)rand_r(seed) % PAGE_BYTES;
    for (int ranges = 1 + rand_r(seed) % 3; ranges > 0 && first < PAGE_BYTES; ranges--) {
        const size_t end = first + 1 + (size_t)rand_r(seed) % (PAGE_BYTES - first);
        byte_set_add(&set, first, end);
        while (first < end)
            model[first++] = true;
        first += (size_t)rand_r(seed) % 70;
    }
    return set;
}

static void byte_sets_agree_with_a_model(void **state)
{
    (void)state;
    for (unsigned round = 0, seed = 1; round < 300; round++) {
        bool in_a[PAGE_BYTES] = {0}, in_b[PAGE_BYTES] = {0};
        struct byte_set a = random_set(in_a, &seed), b = random_set(in_b, &seed);
        size_t first = 0, found = PAGE_BYTES;
        while (first < PAGE_BYTES && !(in_a[first] && in_b[first]))
            first++;
        assert_int_equal(byte_set_meet(&a, &b, &found), first < PAGE_BYTES);
        assert_int_equal(found, first);
        byte_set_subtract(&a, &b);
        for (size_t at = 0; at < PAGE_BYTES; at++)
            assert_int_equal(has_byte(&a, at), in_a[at] && !in_b[at]);
        unsigned char page[PAGE_BYTES] = {0};
        const uint64_t before = byte_set_digest(&a, page);
        const size_t changed = (size_t)rand_r(&seed) % PAGE_BYTES;
        page[changed] = 0x80;
        assert_int_equal(byte_set_digest(&a, page) != before, has_byte(&a, changed));
        byte_set_free(&a);
        byte_set_free(&b);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_written_byte_has_its_thread_and_line, open_emulator,
                                        close_emulator),
        cmocka_unit_test_setup_teardown(an_input_is_known_to_the_byte, open_emulator,
                                        close_emulator),
        cmocka_unit_test(byte_sets_agree_with_a_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
