/* What `make` prints, and what it builds again. One small object stands for all. */
#include "support/support.h"

static const char compiled[] = "  CC    emu/base/error.c\n";

/* The make that runs this suite must not pass its own switches on. */
#define MAKE(...)                                                                                  \
    RUN("env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL", "-u", "V", "make",                            \
        formatted("BUILD=%s", scratch_path("build")), scratch_path("build/obj/emu/base/error.o"),  \
        __VA_ARGS__)

static void a_step_is_made_again_only_for_a_change(void **state)
{
    (void)state;
    assert_string_equal(MAKE("CFLAGS=-O0").out, compiled);
    assert_lacks(MAKE("CFLAGS=-O0").out, compiled);
    assert_string_equal(MAKE("CFLAGS=-O0", "--what-if=emu/base/error.h").out, compiled);
    assert_status(MAKE("CFLAGS=-O1", "--dry-run"), 0);
    assert_lacks(MAKE("CFLAGS=-O0").out, compiled);
    assert_string_equal(MAKE("CFLAGS=-O1").out, compiled);
    assert_contains(MAKE("CFLAGS=-O2", "V=1").out, " -O2 -MMD -MP -c emu/base/error.c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_step_is_made_again_only_for_a_change)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
