/* exceptions.h - the manual's commands that test_docs.c does not simply run, and why.
 *
 * The first row that matches decides. A row that matches no command fails the suite.
 */
#ifndef CUEMU_TESTS_DOCS_EXCEPTIONS_H
#define CUEMU_TESTS_DOCS_EXCEPTIONS_H

struct exception {
    const char *pattern; /* as for fnmatch, with the extensions of ksh */
    const char *reason;
    const char *needs;   /* if set, the command is run wherever this shell command succeeds */
    const char *instead; /* if set, this is run in its place; $ROOT is the checkout */
};

static const struct exception exceptions[] = {
    {"make +(setup|all|test|demo| )", .reason = ".ci/run runs these goals"},
    {"make @(COROUTINES=ucontext|gpu-kernels)", .reason = ".ci/run does"},
    {"?(CUEMU_UPDATE_GOLDEN=1 )make test ONLY=*", .reason = ".ci/run chooses suites this way"},
    {"make bench*", .reason = "a measurement, which takes minutes and an idle machine"},
    {"?(sudo )make ?(un)install", .reason = "tests/install runs them with DESTDIR"},
    {"make PLUGIN_CC=*", .reason = "needs a second GCC"},
    {"sudo apt install *", .reason = "needs root"},
    {"make deb", .reason = "runs in the checkout", .needs = "command -v dpkg-deb",
     .instead = "make -C \"$ROOT\" deb BUILD=\"$CUEMU_BUILD\""},
    {"make dist", .reason = "runs in the checkout, and needs its history",
     .needs = "git -C \"$ROOT\" ls-files --error-unmatch Makefile",
     .instead = "make -C \"$ROOT\" dist BUILD=\"$PWD\" && tar tf cuemu-*.tar.gz | grep /Makefile"},

    {"make NVCC=\"cuemu cc\"", .reason = "tests/cc/test_programs.c builds a project with it"},
    {"cmake -B build -DCMAKE_TOOLCHAIN_FILE=*", .reason = "tests/cc/test_programs.c does"},
    {"gcc $(cuemu cc --cflags) *", .reason = "tests/cc/test_driver.c does, with the plugin's GCC"},
    {"cuemu debug tests/repl/smooth.c *", .reason = "tests/repl replays the whole tutorial"},
    {"@(*$\\(pkg-config *|./test_saxpy)", .reason = "needs pkg-config",
     .needs = "command -v pkg-config"},

    {"nvcc -x cu *", .reason = "needs nvcc", .needs = "command -v nvcc"},
    {"make test-gpu*", .reason = "needs a GPU"},
    {"@(nvcc * sweep.cu *|./sweep record *)", .reason = "records a GPU's results"},
    {"cuemu run sweep.cu *", .reason = "needs that recording; tests/intrinsics checks a short one"},
    {"cuemu compare kernels/stencil.c *", .reason = "needs a GPU; `make test-gpu` runs it"},
    {"cuemu compare * --kernel planted *", .reason = "needs a GPU; tests/gpu runs it on a mock"},
    {"cuemu cc --gpu kernels/stencil.c -o stencil.so", .reason = "needs nvcc",
     .instead = "CUEMU_NVCC=tests/gpu/mock-nvcc cuemu cc --gpu kernels/stencil.c -o stencil.so"},
    {"cuemu run stencil.so * --device gpu --save-all gpu", .reason = "needs a GPU",
     .instead = "cuemu run stencil.so --grid 3,2 --block 16,16 --seed 1 --save-all gpu"},
};

#endif
