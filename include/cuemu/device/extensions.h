/* extensions.h - CUEMU_DEFAULTS, which cuemu adds to CUDA. It means the same under every compiler,
 * nvcc included, so this header depends on no other.
 */
#ifndef CUEMU_DEVICE_EXTENSIONS_H
#define CUEMU_DEVICE_EXTENSIONS_H

#ifdef __cplusplus
#define CUEMU_EXTERN_C extern "C"
#else
#define CUEMU_EXTERN_C extern
#endif

/* Gives a kernel default arguments, which flags override: CUEMU_DEFAULTS(clear, "bins=88"); */
#define CUEMU_DEFAULTS(kernel, text)                                                               \
    CUEMU_EXTERN_C __attribute__((visibility("default"))) const char cuemu_defaults_##kernel[];    \
    __attribute__((used)) const char cuemu_defaults_##kernel[] = text

#endif
