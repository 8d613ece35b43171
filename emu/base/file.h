/* file.h - reading a file whole, and writing one so that a failure leaves the old file intact. */
#ifndef CUEMU_BASE_FILE_H
#define CUEMU_BASE_FILE_H

#include "base/error.h"
#include "base/text.h"

#include <stdio.h>

/* The contents with a terminator after them, for the caller to free. `size` may be NULL. */
char *file_read(const char *path, size_t *size, struct error *error);

/* Appends the contents to the text. */
bool file_read_text(const char *path, struct text *text, struct error *error);

/* A file that takes the place of `path` only when committed. A symbolic link is followed, and what
 * is no regular file (/dev/stdout, a pipe) is written directly. */
struct file_writer {
    FILE *stream;
    char *temporary; /* the file being written, for a library that wants a name; NULL if direct */
    char *path;
    bool is_nameless; /* `temporary` is no entry of the folder yet */
};

bool file_begin(struct file_writer *writer, const char *path, struct error *error);

/* Each ends the writer. A commit fails if any write to the stream did. */
bool file_commit(struct file_writer *writer, struct error *error);
void file_abandon(struct file_writer *writer);

bool file_write(const char *path, const void *bytes, size_t size, struct error *error);

/* Whether file_begin would work: for refusing a bad path before a long run rather than after it. */
bool file_check_writable(const char *path, struct error *error);

/* Whether both name one regular file, through links or not, or are the same path to a new one. */
bool file_is_same(const char *a, const char *b);

/* In upper or lower case, since a file may come from Windows. */
bool file_has_extension(const char *path, const char *extension);

/* Whether writing it twice leaves only the second text, as it does not for a pipe or a terminal. */
bool file_is_replaceable(const char *path);

#endif
