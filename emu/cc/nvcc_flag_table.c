#include "cc/nvcc_flag_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

static const struct nvcc_flag known_flags[] = {
    {" -c --compile -dw --device-w ", SET_GOAL, .goal = GOAL_OBJECTS},
    {" -lib --lib ", SET_GOAL, .goal = GOAL_ARCHIVE},
    {" -link --link ", SET_GOAL, .goal = GOAL_LINK},
    {" -dlink --device-link ", SET_GOAL, .goal = GOAL_DEVICE_LINK},
    {" -E --preprocess ", SET_GOAL, .goal = GOAL_PREPROCESS},
    {" --cflags ", SET_GOAL, .goal = GOAL_CFLAGS},
    {" -h --help ", SET_GOAL, .goal = GOAL_HELP},
    {" -V --version ", SET_GOAL, .goal = GOAL_VERSION},
    {" -arch-ls --list-gpu-arch ", SET_GOAL, .goal = GOAL_LIST_ARCH},
    {" -code-ls --list-gpu-code ", SET_GOAL, .goal = GOAL_LIST_CODE},
    {" -dc --device-c ", DEVICE_COMPILE, .takes = NO_VALUE},
    {" -G --device-debug ", DEVICE_DEBUG, .is_for_gpu = true},
    {" -dopt --dopt ", DEVICE_OPTIMIZE, .takes = ONE_VALUE, .is_for_gpu = true},
    {" -shared --shared ", SHARED, .takes = NO_VALUE},
    {" --coverage -coverage ", COVERAGE, .takes = NO_VALUE},
    {" --gpu ", EMBED_GPU, .takes = NO_VALUE},
    {" -v --verbose ", VERBOSE, .takes = NO_VALUE},
    {" -use_fast_math --use_fast_math ", FAST_MATH, .is_for_gpu = true},
    {" -w --disable-warnings ", AS_GCC_FLAG, .takes = NO_VALUE},
    {" -pg --profile ", AS_GCC_FLAG, .takes = NO_VALUE},
    {" -Wreorder --Wreorder ", AS_GCC_FLAG, .takes = NO_VALUE},
    {" -Wno-deprecated-declarations --Wno-deprecated-declarations ", AS_GCC_FLAG,
     .takes = NO_VALUE},
    {" -noeh --no-exceptions ", AS_GCC_FLAG, .gcc_flag = "-fno-exceptions"},
    {" -ewp --extensible-whole-program ", AS_GCC_FLAG, .gcc_flag = "-D__CUDACC_EWP__"},
    {" -ftemplate-depth --ftemplate-depth ", AS_GCC_FLAG, .takes = ONE_VALUE, .is_for_gpu = true},
    {" -ftemplate-backtrace-limit --ftemplate-backtrace-limit ", AS_GCC_FLAG, .takes = ONE_VALUE},
    {" -M --generate-dependencies ", LIST_DEPENDENCIES, .takes = NO_VALUE},
    {" -MM --generate-nonsystem-dependencies ", LIST_DEPENDENCIES, .takes = NO_VALUE},
    {" -MD --generate-dependencies-with-compile ", DEPENDENCY_FLAG, .takes = NO_VALUE},
    {" -MMD --generate-nonsystem-dependencies-with-compile ", DEPENDENCY_FLAG, .takes = NO_VALUE},
    {" -MP --generate-dependency-targets ", DEPENDENCY_FLAG, .takes = NO_VALUE},
    {" -MF --dependency-output ", DEPENDENCY_FILE, .takes = ONE_VALUE},
    {" -MT --dependency-target-name ", DEPENDENCY_TARGET, .takes = ONE_VALUE},
    {" -o --output-file ", OUTPUT, .takes = ONE_VALUE},
    {" -odir --output-directory ", OUTPUT_FOLDER, .takes = ONE_VALUE},
    {" -D --define-macro ", MACRO, .takes = VALUE_LIST},
    {" -U --undefine-macro ", MACRO, .takes = VALUE_LIST},
    {" -include --pre-include ", PRE_INCLUDE, .takes = VALUE_LIST},
    {" -I --include-path ", INCLUDE_FOLDER, .takes = VALUE_LIST},
    {" -isystem --system-include ", INCLUDE_FOLDER, .takes = VALUE_LIST},
    {" -iquote ", INCLUDE_FOLDER, .takes = VALUE_LIST},
    {" -l --library ", LIBRARY, .takes = VALUE_LIST},
    {" -L --library-path ", LIBRARY_FOLDER, .takes = VALUE_LIST},
    {" -O --optimize ", OPTIMIZE, .takes = ONE_VALUE},
    {" -std --std ", STANDARD, .takes = ONE_VALUE},
    {" -x --x ", FORCE_LANGUAGE, .takes = ONE_VALUE},
    {" -m --machine ", MACHINE, .takes = ONE_VALUE},
    {" -arch --gpu-architecture --cc ", ARCH, .takes = ONE_VALUE},
    {" -gencode --generate-code ", GENCODE, .takes = ONE_VALUE},
    {" -rdc --relocatable-device-code ", RELOCATABLE, .takes = ONE_VALUE, .is_for_gpu = true},
    {" -fmad --fmad ", FMAD, .takes = ONE_VALUE, .is_for_gpu = true},
    {" -ftz --ftz ", FLUSH, .takes = ONE_VALUE, .is_for_gpu = true},
    {" -prec-div --prec-div ", PRECISE_DIVISION, .takes = ONE_VALUE, .is_for_gpu = true},
    {" -ccbin --compiler-bindir ", HOST_COMPILER, .takes = ONE_VALUE, .is_for_gpu = true},
    {" -Xcompiler --compiler-options ", HOST_FLAGS, .takes = VALUE_LIST},
    {" -Xlinker --linker-options ", LINKER_FLAGS, .takes = VALUE_LIST},
    {" -arbin --archiver-binary ", ARCHIVER, .takes = ONE_VALUE},
    {" -Xarchive --archive-options ", ARCHIVER_FLAGS, .takes = VALUE_LIST},
    {" -Xptxas --ptxas-options -Xnvlink --nvlink-options -Xcicc ", STAGE_FLAGS, .takes = VALUE_LIST,
     .is_for_gpu = true},
    {" -default-stream --default-stream ", DEFAULT_STREAM, .takes = ONE_VALUE},
    {" -optf --options-file ", OPTIONS_FILE, .takes = VALUE_LIST},

    {" -ptx --ptx -cubin --cubin -fatbin --fatbin -cuda --cuda -optix-ir --optix-ir -ltoir --ltoir"
     " -astoolspatch --compile-as-tools-patch ",
     REFUSE,
     .reason = "cuemu makes no PTX files or other GPU code. Build a kernel library with -o NAME.so "
               "instead"},
    {" -run --run -run-args --run-args ", REFUSE,
     .reason = "`cuemu run FILE.cu -- ARGUMENTS` builds and runs a file"},
    {" -m32 ", REFUSE, .reason = "cuemu builds 64-bit code only"},
    {" -dryrun --dryrun ", REFUSE, .reason = "-v prints each command as it is run"},
    {" -clean --clean-targets ", REFUSE, .reason = "cuemu leaves no file but the output"},
    {" -e --entries ", REFUSE, .reason = "cuemu builds every kernel of a file"},
    {" -r --relocatable-link -hls --host-linker-script -aug-hls --augment-host-linker-script ",
     REFUSE, .reason = "compile with -c, and join the objects with `ld -r` and no linker script"},
    {" -qpp-config --qpp-config ", REFUSE, .reason = "cuemu builds for Linux only"},

    /* These shape the GPU's code, or let nvcc accept a source. */
    {" -lineinfo --generate-line-info -restrict --restrict -extra-device-vectorization"
     " --extra-device-vectorization -allow-unsupported-compiler --allow-unsupported-compiler"
     " -nohdinitlist --no-host-device-initializer-list -nohdmoveforward"
     " --no-host-device-move-forward -keep-device-functions --keep-device-functions ",
     IGNORE, .is_for_gpu = true},
    {" -prec-sqrt --prec-sqrt -maxrregcount --maxrregcount -Ofc --Ofast-compile -jtd"
     " --jump-table-density -device-stack-protector --device-stack-protector"
     " -static-global-template-stub --static-global-template-stub"
     " -device-entity-has-hidden-visibility --device-entity-has-hidden-visibility ",
     IGNORE, .takes = ONE_VALUE, .is_for_gpu = true},

    /* These are always so, or concern nvcc's messages, files and packing, or Windows. */
    {" -g --debug -m64 --m64 --no-align-double -extended-lambda --extended-lambda"
     " -expt-extended-lambda --expt-extended-lambda -expt-relaxed-constexpr"
     " --expt-relaxed-constexpr -forward-unknown-to-host-compiler"
     " --forward-unknown-to-host-compiler -forward-unknown-to-host-linker"
     " --forward-unknown-to-host-linker -forward-unknown-opts --forward-unknown-opts -keep --keep"
     " -save-temps --save-temps -objtemp --objdir-as-tempdir -res-usage --resource-usage"
     " -src-in-ptx --source-in-ptx -dlto --dlink-time-opt -lto --lto -gen-opt-lto --gen-opt-lto"
     " -nodlink --no-device-link -reloc-ptx --relocatable-ptx -no-compress --no-compress -err-no"
     " --display-error-number -no-err-no --no-display-error-number -Wno-deprecated-gpu-targets"
     " --Wno-deprecated-gpu-targets -Wdefault-stream-launch --Wdefault-stream-launch"
     " -Wext-lambda-captures-this --Wext-lambda-captures-this -Wmissing-launch-bounds"
     " --Wmissing-launch-bounds -fdevice-syntax-only --fdevice-syntax-only -noprof"
     " --dont-use-profile -jobserver --jobserver -use-local-env --use-local-env"
     " -force-cl-env-setup --force-cl-env-setup ",
     IGNORE, .takes = NO_VALUE},
    {" -code --gpu-code -t --threads -Xcudafe -Xfatbin -cudart --cudart -cudadevrt --cudadevrt"
     " -keep-dir --keep-dir -Werror --Werror -diag-suppress --diag-suppress -diag-warn --diag-warn"
     " -diag-error --diag-error -brief-diag --brief-diagnostics -opt-info --optimization-info"
     " -split-compile --split-compile -split-compile-extended --split-compile-extended"
     " -compress-mode --compress-mode -ldir --libdevice-directory -target-dir --target-directory"
     " -time --time -fdevice-time-trace --fdevice-time-trace -frandom-seed --frandom-seed"
     " -sanitize --sanitize -idp --input-drive-prefix -ddp --dependency-drive-prefix -dp"
     " --drive-prefix ",
     IGNORE, .takes = ONE_VALUE},
};

static const struct nvcc_flag *find_name(const char *word, size_t length)
{
    char *spaced = alloc_format(" %.*s ", (int)length, word);
    const struct nvcc_flag *found = NULL;
    for (size_t i = 0; !found && !memchr(word, ' ', length) && i < COUNT_OF(known_flags); i++)
        if (strstr(known_flags[i].names, spaced))
            found = &known_flags[i];
    free(spaced);
    return found;
}

const struct nvcc_flag *nvcc_flag_table_find(const char *word, const char **value)
{
    size_t length = strcspn(word, "=");
    const struct nvcc_flag *flag = find_name(word, length);
    *value = word[length] ? word + length + 1 : NULL;
    if (flag)
        return flag->takes != NO_VALUE || flag->action == REFUSE || !*value ? flag : NULL;
    if (strlen(word) <= 2 ||
        !strchr(isdigit((unsigned char)word[2]) ? "DUIlLOot" : "DUIlLOo", word[1]))
        return NULL;
    *value = word + 2;
    return find_name(word, 2);
}
