/* command_table.c - every command's name, aliases, handler and help. */
#include "repl/console/commands.h"

const struct command command_table[] = {
    {"run", " r ", command_run, .heading = "Running",
     .help = "Run from the beginning.\n"
             "Breakpoints stay; what `set var' and scheduler-locking did is forgotten."},
    {"start", NULL, command_start,
     .help = "Run from the beginning to the first line of device code."},
    {"continue", " c cont fg ", command_continue, COMPLETE_NOTHING, REPEAT_WHOLE, "[N]",
     .help = "Go on to the next breakpoint, watchpoint or finding.\n"
             "With N, pass this breakpoint N - 1 more times. Ctrl-C stops a running kernel."},
    {"step", " s ", command_step, COMPLETE_NOTHING, REPEAT_WHOLE, "[N]",
     .help =
         "Go on until the focused thread reaches its next line.\n"
         "Other threads move as the seeded schedule has it, so stepping changes no result. Their\n"
         "findings and watchpoints stop a step, and their breakpoints do not."},
    {"next", " n ", command_next, COMPLETE_NOTHING, REPEAT_WHOLE, "[N]",
     .help = "Step, but over calls."},
    {"finish", " fin ", command_finish, COMPLETE_NOTHING, REPEAT_WHOLE, "[launch]",
     .help = "Go on until the selected frame returns, or to the end of the launch."},
    {"until", " u advance ", command_until, COMPLETE_LOCATION, REPEAT_WHOLE, "[LOCATION]",
     .help = "Go on to a later line, which leaves a loop, or to the location.\n"
             "It also stops if the selected frame returns."},
    {"step-warp", " sw ", command_step_warp, COMPLETE_NOTHING, REPEAT_WHOLE, "[N]",
     .help = "Go on until every lane of the focused warp has reached another line.\n"
             "The schedule may take some lanes much further. With `set scheduler-locking on' each "
             "lane\n"
             "moves exactly one line."},
    {"step-block", " sb ", command_step_block, COMPLETE_NOTHING, REPEAT_WHOLE, "[N]",
     .help = "The same for every thread of the focused block."},
    {"barrier", NULL, command_barrier, COMPLETE_NOTHING, REPEAT_WHOLE, "[N]",
     .help = "Go on until the whole focused block waits at its next barrier."},

    {"reverse-step", " rs ", command_reverse_step, COMPLETE_NOTHING, REPEAT_WHOLE, "[N]",
     .heading = "Going back",
     .help = "Go back to the focused thread's previous line.\n"
             "All threads and all memory go back with it."},
    {"reverse-next", " rn ", command_reverse_next, COMPLETE_NOTHING, REPEAT_WHOLE, "[N]",
     .help = "Step back, but over calls."},
    {"reverse-finish", NULL, command_reverse_finish, COMPLETE_NOTHING, REPEAT_WHOLE,
     .help = "Go back to the line that called the selected frame."},
    {"reverse-continue", " rc ", command_reverse_continue, COMPLETE_NOTHING, REPEAT_WHOLE,
     .help = "Go back to the latest breakpoint or watchpoint.\n"
             "At a watched write it stops before the write, which is undone."},
    {"other", " race ", command_other, COMPLETE_NOTHING, REPEAT_WHOLE,
     .help = "Go from one access of the latest race to the other."},

    {"break", " b br ", command_break, COMPLETE_LOCATION, .usage = "[LOCATION] [if EXPR]",
     .heading = "Stopping",
     .help = "Stop at a line, a function, a kernel or a launch.\n"
             "A location is LINE, FILE:LINE, +LINES, a name such as scale or scale<8>, or `launch "
             "[N]'.\n"
             "The condition is tested in each thread: break 12 if blockIdx.x == 3 && i >= n"},
    {"tbreak", " tb ", command_tbreak, COMPLETE_LOCATION, .usage = "[LOCATION] [if EXPR]",
     .help = "The same, only once."},
    {"watch", NULL, command_watch, COMPLETE_EXPRESSION, .usage = "EXPR [if EXPR]",
     .help =
         "Stop after each write to that global or shared memory.\n"
         "The address is worked out once. A write of the same value stops too. Shared memory is\n"
         "watched in the focused block, or in every block if the launch has not started."},
    {"rwatch", NULL, command_rwatch, COMPLETE_EXPRESSION, .usage = "EXPR [if EXPR]",
     .help = "Stop at each read of it."},
    {"awatch", NULL, command_awatch, COMPLETE_EXPRESSION, .usage = "EXPR [if EXPR]",
     .help = "Stop at each read or write of it."},
    {"condition", NULL, command_condition, COMPLETE_EXPRESSION, .usage = "N [EXPR]",
     .help = "Change or remove the condition of breakpoint N."},
    {"ignore", NULL, command_ignore, .usage = "N COUNT",
     .help = "Pass breakpoint N that many times."},
    {"delete", " d ", command_delete, .usage = "[N...]",
     .help = "Delete those breakpoints, or all."},
    {"clear", NULL, command_clear, COMPLETE_LOCATION, .usage = "[LOCATION]",
     .help = "Delete the breakpoints at a location."},
    {"disable", " dis disa ", command_disable, .usage = "[N...]",
     .help = "Turn those breakpoints off, or all."},
    {"enable", " en ", command_enable, .usage = "[N...]", .help = "Turn them on again."},

    {"thread", " t ", command_thread, .usage = "[X[,Y[,Z]]]", .heading = "Focus",
     .help = "Focus on a thread of the focused block."},
    {"block", NULL, command_block, .usage = "[X[,Y[,Z]]]",
     .help = "Focus on a block.\n"
             "The launch runs on to a block that has not started, and is replayed for one that has "
             "ended."},
    {"cuda", NULL, command_cuda, .usage = "CHOICE...",
     .help = "Focus as in cuda-gdb.\n"
             "A choice is block (X,Y,Z), thread (X,Y,Z), warp N or lane N."},

    {"print", " p inspect call ", command_print, COMPLETE_EXPRESSION, REPEAT_WHOLE, "[/F] EXPR",
     .heading = "Looking",
     .help = "Show the value of a C expression.\n"
             "a[i]@n is n elements from a[i] on. The formats are /x /d /u /o /t /c /f /a /z. $, $$ "
             "and $N\n"
             "are earlier values; $lane, $warp, $thread, $block and $launch number the focus. The\n"
             "functions are isnan, isinf, isfinite, abs, min and max."},
    {"x", NULL, command_examine, COMPLETE_EXPRESSION, REPEAT_BARE, "[/NFU] ADDRESS",
     .help =
         "Show N units of memory.\n"
         "F is a format of `print', or s for a string. U is b, h, w or g, for 1, 2, 4 or 8 bytes."},
    {"map", NULL, command_map, COMPLETE_EXPRESSION, REPEAT_WHOLE, "[/F] EXPR",
     .help = "Draw each thread's value at this line, in the block's shape."},
    {"who", NULL, command_who, COMPLETE_EXPRESSION, .usage = "EXPR",
     .help = "Name the thread and line that last wrote that memory."},
    {"display", " disp ", command_display, COMPLETE_EXPRESSION, .usage = "[/F] EXPR",
     .help = "Show the value at every stop where it has a meaning."},
    {"undisplay", NULL, command_undisplay, .usage = "[N]", .help = "Remove that display, or all."},
    {"whatis", NULL, command_whatis, COMPLETE_EXPRESSION, .usage = "EXPR",
     .help = "Show its type."},
    {"ptype", NULL, command_ptype, COMPLETE_EXPRESSION, .usage = "EXPR",
     .help = "Show its type, with members and offsets."},
    {"backtrace", " bt where ba ", command_backtrace, .usage = "[full] [N]",
     .help = "Show the focused thread's calls."},
    {"frame", " f ", command_frame, .usage = "[N]",
     .help = "Select a frame, or show the selected one."},
    {"up", NULL, command_up, COMPLETE_NOTHING, REPEAT_WHOLE, "[N]", .help = "Select the caller."},
    {"down", NULL, command_down, COMPLETE_NOTHING, REPEAT_WHOLE, "[N]",
     .help = "Select the callee."},
    {"list", " l ", command_list, COMPLETE_LOCATION, REPEAT_BARE, "[LOCATION[,LAST]]",
     .help = "Show source lines.\n`list -' goes backwards, and `list .' returns to the selected "
             "frame."},
    {"info", " i ", command_info, .usage = "WHAT", .subcommands = info_table,
     .help = "Show locals, args, threads, warps, blocks, shared, memory and more."},

    {"set", NULL, command_set, COMPLETE_EXPRESSION, .usage = "var LVALUE = EXPR",
     .heading = "The rest", .subcommands = set_table, .help = "Change a variable or a setting."},
    {"show", NULL, command_show, .usage = "[SETTING]", .help = "Show the settings."},
    {"source", NULL, command_source, COMPLETE_FILE, .usage = "FILE",
     .help = "Run the commands in a file."},
    {"echo", NULL, command_echo, .usage = "TEXT",
     .help = "Show the text, in which \\n ends a line."},
    {"help", " h ", command_help, COMPLETE_COMMAND, .usage = "[COMMAND]",
     .help = "List the commands, or explain one."},
    {"quit", " q exit ", command_quit, .help = "Leave the debugger, as the end of the input does."},
    {0},
};
