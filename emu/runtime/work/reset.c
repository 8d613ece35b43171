#include "runtime/work/reset.h"

#include "runtime/state/allocation.h"
#include "runtime/state/printf_buffer.h"
#include "runtime/state/program.h"
#include "runtime/state/settings.h"
#include "runtime/state/symbol_table.h"
#include "runtime/work/capture.h"
#include "runtime/work/observer.h"

cudaError_t reset_device(void)
{
    queue_synchronize();
    allocation_report_leaks(call_name());
    capture_abandon_all();
    NOTIFY(work_observer, before_reset);
    handle_destroy_all();
    allocation_release_all();
    memory_reset_variables(program_device()->memory);
    symbol_table_reset();
    printf_buffer_reset();
    call_forget_fault();
    settings_reset();
    return cudaSuccess;
}
