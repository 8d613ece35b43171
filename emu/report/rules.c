#include "report/rules.h"

static const struct rule findings[FINDING_KIND_COUNT] = {
    [FINDING_OUT_OF_BOUNDS] =
        {"An access outside its object.",
         "Code reads or writes outside an allocation, a shared or constant variable, dynamic "
         "shared memory or a local array. A GPU may fault, or silently use other data.",
         "Guard the index against the array's length, and check that sizes are given in bytes."},
    [FINDING_MISALIGNED] =
        {"An address that is no multiple of the accessed type's alignment.",
         "A pointer is cast to a type that needs more alignment than its address has. A GPU faults "
         "with a misaligned address.",
         "Pad the offset to the type's alignment, or access the data through a narrower type."},
    [FINDING_USE_AFTER_FREE] =
        {"An access to memory that has been freed.",
         "A kernel, a copy or host code uses an allocation after it was freed.",
         "Free the memory only after the last work that uses it, and drop other copies of the "
         "pointer."},
    [FINDING_NULL_POINTER] =
        {"An access through a null pointer.",
         "A kernel reads or writes through null, or at an offset from it.",
         "Check that the allocation succeeded, and test optional pointers before using them."},
    [FINDING_INVALID_POINTER] =
        {"Memory used from the wrong side, or a write to constant memory.",
         "A kernel follows a pointer to pageable host memory, host code follows a device pointer, "
         "or code writes to memory that is read-only.",
         "Move the data with cudaMemcpy, or allocate it as managed or pinned memory."},
    [FINDING_UNINITIALIZED] =
        {"A read of memory that nothing wrote.",
         "Code uses global or shared memory, or a local, before anything has set it. A GPU gives "
         "whatever was there before.",
         "Write or clear the memory first, and check that the grid covers all of it."},
    [FINDING_RACE] =
        {"Two unordered accesses, one of them a write.",
         "Two threads, two streams, or the host and the device use the same bytes with nothing to "
         "order them, so the result can change from run to run.",
         "Put a barrier, an event or a wait between the two accesses, or make both atomic."},
    [FINDING_BARRIER_DIVERGENCE] = {"Threads of a block that do not meet at one barrier.",
                                    "Some threads of a block skip a __syncthreads() or wait at "
                                    "another one. A GPU may hang or go on out of step.",
                                    "Move the barrier out of code that only some threads run."},
    [FINDING_WARP_MASK] = {"A warp function whose mask differs from the lanes that call it.",
                           "A shuffle, vote or __syncwarp is called by a lane outside its mask, or "
                           "names a lane that never calls it.",
                           "Compute the mask with __ballot_sync before the branch."},
    [FINDING_DEADLOCK] =
        {"No thread can make progress.",
         "Every thread that is left waits at a barrier, or polls for a value that nothing will "
         "write. A GPU hangs.",
         "Check that each lock is released, and that what is waited for can run at the same time."},
    [FINDING_STEP_LIMIT] =
        {"A loop that does not end.",
         "A thread used up its budget of steps, or went round a loop that changes nothing.",
         "Check the loop's condition. If the kernel is merely long, raise --max-steps."},
    [FINDING_LAUNCH_CONFIG] =
        {"A launch that the compute capability does not allow.",
         "The grid, the block or the shared memory is past a limit, or the kernel uses a feature "
         "that the capability lacks. A GPU runs nothing.",
         "Keep within the limits that `cuemu info --cc` lists, and check cudaGetLastError after a "
         "launch."},
    [FINDING_API_MISUSE] =
        {"A wrong call of the CUDA runtime.",
         "A call has a wrong size, direction, pointer or handle, or is made where CUDA forbids it.",
         "Correct the argument that the message names, and check what each call returns."},
    [FINDING_ASSERT] = {"A failed assertion or a trap.",
                        "A thread failed an assert or called __trap(), which ends the kernel and "
                        "all later work on a GPU.",
                        "Run the launch under `cuemu debug` to see the thread's values."},
    [FINDING_STACK_OVERFLOW] =
        {"A thread ran out of stack.",
         "Recursion or large local arrays need more stack than a thread has.",
         "Give the recursion an end, and move large arrays to global memory."},
    [FINDING_FORMAT] = {"A printf whose conversions differ from its arguments.",
                        "A device printf has too few arguments, or one of another type than its "
                        "conversion, and prints a wrong value.",
                        "Make each conversion match its argument."},
    [FINDING_ARITHMETIC] = {"An integer division by zero.",
                            "A GPU does not trap on an integer division by zero, and goes on with "
                            "a meaningless value.",
                            "Test the divisor first."},
    [FINDING_NAN] = {"A NaN or an infinity made from finite operands.",
                     "A floating-point operation overflowed or had no defined result, and later "
                     "results inherit that.",
                     "Guard or scale the operands."},
    [FINDING_LEAK] =
        {"Device memory still allocated at exit.",
         "An allocation was not freed before the program ended or the device was reset.",
         "Free it with cudaFree or cudaFreeHost."},
};

static const struct rule failures[FAILURE_KIND_COUNT] = {
    [FAILURE_EXPECT] =
        {"A buffer differs from its expected value.",
         "After the launch, a buffer that --expect names holds other values than were expected.",
         "Look at the line that wrote the first wrong element. If the difference is rounding, "
         "allow for it with --rtol, --atol or --ulp."},
    [FAILURE_SCHEDULE] =
        {"A result that depends on the order of threads.",
         "Under --schedules, another seed gave other results, findings or output than seed 0.",
         "Replay the seed with the command in the message, and look for a race or an "
         "order-dependent atomic."},
    [FAILURE_COMPARE] =
        {"A GPU gives another result than the emulator.",
         "The kernel failed on the GPU, or its results there differ from the emulator's.",
         "Fix any findings first. If the difference is rounding, allow for it with --rtol, --atol "
         "or --ulp."},
};

const struct rule *rules_for_finding(enum finding_kind kind)
{
    return &findings[kind];
}

const struct rule *rules_for_failure(enum failure_kind kind)
{
    return &failures[kind];
}
