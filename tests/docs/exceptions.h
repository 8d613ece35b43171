/* exceptions.h - the manual's commands that need more than their page's folder, and why.
 *
 * The first row that matches decides. A row that matches no command fails the suite.
 */
#ifndef CUEMU_TESTS_DOCS_EXCEPTIONS_H
#define CUEMU_TESTS_DOCS_EXCEPTIONS_H

struct exception {
    const char *pattern; /* as for fnmatch, with the extensions of ksh */
    const char *reason;
    const char *needs;   /* if set, the command is run only where this shell command succeeds */
    const char *before;  /* run first, in the same shell; $ROOT is the checkout */
    const char *instead; /* if set, this is run in its place */
    int status;
};

/* One small suite stands for all, and nothing is installed outside the page's folder. */
#define IN_CHECKOUT(switches)                                                                      \
    "PATH=$ROOT/tests/docs/stand-ins:$PATH; sudo() { \"$@\"; }; make() { command make -s -C "      \
    "\"$ROOT\" \"$@\" BUILD=\"$CUEMU_BUILD\" DESTDIR=\"$PWD/root\" ONLY=base/ " switches "; }"
#define ON_MOCK_GPU                                                                                \
    "[ -e mock.so ] || gcc -shared -fPIC -ffp-contract=off tests/gpu/mock_driver.c -o mock.so; "   \
    "export CUEMU_CUDA_DRIVER=./mock.so CUEMU_NVCC=tests/gpu/mock-nvcc MOCK_NVCC_VERSION=13.0.88 " \
    "MOCK_NAME='NVIDIA H200'"
#define CAN_MAKE_DEB "command -v dpkg-shlibdeps && gcc $(cuemu cc --cflags) -E -x c /dev/null"
#define HAS_GPU "command -v nvcc && nvidia-smi -L"
#define IN_PROJECT "mkdir -p project; cd project; cp ../tests/docs/project/* ../app.cu ."

static const struct exception exceptions[] = {
    /* Not run by this suite on every machine. */
    {"make @(COROUTINES=ucontext|gpu-kernels)", "a build that .ci/run makes", .needs = "false"},
    {"make coverage", "a second build, and every suite", .needs = "false"},
    {"cuemu debug tests/repl/smooth.c *", "tests/repl replays the tutorial", .needs = "false"},
    {"nvcc @(-x cu *|--help)", "needs nvcc", .needs = "command -v nvcc"},
    {"@(*$\\(pkg-config *|./test_saxpy)", "needs pkg-config", .needs = "command -v pkg-config"},
    {"make test-gpu", "needs a GPU", .needs = HAS_GPU, .before = IN_CHECKOUT("")},
    {"make test-gpu RECORD=1", "needs a GPU", .needs = HAS_GPU,
     .before = IN_CHECKOUT("RECORDED=\"$PWD/recorded\"")},
    {"@(nvcc * sweep.cu *|./sweep record *|cuemu run sweep.cu *)", "records a GPU's results",
     .needs = HAS_GPU, .before = "cp tests/intrinsics/sweep.cu tests/intrinsics/sweep_table.h ."},

    /* Run in a smaller form. */
    {"make bench*", "needs the benchmark's peers", .needs = "make -C \"$ROOT\" bench-peers",
     .before = IN_CHECKOUT("ONLY=readme RUNS=1")},
    {"make PLUGIN_CC=*", "shows the commands, for the GCC at hand", .before = IN_CHECKOUT("-n -B"),
     .instead = "make PLUGIN_CC=gcc PLUGIN_CXX='g++ -DCHOSEN' | grep 'DCHOSEN.*plugin'"},
    {"sudo apt install *", "needs that package, and only simulates",
     .needs = "command -v apt && " CAN_MAKE_DEB,
     .instead = "cd \"$ROOT\" && cd \"$CUEMU_BUILD\" && apt install --simulate ./cuemu_*.deb"},

    /* Run as shown. */
    {"make NVCC=*", "builds a project", .before = IN_PROJECT},
    {"cmake -B build *", "needs CMake", .needs = "command -v cmake",
     .before = IN_PROJECT "; ln -s \"$(dirname \"$(command -v cuemu)\")/..\" PREFIX"},
    {"make deb", "needs dpkg-dev and the distribution's GCC", .needs = CAN_MAKE_DEB,
     .before = IN_CHECKOUT("")},
    {"make dist", "needs the checkout's history",
     .needs = "git -C \"$ROOT\" ls-files --error-unmatch Makefile", .before = IN_CHECKOUT("")},
    {"*(sudo |CUEMU_UPDATE_GOLDEN=1 )make *", "runs in the checkout", .before = IN_CHECKOUT("")},
    {"gcc $(cuemu cc --cflags) *", "needs the GCC that the plugin is for",
     .needs = "gcc $(cuemu cc --cflags) -E -x c /dev/null"},
    {"cuemu compare * --kernel planted *", "finds a difference", .before = ON_MOCK_GPU,
     .status = 1},
    {"cuemu @(compare *|cc --gpu *|run * --device gpu *)", "runs on a mock", .before = ON_MOCK_GPU},
};

#endif
