/* Textures and surfaces, by their objects' handles. */
#include "ptx/row.h"

#include <string.h>

#define SURFACE "geometry=1d|2d|3d|a1d|a2d"
#define BOUNDARY "boundary=trap|clamp|zero"
#define GEOMETRY "CUEMU_GEOMETRY_${geometry.upper}"

/* A vector of three is padded to four. */
static bool check_coordinates(struct ptx_match *match, struct error *error)
{
    const char *const geometry = ptx_match_text(match, "geometry");
    const long wanted = strcmp(geometry, "1d") == 0                                   ? 1
                        : strcmp(geometry, "2d") == 0 || strcmp(geometry, "a1d") == 0 ? 2
                                                                                      : 4;
    const long count = ptx_match_number(match, "c.count");
    return count == wanted || count == 4 ||
           FAIL(error, ".%s takes %ld coordinate%s, not %ld", geometry, wanted,
                wanted == 1 ? "" : "s", count);
}

static bool refuse_mipmaps(struct ptx_match *match, struct error *error)
{
    return FAIL(error, "cuemu does not support mipmapped textures, which .%s is for",
                ptx_match_text(match, "detail"));
}

static bool refuse_offsets(struct ptx_match *match, struct error *error)
{
    (void)match;
    return FAIL(error, "cuemu does not support a texture fetch with an offset");
}

#define FETCH(flags)                                                                               \
    "cuemu_rt_texture_at($site, (uint64_t)$a, " GEOMETRY ", " flags ", $c, $d); $p = 1;"
#define ANY_FETCH "geometry=1d|2d|3d|a1d|a2d|cube|acube"
#define FETCH_FLAGS "CUEMU_FETCH_TO_${T.upper} | CUEMU_FETCH_AT_${C.upper}"
#define SURFACE_ACCESS(function, texel)                                                            \
    function "($site, (uint64_t)$a, " GEOMETRY ", CUEMU_BOUNDARY_${boundary.upper}, $c, " texel    \
             ", ${v.count} * ${T.bytes});"

static const struct ptx_row rows[] = {
    {"tex ?base " ANY_FETCH " v4 T=u32|s32|f16|f32 C=s32|f32", "={d}:T*4|p:pred, [a,{c}:b32*]",
     FETCH(FETCH_FLAGS), 30, check_coordinates},
    {"tex ?base " ANY_FETCH " v2 T=f16x2 C=s32|f32", "={d}:T*2|p:pred, [a,{c}:b32*]",
     FETCH(FETCH_FLAGS), 53, check_coordinates},
    {"tex ?base " ANY_FETCH " v4 T=u32|s32|f16|f32 C=s32|f32",
     "={d}:T*4|p:pred, [a,{c}:b32*], {e}:s32*", "", 0, refuse_offsets},
    {"tex detail=level " ANY_FETCH " v4 T=u32|s32|f16|f32 C=s32|f32",
     "={d}:T*4|p:pred, [a,{c}:b32*], level:b32", "", 0, refuse_mipmaps},
    {"tex detail=grad " ANY_FETCH " v4 T=u32|s32|f16|f32 C=s32|f32",
     "={d}:T*4|p:pred, [a,{c}:b32*], {x}:f32*, {y}:f32*", "", 0, refuse_mipmaps},
    {"tld4 channel=r|g|b|a geometry=2d v4 T=u32|s32|f32 C=f32", "={d}:T*4|p:pred, [a,{c}:b32*]",
     FETCH("CUEMU_FETCH_TO_${T.upper} | CUEMU_FETCH_GATHERS | ${channel.index}"), 30,
     check_coordinates},
    {"txq query=width|height|depth b32", "=d:b32, [a]",
     "cuemu_rt_texture_size($site, (uint64_t)$a, ${query.index})", 30},

    {"suld b " SURFACE " ?cache=ca|cg|cs|cv ?v=v2|v4 T=b8|b16|b32|b64 " BOUNDARY,
     "={d}:T*v, [a,{c}:s32*]", SURFACE_ACCESS("cuemu_rt_surface_read_at", "$d"), 30,
     check_coordinates},
    {"sust b " SURFACE " ?cache=wb|cg|cs|wt ?v=v2|v4 T=b8|b16|b32|b64 " BOUNDARY,
     "[a,{c}:s32*], {texel}:T*v", SURFACE_ACCESS("cuemu_rt_surface_write_at", "$texel"), 30,
     check_coordinates},
    {"sured b op=add|min|max|and|or geometry=1d|2d|3d T=u32|s32|b32|u64|s64 " BOUNDARY,
     "[a,{c}:s32*], value:T",
     "cuemu_rt_surface_reduce_at($site, (uint64_t)$a, " GEOMETRY
     ", CUEMU_BOUNDARY_${boundary.upper}, $c, CUEMU_ATOMIC_${op.upper}, ${T.bytes}, ${T.signed}, "
     "$value);",
     30, check_coordinates},
    {"suq query=width|height|depth b32", "=d:b32, [a]",
     "cuemu_rt_surface_size($site, (uint64_t)$a, ${query.index})", 30},
};

PTX_TABLE(texture);
