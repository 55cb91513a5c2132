/* libcudatonemap: tone maps, scales and cleans video frames, on an NVIDIA GPU or on the CPU. */
#ifndef CUDATONEMAP_H
#define CUDATONEMAP_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this header is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUDATONEMAP_API __attribute__((visibility("default")))

/* After any failure the mapper is still usable, and cudatonemap_last_error() names the cause. */
typedef enum CudaTonemapStatus {
  CUDATONEMAP_OK = 0,
  CUDATONEMAP_ERROR_ARGUMENT = 1, /* a frame, a setting or a name is wrong */
  CUDATONEMAP_ERROR_DEVICE = 2,   /* CUDA is missing, or has failed */
  CUDATONEMAP_ERROR_MEMORY = 3,   /* the host is out of memory */
  CUDATONEMAP_ERROR_NO_STATS = 4  /* there has been no frame, or the latest one was not measured */
} CudaTonemapStatus;

typedef enum CudaTonemapMemory { CUDATONEMAP_MEMORY_HOST = 0, CUDATONEMAP_MEMORY_CUDA = 1 } CudaTonemapMemory;

/* What must be done to a frame to show it upright. */
typedef enum CudaTonemapOrientation {
  CUDATONEMAP_UPRIGHT = 0,
  CUDATONEMAP_TURN_RIGHT = 1, /* a quarter turn clockwise */
  CUDATONEMAP_TURN_HALF = 2,
  CUDATONEMAP_TURN_LEFT = 3,
  CUDATONEMAP_MIRROR = 4,    /* left and right change places */
  CUDATONEMAP_FLIP = 5,      /* top and bottom change places */
  CUDATONEMAP_TRANSPOSE = 6, /* mirror about the diagonal from the upper left */
  CUDATONEMAP_ANTI_TRANSPOSE = 7
} CudaTonemapOrientation;

/* Maps the frames of one video, and remembers its scene. Any thread may call it; the calls take turns. */
typedef struct CudaTonemapMapper CudaTonemapMapper;

/* Start from all zeros, which is the default of every optional field, and set struct_size. Later releases add fields
   only at the end, and use struct_size to tell which ones the caller knows. */
typedef struct CudaTonemapFrame {
  size_t struct_size;      /* sizeof(CudaTonemapFrame) */
  const char* format;      /* FFmpeg's or GStreamer's name, such as "p010le" or "P010_10LE" */
  const char* colorimetry; /* optional, such as "bt2100-pq", or "h273:9:16:9:0" for a bitstream's code points */
  const char* chroma_site; /* optional: "left", "center", "topleft" or "top" */
  int width;
  int height;
  void* planes[4];      /* the first row of each plane; an input is never written */
  ptrdiff_t strides[4]; /* bytes from one row to the next; on the host they may be negative */
  int memory;           /* a CudaTonemapMemory */
  double pixel_aspect;  /* optional: a pixel's width divided by its height */

  /* The rest is optional, and is read only for an input. */
  double time_seconds; /* a frame with the time of the previous one counts as 1/30 second later */
  int orientation;     /* a CudaTonemapOrientation, which video-direction=auto follows */
  int interlaced;      /* not 0 if the rows alternate between two fields */
  /* The frame's Dolby Vision RPU: HEVC NAL unit 62, with or without its header, as it is in the bitstream. */
  const uint8_t* dolby_rpu;
  size_t dolby_rpu_bytes;
} CudaTonemapFrame;

/* The fields of the element's cudatonemap-stats message. Luminances are in `unit`. The arrays belong to the mapper,
   and last until the next cudatonemap_get_stats() or cudatonemap_free(). */
typedef struct CudaTonemapStats {
  size_t struct_size; /* the caller sets it to sizeof(CudaTonemapStats) */
  double time_seconds;
  const char* unit; /* "nits" or "counts" */
  double min;
  double max;
  double mean;
  double median;
  double clipped_low;
  double clipped_high;
  int scene_cut;
  double sharpness;
  const char* axis_scale; /* "log" or "linear" */
  double axis_min;
  double axis_max;
  double axis_offset;
  const char* sensor; /* "none", "thermal" or "light" */
  double black_level;
  double white_level;
  double channel_means[3];
  double channel_gains[3];
  int probe_count;
  const double* probe_colors; /* red, green and blue for each probe */
  const double* probe_luminance;
  int bins;
  const uint32_t* histogram;
  const float* curve;
} CudaTonemapStats;

/* Describes a property. It lasts as long as the library is loaded. Later releases add fields only at the end. */
typedef struct CudaTonemapProperty {
  const char* name;
  const char* description;
  const char* type;          /* "double", "int", "bool", "enum", "list" or "string" */
  const char* default_value; /* as cudatonemap_set() takes it */
  double min;                /* of a number */
  double max;
  const char* const* choices; /* the values of an enum, and then null */
} CudaTonemapProperty;

/* Describes a pixel format. It lasts as long as the library is loaded. Later releases add fields only at the end. */
typedef struct CudaTonemapFormat {
  const char* name; /* FFmpeg's or GStreamer's, in lower case */
  int is_output;    /* not 0 if it can be written too */
} CudaTonemapFormat;

/* The static metadata of HDR video. A value of 0 is unknown. */
typedef struct CudaTonemapLightLevels {
  double primaries[4][2]; /* of the mastering display: x and y of red, green, blue and white */
  double min_nits;
  double max_nits;
  int max_cll;
  int max_fall;
} CudaTonemapLightLevels;

/* What an output frame is to be tagged with. */
typedef struct CudaTonemapTags {
  size_t struct_size; /* the caller sets it to sizeof(CudaTonemapTags) */
  int primaries;      /* these three are code points of H.273 */
  int transfer;
  int matrix;
  int full_range;
  const char* chroma_site; /* as in CudaTonemapFrame */
  double pixel_aspect;
  int swaps_fields;                    /* not 0 if the input's top field has become the bottom one */
  CudaTonemapLightLevels light_levels; /* all 0 for SDR */
} CudaTonemapTags;

/* Such as "1.3.0". */
CUDATONEMAP_API const char* cudatonemap_version(void);

/* The message of this thread's latest failure. It lasts until the thread's next one, and is empty if there was no
   memory to keep it. */
CUDATONEMAP_API const char* cudatonemap_last_error(void);

/* Returns null only if there is no memory. */
CUDATONEMAP_API CudaTonemapMapper* cudatonemap_new(void);

/* Waits for the mapper's frames. It takes null too. */
CUDATONEMAP_API void cudatonemap_free(CudaTonemapMapper* mapper);

/* Sets any property of the element, from the next frame on. The value is written as in gst-launch-1.0, whatever the
   locale: "0.5", "true", "adaptive" or "<0,0,640,360>". */
CUDATONEMAP_API CudaTonemapStatus cudatonemap_set(CudaTonemapMapper* mapper, const char* name, const char* value);

/* Gives a property's value, as cudatonemap_set() takes it. The text lasts until this thread's next call of this. */
CUDATONEMAP_API CudaTonemapStatus cudatonemap_get(CudaTonemapMapper* mapper, const char* name, const char** value);

/* These list the properties, the formats and the stock presets. Count from 0 until the result is null. */
CUDATONEMAP_API const CudaTonemapProperty* cudatonemap_property(size_t index);
CUDATONEMAP_API const CudaTonemapFormat* cudatonemap_format(size_t index);
CUDATONEMAP_API const char* cudatonemap_preset_name(size_t index);

/* Applies a stock preset, such as "webcam". */
CUDATONEMAP_API CudaTonemapStatus cudatonemap_load_preset(CudaTonemapMapper* mapper, const char* name);

/* Float output becomes (value - mean) / deviation, for red, green and blue. Values run from 0 to 1. */
CUDATONEMAP_API CudaTonemapStatus cudatonemap_set_normalization(CudaTonemapMapper* mapper, const double mean[3],
                                                                const double deviation[3]);

/* Forgets all that was learnt from earlier frames. Call it after a seek, and between videos. */
CUDATONEMAP_API CudaTonemapStatus cudatonemap_reset(CudaTonemapMapper* mapper);

/* The size of the input once it is cropped and turned. An output of any other size is scaled. */
CUDATONEMAP_API CudaTonemapStatus cudatonemap_output_size(CudaTonemapMapper* mapper, const CudaTonemapFrame* input,
                                                          int* width, int* height);

/* Maps one frame. `stream` is the cudaStream_t or CUstream on which the caller uses its device frames; null is the
   legacy default stream. If both frames are on the device, this only queues work on that stream, and both must stay
   valid until that work is done. Otherwise the output is ready when the call returns. */
CUDATONEMAP_API CudaTonemapStatus cudatonemap_process(CudaTonemapMapper* mapper, const CudaTonemapFrame* input,
                                                      const CudaTonemapFrame* output, void* stream);

/* Has the results of cudatonemap_process(mappers[i], &inputs[i], &outputs[i], stream) for each i in turn, and is much
   quicker when the mappers differ. Every frame is checked first: a wrong one gives an error that names its index, and
   then nothing has been written. */
CUDATONEMAP_API CudaTonemapStatus cudatonemap_process_batch(CudaTonemapMapper* const* mappers,
                                                            const CudaTonemapFrame* inputs,
                                                            const CudaTonemapFrame* outputs, size_t count,
                                                            void* stream);

/* These replace `count` pairs of x and y by where they lie in the latest frame's input, or in its output. The centre of
   the first pixel is at 0.5, 0.5. A point that a lens does not see becomes NaN. */
CUDATONEMAP_API CudaTonemapStatus cudatonemap_to_source(CudaTonemapMapper* mapper, double* points, size_t count);
CUDATONEMAP_API CudaTonemapStatus cudatonemap_to_output(CudaTonemapMapper* mapper, double* points, size_t count);

/* Gives the tags of the latest output. `input_levels` are those of its input, or null; they are passed on where they
   still hold. */
CUDATONEMAP_API CudaTonemapStatus cudatonemap_get_tags(CudaTonemapMapper* mapper,
                                                       const CudaTonemapLightLevels* input_levels,
                                                       CudaTonemapTags* tags);

/* Waits for the latest frame, and gives its statistics. Device frames have them only with post-messages=true. */
CUDATONEMAP_API CudaTonemapStatus cudatonemap_get_stats(CudaTonemapMapper* mapper, CudaTonemapStats* stats);

/* The oldest warning that has not been taken, or null. The text lasts until this thread's next call of this. */
CUDATONEMAP_API const char* cudatonemap_take_warning(CudaTonemapMapper* mapper);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
