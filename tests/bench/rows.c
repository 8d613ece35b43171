#include "bench/rows.h"

#include "base/alloc.h"
#include "bench/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct ratios {
    double log_sum, least, most;
    unsigned count;
};

static double geometric_mean(const struct ratios *ratios)
{
    return ratios->count ? exp(ratios->log_sum / ratios->count) : NAN;
}

static void add_ratio(struct ratios *ratios, double ratio)
{
    ratios->least = ratios->count ? fmin(ratios->least, ratio) : ratio;
    ratios->most = fmax(ratios->most, ratio);
    ratios->log_sum += log(ratio);
    ratios->count++;
}

static void print_ratio(struct ratios *ratios, const char *name, double over, double under)
{
    printf("  %-20s %10.1f ms %10.1f ms %9.2fx\n", name, over * 1e3, under * 1e3, over / under);
    add_ratio(ratios, over / under);
}

static void print_heading(const char *over, const char *under)
{
    printf("  %-20s %13s %13s %10s\n", "kernel", over, under, "ratio");
}

enum bound { AT_LEAST, AT_MOST };

static void judge(const char *what, double value, const char *unit, enum bound bound, double target)
{
    if (isnan(value) || value == 0)
        return;
    bool met = bound == AT_LEAST ? value >= target : value <= target;
    printf("  %s: %.2f%s; target at %s %g%s: %s\n", what, value, unit,
           bound == AT_LEAST ? "least" : "most", target, unit, met ? "met" : "MISSED");
}

static struct trial base_trial(const struct workload *workload)
{
    return trial_prepare(workload, trial_base_elements(workload));
}

/* Four times the work, so that starting the process is a small part of it. */
static struct trial large_trial(const struct workload *workload)
{
    unsigned factor = workload->is_linear ? 4 : 2;
    return trial_prepare(workload, factor * trial_base_elements(workload));
}

/* Long enough for a second worker to be worth a user's notice: about a second on one. */
static struct trial long_trial(const struct workload *workload)
{
    unsigned factor = workload->is_linear ? 32 : 8;
    return trial_prepare(workload, factor * trial_base_elements(workload));
}

static void compare_variants(struct ratios *ratios, struct trial trial, enum variant over,
                             enum variant under)
{
    struct sample samples[2];
    measure_pair(trial_command(&trial, over), trial_command(&trial, under), samples);
    print_ratio(ratios, trial.workload->name, samples[0].seconds, samples[1].seconds);
}

static void row_oclgrind(const struct selection *selection)
{
    struct ratios ratios = {0};
    print_heading("Oclgrind", "cuemu");
    for (size_t i = 0; i < selection->count; i++) {
        struct trial trial = base_trial(selection->items[i]);
        double peer = trial_oclgrind(&trial);
        double own = measure(trial_command(&trial, VARIANT_CHECKED)).seconds;
        if (isnan(peer))
            printf("  %-20s %13s %10.1f ms\n", trial.workload->name, "no twin", own * 1e3);
        else
            print_ratio(&ratios, trial.workload->name, peer, own);
    }
    judge("geometric mean", geometric_mean(&ratios), "x", AT_LEAST, 200);
    judge("least", ratios.least, "x", AT_LEAST, 80);
}

static void row_checks(const struct selection *selection)
{
    struct ratios ratios = {0};
    print_heading("all", "none");
    for (size_t i = 0; i < selection->count; i++)
        compare_variants(&ratios, large_trial(selection->items[i]), VARIANT_CHECKED,
                         VARIANT_UNCHECKED);
    judge("geometric mean", geometric_mean(&ratios), "x", AT_MOST, 4);
}

static void row_debuggable(const struct selection *selection)
{
    struct ratios ratios = {0};
    print_heading("default", "-O2");
    for (size_t i = 0; i < selection->count; i++)
        if (strcmp(strrchr(selection->items[i]->source, '.'), ".c") == 0)
            compare_variants(&ratios, large_trial(selection->items[i]), VARIANT_DEBUGGABLE,
                             VARIANT_CHECKED);
    judge("most", ratios.most, "x", AT_MOST, 2.5);
}

static void row_ptx(const struct selection *selection)
{
    if (!settings.nvcc[0]) {
        printf("  there is no nvcc to make PTX with\n");
        return;
    }
    for (int is_debugging = 0; is_debugging < 2; is_debugging++) {
        struct ratios ratios = {0};
        print_heading(is_debugging ? "PTX, -G" : "PTX", "source");
        for (size_t i = 0; i < selection->count; i++)
            compare_variants(&ratios, large_trial(selection->items[i]),
                             is_debugging ? VARIANT_DEBUGGING_PTX : VARIANT_PTX, VARIANT_SOURCE);
        judge("most", ratios.most, "x", AT_MOST, 1.5);
    }
}

static void compare_workers(const struct selection *selection, bool is_long)
{
    struct ratios without = {0}, with = {0}, machine = {0};
    print_heading(is_long ? "one, long" : "one, large", "two");
    for (size_t i = 0; i < selection->count; i++) {
        const struct workload *workload = selection->items[i];
        struct trial trial = is_long ? long_trial(workload) : large_trial(workload);
        struct sample samples[2];
        const double doubled =
            measure_pair_and_doubled(trial_command(&trial, VARIANT_CHECKED),
                                     trial_command(&trial, VARIANT_TWO_WORKERS), samples);
        print_ratio(workload->has_global_atomics ? &with : &without, workload->name,
                    samples[0].seconds, samples[1].seconds);
        if (!workload->has_global_atomics)
            add_ratio(&machine, 2 * samples[0].seconds / doubled);
    }
    if (is_long)
        judge("geometric mean without global atomics", geometric_mean(&without), "x", AT_LEAST,
              1.7);
    else if (without.count)
        printf("  geometric mean without global atomics: %.2fx\n", geometric_mean(&without));
    if (machine.count)
        printf("  what the machine gives two separate processes: %.2fx\n",
               geometric_mean(&machine));
    judge("least with them", with.least, "x", AT_LEAST, 1);
}

static void row_workers(const struct selection *selection)
{
    compare_workers(selection, true);
    compare_workers(selection, false);
}

static void row_scaling(const struct selection *selection)
{
    struct ratios ratios = {0};
    print_heading("ten times", "base");
    for (size_t i = 0; i < selection->count; i++) {
        const struct workload *workload = selection->items[i];
        if (!workload->is_linear)
            continue;
        struct trial base = base_trial(workload);
        struct trial large = trial_prepare(workload, 10 * base.elements);
        struct sample samples[2];
        measure_pair(trial_command(&large, VARIANT_CHECKED), trial_command(&base, VARIANT_CHECKED),
                     samples);
        print_ratio(&ratios, workload->name, samples[0].seconds, samples[1].seconds);
    }
    judge("most", ratios.most, "x", AT_MOST, 11);
}

/* Returns the share of its allowance that the command used. */
static double print_memory(const char *name, struct words command, double touched_mib)
{
    double peak = measure_once(command).peak_mib, allowed = 64 + 7 * touched_mib;
    printf("  %-20s %9.1f MiB %9.1f MiB %9.1f MiB\n", name, touched_mib, peak, allowed);
    return peak / allowed;
}

static double print_narrow(const char *name, const char *library, const char *kernel,
                           const char *blocks, double touched_mib)
{
    return print_memory(name,
                        COMMAND(settings.cuemu, "run", library, "--kernel", kernel, "--grid",
                                blocks, "--block", "256", "--jobs", "2"),
                        touched_mib);
}

static void row_memory(const struct selection *selection)
{
    printf("  %-20s %13s %13s %13s\n", "kernel", "touched", "peak", "allowed");
    double most = 0;
    for (size_t i = 0; i < selection->count; i++) {
        struct trial trial = large_trial(selection->items[i]);
        most = fmax(most, print_memory(trial.workload->name, trial_command(&trial, VARIANT_CHECKED),
                                       trial_device_mib(&trial)));
    }
    const char *vector_add = trial_library("kernels/vector_add.c", true);
    most = fmax(most, print_memory("4 GiB, never touched",
                                   COMMAND(settings.cuemu, "run", vector_add, "--grid", "4",
                                           "--block", "256", "--arg", "sum=empty:1073741824"),
                                   0));
    const char *narrow = trial_library("tests/bench/narrow.c", true);
    static const char *const narrow_kernels[] = {"bytes_in_place", "bytes_blurred",
                                                 "halves_strided"};
    for (size_t i = 0; i < COUNT_OF(narrow_kernels); i++)
        most = fmax(most, print_narrow(narrow_kernels[i], narrow, narrow_kernels[i], "4096", 64));
    most = fmax(most, print_narrow("halves, 16 blocks", narrow, "halves_strided", "16", 64));
    const char *clear_bins = trial_library("kernels/clear_bins.c", true);
    most = fmax(most, print_memory("a million blocks",
                                   COMMAND(settings.cuemu, "run", clear_bins, "--grid", "1000,1000",
                                           "--block", "32", "--shmem", "352"),
                                   0));
    judge("most of the allowance", 100 * most, "%", AT_MOST, 100);
    const double scattered = print_narrow("bytes_scattered", narrow, "bytes_scattered", "4096", 16);
    judge("with scattered bytes", 100 * scattered, "%", AT_MOST, 100);
}

static struct trial product_trial(void)
{
    return trial_prepare(workload_find("matrix_product"), 512 * 512);
}

static void row_pocl(__attribute__((unused)) const struct selection *selection)
{
    struct ratios ratios = {0};
    struct trial trial = product_trial();
    print_heading("cuemu", "PoCL");
    double own[MAX_RUNS], peer[MAX_RUNS];
    for (unsigned i = 0; i < settings.runs; i++) {
        own[i] = measure_once(trial_command(&trial, VARIANT_UNCHECKED)).seconds;
        peer[i] = trial_pocl(&trial);
    }
    print_ratio(&ratios, trial.workload->name, median(own, settings.runs),
                median(peer, settings.runs));
    judge("ratio", ratios.most, "x", AT_MOST, 6);
}

static void row_product(__attribute__((unused)) const struct selection *selection)
{
    struct trial trial = product_trial();
    judge("time", measure(trial_command(&trial, VARIANT_CHECKED)).seconds, " s", AT_MOST, 2.4);
}

static struct words readme_command(const char *subcommand)
{
    return COMMAND(settings.cuemu, subcommand, trial_library("kernels/clear_bins.c", false),
                   "--grid", "4,96", "--block", "32,8", "--shmem", "352");
}

static void row_readme(__attribute__((unused)) const struct selection *selection)
{
    judge("time", measure(readme_command("run")).seconds * 1e3, " ms", AT_MOST, 50);
}

static const char launches_source[] = "tests/bench/launches.cu";

static void row_launches(__attribute__((unused)) const struct selection *selection)
{
    char *program = alloc_format("%s/launches", settings.folder);
    measure_once(COMMAND(settings.cuemu, "cc", "-O2", launches_source, "-o", program));
    judge("time", measure(COMMAND(program)).seconds, " s", AT_MOST, 1);
    free(program);
}

static void row_compile(__attribute__((unused)) const struct selection *selection)
{
    char *program = alloc_format("%s/compiled", settings.folder);
    struct words own = COMMAND(settings.cuemu, "cc", "-O2", launches_source, "-o", program);
    if (settings.nvcc[0]) {
        struct ratios ratios = {0};
        struct sample samples[2];
        print_heading("cuemu cc", "nvcc");
        measure_pair(own, COMMAND(settings.nvcc, "-O2", launches_source, "-o", program), samples);
        print_ratio(&ratios, "launches.cu", samples[0].seconds, samples[1].seconds);
        judge("ratio", ratios.most, "x", AT_MOST, 1);
    } else {
        printf("  cuemu cc: %.2f s; there is no nvcc to compare with\n", measure(own).seconds);
    }
    free(program);
}

/* The last thread has the whole launch behind it, which is the worst case for going back. Each
 * command is followed by a print, whose value shows that the command has ended, and where. */
static void row_debugger(__attribute__((unused)) const struct selection *selection)
{
    double reach[MAX_RUNS], step[MAX_RUNS], back[MAX_RUNS];
    for (unsigned i = 0; i < settings.runs; i++) {
        struct dialogue debugger = dialogue_start(readme_command("debug"));
        reach[i] = dialogue_ask(&debugger,
                                "break 11 if blockIdx.x == 3 && blockIdx.y == 95 && "
                                "threadIdx.x == 31 && threadIdx.y == 7\nrun\nprint blockIdx.y\n",
                                "$1 = 95");
        step[i] = dialogue_ask(&debugger, "step\nprint bin\n", "$2 = 255");
        back[i] = dialogue_ask(&debugger, "reverse-step\nprint threadIdx.x\n", "$3 = 31");
        dialogue_end(&debugger);
    }
    judge("breakpoint in the last thread", median(reach, settings.runs), " s", AT_MOST, 1);
    judge("step", median(step, settings.runs) * 1e3, " ms", AT_MOST, 20);
    judge("reverse step", median(back, settings.runs) * 1e3, " ms", AT_MOST, 200);
}

const struct row rows[] = {
    {"oclgrind", "Oclgrind's kernel time against all checks, whole process", row_oclgrind, true},
    {"checks", "all checks against --check none", row_checks, true},
    {"debuggable", "the default build against -O2, plain C", row_debuggable, true},
    {"ptx", "nvcc's PTX against the source, default builds", row_ptx, true},
    {"pocl", "--check none against PoCL on one thread, 512 by 512 product", row_pocl, false},
    {"workers", "one worker against two, all checks", row_workers, true},
    {"scaling", "ten times the threads", row_scaling, true},
    {"memory", "peak memory with all checks", row_memory, true},
    {"readme", "4x96 blocks of 32x8 threads, whole process", row_readme, false},
    {"launches", "10,000 launches of one small block", row_launches, false},
    {"compile", "compiling a small .cu file", row_compile, false},
    {"product", "512 by 512 product with all checks, one worker", row_product, false},
    {"debugger", "the debugger on 4x96 blocks of 32x8 threads", row_debugger, false},
};
const size_t row_count = COUNT_OF(rows);
