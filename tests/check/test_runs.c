#include "shadow/stride_runs.h"
#include "support/support.h"

#include "base/alloc.h"

#include <stdlib.h>

enum { CELLS = 96 };

static uint64_t rising(size_t cell)
{
    return 1000 + 8 * cell;
}

/* Mostly one of a few lines, so that runs form, split and join. */
static uint64_t random_value(size_t cell, unsigned *seed)
{
    const uint64_t choices[] = {0, 7, rising(cell), rising(cell), -rising(cell), rand_r(seed)};
    return choices[rand_r(seed) % COUNT_OF(choices)];
}

static void runs_hold_what_an_array_holds(void **state)
{
    (void)state;
    uint64_t array[CELLS] = {0}, copy[CELLS];
    struct runs *runs = NULL;
    unsigned seed = 1;
    for (unsigned change = 0; change < 4000; change++) {
        const size_t first = rand_r(&seed) % CELLS, length = 1 + rand_r(&seed) % 12;
        const unsigned line = rand_r(&seed);
        for (size_t cell = first; cell < first + length && cell < CELLS; cell++) {
            array[cell] = random_value(cell, &(unsigned){line});
            runs = stride_runs_put(runs, cell, array[cell]);
        }
        for (size_t cell = 0; cell < CELLS; cell++)
            assert_int_equal(stride_runs_get(runs, cell), array[cell]);
        struct runs *const again = stride_runs_from_array(array, CELLS, CELLS);
        stride_runs_to_array(again, copy, CELLS);
        assert_memory_equal(copy, array, sizeof array);
        free(again);
    }
    free(runs);
}

static void a_line_is_one_run_from_either_end(void **state)
{
    (void)state;
    struct runs *upward = NULL, *downward = NULL;
    for (size_t cell = 0; cell < CELLS; cell++) {
        upward = stride_runs_put(upward, cell, rising(cell));
        downward = stride_runs_put(downward, CELLS - 1 - cell, rising(CELLS - 1 - cell));
    }
    assert_int_equal(upward->count, 1);
    assert_int_equal(downward->count, 1);
    free(upward);
    free(downward);
}

static void too_many_runs_are_refused(void **state)
{
    (void)state;
    const uint64_t array[] = {1, 0, 1, 0, 1};
    assert_null(stride_runs_from_array(array, COUNT_OF(array), 2));
    struct runs *const runs = stride_runs_from_array(array, COUNT_OF(array), 3);
    assert_int_equal(runs->count, 3);
    free(runs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_hold_what_an_array_holds),
        cmocka_unit_test(a_line_is_one_run_from_either_end),
        cmocka_unit_test(too_many_runs_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
