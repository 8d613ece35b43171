/* The plugin's entry point: its version check and its arguments.
 *
 *   side=device|host   which half of a .cu file to compile; a C file has only a device side
 *   side=plain         ordinary C or C++, with no device code
 *   arch=N             the value of __CUDA_ARCH__
 *   arch-given         the user chose that architecture
 *   ptx                the unit is a translated .ptx file
 *   ftz, fast-functions, fast-division   the parts of nvcc's --use_fast_math
 */
#include "attributes.h"
#include "device_pass.h"
#include "emit.h"
#include "fast_math.h"
#include "host.h"
#include "key.h"
#include "ptx_names.h"

#include <plugin-version.h>

int plugin_is_GPL_compatible;

namespace
{

struct settings {
    bool is_host = false, is_plain = false, is_ptx = false;
    target_choice target = {900, false};
    fast_math_choice arithmetic = {};
};

bool read_arch(const char *text, unsigned &arch)
{
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (*end || number < 10 || number > 9990)
        return false;
    /* Two digits are a capability, such as 86. */
    arch = number < 100 ? number * 10 : number;
    return true;
}

bool read_argument(const plugin_argument &argument, settings &chosen)
{
    std::string key = argument.key, value = argument.value ? argument.value : "";
    if (key == "side") {
        chosen.is_host = value == "host";
        chosen.is_plain = value == "plain";
        return chosen.is_host || chosen.is_plain || value == "device";
    }
    if (key == "arch")
        return read_arch(value.c_str(), chosen.target.arch);
    if (key == "arch-given")
        return chosen.target.given = true;
    if (key == "ptx")
        return chosen.is_ptx = true;
    if (key == "ftz")
        return chosen.arithmetic.flushes = true;
    if (key == "fast-functions")
        return chosen.arithmetic.functions = true;
    if (key == "fast-division")
        return chosen.arithmetic.division = true;
    if (key == "headers" && argument.value) {
        prefer_own_headers(argument.value);
        return true;
    }
    return pairing_option(argument.key, argument.value);
}

} // namespace

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version)
{
    if (strcmp(version->basever, gcc_version.basever) != 0) {
        error("this cuemu was built for GCC %s, but the compiler is GCC %s; use that compiler, or "
              "build cuemu again with this one",
              gcc_version.basever, version->basever);
        return 1;
    }
    settings chosen;
    for (int i = 0; i < plugin->argc; i++) {
        if (!read_argument(plugin->argv[i], chosen)) {
            error("bad argument %qs for the cuemu plugin", plugin->argv[i].key);
            return 1;
        }
    }
    if (chosen.is_plain) {
        register_kept_trees(plugin->base_name);
        register_host_accesses(plugin->base_name, true);
        return 0;
    }
    /* GCC would warn of the attribute in `__shared__ union { ... };`, which works without it. */
    warn_attributes = 0;
    register_callback(plugin->base_name, PLUGIN_ATTRIBUTES, register_attributes, nullptr);
    if (chosen.is_ptx)
        register_ptx_names(plugin->base_name);
    if (chosen.is_host) {
        register_host_pass(plugin->base_name);
    } else {
        choose_fast_math(chosen.arithmetic);
        register_device_linkage(plugin->base_name);
        register_device_pass(plugin->base_name, chosen.target);
    }
    return 0;
}
