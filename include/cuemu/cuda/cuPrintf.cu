/* cuPrintf.cu - the name under which programs include cuPrintf. libcuemu has the definitions. */
#include <cuPrintf.cuh>
