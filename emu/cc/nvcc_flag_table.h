/* nvcc_flag_table.h - nvcc's flags by name, and what kind of thing each one asks for. */
#ifndef CUEMU_CC_NVCC_FLAG_TABLE_H
#define CUEMU_CC_NVCC_FLAG_TABLE_H

#include "cc/nvcc_flags.h"

enum action {
    IGNORE, /* it changes nothing that a program computes */
    REFUSE,
    SET_GOAL,
    DEVICE_COMPILE,
    DEVICE_DEBUG,
    DEVICE_OPTIMIZE,
    SHARED,
    COVERAGE,
    EMBED_GPU,
    VERBOSE,
    FAST_MATH,
    AS_GCC_FLAG,
    LIST_DEPENDENCIES,
    DEPENDENCY_FLAG,
    OUTPUT,
    OUTPUT_FOLDER,
    MACRO,
    PRE_INCLUDE,
    INCLUDE_FOLDER,
    LIBRARY,
    LIBRARY_FOLDER,
    OPTIMIZE,
    STANDARD,
    FORCE_LANGUAGE,
    MACHINE,
    ARCH,
    GENCODE,
    RELOCATABLE,
    FMAD,
    FLUSH,
    PRECISE_DIVISION,
    STAGE_FLAGS, /* for one of nvcc's own tools */
    HOST_COMPILER,
    HOST_FLAGS,
    LINKER_FLAGS,
    ARCHIVER,
    ARCHIVER_FLAGS,
    DEFAULT_STREAM,
    DEPENDENCY_FILE,
    DEPENDENCY_TARGET,
    OPTIONS_FILE,
};

enum flag_value { NO_VALUE, ONE_VALUE, VALUE_LIST };

struct nvcc_flag {
    const char *names; /* with a space on each side; the first is also GCC's, where it has one */
    enum action action;
    enum flag_value takes;
    bool is_for_gpu;      /* --gpu hands it to nvcc as it is */
    enum goal goal;       /* of SET_GOAL */
    const char *gcc_flag; /* of AS_GCC_FLAG, if it is spelled otherwise */
    const char *reason;   /* of REFUSE */
};

/* NULL for an unknown flag. A value comes after `=` or straight after a flag of one letter; if the
 * word holds none, *value is NULL. */
const struct nvcc_flag *nvcc_flag_table_find(const char *word, const char **value);

#endif
