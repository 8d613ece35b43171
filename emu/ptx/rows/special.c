/* Special registers. */
#include "ptx/row.h"

#define OWN_BIT "(1U << cuemu_rt_running.lane)"

static const struct ptx_row rows[] = {
    {"%tid axis=x|y|z", "=d:u32", "threadIdx.$axis"},
    {"%ntid axis=x|y|z", "=d:u32", "blockDim.$axis"},
    {"%ctaid axis=x|y|z", "=d:u32", "blockIdx.$axis"},
    {"%nctaid axis=x|y|z", "=d:u32", "gridDim.$axis"},
    {"%laneid", "=d:u32", "cuemu_rt_running.lane"},
    {"%warpid", "=d:u32", "cuemu_ptx_thread() / 32"},
    {"%nwarpid", "=d:u32", "cuemu_rt_multiprocessor_warps()"},
    {"%smid", "=d:u32", "cuemu_rt_multiprocessor()"},
    {"%nsmid", "=d:u32", "cuemu_rt_multiprocessor_count()"},
    {"%gridid", "=d:u64", "cuemu_rt_launch_number()"},
    {"%lanemask_eq", "=d:u32", OWN_BIT},
    {"%lanemask_lt", "=d:u32", OWN_BIT " - 1"},
    {"%lanemask_le", "=d:u32", OWN_BIT " * 2 - 1"},
    {"%lanemask_gt", "=d:u32", "~(" OWN_BIT " * 2 - 1)"},
    {"%lanemask_ge", "=d:u32", "~(" OWN_BIT " - 1)"},
    {"%clock", "=d:u32", "cuemu_rt_clock()"},
    {"%clock_hi", "=d:u32", "cuemu_rt_clock() >> 32"},
    {"%clock64", "=d:u64", "cuemu_rt_clock()"},
    {"%globaltimer", "=d:u64", "cuemu_rt_clock()"},
    {"%globaltimer_lo", "=d:u32", "cuemu_rt_clock()"},
    {"%globaltimer_hi", "=d:u32", "cuemu_rt_clock() >> 32"},
    {"%dynamic_smem_size", "=d:u32", "cuemu_rt_dynamic_shared_size()"},
    {"%aggr_smem_size", "=d:u32", "cuemu_rt_shared_size(0) + 1024", 90}, /* with the reserved KiB */
    {"%total_smem_size", "=d:u32", "cuemu_rt_shared_size(1)"},
};

PTX_TABLE(special);
