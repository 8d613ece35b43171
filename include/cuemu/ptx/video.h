/* video.h - what translated PTX calls for the video instructions. */
#ifndef CUEMU_PTX_VIDEO_H
#define CUEMU_PTX_VIDEO_H

#include "../device/instruction_calls.h"
#include "bits.h"

#endif
