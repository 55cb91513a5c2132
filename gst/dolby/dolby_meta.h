// The meta that carries a frame's Dolby Vision metadata through the decoder.
#pragma once

#include <gst/gst.h>

#include <memory>

#include "core/format/dolby.h"

namespace tonemap::gst {

using SharedDolby = std::shared_ptr<const DolbyMetadata>;

GType dolby_meta_api();

// Attaches metadata to a writable buffer, and replaces any that it already has.
void attach_dolby(GstBuffer* buffer, SharedDolby metadata);

// Null if there is none.
SharedDolby dolby_of(GstBuffer* buffer);

}  // namespace tonemap::gst
