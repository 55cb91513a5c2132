/*
 * Tone maps, scales and cleans video with libcudatonemap, on CUDA or on the CPU
 *
 * This file is part of gst-cuda-tonemap, and is under its MIT licence.
 */

#include <stdlib.h>
#include <string.h>

#include "config.h"

#include "libavutil/avstring.h"
#include "libavutil/hwcontext.h"
#include "libavutil/mem.h"
#include "libavutil/opt.h"
#include "libavutil/pixdesc.h"
#if CONFIG_CUDA
#include "libavutil/hwcontext_cuda_internal.h"
#endif

#include "avfilter.h"
#include "cudatonemap_frames.h"
#include "cudatonemap_options.h"
#include "filters.h"
#include "formats.h"
#include "scale_eval.h"
#include "version.h"
#include "video.h"

#define IS_FFMPEG_7 (LIBAVFILTER_VERSION_MAJOR < 11)
#define MAX_THREADS 256

typedef struct CudaTonemapContext {
    const AVClass *class;
    char *w_expr;
    char *h_expr;
    enum AVPixelFormat format;
    int transfer;
    char *preset;
    int stats;
    CudaTonemapProperties properties;

    CudaTonemapMapper *mapper;
    AVBufferRef *device; ///< of the CUDA frames on either link; it must outlive the mapper
    double pixel_aspect; ///< of the output, also where its link states none
    int is_reframed;
    int has_had_frame;
    int turns_upright; ///< the filter does what the frames' display matrix asks for
} CudaTonemapContext;

/** Whether a property's value is among `values`, which are separated by commas. */
static int property_is(CudaTonemapContext *s, const char *name, const char *values)
{
    const char *value = NULL;

    return cudatonemap_get(s->mapper, name, &value) == CUDATONEMAP_OK && av_match_name(value, values);
}

static int is_hdr(const CudaTonemapContext *s)
{
    return s->transfer != AVCOL_TRC_BT709;
}

static const char *output_colorimetry(const CudaTonemapContext *s)
{
    return !is_hdr(s) ? NULL : s->transfer == AVCOL_TRC_SMPTE2084 ? "bt2100-pq" : "bt2100-hlg";
}

static enum AVPixelFormat output_format(const CudaTonemapContext *s, int is_cuda)
{
    if (s->format != AV_PIX_FMT_NONE)
        return s->format;
    if (is_cuda)
        return is_hdr(s) ? AV_PIX_FMT_P010LE : AV_PIX_FMT_NV12;
    return is_hdr(s) ? AV_PIX_FMT_YUV420P10LE : AV_PIX_FMT_YUV420P;
}

static int is_supported(enum AVPixelFormat format, int as_output)
{
    const CudaTonemapFormat *known;

    for (size_t i = 0; (known = cudatonemap_format(i)); i++) {
        if (!strcmp(known->name, av_get_pix_fmt_name(format)))
            return known->is_output || !as_output;
    }
    return 0;
}

static av_cold int preinit(AVFilterContext *ctx)
{
    CudaTonemapContext *s = ctx->priv;

    s->properties.class = ff_cudatonemap_properties_class();
    return 0;
}

static av_cold int make_mapper(AVFilterContext *ctx, CudaTonemapMapper **mapper)
{
    const CudaTonemapContext *s = ctx->priv;
    char threads[16];
    int ret;

    if (!(*mapper = cudatonemap_new()))
        return AVERROR(ENOMEM);
    snprintf(threads, sizeof(threads), "%d", av_clip(ff_filter_get_nb_threads(ctx), 0, MAX_THREADS));
    if ((ret = ff_cudatonemap_check(ctx, cudatonemap_set(*mapper, "n-threads", threads))) < 0 ||
        (ret = ff_cudatonemap_check(
             ctx, cudatonemap_set(*mapper, "post-messages", s->stats ? "true" : "false"))) < 0 ||
        (s->preset && (ret = ff_cudatonemap_check(ctx, cudatonemap_load_preset(*mapper, s->preset))) < 0))
        return ret;
    return ff_cudatonemap_apply(ctx, &s->properties, *mapper);
}

static av_cold int init(AVFilterContext *ctx)
{
    CudaTonemapContext *s = ctx->priv;
    int ret;

    if (!is_supported(output_format(s, 0), 1)) {
        av_log(ctx, AV_LOG_ERROR, "The format %s cannot be written\n", av_get_pix_fmt_name(s->format));
        return AVERROR(EINVAL);
    }
    if (is_hdr(s) && s->transfer != AVCOL_TRC_SMPTE2084 && s->transfer != AVCOL_TRC_ARIB_STD_B67) {
        av_log(ctx, AV_LOG_ERROR, "transfer must be sdr, pq or hlg\n");
        return AVERROR(EINVAL);
    }
    ret = make_mapper(ctx, &s->mapper);
    s->stats = property_is(s, "post-messages", "true");
    return ret;
}

static av_cold void uninit(AVFilterContext *ctx)
{
    CudaTonemapContext *s = ctx->priv;

    cudatonemap_free(s->mapper);
    av_buffer_unref(&s->device);
    av_opt_free(&s->properties);
}

static int query_formats(const AVFilterContext *ctx, AVFilterFormatsConfig **cfg_in,
                         AVFilterFormatsConfig **cfg_out)
{
    const CudaTonemapContext *s = ctx->priv;
    const int is_jpeg = ff_cudatonemap_is_jpeg(output_format(s, 0));
    const int matrix = is_hdr(s) ? AVCOL_SPC_BT2020_NCL : is_jpeg ? AVCOL_SPC_SMPTE170M : AVCOL_SPC_BT709;
    const int outputs[] = { output_format(s, 0), CONFIG_CUDA ? AV_PIX_FMT_CUDA : -1, -1 };
    const AVPixFmtDescriptor *desc = NULL;
    AVFilterFormats *inputs = NULL;
    int ret;

    while ((desc = av_pix_fmt_desc_next(desc))) {
        const enum AVPixelFormat format = av_pix_fmt_desc_get_id(desc);

        if ((format == AV_PIX_FMT_CUDA ? CONFIG_CUDA : is_supported(format, 0)) &&
            (ret = ff_add_format(&inputs, format)) < 0)
            return ret;
    }
    if ((ret = ff_formats_ref(inputs, &cfg_in[0]->formats)) < 0 ||
        (ret = ff_formats_ref(ff_all_color_spaces(), &cfg_in[0]->color_spaces)) < 0 ||
        (ret = ff_formats_ref(ff_all_color_ranges(), &cfg_in[0]->color_ranges)) < 0 ||
        (ret = ff_formats_ref(ff_make_format_list(outputs), &cfg_out[0]->formats)) < 0 ||
        (ret = ff_formats_ref(ff_make_formats_list_singleton(matrix), &cfg_out[0]->color_spaces)) < 0)
        return ret;
    return ff_formats_ref(ff_make_formats_list_singleton(is_jpeg ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG),
                          &cfg_out[0]->color_ranges);
}

/** As in the scale filter, where iw and ih are those of the picture after any crop and turn. */
static av_cold int config_size(AVFilterContext *ctx, AVFilterLink *outlink)
{
    CudaTonemapContext *s = ctx->priv;
    AVFilterLink shown = *ctx->inputs[0];
    const CudaTonemapFrame input = { .struct_size = sizeof(input), .width = shown.w, .height = shown.h };
    const int has_aspect = shown.sample_aspect_ratio.num > 0;
    const int is_turned = !property_is(s, "video-direction", "auto,identity");
    uint8_t *borders = NULL;
    AVRational aspect = has_aspect ? shown.sample_aspect_ratio : av_make_q(1, 1);
    int ret, w, h;

    if ((ret = ff_cudatonemap_check(ctx, cudatonemap_output_size(s->mapper, &input, &shown.w, &shown.h))) < 0)
        return ret;
    if (property_is(s, "video-direction", "90r,90l,ul-lr,ur-ll"))
        shown.sample_aspect_ratio = aspect = av_inv_q(aspect);
    if ((ret = ff_scale_eval_dimensions(ctx, s->w_expr, s->h_expr, &shown, outlink, &w, &h)) < 0)
        return ret;
#if IS_FFMPEG_7
    ret = ff_scale_adjust_dimensions(&shown, &w, &h, 0, 1);
#else
    ret = ff_scale_adjust_dimensions(&shown, &w, &h, 0, 1, 1);
#endif
    if (ret < 0 || (ret = av_opt_get(&s->properties, "add_borders", 0, &borders)) < 0)
        return ret;

    /* The pixel aspect keeps the picture's shape, unless the user has asked for bars. */
    if (*borders && property_is(s, "add-borders", "true"))
        aspect = av_make_q(1, 1);
    else
        aspect = av_mul_q(aspect, av_div_q(av_make_q(h, w), av_make_q(shown.h, shown.w)));
    av_free(borders);
    outlink->w = w;
    outlink->h = h;
    outlink->sample_aspect_ratio = has_aspect ? aspect : av_make_q(0, 1);
    s->pixel_aspect = av_q2d(aspect);
    s->is_reframed = is_turned || w != input.width || h != input.height || w != shown.w || h != shown.h;
    return 0;
}

static av_cold int config_device(AVFilterContext *ctx, AVFilterLink *outlink)
{
    CudaTonemapContext *s = ctx->priv;
    const AVBufferRef *input_frames = ff_filter_link(ctx->inputs[0])->hw_frames_ctx;
    AVBufferRef **output_frames = &ff_filter_link(outlink)->hw_frames_ctx;
    const AVBufferRef *device =
        input_frames ? ((AVHWFramesContext *)input_frames->data)->device_ref : ctx->hw_device_ctx;
    AVHWFramesContext *frames;

    if (ctx->inputs[0]->format != AV_PIX_FMT_CUDA && outlink->format != AV_PIX_FMT_CUDA)
        return 0;
    if (!device || ((const AVHWDeviceContext *)device->data)->type != AV_HWDEVICE_TYPE_CUDA) {
        av_log(ctx, AV_LOG_ERROR, "CUDA frames need a CUDA device, such as from -init_hw_device cuda\n");
        return AVERROR(EINVAL);
    }
    if (!s->device && !(s->device = av_buffer_ref(device)))
        return AVERROR(ENOMEM);
    if (outlink->format != AV_PIX_FMT_CUDA)
        return 0;

    av_buffer_unref(output_frames);
    if (!(*output_frames = av_hwframe_ctx_alloc(s->device)))
        return AVERROR(ENOMEM);
    frames = (AVHWFramesContext *)(*output_frames)->data;
    frames->format = AV_PIX_FMT_CUDA;
    frames->sw_format = output_format(s, 1);
    frames->width = FFALIGN(outlink->w, 2);
    frames->height = FFALIGN(outlink->h, 2);
    return av_hwframe_ctx_init(*output_frames);
}

#if !IS_FFMPEG_7
/** Encoders take their light levels from the link, before any frame. So one pixel stands in for the frames.
 */
static av_cold int config_side_data(AVFilterContext *ctx, AVFilterLink *outlink)
{
    const CudaTonemapContext *s = ctx->priv;
    const CudaTonemapLightLevels stated =
        ff_cudatonemap_light_levels(outlink->side_data, outlink->nb_side_data);
    uint16_t rgb[3] = { 0 };
    const CudaTonemapFrame input = { sizeof(input), "rgb48le",      "bt2100-pq", NULL, 1, 1,
                                     { rgb },       { sizeof(rgb) } };
    CudaTonemapFrame output = input;
    CudaTonemapTags tags = { .struct_size = sizeof(tags) };
    CudaTonemapMapper *mapper = NULL;
    int ret;

    ff_cudatonemap_remove_stale(&outlink->side_data, &outlink->nb_side_data, s->is_reframed);
    if (!is_hdr(s))
        return 0;
    output.colorimetry = output_colorimetry(s);
    if ((ret = make_mapper(ctx, &mapper)) >= 0 &&
        (ret = ff_cudatonemap_check(ctx, cudatonemap_set(mapper, "crop", ""))) >= 0 &&
        (ret = ff_cudatonemap_check(ctx, cudatonemap_set(mapper, "backend", "cpu"))) >= 0 &&
        (ret = ff_cudatonemap_check(ctx, cudatonemap_process(mapper, &input, &output, NULL))) >= 0 &&
        (ret = ff_cudatonemap_check(ctx, cudatonemap_get_tags(mapper, &stated, &tags))) >= 0)
        ret =
            ff_cudatonemap_add_light_levels(&outlink->side_data, &outlink->nb_side_data, &tags.light_levels);
    cudatonemap_free(mapper);
    return ret;
}
#endif

static av_cold int config_output(AVFilterLink *outlink)
{
    AVFilterContext *ctx = outlink->src;
    int ret = config_size(ctx, outlink);

#if !IS_FFMPEG_7
    if (ret >= 0)
        ret = config_side_data(ctx, outlink);
#endif
    return ret < 0 ? ret : config_device(ctx, outlink);
}

/** CUDA frames are used in their own context and stream, so nothing has to wait for them. */
static int process(AVFilterContext *ctx, const CudaTonemapFrame *input, const CudaTonemapFrame *output)
{
    CudaTonemapContext *s = ctx->priv;

#if CONFIG_CUDA
    if (s->device) {
        const AVCUDADeviceContext *cuda = ((const AVHWDeviceContext *)s->device->data)->hwctx;
        CUcontext popped;
        int ret;

        if (cuda->internal->cuda_dl->cuCtxPushCurrent(cuda->cuda_ctx) != CUDA_SUCCESS)
            return AVERROR_EXTERNAL;
        ret = ff_cudatonemap_check(ctx, cudatonemap_process(s->mapper, input, output, cuda->stream));
        return cuda->internal->cuda_dl->cuCtxPopCurrent(&popped) == CUDA_SUCCESS ? ret : AVERROR_EXTERNAL;
    }
#endif
    return ff_cudatonemap_check(ctx, cudatonemap_process(s->mapper, input, output, NULL));
}

static int map_frame(AVFilterContext *ctx, AVFrame *out, const AVFrame *in)
{
    CudaTonemapContext *s = ctx->priv;
    const CudaTonemapLightLevels stated = ff_cudatonemap_light_levels(in->side_data, in->nb_side_data);
    CudaTonemapTags tags = { .struct_size = sizeof(tags) };
    CudaTonemapStats stats = { .struct_size = sizeof(stats) };
    CudaTonemapDescription input;
    CudaTonemapFrame output;
    const char *warning;
    int ret;

    if (in->hw_frames_ctx &&
        (!s->device || ((AVHWFramesContext *)in->hw_frames_ctx->data)->device_ref->data != s->device->data)) {
        av_log(ctx, AV_LOG_ERROR,
               "The frames have moved to another device, which needs a new filter graph\n");
        return AVERROR(EINVAL);
    }
    if ((ret = av_frame_copy_props(out, in)) < 0)
        return ret;
    out->width = ctx->outputs[0]->w;
    out->height = ctx->outputs[0]->h;
    out->sample_aspect_ratio = ctx->outputs[0]->sample_aspect_ratio;
    ff_cudatonemap_remove_stale(&out->side_data, &out->nb_side_data, s->is_reframed);

    ff_cudatonemap_describe(&input, in, ctx->inputs[0]->time_base);
    output = ff_cudatonemap_planes(out);
    output.pixel_aspect = s->pixel_aspect;
    output.colorimetry = output_colorimetry(s);
    ret = process(ctx, &input.frame, &output);
    while ((warning = cudatonemap_take_warning(s->mapper)))
        av_log(ctx, AV_LOG_WARNING, "%s\n", warning);

    if (ret < 0 || (ret = ff_cudatonemap_check(ctx, cudatonemap_get_tags(s->mapper, &stated, &tags))) < 0 ||
        (ret = ff_cudatonemap_tag(out, &tags)) < 0 || !s->stats ||
        (ret = ff_cudatonemap_check(ctx, cudatonemap_get_stats(s->mapper, &stats))) < 0)
        return ret;
    return ff_cudatonemap_add_stats(out, &stats);
}

#if !IS_FFMPEG_7
/** Whether the frames of a link reach the sink through filters that take any size. */
static int takes_any_size(const AVFilterLink *link)
{
    while (av_match_name(link->dst->filter->name, "format,null,trim,setpts,setparams"))
        link = link->dst->outputs[0];
    return !link->dst->nb_outputs;
}

/**
 * ffmpeg does not turn CUDA frames, yet takes their display matrix off the link, so no encoder would get it.
 * The filter then turns the picture itself. That changes the size of a link which has already been
 * configured.
 */
static av_cold int follow_lost_matrix(AVFilterContext *ctx, const AVFrame *in)
{
    static const char *const directions[2][2][2] = {
        { { "identity", "vert" }, { "horiz", "180" } },
        { { "ul-lr", "90r" }, { "90l", "ur-ll" } },
    };
    CudaTonemapContext *s = ctx->priv;
    const AVFilterLink *inlink = ctx->inputs[0];
    const AVFrameSideData *data = av_frame_get_side_data(in, AV_FRAME_DATA_DISPLAYMATRIX);
    const int32_t *matrix;
    const char *direction;
    int transposes, ret;

    if (!data || !in->hw_frames_ctx || !property_is(s, "video-direction", "auto") ||
        av_frame_side_data_get(inlink->side_data, inlink->nb_side_data, AV_FRAME_DATA_DISPLAYMATRIX))
        return 0;
    matrix = (const int32_t *)data->data;
    transposes = llabs(matrix[1]) > llabs(matrix[0]);
    direction = directions[transposes][matrix[transposes] < 0][matrix[4 - transposes] < 0];
    if (transposes && !takes_any_size(ctx->outputs[0])) {
        av_log(ctx, AV_LOG_ERROR,
               "The clip is rotated, and its tag would be lost; give video_direction=%s, or -noautorotate to "
               "keep the tag\n",
               direction);
        return AVERROR(EINVAL);
    }
    s->turns_upright = 1;
    ret = ff_cudatonemap_check(ctx, cudatonemap_set(s->mapper, "video-direction", direction));
    return ret < 0 || !transposes ? ret : config_output(ctx->outputs[0]);
}
#endif

static int filter_frame(AVFilterLink *inlink, AVFrame *in)
{
    CudaTonemapContext *s = inlink->dst->priv;
    AVFilterLink *outlink = inlink->dst->outputs[0];
    AVFrame *out = NULL;
    int ret = 0;

#if !IS_FFMPEG_7
    if (!s->has_had_frame)
        ret = follow_lost_matrix(inlink->dst, in);
#endif
    s->has_had_frame = 1;
    if (s->turns_upright)
        av_frame_remove_side_data(in, AV_FRAME_DATA_DISPLAYMATRIX);
    if (ret >= 0) {
        out = ff_get_video_buffer(outlink, outlink->w, outlink->h);
        ret = out ? map_frame(inlink->dst, out, in) : AVERROR(ENOMEM);
    }

    av_frame_free(&in);
    if (ret < 0) {
        av_frame_free(&out);
        return ret;
    }
    return ff_filter_frame(outlink, out);
}

static int process_command(AVFilterContext *ctx, const char *cmd, const char *arg, char *res, int res_len,
                           int flags)
{
    CudaTonemapContext *s = ctx->priv;
    const char *name = strcmp(cmd, "stats") ? cmd : "post-messages";
    const char *value = arg ? arg : "";
    int ret;

    if (!strcmp(name, "preset"))
        return ff_cudatonemap_check(ctx, cudatonemap_load_preset(s->mapper, value));
    if (!av_opt_find(&s->properties, name, NULL, 0, 0))
        return AVERROR(ENOSYS);
    ret = ff_cudatonemap_check(ctx, cudatonemap_set(s->mapper, name, value));
    s->stats = property_is(s, "post-messages", "true");
    return ret;
}

static void *child_next(void *obj, void *prev)
{
    CudaTonemapContext *s = obj;

    return prev ? NULL : &s->properties;
}

static const AVClass *child_class_iterate(void **iter)
{
    const AVClass *child = *iter ? NULL : ff_cudatonemap_properties_class();

    *iter = (void *)child;
    return child;
}

#define OFFSET(x) offsetof(CudaTonemapContext, x)
#define FLAGS (AV_OPT_FLAG_FILTERING_PARAM | AV_OPT_FLAG_VIDEO_PARAM)
#define RUNTIME_FLAGS (FLAGS | AV_OPT_FLAG_RUNTIME_PARAM)
// clang-format off
#define TRANSFER(name, help, value) { name, help, 0, AV_OPT_TYPE_CONST, { .i64 = (value) }, .flags = FLAGS, .unit = "transfer" }

static const AVOption cudatonemap_options[] = {
    { "w",        "Output width, as in scale",  OFFSET(w_expr), AV_OPT_TYPE_STRING, { .str = "iw" }, .flags = FLAGS },
    { "h",        "Output height, as in scale", OFFSET(h_expr), AV_OPT_TYPE_STRING, { .str = "ih" }, .flags = FLAGS },
    { "format",   "Output format; by default 4:2:0, with 8 bits for SDR and 10 for HDR",
      OFFSET(format), AV_OPT_TYPE_PIXEL_FMT, { .i64 = AV_PIX_FMT_NONE }, -1, INT_MAX, FLAGS },
    { "transfer", "Output transfer function",
      OFFSET(transfer), AV_OPT_TYPE_INT, { .i64 = AVCOL_TRC_BT709 }, AVCOL_TRC_BT709, AVCOL_TRC_ARIB_STD_B67, FLAGS, .unit = "transfer" },
        TRANSFER("sdr",          "SDR in BT.709",  AVCOL_TRC_BT709),
        TRANSFER("pq",           "PQ in BT.2020",  AVCOL_TRC_SMPTE2084),
        TRANSFER("hlg",          "HLG in BT.2020", AVCOL_TRC_ARIB_STD_B67),
        TRANSFER("bt709",        "Same as sdr",    AVCOL_TRC_BT709),
        TRANSFER("smpte2084",    "Same as pq",     AVCOL_TRC_SMPTE2084),
        TRANSFER("arib-std-b67", "Same as hlg",    AVCOL_TRC_ARIB_STD_B67),
    { "preset",   "A stock preset, which the other options override", OFFSET(preset), AV_OPT_TYPE_STRING, .flags = RUNTIME_FLAGS },
    { "stats",    "Add statistics to each frame's metadata", OFFSET(stats), AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1, RUNTIME_FLAGS },
    { NULL }
};
// clang-format on

static const AVClass cudatonemap_class = {
    .class_name = "cudatonemap",
    .item_name = av_default_item_name,
    .option = cudatonemap_options,
    .version = LIBAVUTIL_VERSION_INT,
    .category = AV_CLASS_CATEGORY_FILTER,
    .child_next = child_next,
    .child_class_iterate = child_class_iterate,
};

static const AVFilterPad cudatonemap_inputs[] = {
    { .name = "default", .type = AVMEDIA_TYPE_VIDEO, .filter_frame = filter_frame },
};

static const AVFilterPad cudatonemap_outputs[] = {
    { .name = "default", .type = AVMEDIA_TYPE_VIDEO, .config_props = config_output },
};

// clang-format off
#if IS_FFMPEG_7
#define FFFilter AVFilter
#define PUBLIC(field) field
#else
#define PUBLIC(field) p.field
#endif

const FFFilter ff_vf_cudatonemap = {
    .PUBLIC(name)        = "cudatonemap",
    .PUBLIC(description) = NULL_IF_CONFIG_SMALL("Tone map, scale and clean video, on CUDA or the CPU."),
    .PUBLIC(priv_class)  = &cudatonemap_class,
    .PUBLIC(flags)       = AVFILTER_FLAG_HWDEVICE,
    .priv_size           = sizeof(CudaTonemapContext),
    .preinit             = preinit,
    .init                = init,
    .uninit              = uninit,
    .process_command     = process_command,
    FILTER_INPUTS(cudatonemap_inputs),
    FILTER_OUTPUTS(cudatonemap_outputs),
    FILTER_QUERY_FUNC2(query_formats),
    .flags_internal      = FF_FILTER_FLAG_HWFRAME_AWARE,
};
// clang-format on
