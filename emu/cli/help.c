#include "cli/help.h"

#include "job/request.h"

#include <stdio.h>

enum { HELP_COLUMN = 27 };

void help_print_options(const struct option_help *table, size_t count)
{
    for (size_t i = 0; i < count && table[i].flag; i++) {
        int width = printf("  %s %s", table[i].flag, table[i].value ? table[i].value : "");
        printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", table[i].help);
    }
}

void help_print_run_options(void)
{
    static const struct option_help compiler = {"-D, -I, -O2, -std, -arch", NULL,
                                                "passed to the compiler for a source file"};
    size_t count;
    puts("Options:");
    const struct option_help *table = request_table(&count);
    help_print_options(table, count);
    table = options_table(&count);
    help_print_options(table, count);
    help_print_options(&compiler, 1);
    puts("\nA VALUE takes its type from the kernel:\n"
         "  88  -1.5e3  0x20          a number\n"
         "  '{n=4,data=@x.npy}'       a struct\n"
         "  null  '&in'  '&in+16'     a pointer, or one into another argument\n"
         "  1,2,3                     a buffer, as are the rest; N counts elements\n"
         "  zeros:N  iota:N  fill:N:V\n"
         "  empty:N                   allocated, but never written\n"
         "  random:N[:SEED[:LOW:HIGH]]\n"
         "  @FILE:COLUMN              one column of a text file, by heading or by number from 1\n"
         "  @FILE                     .npy, .csv, .tsv, .txt, .mat[:VARIABLE] or raw .bin");
}
