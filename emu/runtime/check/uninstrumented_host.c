#include "runtime/check/uninstrumented_host.h"

#include "base/text.h"
#include "runtime/check/inflight.h"
#include "runtime/state/program.h"
#include "symbols/debug_info.h"
#include "symbols/loaded.h"

#include <execinfo.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

enum { DEEPEST_STACK = 64 };

static struct work_clock unwaited; /* the work that such code could be reading from */

static bool is_runtime(uintptr_t pc)
{
    struct loaded object, own;
    if (!loaded_at(pc, &object) || !loaded_at((uintptr_t)is_runtime, &own))
        return false;
    return object.bias == own.bias || strstr(object.path, "/libc.so") ||
           strstr(object.path, "/libstdc++.so") || strstr(object.path, "/libasan.so") ||
           strstr(object.path, "/libgomp.so") || strstr(object.path, "/ld-linux");
}

/* GCC writes its command line into the debug information. */
static bool is_uninstrumented(uintptr_t pc)
{
    if (is_runtime(pc))
        return false;
    const char *const producer = debug_info_producer(pc);
    return !producer || !strstr(producer, "-fplugin-arg-plugin-side=");
}

static bool ask_once(struct map *answers, bool (*question)(uintptr_t), const void *code)
{
    static bool yes = true, no = false;
    bool *answer = map_get(answers, (uintptr_t)code);
    if (!answer) {
        answer = question((uintptr_t)code) ? &yes : &no;
        map_put(answers, (uintptr_t)code, answer);
    }
    return *answer;
}

bool uninstrumented_host_contains(const void *function)
{
    static struct map answers;
    return ask_once(&answers, is_uninstrumented, function);
}

/* Tells the innermost call from such code on the stack by its place and its callee; 0 if there is
 * none. The outermost frame is the process's or the thread's entry point. */
static uint64_t find_entry(void)
{
    void *returns[DEEPEST_STACK];
    const int depth = backtrace(returns, DEEPEST_STACK);
    for (int i = 1; i + 1 < depth; i++)
        if (uninstrumented_host_contains((char *)returns[i] - 1))
            return hash_number((uintptr_t)returns[i],
                               (uintptr_t)_Unwind_FindEnclosingFunction(returns[i - 1]));
    return 0;
}

static uint64_t entry_of_this_call(void)
{
    static uint64_t call, entry;
    if (call != call_origin().number)
        entry = find_entry();
    call = call_origin().number;
    return entry;
}

static bool has_uninstrumented_caller(uintptr_t return_address)
{
    (void)return_address;
    return entry_of_this_call() != 0;
}

static void report_unchecked(void)
{
    device_unchecked(program_device(), FINDING_RACE,
                     "code that cuemu cc did not compile ran while a stream could still be writing "
                     "managed, pinned or registered memory, and its reads are not checked; compile "
                     "it with cuemu cc");
}

static void check_at_exit(void)
{
    if (!program_is_owner())
        return;
    call_lock();
    for (size_t i = 0; i < unwaited.count; i++)
        if (!work_clock_is_known(unwaited.moments[i]))
            report_unchecked();
    call_unlock();
}

static bool writes_for_host(const struct mark *mark)
{
    return mark->buffer->is_in_host_reach && mark_access(mark) != ACCESS_READ;
}

void uninstrumented_host_note_work(struct finished_work *work)
{
    static struct map answers;
    const struct mark *mark = LIST_FIRST(&work->marks);
    while (mark && !writes_for_host(mark))
        mark = LIST_NEXT(mark, in_work);
    if (!mark || !call_is_running() ||
        !ask_once(&answers, has_uninstrumented_caller, call_origin().return_address))
        return;
    work->entry = entry_of_this_call();
    if (unwaited.count == 0)
        atexit(check_at_exit);
    work_clock_add(&unwaited, work->moment);
}

void uninstrumented_host_note_wait(const struct mark *mark)
{
    if (mark->work->entry && writes_for_host(mark) && call_is_running() &&
        mark->work->entry != entry_of_this_call())
        report_unchecked();
}
