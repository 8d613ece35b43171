/* What the compiler plugin emits, that the code it rewrites still computes the right values, and
 * what it refuses. */
#include "support/support.h"

#include "symbols/library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEVELS = 2 };
static const char *const levels[LEVELS] = {"-O0", "-O2"};

static const char *build(const char *name, const char *level, const char *suffix)
{
    const char *out = scratch_path(formatted("%s%s%s", name, level, suffix));
    assert_status(CUEMU("cc", level, "-Xcompiler", "-fchecking", formatted("tests/plugin/%s", name),
                        "-o", out),
                  0);
    return out;
}

static const struct cuemu_unit *load(const char *path)
{
    struct error error = {0};
    static struct library *kept[8];
    static size_t count;
    struct library *library = kept[count++] = library_open(path, &error);
    assert_non_null(library);
    return library->module->units[0];
}

static const struct cuemu_unit *flags_unit(int level)
{
    static const struct cuemu_unit *units[LEVELS];
    if (!units[level])
        units[level] = load(build("flags.c", levels[level], ".so"));
    return units[level];
}

static const char *faults_library(int level)
{
    static const char *paths[LEVELS];
    if (!paths[level])
        paths[level] = build("faults.c", levels[level], ".so");
    return paths[level];
}

static const char *flags_on_line(const struct cuemu_unit *unit, unsigned line)
{
    static const struct {
        uint32_t flag;
        const char *name;
    } names[] = {
        {CUEMU_SITE_VOLATILE, "VOLATILE"},   {CUEMU_SITE_POLL, "POLL"},
        {CUEMU_SITE_CAS_SEED, "CAS_SEED"},   {CUEMU_SITE_COPY, "COPY"},
        {CUEMU_SITE_AGGREGATE, "AGGREGATE"}, {CUEMU_SITE_RESULT_UNUSED, "RESULT_UNUSED"},
        {CUEMU_SITE_UPDATE, "UPDATE"},       {CUEMU_SITE_PLAIN_SPIN, "PLAIN_SPIN"},
    };
    uint32_t flags = 0;
    const char *text = "", *rest = "";
    for (const struct cuemu_site *site = unit->sites; site < unit->sites + unit->site_count;
         site++) {
        if (site->line != line)
            continue;
        flags |= site->flags;
        if (site->source)
            rest = " source";
        if (site->used_bytes)
            rest = formatted(" used=%llx", (unsigned long long)site->used_bytes);
    }
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (flags & names[i].flag)
            text = formatted("%s %s", text, names[i].name);
    return formatted("%u:%s%s ", line, text, rest);
}

static void sites_have_the_marked_flags(void **state)
{
    (void)state;
    const char *text = file_contents("tests/plugin/flags.c");
    unsigned line = 1, marks = 0;
    for (const char *at = text; *at; line += *at++ == '\n') {
        if (strncmp(at, "/* flags:", strlen("/* flags:")) != 0)
            continue;
        const char *wanted = strchr(at, ':');
        assert_string_equal(flags_on_line(flags_unit(0), line),
                            formatted("%u%.*s", line, (int)strcspn(wanted, "*"), wanted));
        marks++;
    }
    assert_true(marks > 25);
}

static const struct cuemu_site *skip_lines(const struct cuemu_site *site,
                                           const struct cuemu_unit *unit)
{
    while (site < unit->sites + unit->site_count && (site->flags & CUEMU_SITE_LINE))
        site++;
    return site;
}

static void sites_are_the_same_at_every_level(void **state)
{
    (void)state;
    const struct cuemu_unit *slow = flags_unit(0), *fast = flags_unit(1);
    const struct cuemu_site *site = slow->sites;
    for (const struct cuemu_site *other = fast->sites; other < fast->sites + fast->site_count;
         other++, site++) {
        site = skip_lines(site, slow);
        assert_memory_equal(&site->alignment, &other->alignment,
                            offsetof(struct cuemu_site, file) -
                                offsetof(struct cuemu_site, alignment));
    }
    assert_ptr_equal(skip_lines(site, slow), slow->sites + slow->site_count);
    assert_true(slow->traits & CUEMU_TRAIT_LINES);
    assert_false(fast->traits & CUEMU_TRAIT_LINES);
}

static const struct cuemu_site *store_on_line(const struct cuemu_unit *unit, unsigned line)
{
    const struct cuemu_site *site = unit->sites;
    while (site->line != line || !(site->flags & CUEMU_SITE_STORE))
        assert_true(++site < unit->sites + unit->site_count);
    return site;
}

static void only_the_arms_of_a_branch_swap_in_the_mirror_order(void **state)
{
    (void)state;
    const char *source =
        scratch_file("arms.c", "#include <cuemu/kernel.h>\n"
                               "__global__ void k(int *p) { for (int i = 0; i < 9; i++) {\n"
                               "p[0] = 0;\n if (p[5]) p[1] = 0;\n else while (p[6]) p[2] = 0;\n "
                               "p[3] = 0; }\n p[4] = 0; }\n");
    assert_status(CUEMU("cc", source, "-o", scratch_path("arms.so")), 0);
    const struct cuemu_unit *unit = load(scratch_path("arms.so"));
    static const unsigned mirrored[] = {3, 5, 4, 6, 7};
    for (unsigned i = 0; i < 4; i++) {
        assert_true(store_on_line(unit, i + 3)->order < store_on_line(unit, i + 4)->order);
        assert_true(store_on_line(unit, mirrored[i])->mirror_order <
                    store_on_line(unit, mirrored[i + 1])->mirror_order);
    }
}

static void rewritten_code_computes_the_right_values(void **state)
{
    (void)state;
    for (int level = 0; level < LEVELS; level++) {
        struct outcome outcome = RUN(build("language.cu", levels[level], ""));
        assert_status(outcome, 0);
        assert_string_equal(outcome.out, "done\n");
    }
}

static unsigned line_of(const char *path, const char *marker)
{
    const char *text = file_contents(path);
    const char *found = strstr(text, marker);
    assert_non_null(found);
    unsigned line = 1;
    for (; text < found; text++)
        line += *text == '\n';
    return line;
}

static void faults_are_found_alike_at_every_level(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"local_index", "out-of-bounds"},
        {"local_pointer", "out-of-bounds"},
        {"local_constant", "out-of-bounds"},
        {"const_table", "out-of-bounds"},
        {"call_argument", "out-of-bounds"},
        {"call_result", "out-of-bounds"},
        {"bit_field", "out-of-bounds"},
        {"maths_result", "out-of-bounds"},
        {"member", "misaligned"},
        {"shared_cast", "misaligned"},
        {"by_zero", "arithmetic"},
        {"endless", "step-limit"},
        {"deep", "stack-overflow"},
        {"trapped", "assert"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *reports[LEVELS];
        for (int level = 0; level < LEVELS; level++) {
            struct outcome outcome = CUEMU("run", faults_library(level), "--kernel", cases[i][0],
                                           "--grid", "1", "--block", "1", "--arg", "p=zeros:8",
                                           "--arg", "n=4", "--max-steps", "1000000", "--strict");
            assert_status(outcome, 1);
            assert_contains(outcome.err, formatted("[%s]", cases[i][1]));
            reports[level] = outcome.err;
        }
        if (strcmp(cases[i][1], "stack-overflow") == 0)
            continue;
        unsigned line = line_of("tests/plugin/faults.c", formatted("/* %s */", cases[i][0]));
        assert_contains(reports[0], formatted("faults.c:%u", line));
        assert_string_equal(reports[0], reports[1]);
    }
}

static void host_only_things_are_refused_at_the_users_line(void **state)
{
    (void)state;
    const char *source = scratch_file("refused.cu", "int host_function(int x) { return x; }\n"
                                                    "int host_variable;\n"
                                                    "__global__ void other() {}\n"
                                                    "__global__ void kernel(int *p) {\n"
                                                    "    p[0] = host_function(1);\n"
                                                    "    p[1] = host_variable;\n"
                                                    "    p[2] = rand();\n"
                                                    "    other();\n"
                                                    "}\n");
    struct outcome outcome = CUEMU("cc", "-c", source, "-o", scratch_path("refused.o"));
    assert_status(outcome, 2);
    static const char *const expected[][2] = {
        {":5:", "host_function"}, {":6:", "host_variable"}, {":7:", "rand"}, {":8:", "other"}};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        const char *at = strstr(outcome.err, formatted("refused.cu%s", expected[i][0]));
        assert_non_null(at);
        assert_contains(formatted("%.*s", (int)strcspn(at, "\n"), at), expected[i][1]);
    }
}

/* The expected bits are an H200's. */
static void products_are_fused_on_request(void **state)
{
    (void)state;
    const char *source =
        scratch_file("fused.c", "#include <cuemu/kernel.h>\n"
                                "__global__ void k(const float *f, int *o) {\n"
                                "    o[0] = __float_as_int(f[0] * f[1] + f[2] * f[3]);\n"
                                "    o[1] = __float_as_int(f[4] - f[0] * f[1]);\n"
                                "}\n");
    const char *library = scratch_path("fused.so");
    assert_status(CUEMU("cc", source, "-o", library), 0);
    assert_status(CUEMU("run", library, "--grid", "1", "--block", "1", "--arg",
                        "f=1.0001,3.0003,-1.0002,3.00001,3.0006", "--arg", "o=empty:2", "--expect",
                        formatted("o=%d,%d", (int)0xb7297f29, 0x33bf9468)),
                  0);
}

static void host_code_in_a_c_file_can_share_a_function(void **state)
{
    (void)state;
    const char *source =
        scratch_file("both.c", "#include <cuemu/kernel.h>\n"
                               "__host__ __device__ int second(const int *p) { return p[1]; }\n"
                               "__global__ void k(int *p) { p[0] = second(p); }\n"
                               "int main(void) { int own[] = {3, 7}; return second(own); }\n");
    assert_status(CUEMU("cc", source, "-o", scratch_path("both")), 0);
    assert_status(RUN(scratch_path("both")), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sites_have_the_marked_flags),
        cmocka_unit_test(sites_are_the_same_at_every_level),
        cmocka_unit_test(only_the_arms_of_a_branch_swap_in_the_mirror_order),
        cmocka_unit_test(rewritten_code_computes_the_right_values),
        cmocka_unit_test(faults_are_found_alike_at_every_level),
        cmocka_unit_test(host_only_things_are_refused_at_the_users_line),
        cmocka_unit_test(products_are_fused_on_request),
        cmocka_unit_test(host_code_in_a_c_file_can_share_a_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
