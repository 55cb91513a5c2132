/*
 * Translation between AVFrames and the structs of libcudatonemap
 *
 * This file is part of gst-cuda-tonemap, and is under its MIT licence.
 */

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/hwcontext.h"
#include "libavutil/mastering_display_metadata.h"
#include "libavutil/pixdesc.h"

#include "cudatonemap_frames.h"

/* The units of SMPTE ST 2086. */
#define UNITS_PER_CHROMATICITY 50000
#define UNITS_PER_NIT 10000

int ff_cudatonemap_is_jpeg(enum AVPixelFormat format)
{
    return av_strstart(av_get_pix_fmt_name(format), "yuvj", NULL);
}

CudaTonemapFrame ff_cudatonemap_planes(const AVFrame *frame)
{
    const int is_cuda = frame->format == AV_PIX_FMT_CUDA;
    const enum AVPixelFormat format =
        is_cuda ? ((const AVHWFramesContext *)frame->hw_frames_ctx->data)->sw_format : frame->format;
    CudaTonemapFrame planes = {
        .struct_size = sizeof(planes),
        .format = av_get_pix_fmt_name(format),
        .chroma_site = ff_cudatonemap_is_jpeg(format) ? "center" : "left",
        .width = frame->width,
        .height = frame->height,
        .memory = is_cuda ? CUDATONEMAP_MEMORY_CUDA : CUDATONEMAP_MEMORY_HOST,
    };

    for (int i = 0; i < 4; i++) {
        planes.planes[i] = frame->data[i];
        planes.strides[i] = frame->linesize[i];
    }
    return planes;
}

void ff_cudatonemap_describe(CudaTonemapDescription *description, const AVFrame *frame, AVRational time_base)
{
    const AVFrameSideData *rpu = av_frame_get_side_data(frame, AV_FRAME_DATA_DOVI_RPU_BUFFER);
    const char *range = frame->color_range == AVCOL_RANGE_JPEG   ? ":1"
                        : frame->color_range == AVCOL_RANGE_MPEG ? ":0"
                                                                 : "";
    CudaTonemapFrame *input = &description->frame;

    *input = ff_cudatonemap_planes(frame);
    snprintf(description->colorimetry, sizeof(description->colorimetry), "h273:%d:%d:%d%s",
             frame->color_primaries, frame->color_trc, frame->colorspace, range);
    input->colorimetry = description->colorimetry;
    if (frame->chroma_location >= AVCHROMA_LOC_LEFT && frame->chroma_location <= AVCHROMA_LOC_TOP)
        input->chroma_site = av_chroma_location_name(frame->chroma_location);
    input->pixel_aspect = frame->sample_aspect_ratio.num > 0 ? av_q2d(frame->sample_aspect_ratio) : 1;
    input->time_seconds = frame->pts == AV_NOPTS_VALUE ? 0 : (double)frame->pts * av_q2d(time_base);
    input->interlaced = !!(frame->flags & AV_FRAME_FLAG_INTERLACED);
    if (rpu) {
        input->dolby_rpu = rpu->data;
        input->dolby_rpu_bytes = rpu->size;
    }
}

static AVRational *chromaticity(AVMasteringDisplayMetadata *display, int color)
{
    return color < 3 ? display->display_primaries[color] : display->white_point;
}

CudaTonemapLightLevels ff_cudatonemap_light_levels(AVFrameSideData **side_data, int count)
{
    const AVFrameSideData *mastering =
        av_frame_side_data_get(side_data, count, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
    const AVFrameSideData *content =
        av_frame_side_data_get(side_data, count, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
    AVMasteringDisplayMetadata *display = mastering ? (AVMasteringDisplayMetadata *)mastering->data : NULL;
    CudaTonemapLightLevels levels = { 0 };

    if (display && display->has_primaries && display->has_luminance) {
        for (int i = 0; i < 8; i++)
            levels.primaries[i / 2][i % 2] = av_q2d(chromaticity(display, i / 2)[i % 2]);
        levels.min_nits = av_q2d(display->min_luminance);
        levels.max_nits = av_q2d(display->max_luminance);
    }
    if (content) {
        levels.max_cll = (int)((const AVContentLightMetadata *)content->data)->MaxCLL;
        levels.max_fall = (int)((const AVContentLightMetadata *)content->data)->MaxFALL;
    }
    return levels;
}

void ff_cudatonemap_remove_stale(AVFrameSideData ***side_data, int *count, int is_reframed)
{
    static const enum AVFrameSideDataType of_light[] = {
        AV_FRAME_DATA_MASTERING_DISPLAY_METADATA,
        AV_FRAME_DATA_CONTENT_LIGHT_LEVEL,
        AV_FRAME_DATA_DYNAMIC_HDR_PLUS,
        AV_FRAME_DATA_DYNAMIC_HDR_VIVID,
        AV_FRAME_DATA_DOVI_RPU_BUFFER,
        AV_FRAME_DATA_DOVI_METADATA,
        AV_FRAME_DATA_AMBIENT_VIEWING_ENVIRONMENT,
    };
    static const enum AVFrameSideDataType of_places[] = {
        AV_FRAME_DATA_PANSCAN,
        AV_FRAME_DATA_MOTION_VECTORS,
        AV_FRAME_DATA_REGIONS_OF_INTEREST,
        AV_FRAME_DATA_DETECTION_BBOXES,
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(of_light); i++)
        av_frame_side_data_remove(side_data, count, of_light[i]);
    for (size_t i = 0; is_reframed && i < FF_ARRAY_ELEMS(of_places); i++)
        av_frame_side_data_remove(side_data, count, of_places[i]);
}

static AVRational in_units(double value, int units)
{
    return av_make_q((int)lrint(value * units), units);
}

static void *new_side_data(AVFrameSideData ***side_data, int *count, enum AVFrameSideDataType type,
                           size_t size)
{
    const AVFrameSideData *added = av_frame_side_data_new(side_data, count, type, size, 0);

    return added ? memset(added->data, 0, size) : NULL;
}

int ff_cudatonemap_add_light_levels(AVFrameSideData ***side_data, int *count,
                                    const CudaTonemapLightLevels *levels)
{
    if (levels->max_nits > 0) {
        AVMasteringDisplayMetadata *display =
            new_side_data(side_data, count, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, sizeof(*display));

        if (!display)
            return AVERROR(ENOMEM);
        for (int i = 0; i < 8; i++)
            chromaticity(display, i / 2)[i % 2] =
                in_units(levels->primaries[i / 2][i % 2], UNITS_PER_CHROMATICITY);
        display->min_luminance = in_units(levels->min_nits, UNITS_PER_NIT);
        display->max_luminance = in_units(levels->max_nits, UNITS_PER_NIT);
        display->has_primaries = display->has_luminance = 1;
    }
    if (levels->max_cll > 0) {
        AVContentLightMetadata *content =
            new_side_data(side_data, count, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, sizeof(*content));

        if (!content)
            return AVERROR(ENOMEM);
        content->MaxCLL = levels->max_cll;
        content->MaxFALL = levels->max_fall;
    }
    return 0;
}

int ff_cudatonemap_tag(AVFrame *frame, const CudaTonemapTags *tags)
{
    if (frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67 ||
        tags->light_levels.max_nits > 0)
        av_frame_remove_side_data(frame, AV_FRAME_DATA_ICC_PROFILE);
    frame->color_primaries = tags->primaries;
    frame->color_trc = tags->transfer;
    frame->colorspace = tags->matrix;
    frame->color_range = tags->full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    frame->chroma_location = av_chroma_location_from_name(tags->chroma_site);
    if (tags->swaps_fields)
        frame->flags ^= AV_FRAME_FLAG_TOP_FIELD_FIRST;
    return ff_cudatonemap_add_light_levels(&frame->side_data, &frame->nb_side_data, &tags->light_levels);
}

int ff_cudatonemap_add_stats(AVFrame *frame, const CudaTonemapStats *stats)
{
    const struct {
        const char *key;
        double value;
    } figures[] = {
        { "lavfi.cudatonemap.min", stats->min },
        { "lavfi.cudatonemap.max", stats->max },
        { "lavfi.cudatonemap.mean", stats->mean },
        { "lavfi.cudatonemap.median", stats->median },
        { "lavfi.cudatonemap.clipped_low", stats->clipped_low },
        { "lavfi.cudatonemap.clipped_high", stats->clipped_high },
        { "lavfi.cudatonemap.scene_cut", stats->scene_cut },
        { "lavfi.cudatonemap.sharpness", stats->sharpness },
    };
    int ret = av_dict_set(&frame->metadata, "lavfi.cudatonemap.unit", stats->unit, 0);
    char key[64], text[96];

    for (size_t i = 0; i < FF_ARRAY_ELEMS(figures) && ret >= 0; i++) {
        snprintf(text, sizeof(text), "%g", figures[i].value);
        ret = av_dict_set(&frame->metadata, figures[i].key, text, 0);
    }
    for (ptrdiff_t i = 0; i < stats->probe_count && ret >= 0; i++) {
        const double *rgb = stats->probe_colors + 3 * i;

        snprintf(key, sizeof(key), "lavfi.cudatonemap.probe.%td", i);
        snprintf(text, sizeof(text), "%g %g %g %g", rgb[0], rgb[1], rgb[2], stats->probe_luminance[i]);
        ret = av_dict_set(&frame->metadata, key, text, 0);
    }
    return ret;
}
