/* The benchmark. `make bench` runs it from the repository's root; docs/performance.md has its
 * method.
 *
 * usage: bench [-v] [-r RUNS] [-n NVCC] BUILD_TREE [ROW|KERNEL]...
 */
#include "base/alloc.h"
#include "bench/measure.h"
#include "bench/rows.h"

#include <err.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((noreturn)) static void refuse_word(const char *word)
{
    fprintf(stderr, "bench: '%s' is no row and no kernel.\nrows:   ", word);
    for (size_t i = 0; i < row_count; i++)
        fprintf(stderr, " %s", rows[i].name);
    fprintf(stderr, "\nkernels:");
    for (size_t i = 0; i < workload_count; i++)
        fprintf(stderr, " %s", workloads[i].name);
    fputc('\n', stderr);
    exit(2);
}

static unsigned row_bit(const char *name)
{
    for (size_t i = 0; i < row_count; i++)
        if (strcmp(rows[i].name, name) == 0)
            return 1u << i;
    refuse_word(name);
}

static void read_settings(int argc, char **argv)
{
    settings.nvcc = "";
    for (int flag; (flag = getopt(argc, argv, "vr:n:")) != -1;) {
        if (flag == 'v')
            settings.verbose = true;
        else if (flag == 'r')
            settings.runs = strtoul(optarg, NULL, 10);
        else if (flag == 'n')
            settings.nvcc = optarg;
        else
            exit(2);
    }
    if (optind == argc)
        errx(2, "usage: bench [-v] [-r RUNS] [-n NVCC] BUILD_TREE [ROW|KERNEL]...");
    if (settings.runs < 1 || settings.runs > MAX_RUNS)
        errx(2, "the number of runs must be from 1 to %d", MAX_RUNS);
    settings.cuemu = alloc_format("%s/bin/cuemu", argv[optind]);
    settings.run_twin = alloc_format("%s/bench/run_twin", argv[optind]);
    settings.folder = alloc_format("%s/bench", argv[optind++]);
}

int main(int argc, char **argv)
{
    /* Large inputs go back to the system when freed, or they would count in a child's peak. */
    mallopt(M_MMAP_THRESHOLD, 128 * 1024);
    setvbuf(stdout, NULL, _IOLBF, 0);
    read_settings(argc, argv);

    struct selection selection = {0};
    unsigned chosen_rows = 0;
    for (int i = optind; i < argc; i++) {
        const struct workload *workload = workload_find(argv[i]);
        if (!workload)
            chosen_rows |= row_bit(argv[i]);
        else if (selection.count < COUNT_OF(selection.items))
            selection.items[selection.count++] = workload;
    }
    bool names_kernels = selection.count > 0;
    for (size_t i = 0; !names_kernels && i < workload_count; i++)
        selection.items[selection.count++] = &workloads[i];

    double began = seconds_now();
    for (size_t i = 0; i < row_count; i++) {
        if (chosen_rows ? chosen_rows >> i & 1 : rows[i].by_kernel || !names_kernels) {
            printf("%s: %s\n", rows[i].name, rows[i].title);
            rows[i].run(&selection);
            putchar('\n');
        }
    }
    printf("Medians of %u runs, every result verified; %.0f s in all.\n", settings.runs,
           seconds_now() - began);
    return 0;
}
