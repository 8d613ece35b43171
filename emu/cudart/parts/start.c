/* start.c - linked into every program, so that even one that never calls CUDA is reported on. */
#include "cudart/process.h"

__attribute__((constructor)) static void start_emulator(void)
{
    cuemu_rt_program_start(PROCESS_ABI_MARK);
}
