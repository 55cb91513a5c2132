/*
 * The properties of libcudatonemap as AVOptions
 *
 * This file is part of gst-cuda-tonemap, and is under its MIT licence.
 */

#ifndef AVFILTER_CUDATONEMAP_OPTIONS_H
#define AVFILTER_CUDATONEMAP_OPTIONS_H

#include <cudatonemap.h>

#include "libavutil/log.h"

#define CUDATONEMAP_MAX_PROPERTIES 128

/** An AVOptions child of the filter. It holds the text of each property that the user has set. */
typedef struct CudaTonemapProperties {
    const AVClass *class;
    char *values[CUDATONEMAP_MAX_PROPERTIES];
} CudaTonemapProperties;

/** The options are made from the library's own list, so they are those of the installed version. */
const AVClass *ff_cudatonemap_properties_class(void);

/** Passes every value that is set to the mapper. */
int ff_cudatonemap_apply(void *log_ctx, const CudaTonemapProperties *properties, CudaTonemapMapper *mapper);

/** Logs the library's message for a failure, and returns the matching AVERROR, or 0. */
int ff_cudatonemap_check(void *log_ctx, CudaTonemapStatus status);

#endif /* AVFILTER_CUDATONEMAP_OPTIONS_H */
