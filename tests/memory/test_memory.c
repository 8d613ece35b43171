#include "support/support.h"

#include "base/alloc.h"
#include "base/map.h"
#include "memory/memory.h"

#include <stdlib.h>

static struct region *allocate(struct memory *memory, enum region_kind kind, uint64_t size)
{
    struct region *const region =
        memory_allocate(memory, &(struct allocation){.kind = kind, .size = size}, NULL);
    assert_non_null(region);
    return region;
}

static void a_hundred_thousand_allocations_stay_apart(void **state)
{
    (void)state;
    enum { COUNT = 100000 };
    struct memory *const memory = memory_create();
    struct region **const regions = alloc_zeroed(COUNT, sizeof(struct region *));
    for (size_t i = 0; i < COUNT; i++)
        regions[i] = allocate(memory, REGION_BUFFER, 1 + i % 100);
    for (size_t i = 0; i < COUNT; i += 2)
        memory_free(memory, regions[i], (struct place){0});
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(regions[i]->base % 256, 0);
        assert_ptr_equal(memory_find(memory, regions[i]->base - 4096), regions[i]);
        assert_ptr_equal(memory_find(memory, regions[i]->base + (1 << 20)), regions[i]);
        assert_int_equal(regions[i]->is_freed, i % 2 == 0);
    }
    free(regions);
    memory_destroy(memory);
}

static void large_neighbours_share_no_window(void **state)
{
    (void)state;
    struct memory *const memory = memory_create();
    const struct region *const first = allocate(memory, REGION_BUFFER, 200 << 20);
    const struct region *const second = allocate(memory, REGION_BUFFER, 1);
    assert_int_equal((second->base >> CUEMU_WINDOW_SHIFT) % CUEMU_WINDOW_COUNT,
                     ((first->base + first->size) >> CUEMU_WINDOW_SHIFT) % CUEMU_WINDOW_COUNT + 1);
    memory_destroy(memory);
}

static void too_large_an_allocation_is_refused(void **state)
{
    (void)state;
    struct memory *const memory = memory_create();
    struct error error;
    assert_null(memory_allocate(memory, &(struct allocation){.size = UINT64_MAX}, &error));
    assert_contains(error.message, "64 GiB");
    memory_destroy(memory);
}

static void a_copy_keeps_which_bytes_were_written(void **state)
{
    (void)state;
    struct memory *const memory = memory_create();
    struct region *const region = allocate(memory, REGION_BUFFER, 300);
    region_fill(region, 3, 1, 130);
    region_copy(region, 5, region, 0, 200);
    assert_int_equal(region_count_written(region, 0, 300), 2 + 130);
    assert_int_equal(region_count_written(region, 5, 3), 0);
    assert_int_equal(region_count_written(region, 8, 130), 130);
    memory_destroy(memory);
}

static void a_trial_on_the_heap_can_be_taken_back(void **state)
{
    (void)state;
    struct memory *const memory = memory_create();
    struct region *const kept = allocate(memory, REGION_HEAP, 8);
    memory_begin_trial(memory);
    const uint64_t address = allocate(memory, REGION_HEAP, 100)->base;
    memory_free(memory, kept, (struct place){0});
    memory_undo_trial(memory);
    assert_false(kept->is_freed);
    assert_int_equal(memory_heap_bytes(memory), 8);
    assert_int_equal(allocate(memory, REGION_HEAP, 1)->base, address);
    memory_destroy(memory);
}

static void a_map_finds_what_is_left_after_removals(void **state)
{
    (void)state;
    static char values[1000];
    struct map map = {0};
    for (uint64_t key = 0; key < sizeof values; key++)
        map_put(&map, key, &values[key]);
    for (uint64_t key = 0; key < sizeof values; key += 3)
        assert_ptr_equal(map_put(&map, key, NULL), &values[key]);
    for (uint64_t key = 0; key < sizeof values; key++)
        assert_ptr_equal(map_get(&map, key), key % 3 ? &values[key] : NULL);
    map_free(&map, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hundred_thousand_allocations_stay_apart),
        cmocka_unit_test(large_neighbours_share_no_window),
        cmocka_unit_test(too_large_an_allocation_is_refused),
        cmocka_unit_test(a_copy_keeps_which_bytes_were_written),
        cmocka_unit_test(a_trial_on_the_heap_can_be_taken_back),
        cmocka_unit_test(a_map_finds_what_is_left_after_removals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
