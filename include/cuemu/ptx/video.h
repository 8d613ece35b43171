/* video.h - what translated PTX calls for the video instructions. */
#ifndef CUEMU_PTX_VIDEO_H
#define CUEMU_PTX_VIDEO_H

#include "base.h"

#endif
