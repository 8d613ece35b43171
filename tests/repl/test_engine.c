/* The debugger's engine under a front end that is not the console. */
#include "support/support.h"

#include "base/alloc.h"
#include "memory/memory.h"
#include "repl/engine/condition.h"
#include "repl/engine/control.h"
#include "repl/engine/driver.h"
#include "repl/engine/reverse.h"
#include "repl/engine/watch.h"
#include "symbols/library.h"

static struct text notices;

static void notify(void *context, const char *text)
{
    (void)context;
    text_add(&notices, text);
}

static struct breakpoint *add_breakpoint(struct debugger *debugger, const char *location)
{
    struct breakpoint made = {.is_temporary = true};
    assert_true(breakpoint_locate(debugger, location, (struct place){0}, &made, NULL));
    return breakpoints_add(&debugger->breakpoints, made);
}

static void stop_at_a_failing_condition(struct debugger *debugger)
{
    assert_true(condition_set(debugger, add_breakpoint(debugger, "count_up"), "counter[9]", NULL));
    const struct stop *stop = control_start(debugger, false, NULL);
    assert_int_equal(stop->kind, STOPPED_AT_BREAKPOINT);
    assert_int_equal(stop->hit_count, 1);
    assert_int_equal(stop->hits[0].number, 1);
    assert_int_equal(debugger->breakpoints.count, 0);
    assert_contains(text_string(&notices), "condition of breakpoint 1: cannot access memory");
}

static void stop_at_a_write(struct debugger *debugger)
{
    struct breakpoint watch = {.kind = WATCH_WRITE, .text = alloc_string("*counter")};
    assert_true(watch_resolve(debugger, &watch, NULL));
    breakpoints_add(&debugger->breakpoints, watch);
    const struct stop *stop = control_continue(debugger, 1, NULL);
    assert_int_equal(stop->kind, STOPPED_AT_WRITE);
    assert_string_equal(stop->hits[0].old_value, "0");
    assert_string_equal(stop->hits[0].value, "1");
}

static void stop_at_both_sides_of_a_race(struct debugger *debugger)
{
    const struct stop *stop = control_continue(debugger, 1, NULL);
    assert_int_equal(stop->finding->kind, FINDING_RACE);
    assert_int_equal(stop->thread.block, 1);
    stop = reverse_other_access(debugger, NULL);
    assert_int_equal(stop->detail, DETAIL_EARLIER_ACCESS);
    assert_int_equal(stop->thread.block, 0);
}

static void interact(void *context, const struct stop *stop)
{
    struct debugger *debugger = context;
    struct error error;
    assert_int_equal(stop->kind, STOPPED_BEFORE_START);
    assert_null(control_step(debugger, &error));
    assert_contains(error.message, "not being run");
    stop_at_a_failing_condition(debugger);
    stop_at_a_write(debugger);
    stop_at_both_sides_of_a_race(debugger);
    debugger->quits = true;
}

static void run_count_up(struct session *session, const struct library *library)
{
    struct region *counter =
        memory_allocate(session->device->memory, &(struct allocation){.size = sizeof(int)}, NULL);
    region_fill(counter, 0, 0, sizeof(int));
    const struct launch_config config = {.kernel = library_find_kernel(library, "count_up", NULL),
                                         .grid = {2, 1, 1},
                                         .block = {1, 1, 1},
                                         .args = (void *[]){&counter->base}};
    struct launch_result result;
    session_launch(session, &config, &result);
}

static void moves_return_their_stops_as_data(void **state)
{
    (void)state;
    assert_status(CUEMU("cc", "tests/repl/kernels.c", "-o", scratch_path("kernels.so")), 0);
    struct library *library = library_open(scratch_path("kernels.so"), NULL);
    struct options options;
    options_init(&options);
    struct session *session = session_start(&options, NULL);
    session->quiet = true;
    struct debugger debugger;
    debugger_init(&debugger);
    debugger.module = library->module;
    debugger.front_end = (struct front_end){&debugger, interact, notify};
    driver_attach(&debugger, session);
    run_count_up(session, library);
    assert_true(debugger.quits);
    assert_int_equal(driver_finish(&debugger), EXIT_FINDINGS);
    debugger_free(&debugger);
    session_destroy(session);
    options_free(&options);
    library_close(library);
    text_free(&notices);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moves_return_their_stops_as_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
