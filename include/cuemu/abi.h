/* abi.h - everything that compiled device code and the emulator know of each other.
 *
 * The compiler plugin emits the descriptors and the checks declared here, and the device headers
 * call the rest. This is no interface for users. Any change to a layout or a meaning raises
 * CUEMU_ABI_VERSION, so that a library built for another cuemu is refused instead of misread.
 *
 * Every pointer that device code holds is a device address. It reaches real storage only through
 * the address that a check returns, which is valid for one access, made at once.
 */
#ifndef CUEMU_ABI_H
#define CUEMU_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUEMU_ABI_VERSION 4
#define CUEMU_EXPORT __attribute__((visibility("default")))
#define CUEMU_TLS __thread __attribute__((tls_model("initial-exec")))

/* ---- Descriptors: static data, emitted once for each translation unit ---- */

enum cuemu_storage {
    CUEMU_STORAGE_DEVICE,
    CUEMU_STORAGE_CONSTANT,
    CUEMU_STORAGE_READ_ONLY, /* a const table with no CUDA qualifier */
    CUEMU_STORAGE_MANAGED,
    CUEMU_STORAGE_SHARED,
    CUEMU_STORAGE_DYNAMIC_SHARED,
    CUEMU_STORAGE_LOCAL,
};

enum cuemu_variable_flag {
    CUEMU_VARIABLE_CONST = 1 << 0,         /* the compiler may have folded its value */
    CUEMU_VARIABLE_HAS_POINTERS = 1 << 1,  /* its image may hold addresses of other images */
    CUEMU_VARIABLE_PUBLIC = 1 << 2,        /* descriptors with this key are one variable */
    CUEMU_VARIABLE_EXTERN = 1 << 3,        /* public, and defined by another unit */
    CUEMU_VARIABLE_USED = 1 << 4,          /* device code of this unit names it */
    CUEMU_VARIABLE_GRID_CONSTANT = 1 << 5, /* a parameter that a GPU makes no local copy of */
};

struct cuemu_variable {
    uint64_t address; /* set at registration; device code takes the variable's address from here */
    const char *name; /* as the user wrote it */
    const char *key;  /* pairs it with its host copy, and with itself in other units */
    const char *element_type; /* "float" for float[4][8] and for a float */
    const char *file;
    const void
        *image;    /* the compiler's own copy, with the initial value; null if shared or local */
    uint64_t size; /* 0 if dynamic */
    uint32_t element_size;
    uint32_t row_length; /* the last dimension of an array of arrays, else 0 */
    uint32_t alignment;
    uint32_t line;
    uint32_t storage;      /* enum cuemu_storage */
    uint32_t flags;        /* enum cuemu_variable_flag */
    const void *host_copy; /* set by the CUDA runtime: what host code knows by the same name */
};

enum cuemu_site_flag {
    CUEMU_SITE_VOLATILE = 1 << 0,
    /* A volatile load or an atomic that a thread may wait at: its value decides whether a loop
     * ends, or may do so in a caller. */
    CUEMU_SITE_POLL = 1 << 1,
    /* A load whose value becomes the expected value of a compare-and-swap. */
    CUEMU_SITE_CAS_SEED = 1 << 2,
    /* A load whose value is only stored again, unchanged, by checked stores that name it as
     * their source. */
    CUEMU_SITE_COPY = 1 << 3,
    CUEMU_SITE_AGGREGATE = 1 << 4,     /* a struct, union or array is moved whole */
    CUEMU_SITE_RESULT_UNUSED = 1 << 5, /* an atomic whose result is dropped */
    CUEMU_SITE_UPDATE = 1 << 6,        /* a store of a value made from the same place: p[i] += x */
    CUEMU_SITE_STORE = 1 << 7,
    /* A plain load from an address that its loop never changes, whose value decides whether that
     * loop ends, in a loop that stores to no memory. */
    CUEMU_SITE_PLAIN_SPIN = 1 << 8,
    CUEMU_SITE_SYSTEM = 1 << 9, /* in a system header, such as <algorithm> */
    CUEMU_SITE_LINE = 1 << 10,  /* the site of a line's cuemu_rt_line call */
    CUEMU_SITE_ENTRY = 1 << 11, /* the first such site of its function */
    /* What the value of a volatile load, or the result of a call, influences in its own function.
     * Followed up the chain of frames, these tell whether one execution of a load is a poll. */
    CUEMU_SITE_ENDS_LOOP = 1 << 13, /* whether a loop around it ends */
    CUEMU_SITE_RETURNED = 1 << 14,
    CUEMU_SITE_STORED = 1 << 15, /* memory that the caller can read */
    /* The same three for what a call stores, CUEMU_SITE_EFFECT_SHIFT bits higher. */
    CUEMU_SITE_EFFECT_ENDS_LOOP = 1 << 16,
    CUEMU_SITE_EFFECT_RETURNED = 1 << 17,
    CUEMU_SITE_EFFECT_STORED = 1 << 18,
    /* A load that tests whether an atomic on the same address is needed. */
    CUEMU_SITE_PRECHECK = 1 << 19,
    /* A load is a precheck or a seed only while it, or a call in progress, has this too. */
    CUEMU_SITE_GUARDS_ATOMIC = 1 << 20,
    /* An atomic on the aligned word around a byte or a half, or a load that feeds one. */
    CUEMU_SITE_ENCLOSING_WORD = 1 << 21,
    CUEMU_SITE_RESULT_INDEXES = 1 << 22, /* an atomic whose result only goes into addresses */
    CUEMU_SITE_VIA_ARGUMENT = 1 << 23,   /* a kernel's load through one of its pointer parameters */
    CUEMU_SITE_ATOMIC = 1 << 24,         /* an atomic, be it a load or a store */
};

enum {
    CUEMU_SITE_EFFECT_SHIFT = 3,
    /* An atomic's flags have its order and scope from these bits up, if those are constants. */
    CUEMU_SITE_ORDER_SHIFT = 25,
    CUEMU_SITE_SCOPE_SHIFT = 29,
    /* Accesses with one of these take neither a sized check nor a window. */
    CUEMU_SITES_SPECIAL = CUEMU_SITE_VOLATILE | CUEMU_SITE_CAS_SEED | CUEMU_SITE_PLAIN_SPIN |
                          CUEMU_SITE_PRECHECK | CUEMU_SITE_ENCLOSING_WORD,
};

/* One place in the user's source: an access, a call, a loop, a line or a built-in operation.
 * Code inlined from cuemu's headers has the site of the user's call. */
struct cuemu_site {
    uint32_t id;           /* set at registration */
    uint16_t alignment;    /* of an access: address % alignment must be align_offset */
    uint16_t align_offset; /* 4 for p->y of a float4 */
    uint32_t size;         /* of an access, in bytes */
    uint32_t flags;        /* enum cuemu_site_flag */
    /* Rises along every path through the function. A loop's sites are contiguous, the site of its
     * back edge is the last of them, and what follows the loop comes after. */
    uint32_t order;
    uint32_t line;
    uint16_t first_column, last_column; /* the expression, counted from 1; 0 if unknown */
    /* Rises along every path too, but takes the arms of a branch in the opposite order. */
    uint32_t mirror_order;
    const char *file;
    const char *function;
    const struct cuemu_variable *variable; /* what an access names directly, if anything */
    const struct cuemu_site *source;       /* of a store: the CUEMU_SITE_COPY load that feeds it */
    uint64_t used_bytes; /* of an aggregate load: bit i if byte i is known to be used afterwards */
};

/* What a kernel, with all that it calls, may do. */
enum cuemu_trait {
    CUEMU_TRAIT_FENCE = 1 << 0,       /* it may order single threads, as a fence does */
    CUEMU_TRAIT_WARP = 1 << 1,        /* its lanes may meet in a warp call */
    CUEMU_TRAIT_ACTIVE_MASK = 1 << 2, /* cuemu_rt_active_mask */
    CUEMU_TRAIT_DOUBLE = 1 << 3,      /* arithmetic on doubles */
    CUEMU_TRAIT_OPEN = 1 << 4,        /* calls device code of another unit */
    CUEMU_TRAIT_LINES = 1 << 5,       /* built with a cuemu_rt_line call on every line */
    CUEMU_TRAIT_COVERAGE = 1 << 6,    /* of a unit: it counts its lines for gcov */
    /* It can tell what another thread wrote: by a volatile or atomic load, or an atomic's result.
     */
    CUEMU_TRAIT_READS_FLAGS = 1 << 7,
    CUEMU_TRAIT_ACQUIRES_NARROWLY = 1 << 8, /* such a read may acquire at less than device scope */
    CUEMU_TRAIT_COUNTED_BARRIER = 1 << 9,   /* as a fence, unless it is for the whole block */
};

/* On a cuemu_rt_ function: any kernel that can call it has these traits. */
#ifdef __CUEMU_PLUGIN__
#define CUEMU_GIVES(traits) __attribute__((cuemu_traits((unsigned)(traits))))
#else
#define CUEMU_GIVES(traits)
#endif

struct cuemu_parameter {
    const char *name;
    uint32_t size;
    uint32_t alignment;
};

#define CUEMU_CLUSTER_AT_LAUNCH UINT32_MAX

struct cuemu_kernel {
    const char *name;   /* "scale<8, 32>": qualified, without parameters */
    const char *symbol; /* the mangled name */
    const char *key;    /* pairs it with its host stub */
    const char *file;
    void (*entry)(void);               /* the kernel itself, to find its debug information */
    void (*invoke)(void *const *args); /* calls it with a copy of each *args[i] */
    const struct cuemu_parameter *parameters;
    struct cuemu_variable *const *shared; /* each shared variable it can reach, in source order */
    uint32_t parameter_count;
    uint32_t shared_count;
    uint32_t line;
    uint32_t traits;      /* enum cuemu_trait */
    uint32_t max_threads; /* from __launch_bounds__, else 0 */
    /* From __cluster_dims__, else 0. If that is empty, the first is CUEMU_CLUSTER_AT_LAUNCH. */
    uint32_t cluster[3];
    uint32_t max_cluster_blocks; /* from __launch_bounds__, else 0 */
    uint32_t reserved;
};

struct cuemu_unit {
    uint32_t abi_version;
    uint32_t arch;       /* its __CUDA_ARCH__ */
    uint32_t traits;     /* of all its functions together */
    uint32_t arch_given; /* 1 if the user chose the architecture, 0 if it is the default */
    const char *file;
    const char *directory; /* the compiler's working directory, for relative file names */
    struct cuemu_site *sites;
    struct cuemu_variable *variables;
    const struct cuemu_kernel *kernels;
    void (*const *callees)(void); /* every device function whose address is taken */
    uint32_t site_count;
    uint32_t variable_count;
    uint32_t kernel_count;
    uint32_t callee_count;
};

/* The host's half of a .cu file: its kernel stubs and its copies of device variables. */
struct cuemu_host_symbol {
    const char *key;
    void *address;
};

struct cuemu_host_unit {
    uint32_t abi_version;
    uint32_t symbol_count;
    const char *file; /* equal to the file of its cuemu_unit */
    const struct cuemu_host_symbol *symbols;
};

/* Each unit puts a pointer to itself in one of these sections. Nothing runs at load time: the
 * emulator finds the sections in the file. */
#define CUEMU_UNIT_SECTION "cuemu_units"
#define CUEMU_HOST_UNIT_SECTION "cuemu_host_units"

/* ---- State that device code reads and writes without a call ---- */

/* One for each device function that is in the middle of a call, on that function's stack. */
struct cuemu_frame {
    const struct cuemu_frame *parent;
    const struct cuemu_site *call;
};

enum { CUEMU_WINDOW_SHIFT = 26, CUEMU_WINDOW_COUNT = 256 };

/* An access of n bytes (1, 2, 4, 8 or 16), aligned to n and as its site demands, needs no call if
 *     w = &windows[(address >> CUEMU_WINDOW_SHIFT) % CUEMU_WINDOW_COUNT];
 *     ((address - w->base) | (n - 1)) < w->load_limit      (store_limit for a store)
 * and then happens at w->host + (address - w->base). Any runtime call may change a window. */
struct cuemu_window {
    uint64_t base;
    unsigned char *host;
    uint64_t load_limit;
    uint64_t store_limit;
    uint64_t checked_limit; /* this and the rest are the emulator's own */
    void *pages;
    unsigned char *written;
    void *region;
};

struct cuemu_running {
    /* A loop's back edge takes its weight from fuel and calls cuemu_rt_loop if that leaves it
     * negative; a function's entry only takes its weight. A step is about a nanosecond of work. */
    int64_t fuel;
    const struct cuemu_frame *frame; /* the innermost call in progress */
    struct cuemu_window *windows;
    uint32_t stepping;             /* nonzero: call cuemu_rt_line */
    uint32_t lane;                 /* the thread's place in its warp */
    unsigned char *dynamic_shared; /* where the kernel's dynamic shared memory starts */
    uint64_t shared_rank_bits;     /* to add to the address of a static shared variable */
};

/* The emulator also exports threadIdx, blockIdx, blockDim and gridDim, as CUEMU_TLS variables of
 * three unsigned members. A thread never moves between host threads. */
extern CUEMU_EXPORT CUEMU_TLS struct cuemu_running cuemu_rt_running;

/* ---- Calls that the plugin inserts ---- */

/* Each returns the address to use. The sized forms are for accesses of that size with none of
 * CUEMU_SITES_SPECIAL; the others take any site. */
CUEMU_EXPORT void *cuemu_rt_load(const void *address, const struct cuemu_site *site);
CUEMU_EXPORT void *cuemu_rt_load1(const void *address, const struct cuemu_site *site);
CUEMU_EXPORT void *cuemu_rt_load2(const void *address, const struct cuemu_site *site);
CUEMU_EXPORT void *cuemu_rt_load4(const void *address, const struct cuemu_site *site);
CUEMU_EXPORT void *cuemu_rt_load8(const void *address, const struct cuemu_site *site);
CUEMU_EXPORT void *cuemu_rt_load16(const void *address, const struct cuemu_site *site);
CUEMU_EXPORT void *cuemu_rt_store(void *address, const struct cuemu_site *site);
CUEMU_EXPORT void *cuemu_rt_store1(void *address, const struct cuemu_site *site);
CUEMU_EXPORT void *cuemu_rt_store2(void *address, const struct cuemu_site *site);
CUEMU_EXPORT void *cuemu_rt_store4(void *address, const struct cuemu_site *site);
CUEMU_EXPORT void *cuemu_rt_store8(void *address, const struct cuemu_site *site);
CUEMU_EXPORT void *cuemu_rt_store16(void *address, const struct cuemu_site *site);

/* The device address of a local whose address is used as a value. It depends on its arguments
 * alone and has no effect, so an unused call may go. The checks also accept a real address in the
 * running thread's stack (a hidden return slot) and in a module's read-only data (a string). */
CUEMU_EXPORT void *cuemu_rt_local(void *real, const struct cuemu_variable *variable);

/* An access that names the local site->variable missed it, at this byte offset, or is misaligned
 * in it. Reports that, and returns a harmless address to use. */
CUEMU_EXPORT void *cuemu_rt_local_fault(int64_t offset, const struct cuemu_site *site);

/* The real address of these bytes if they are aligned and inside one live local, else null. It is
 * good for as long as the calling function runs. */
CUEMU_EXPORT void *cuemu_rt_local_span(const void *pointer, size_t size, size_t alignment);

/* The next statement computes with this scalar local, which was never set. */
CUEMU_EXPORT void cuemu_rt_unset_local(const struct cuemu_site *site, const char *name);

/* The next access is inside an array of arrays, but at this index of a row that has `count`. */
CUEMU_EXPORT void cuemu_rt_row_overrun(const struct cuemu_site *site, int64_t index,
                                       uint64_t count);

/* The next access is to element `index` of a struct's member that has `count`, all its dimensions
 * taken as one. If site->variable is set it is a local, and address is an offset in it. */
CUEMU_EXPORT void cuemu_rt_member_overrun(const struct cuemu_site *site, uint64_t address,
                                          int is_atomic, const char *member, int64_t index,
                                          uint64_t count);

CUEMU_EXPORT void cuemu_rt_loop(const struct cuemu_site *site);
CUEMU_EXPORT void
cuemu_rt_line(const struct cuemu_site *site); /* before a line, and at a back edge */

/* Before an indirect call. Does not return unless target is a device function. */
CUEMU_EXPORT void cuemu_rt_callee(void (*target)(void), const struct cuemu_site *site);

CUEMU_EXPORT void cuemu_rt_divided_by_zero(const struct cuemu_site *site);

/* An operation gave a NaN or an infinity from finite operands. The caller fixes the NaN's bits. */
CUEMU_EXPORT void cuemu_rt_not_finite(const struct cuemu_site *site, int is_nan);

CUEMU_EXPORT void *cuemu_rt_memmove(const struct cuemu_site *site, void *to, const void *from,
                                    size_t size);
CUEMU_EXPORT void *cuemu_rt_memset(const struct cuemu_site *site, void *to, int value, size_t size);
CUEMU_EXPORT void *cuemu_rt_malloc(const struct cuemu_site *site, size_t size);
CUEMU_EXPORT void cuemu_rt_free(const struct cuemu_site *site, void *address);

enum cuemu_argument_class {
    CUEMU_ARGUMENT_INTEGER,
    CUEMU_ARGUMENT_FLOAT, /* bits are those of a double */
    CUEMU_ARGUMENT_POINTER,
    CUEMU_ARGUMENT_OTHER,
};

struct cuemu_argument {
    uint64_t bits;
    uint32_t type; /* enum cuemu_argument_class */
    uint32_t size; /* after the default promotions */
};

enum cuemu_print_channel { CUEMU_PRINT_PRINTF, CUEMU_PRINT_CUPRINTF };

/* What calls of printf and of cuPrintf (variadic, with C linkage) become. */
CUEMU_EXPORT int cuemu_rt_print(const struct cuemu_site *site, int channel, const char *format,
                                const struct cuemu_argument *arguments, unsigned count);

enum cuemu_host_use {
    CUEMU_HOST_READ,
    CUEMU_HOST_WRITE,
    CUEMU_HOST_UPLOAD,   /* as the source of a copy to the device */
    CUEMU_HOST_DOWNLOAD, /* as the destination of a copy from a symbol */
};

/* Host code is about to use these bytes, which may be in its copy of a device variable. */
CUEMU_EXPORT void cuemu_rt_host_use(const void *address, size_t size, int use);

/* ---- Calls that the device headers make ----
 *
 * The address of a local, written directly as an argument of any cuemu_rt_ function, stays real.
 */

/* The site of the user's call. The plugin replaces this with a descriptor's address once the
 * header's functions are inlined; without the plugin it is a real call, which looks at its return
 * address. Pass the result straight to one cuemu_rt_ function. */
CUEMU_EXPORT const struct cuemu_site *cuemu_rt_here(void);

/* printf in a build without the plugin, which has no argument types to check. */
CUEMU_EXPORT int cuemu_rt_printf(const struct cuemu_site *site, const char *format, ...);

enum cuemu_barrier { CUEMU_BARRIER_SYNC, CUEMU_BARRIER_COUNT, CUEMU_BARRIER_AND, CUEMU_BARRIER_OR };
CUEMU_EXPORT int cuemu_rt_barrier(const struct cuemu_site *site, int barrier, int predicate);
CUEMU_EXPORT void cuemu_rt_grid_barrier(const struct cuemu_site *site);
CUEMU_EXPORT int cuemu_rt_is_cooperative(void);

/* A barrier among count threads of the block from linear index first on: a tile of several warps.
 * If gathered is not null, it receives each member's value. */
CUEMU_GIVES(CUEMU_TRAIT_FENCE | CUEMU_TRAIT_WARP)
CUEMU_EXPORT void cuemu_rt_tile_barrier(const struct cuemu_site *site, unsigned first,
                                        unsigned count, uint64_t value, uint64_t *gathered);

enum cuemu_global_use { CUEMU_GLOBAL_LOAD, CUEMU_GLOBAL_READ_ONLY, CUEMU_GLOBAL_STORE };

/* The next access is by the instruction `name`, which reaches only global memory. */
CUEMU_EXPORT void cuemu_rt_global_access(const struct cuemu_site *site, uint64_t address,
                                         size_t size, int use, const char *name);

/* Each includes those before it. */
enum cuemu_scope { CUEMU_SCOPE_BLOCK, CUEMU_SCOPE_CLUSTER, CUEMU_SCOPE_DEVICE, CUEMU_SCOPE_SYSTEM };

/* The bitwise or of two stated orders is the order that does what both do. */
enum cuemu_order {
    /* None is stated, as in atomicAdd. It is relaxed, but a read needs no fence after it. */
    CUEMU_ORDER_NONE = 0,
    CUEMU_ORDER_RELAXED = 1,
    CUEMU_ORDER_ACQUIRE = CUEMU_ORDER_RELAXED | 2,
    CUEMU_ORDER_RELEASE = CUEMU_ORDER_RELAXED | 4,
    CUEMU_ORDER_ACQ_REL = CUEMU_ORDER_ACQUIRE | CUEMU_ORDER_RELEASE,
    CUEMU_ORDER_SEQ_CST = CUEMU_ORDER_ACQ_REL | 8,
};

/* Added to the scope of a fence that does less than __threadfence(). */
enum cuemu_fence_limit {
    CUEMU_FENCE_ONLY_ACQUIRES = 1 << 2,
    CUEMU_FENCE_ONLY_RELEASES = 1 << 3,
    CUEMU_FENCE_ONLY_SHARED = 1 << 4,        /* it orders no access to global memory */
    CUEMU_FENCE_ONLY_MBARRIER_INIT = 1 << 5, /* it orders nothing but that */
};

CUEMU_GIVES(CUEMU_TRAIT_FENCE)
CUEMU_EXPORT void cuemu_rt_fence(const struct cuemu_site *site, int form);

enum cuemu_type {
    CUEMU_TYPE_I32,
    CUEMU_TYPE_U32,
    CUEMU_TYPE_I64,
    CUEMU_TYPE_U64,
    CUEMU_TYPE_F32,
    CUEMU_TYPE_F64,
    CUEMU_TYPE_U16,
    CUEMU_TYPE_F16,
    CUEMU_TYPE_F16X2,
    CUEMU_TYPE_BF16,
    CUEMU_TYPE_BF16X2,
    CUEMU_TYPE_U8,
    CUEMU_TYPE_U128,
};

enum cuemu_atomic {
    CUEMU_ATOMIC_ADD,
    CUEMU_ATOMIC_SUB,
    CUEMU_ATOMIC_EXCH,
    CUEMU_ATOMIC_MIN,
    CUEMU_ATOMIC_MAX,
    CUEMU_ATOMIC_INC,
    CUEMU_ATOMIC_DEC,
    CUEMU_ATOMIC_AND,
    CUEMU_ATOMIC_OR,
    CUEMU_ATOMIC_XOR,
    CUEMU_ATOMIC_CAS,
    CUEMU_ATOMIC_LOAD,
    CUEMU_ATOMIC_STORE,
};

#define CUEMU_ATOMIC_FORM(atomic, type, scope) ((unsigned)(atomic) | (type) << 8 | (scope) << 16)

/* The fields of a form. To the three above are added an enum cuemu_order and, for a vector whose
 * elements are each atomic, the base 2 logarithm of its length. */
enum {
    CUEMU_ATOMIC_TYPE_SHIFT = 8,
    CUEMU_ATOMIC_SCOPE_SHIFT = 16,
    CUEMU_ATOMIC_VECTOR_SHIFT = 18,
    CUEMU_ATOMIC_ORDER_SHIFT = 20,
    CUEMU_ATOMIC_FIELD_MASK = 0xff, /* of the operation and the type */
    CUEMU_SCOPE_MASK = 3,
    CUEMU_VECTOR_MASK = 3,
    CUEMU_ORDER_MASK = 15,
};

/* Added to the form of an atomic on an enclosing word, if the byte that it is for is known. The
 * bits from CUEMU_ATOMIC_PART_SHIFT up are then the low bits of that byte's address. */
enum { CUEMU_ATOMIC_PART = 1 << 24, CUEMU_ATOMIC_PART_SHIFT = 25 };

/* Values travel as their bits, in the low end. Only a compare-and-swap reads expected. */
CUEMU_EXPORT uint64_t cuemu_rt_atomic(const struct cuemu_site *site, unsigned form, void *address,
                                      uint64_t value, uint64_t expected);

/* The same for any form, vectors and 128-bit values included. Compilers disagree on how to pass
 * a second 128-bit argument here, so it comes in halves. */
__extension__ typedef unsigned __int128 cuemu_wide;
CUEMU_EXPORT cuemu_wide cuemu_rt_wide_atomic(const struct cuemu_site *site, unsigned form,
                                             void *address, cuemu_wide value, uint64_t expected_low,
                                             uint64_t expected_high);

enum cuemu_warp_op {
    CUEMU_WARP_SYNC,
    CUEMU_WARP_SHFL_IDX, /* operand: the source lane, distance or lane mask */
    CUEMU_WARP_SHFL_UP,
    CUEMU_WARP_SHFL_DOWN,
    CUEMU_WARP_SHFL_XOR,
    CUEMU_WARP_BALLOT,
    CUEMU_WARP_ALL,
    CUEMU_WARP_ANY,
    CUEMU_WARP_UNI,
    CUEMU_WARP_MATCH_ANY,
    CUEMU_WARP_MATCH_ALL, /* the mask if all values are equal, else 0 */
    CUEMU_WARP_REDUCE_ADD,
    CUEMU_WARP_REDUCE_MIN, /* operand: nonzero if the 32-bit values are signed */
    CUEMU_WARP_REDUCE_MAX,
    CUEMU_WARP_REDUCE_AND,
    CUEMU_WARP_REDUCE_OR,
    CUEMU_WARP_REDUCE_XOR,
    /* Added to a shuffle or vote: the form without _sync, whose mask is cuemu_rt_active_mask(). */
    CUEMU_WARP_MASKLESS = 1 << 8,
};

CUEMU_GIVES(CUEMU_TRAIT_WARP)
CUEMU_EXPORT uint64_t cuemu_rt_warp(const struct cuemu_site *site, int op, unsigned mask,
                                    uint64_t value, int operand, int width);

CUEMU_GIVES(CUEMU_TRAIT_ACTIVE_MASK)
CUEMU_EXPORT unsigned cuemu_rt_active_mask(const struct cuemu_site *site);

/* Reports that `what` needs this capability (53 for 5.3), if the launch has an older one. */
CUEMU_EXPORT void cuemu_rt_require(const struct cuemu_site *site, unsigned capability,
                                   const char *what);

/* Reports, as a finding of the kind with this name, a misuse that a header has noticed. */
CUEMU_EXPORT void cuemu_rt_misuse(const struct cuemu_site *site, const char *kind,
                                  const char *message, const char *hint);

/* A failed assert, or with a null condition a trap. Ends the thread. */
CUEMU_EXPORT __attribute__((noreturn)) void cuemu_rt_assert_failed(const struct cuemu_site *site,
                                                                   const char *condition);
CUEMU_EXPORT __attribute__((noreturn)) void cuemu_rt_exit_thread(void);

CUEMU_EXPORT uint64_t cuemu_rt_clock(void); /* virtual cycles; every call advances it */
CUEMU_EXPORT void cuemu_rt_sleep(const struct cuemu_site *site, unsigned nanoseconds);
CUEMU_EXPORT unsigned cuemu_rt_multiprocessor(void);
CUEMU_EXPORT unsigned cuemu_rt_multiprocessor_count(void);
CUEMU_EXPORT unsigned cuemu_rt_dynamic_shared_size(void);

enum cuemu_space {
    CUEMU_SPACE_NONE,
    CUEMU_SPACE_GLOBAL,
    CUEMU_SPACE_SHARED,
    CUEMU_SPACE_CONSTANT,
    CUEMU_SPACE_LOCAL,
    CUEMU_SPACE_HOST,
};

CUEMU_EXPORT int cuemu_rt_space_of(const void *address);
CUEMU_EXPORT int cuemu_rt_is_grid_constant(const void *address);

#ifdef __cplusplus
}
#endif

#endif
