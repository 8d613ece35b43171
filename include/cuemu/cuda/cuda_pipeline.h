/* cuda_pipeline.h - the usual name under which programs get the __pipeline_ functions. */
#include "cuda_pipeline_primitives.h"
