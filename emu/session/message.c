#include "session/message.h"

#include "base/text.h"
#include "report/render.h"
#include "session/session.h"

void message_print(const char *text)
{
    struct text safe = {0};
    render_safe(&safe, text);
    fflush(stdout);
    fputs(text_string(&safe), stderr);
    text_free(&safe);
}

__attribute__((format(printf, 2, 0))) static void print_line(const char *prefix, const char *format,
                                                             va_list arguments)
{
    struct text text = {0};
    text_add(&text, prefix);
    text_addv(&text, format, arguments);
    text_add(&text, "\n");
    message_print(text.data);
    text_free(&text);
}

void message_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("cuemu: ", format, arguments);
    va_end(arguments);
}

int message_trouble(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("cuemu: ", format, arguments);
    va_end(arguments);
    return EXIT_TROUBLE;
}

void message_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("cuemu: note: ", format, arguments);
    va_end(arguments);
}
