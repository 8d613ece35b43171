/* Installs the build, moves the installed tree, and uses it as a project would. */
#include "support/support.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *prefix, *cuemu;

static struct outcome make(const char *goal, const char *setting)
{
    const char *const build = getenv("CUEMU_BUILD");
    /* -o: the build is up to date, whatever switches it was made with. */
    return RUN("make", "-o", "all", goal, formatted("BUILD=%s", build ? build : "build"),
               "PREFIX=/opt/cuemu", setting);
}

static int install(void **state)
{
    (void)state;
    unsetenv("MAKEFLAGS");
    setenv("TMPDIR", scratch_path("."), 1);
    assert_status(make("install", formatted("DESTDIR=%s", scratch_path("the stage"))), 0);
    prefix = scratch_path("prefix");
    cuemu = formatted("%s/bin/cuemu", prefix);
    assert_int_equal(rename(scratch_path("the stage/opt/cuemu"), prefix), 0);
    setenv("PKG_CONFIG_PATH", formatted("%s/lib/pkgconfig", prefix), 1);
    return 0;
}

static void it_runs_the_main_job(void **state)
{
    (void)state;
    const char *const library = scratch_path("bins.so");
    assert_status(RUN(cuemu, "cc", "kernels/clear_bins.c", "-o", library), 0);
    assert_status(RUN(cuemu, "run", library, "--grid", "4,96", "--block", "32,8", "--shmem", "352"),
                  0);
    assert_status(RUN(cuemu, "run", library, "--grid", "4,96", "--block", "32,8", "--shmem", "88"),
                  1);
    const char *const flags = RUN(cuemu, "cc", "--cflags").out;
    assert_contains(flags, formatted("%s/include", prefix));
    assert_lacks(flags, build_path(""));
}

static void the_manuals_links_lead_somewhere(void **state)
{
    (void)state;
    glob_t pages;
    assert_int_equal(glob(formatted("%s/share/doc/cuemu/{,docs/,docs/*/}*.md", prefix), GLOB_BRACE,
                          NULL, &pages),
                     0);
    for (char **page = pages.gl_pathv; *page; page++) {
        for (const char *at = file_contents(*page); (at = strstr(at, "]("));) {
            at += strlen("](");
            const char *const link = formatted("%.*s", (int)strcspn(at, "#)"), at);
            const int folder = (int)(strrchr(*page, '/') - *page);
            if (!strstr(link, "://") &&
                access(formatted("%.*s/%s", folder, *page, link), F_OK) != 0)
                fail_msg("%s links to %s", *page, link);
        }
    }
    globfree(&pages);
}

static void the_example_builds_with_make(void **state)
{
    (void)state;
    if (!have_program("pkg-config"))
        skip();
    assert_status(RUN("cp", "-r", "tests/install/example", scratch_path("by-make")), 0);
    const struct outcome run =
        RUN("env", "CFLAGS=-Werror -std=c11 -pedantic", "make", "-C", scratch_path("by-make"));
    assert_status(run, 0);
    assert_contains(run.out, "[       OK ] saxpy_needs_n_elements");
    assert_lacks(run.err, "cuemu");
}

static void the_example_builds_with_cmake(void **state)
{
    (void)state;
    if (!have_program("cmake"))
        skip();
    const char *const folder = scratch_path("by-cmake");
    assert_status(RUN("cmake", "-S", "tests/install/example", "-B", folder,
                      formatted("-DCMAKE_PREFIX_PATH=%s", prefix)),
                  0);
    assert_status(RUN("cmake", "--build", folder), 0);
    assert_contains(RUN("ctest", "--test-dir", folder).out, "100% tests passed");
}

static void a_linked_in_kernel_fails_with_report_and_command(void **state)
{
    (void)state;
    const char *const object = scratch_path("saxpy.o"), *const program = scratch_path("linked_in");
    assert_status(RUN(cuemu, "cc", "-c", "tests/install/example/saxpy.c", "-o", object), 0);
    assert_status(RUN("g++", "-Wall", "-Wextra", "-Werror", formatted("-I%s/include", prefix),
                      "tests/install/linked_in.cc", object, formatted("-L%s/lib", prefix),
                      formatted("-Wl,-rpath,%s/lib", prefix), "-lcuemu", "-lcmocka", "-o", program),
                  0);
    const struct outcome run = RUN(program);
    assert_status(run, 1);
    assert_contains(run.out, "[       OK ] passes");
    assert_contains(run.err, "error[out-of-bounds]");
    assert_contains(run.err, "| y[i] += a * x[i];");
    const char *const command = strstr(run.err, formatted("%s debug ", cuemu));
    assert_non_null(command);
    const struct outcome debug =
        run_program("run\nprint i\n",
                    (const char *[]){
                        "sh", "-c", formatted("%.*s", (int)strcspn(command, "\n"), command), NULL});
    assert_contains(debug.out, "$1 = 2");
}

static bool is_own_or_cudas(const char *name)
{
    static const char *const starts[] = {"cuemu_",   "cuda",     "cuPrintf", "threadIdx",
                                         "blockIdx", "blockDim", "gridDim"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return strncmp(name, "cu", 2) == 0 && name[2] >= 'A' && name[2] <= 'Z';
}

/* The C library's functions that it stands in front of, to end a run well and to keep its heap. */
static bool is_stand_in(const char *name)
{
    return strstr(
        " _exit _Exit daemon execl execle execlp execv execve execvp execvpe fexecve sigaction "
        "signal __sysv_signal malloc calloc realloc aligned_alloc posix_memalign free ",
        formatted(" %.*s ", (int)strcspn(name, " "), name));
}

static void the_library_exports_only_its_names(void **state)
{
    (void)state;
    const char *const library = formatted("%s/lib/libcuemu.so", prefix);
    const char *const names = RUN("nm", "-D", "--defined-only", "--extern-only", "-P", library).out;
    assert_contains(names, "cuemu_run ");
    for (const char *line = names; *line; line = strchr(line, '\n') + 1)
        if (!is_own_or_cudas(line) && !is_stand_in(line))
            fail_msg("libcuemu exports %.*s", (int)strcspn(line, " "), line);
    const char *const needed = RUN("readelf", "-d", library).out;
    assert_contains(needed, "libdw");
    assert_lacks(needed, "readline");
    assert_lacks(needed, "matio");
}

static void the_man_page_has_every_option(void **state)
{
    (void)state;
    const char *const page =
        RUN("sed", "s/\\\\-/-/g", formatted("%s/share/man/man1/cuemu.1", prefix)).out;
    const char *const help = RUN(cuemu, "run", "--help").out;
    assert_contains(help, "--seed");
    for (const char *flag = help; (flag = strstr(flag + 1, " --"));)
        assert_contains(
            page,
            formatted("%.*s", (int)strspn(flag + 1, "-abcdefghijklmnopqrstuvwxyz"), flag + 1));
}

static void uninstall_removes_only_its_own_files(void **state)
{
    (void)state;
    const char *const stage = formatted("DESTDIR=%s", scratch_path("again"));
    assert_status(make("install", stage), 0);
    const char *const other = scratch_file("again/opt/cuemu/lib/libother.so", "");
    assert_status(make("uninstall", stage), 0);
    assert_string_equal(RUN("find", scratch_path("again"), "!", "-type", "d").out,
                        formatted("%s\n", other));
}

static void a_missing_package_is_named(void **state)
{
    (void)state;
    const struct outcome run = RUN("make", "-n", "CPPFLAGS=-nostdinc -Itests");
    assert_status(run, 2);
    assert_contains(run.err, "libdw-dev libelf-dev libjansson-dev");
    assert_contains(run.err, "make setup");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_runs_the_main_job),
        cmocka_unit_test(the_manuals_links_lead_somewhere),
        cmocka_unit_test(the_example_builds_with_make),
        cmocka_unit_test(the_example_builds_with_cmake),
        cmocka_unit_test(a_linked_in_kernel_fails_with_report_and_command),
        cmocka_unit_test(the_library_exports_only_its_names),
        cmocka_unit_test(the_man_page_has_every_option),
        cmocka_unit_test(uninstall_removes_only_its_own_files),
        cmocka_unit_test(a_missing_package_is_named),
    };
    return cmocka_run_group_tests(tests, install, NULL);
}
