/* message.h - what the commands say on standard error. */
#ifndef CUEMU_SESSION_MESSAGE_H
#define CUEMU_SESSION_MESSAGE_H

/* Prints the text as it is, except that it cannot send escapes to the terminal. */
void message_print(const char *text);

/* Prints "cuemu: " and the message. The second also returns exit status 2. */
__attribute__((format(printf, 1, 2))) void message_line(const char *format, ...);
__attribute__((format(printf, 1, 2))) int message_trouble(const char *format, ...);

/* Prints "cuemu: note: " and the message. */
__attribute__((format(printf, 1, 2))) void message_note(const char *format, ...);

#endif
