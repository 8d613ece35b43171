/* exec_child.h - running the program that an exec names as a child, in this process's stead. */
#ifndef CUEMU_CUDART_EXEC_CHILD_H
#define CUEMU_CUDART_EXEC_CHILD_H

#include <sys/types.h>

/* Calls `exec` in a child, which gets SIGTERM if this thread ends first. Returns the child, or -1
 * with errno as the exec left it. */
pid_t exec_child_start(int (*exec)(const void *request), const void *request);

/* Its exit status, or 128 plus the signal that ended it. */
int exec_child_wait(pid_t child);

#endif
