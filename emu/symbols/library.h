/* library.h - files that hold device code: telling what they are, and loading them.
 *
 * A file is read and checked before any of its code runs. Thread-safe, except that a library must
 * not be closed while it is in use.
 */
#ifndef CUEMU_SYMBOLS_LIBRARY_H
#define CUEMU_SYMBOLS_LIBRARY_H

#include "module/capability.h"
#include "module/module.h"

struct file_facts {
    bool is_program;  /* an executable, which cannot be loaded; else a shared object */
    bool has_main;    /* it defines main */
    bool has_units;   /* the plugin compiled device code in it */
    bool is_plain;    /* it has kernels, but was built without the plugin */
    bool needs_cuemu; /* it is linked to libcuemu.so */
};

/* Reads the file without running it. Refuses what is unreadable, no ELF file, cut short, for
 * another processor, an object file, or built for another CUEMU_ABI_VERSION. */
bool library_inspect(const char *path, struct file_facts *facts, struct error *error);

/* A copy of a section's bytes as they are in the file, with a terminator after them, for the
 * caller to free. NULL if the file has no such section or cannot be read. */
void *library_file_section(const char *path, const char *name, size_t *size);

struct library {
    const char *path; /* interned; as it was given */
    void *handle;     /* from dlopen, for dlsym; NULL if the process already had it */
    struct module *module;
    struct cuemu_host_unit **host_units;
    size_t host_unit_count;
    struct library *prototype; /* what prototype.h took names and types from; closed with this */
    struct library_state *state;
};

/* Loads a kernel library and registers its module. Besides what library_inspect refuses, it refuses
 * a program and a file without device code. A file that has been rebuilt is loaded afresh. */
struct library *library_open(const char *path, struct error *error);

/* The same, but it takes a program too, for its kernels alone: none of its host code runs. */
struct library *library_open_kernels(const char *path, struct error *error);

/* The executable or shared object of this process that holds the address. Close it as any other. */
struct library *library_at(const void *address, struct error *error);

/* The running executable and each of its shared objects with device code, in load order. The caller
 * frees the array and closes each library. There may be none. */
bool library_open_linked(struct library ***libraries, size_t *count, struct error *error);

void library_close(struct library *library);

/* The architecture that it was built for (90 for sm_90), and whether the user chose that.
 * 0 for a library built without the plugin. */
unsigned library_arch(const struct library *library, bool *given);

/* Unless *is_chosen, a module built with -arch sets *capability and *is_chosen. Returns what the
 * user should be told, for the caller to free: that the module was built for
 * another architecture than the one whose rules apply; else NULL. */
char *library_choose_capability(const struct module *module, const struct capability **capability,
                                bool *is_chosen);

/* Takes a name ("scale<8, 32>", in any spelling; with or without namespaces; a template's bare name
 * if it has one instance) or a mangled name. NULL stands for the only kernel. If there is no match
 * or several, the error lists the candidates. */
const struct kernel *library_find_kernel(const struct library *library, const char *name,
                                         struct error *error);

/* The kernel whose function, or whose host stub in a .cu file, is at this address; else NULL. */
const struct kernel *library_kernel_at(const struct library *library, const void *function);

/* A device, constant, managed or read-only variable, never an extern declaration of it. If there is
 * no match or several, the error lists the candidates. */
const struct cuemu_variable *library_find_variable(const struct library *library, const char *name,
                                                   struct error *error);

#endif
