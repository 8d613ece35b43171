/* Branches and ends. A call has operands like no other instruction's, and is in call.c. */
#include "ptx/match.h"

static bool define_return(struct ptx_match *match, struct error *error)
{
    const char *const statement = match->writer->return_statement;
    if (statement)
        ptx_match_define(match, "return", "%s", statement);
    return statement || FAIL(error, "cuemu does not support returning from an asm statement");
}

static const struct ptx_row rows[] = {
    {"bra ?uni", "to:label", "goto $to;"},
    {"brx idx ?uni", "index:u32, list:targets", "switch ($index) { $list default: __trap(); }"},
    {"ret ?uni", "", "$return;", 0, define_return},
    {"exit", "", "cuemu_rt_exit_thread();"},
    {"trap", "", "__trap();"},
    {"brkpt", "", "__brkpt();"},
    {"nanosleep u32", "time:u32", "cuemu_rt_sleep($site, $time);", 70},
    {"pmevent ?mask", "event:u32", ""},
    /* Launches never overlap, so what these wait for has happened. */
    {"griddepcontrol action=launch_dependents|wait", "", "", 90},
};

PTX_TABLE(control);
