#include "repl/repl.h"

#include <stdio.h>

int debug_command(int argc, char **argv)
{
    (void)argc;
    fprintf(stderr, "cuemu: this build has no '%s' command\n", argv[0]);
    return 2;
}
