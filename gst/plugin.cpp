#include "gst/register.h"

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudatonemap, "Tone mapping on CUDA or the CPU",
                  tonemap::gst::register_elements, TONEMAP_VERSION, "MIT/X11", PACKAGE, "Unknown package origin")
