#include "repl/engine/debugger.h"

#include <stdlib.h>

enum { DEFAULT_PRINT_ELEMENTS = 200 };

void debugger_init(struct debugger *debugger)
{
    *debugger = (struct debugger){
        .settings = {.stop_at_findings = true, .print_elements = DEFAULT_PRINT_ELEMENTS},
    };
}

void debugger_free(struct debugger *debugger)
{
    stop_free(&debugger->stop);
    breakpoints_free(&debugger->breakpoints);
    history_free(&debugger->history);
    frames_free(&debugger->write.frames);
    free(debugger->write.stack);
}

void debugger_notify(const struct debugger *debugger, const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&text, format, arguments);
    va_end(arguments);
    debugger->front_end.notify(debugger->front_end.context, text_string(&text));
    text_free(&text);
}

bool debugger_stops_at_finding(const struct debugger *debugger, const struct finding *finding)
{
    return debugger->settings.stop_at_findings &&
           !suppressions_match(&debugger->session->suppressions, finding);
}

const struct module *const *debugger_modules(const struct debugger *debugger, size_t *count)
{
    if (debugger_has_program(debugger))
        return (const struct module *const *)debugger->program->modules(count);
    *count = 1;
    return &debugger->module;
}

static bool explain_not_running(const struct debugger *debugger, struct error *error)
{
    if (debugger->has_started && !debugger->has_exited)
        return FAIL(error, "the program is in host code; `continue' goes on");
    return FAIL(error, "the %s is not being run; use `run' or `start'",
                debugger_has_program(debugger) ? "program" : "kernel");
}

bool debugger_in_launch(const struct debugger *debugger, struct error *error)
{
    return debugger->timeline.launch || explain_not_running(debugger, error);
}

bool debugger_is_running(const struct debugger *debugger, struct error *error)
{
    return (debugger->timeline.launch && debugger->has_started) ||
           explain_not_running(debugger, error);
}
