/* PTX's texture and surface instructions. */
#include "support/support.h"

#include <string.h>

static void every_form_gives_a_gpus_bits(void **state)
{
    (void)state;
    const struct outcome outcome = CUEMU("run", "tests/ptx/programs/texture.cu");
    assert_status(outcome, 0);
    assert_same_text(recording_in("tests/ptx/programs/texture.out"), outcome.out);
}

static void what_the_runtime_lacks_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"tex.level.2d.v4.f32.f32 {x, x, x, x}, [h, {x, x}], x;", "mipmapped textures"},
        {"tex.grad.1d.v4.f32.f32 {x, x, x, x}, [h, {x}], {x}, {x};", "mipmapped textures"},
        {"tex.1d.v4.f32.f32 {x, x, x, x}, [h, {x}], {1};", "a texture fetch with an offset"},
        {"tex.2dms.v4.f32.s32 {x, x, x, x}, [h, {1, 1, 1, 1}];", "2dms"},
        {"tex.3d.v4.f32.f32 {x, x, x, x}, [h, {x, x}];", ".3d takes 4 coordinates, not 2"},
        {"sust.p.1d.b32.trap [h, {1}], {x};", "sust.p"},
    };
    const char *code = "";
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        code = formatted("%s__global__ void k%zu() { asm volatile(\"{ .reg .b64 h; .reg .f32 x; "
                         "%s }\"); }\n",
                         code, i, cases[i][0]);
    const struct outcome outcome = CUEMU("info", scratch_file("lacking.cu", code));
    assert_status(outcome, 2);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *const line = strstr(outcome.err, formatted("lacking.cu:%zu:", i + 1));
        assert_non_null(line);
        assert_contains(formatted("%.*s", (int)strcspn(line, "\n"), line), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_a_gpus_bits),
        cmocka_unit_test(what_the_runtime_lacks_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
