/* channels.h - the channel format of each C++ type that a texture can hold. */
#ifndef CUEMU_RUNTIME_CHANNELS_H
#define CUEMU_RUNTIME_CHANNELS_H

#include <cuemu/runtime/texture_types.h>

extern "C++" {

template <class T> struct cuemu_texel {
    enum { count = 0, bits = 0, kind = cudaChannelFormatKindNone };
};

#define CUEMU_TEXEL(type, channel_type, channels, channel_kind, float_type)                        \
    template <> struct cuemu_texel<type> {                                                         \
        typedef channel_type channel;                                                              \
        typedef float_type normalized;                                                             \
        enum {                                                                                     \
            count = (channels),                                                                    \
            bits = 8 * sizeof(channel_type),                                                       \
            kind = cudaChannelFormatKind##channel_kind                                             \
        };                                                                                         \
    }

#define CUEMU_TEXELS(channel_type, vector, channel_kind)                                           \
    CUEMU_TEXEL(channel_type, channel_type, 1, channel_kind, float);                               \
    CUEMU_TEXEL(vector##1, channel_type, 1, channel_kind, float1);                                 \
    CUEMU_TEXEL(vector##2, channel_type, 2, channel_kind, float2);                                 \
    CUEMU_TEXEL(vector##4, channel_type, 4, channel_kind, float4)

#ifdef __CHAR_UNSIGNED__
CUEMU_TEXEL(char, char, 1, Unsigned, float);
#else
CUEMU_TEXEL(char, char, 1, Signed, float);
#endif
CUEMU_TEXELS(signed char, char, Signed);
CUEMU_TEXELS(unsigned char, uchar, Unsigned);
CUEMU_TEXELS(short, short, Signed);
CUEMU_TEXELS(unsigned short, ushort, Unsigned);
CUEMU_TEXELS(int, int, Signed);
CUEMU_TEXELS(unsigned, uint, Unsigned);
CUEMU_TEXELS(float, float, Float);

#undef CUEMU_TEXELS
#undef CUEMU_TEXEL

template <class T> constexpr cudaChannelFormatDesc cudaCreateChannelDesc()
{
    typedef cuemu_texel<T> texel;
    return {(int)texel::bits, texel::count >= 2 ? (int)texel::bits : 0,
            texel::count == 4 ? (int)texel::bits : 0, texel::count == 4 ? (int)texel::bits : 0,
            (cudaChannelFormatKind)texel::kind};
}

constexpr cudaChannelFormatDesc cudaCreateChannelDescHalf()
{
    return {16, 0, 0, 0, cudaChannelFormatKindFloat};
}

constexpr cudaChannelFormatDesc cudaCreateChannelDescHalf1()
{
    return cudaCreateChannelDescHalf();
}

constexpr cudaChannelFormatDesc cudaCreateChannelDescHalf2()
{
    return {16, 16, 0, 0, cudaChannelFormatKindFloat};
}

constexpr cudaChannelFormatDesc cudaCreateChannelDescHalf4()
{
    return {16, 16, 16, 16, cudaChannelFormatKindFloat};
}
}

#endif
