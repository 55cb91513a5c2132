/*
 * Translation between AVFrames and the structs of libcudatonemap
 *
 * This file is part of gst-cuda-tonemap, and is under its MIT licence.
 */

#ifndef AVFILTER_CUDATONEMAP_FRAMES_H
#define AVFILTER_CUDATONEMAP_FRAMES_H

#include <cudatonemap.h>

#include "libavutil/frame.h"

/** A frame of the library, with the text that it points to. */
typedef struct CudaTonemapDescription {
    CudaTonemapFrame frame;
    char colorimetry[64];
} CudaTonemapDescription;

/** JPEG's formats imply full range, BT.601 and centred chroma. */
int ff_cudatonemap_is_jpeg(enum AVPixelFormat format);

/** Describes a frame's memory alone. */
CudaTonemapFrame ff_cudatonemap_planes(const AVFrame *frame);

/** Describes a frame with its tags, its time and its Dolby Vision RPU. */
void ff_cudatonemap_describe(CudaTonemapDescription *description, const AVFrame *frame, AVRational time_base);

CudaTonemapLightLevels ff_cudatonemap_light_levels(AVFrameSideData **side_data, int count);
int ff_cudatonemap_add_light_levels(AVFrameSideData ***side_data, int *count,
                                    const CudaTonemapLightLevels *levels);

/** Removes the side data that was true of the input alone. */
void ff_cudatonemap_remove_stale(AVFrameSideData ***side_data, int *count, int is_reframed);

int ff_cudatonemap_tag(AVFrame *frame, const CudaTonemapTags *tags);

/** Adds the statistics to the frame's metadata, as lavfi.cudatonemap.NAME. */
int ff_cudatonemap_add_stats(AVFrame *frame, const CudaTonemapStats *stats);

#endif /* AVFILTER_CUDATONEMAP_FRAMES_H */
