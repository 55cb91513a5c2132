/*
 * The properties of libcudatonemap as AVOptions
 *
 * This file is part of gst-cuda-tonemap, and is under its MIT licence.
 */

#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/opt.h"
#include "libavutil/thread.h"

#include "cudatonemap_options.h"

#define FLAGS (AV_OPT_FLAG_FILTERING_PARAM | AV_OPT_FLAG_VIDEO_PARAM | AV_OPT_FLAG_RUNTIME_PARAM)

typedef struct OptionText {
    char name[64];
    char help[512];
} OptionText;

static OptionText texts[CUDATONEMAP_MAX_PROPERTIES];
static AVOption options[2 * CUDATONEMAP_MAX_PROPERTIES + 1];

static const AVClass properties_class = {
    .class_name = "libcudatonemap",
    .item_name = av_default_item_name,
    .option = options,
    .version = LIBAVUTIL_VERSION_INT,
};

static av_cold void describe(const CudaTonemapProperty *property, OptionText *text)
{
    av_strlcpy(text->name, property->name, sizeof(text->name));
    for (char *hyphen = text->name; (hyphen = strchr(hyphen, '-'));)
        *hyphen = '_';

    av_strlcpy(text->help, property->description, sizeof(text->help));
    for (int i = 0; property->choices[i]; i++)
        av_strlcatf(text->help, sizeof(text->help), "%s%s%s", i ? ", " : " (", property->choices[i],
                    property->choices[i + 1] ? "" : ")");
    if (property->min < property->max)
        av_strlcatf(text->help, sizeof(text->help), " (from %g to %g)", property->min, property->max);
    if (*property->default_value)
        av_strlcatf(text->help, sizeof(text->help), " (default %s)", property->default_value);
}

static av_cold void make_options(void)
{
    AVOption *option = options;

    for (int i = 0; i < CUDATONEMAP_MAX_PROPERTIES && cudatonemap_property(i); i++) {
        const CudaTonemapProperty *property = cudatonemap_property(i);
        const int offset = (int)(offsetof(CudaTonemapProperties, values) + i * sizeof(char *));

        describe(property, &texts[i]);
        *option++ = (AVOption){ texts[i].name, texts[i].help, offset, AV_OPT_TYPE_STRING, .flags = FLAGS };
        /* The name with hyphens works too. It has no flags, so the help does not list it. */
        if (strchr(property->name, '-'))
            *option++ = (AVOption){ property->name, NULL, offset, AV_OPT_TYPE_STRING };
    }
}

const AVClass *ff_cudatonemap_properties_class(void)
{
    static AVOnce once = AV_ONCE_INIT;

    ff_thread_once(&once, make_options);
    return &properties_class;
}

int ff_cudatonemap_apply(void *log_ctx, const CudaTonemapProperties *properties, CudaTonemapMapper *mapper)
{
    int ret = 0;

    for (int i = 0; i < CUDATONEMAP_MAX_PROPERTIES && ret >= 0; i++) {
        const char *value = properties->values[i];

        if (value)
            ret = ff_cudatonemap_check(log_ctx, cudatonemap_set(mapper, texts[i].name, value));
    }
    return ret;
}

int ff_cudatonemap_check(void *log_ctx, CudaTonemapStatus status)
{
    if (status == CUDATONEMAP_OK)
        return 0;
    av_log(log_ctx, AV_LOG_ERROR, "%s\n", cudatonemap_last_error());
    if (status == CUDATONEMAP_ERROR_MEMORY)
        return AVERROR(ENOMEM);
    return status == CUDATONEMAP_ERROR_DEVICE ? AVERROR_EXTERNAL : AVERROR(EINVAL);
}
