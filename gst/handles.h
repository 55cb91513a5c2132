// Owning pointers to GLib's and GStreamer's objects.
#pragma once

#include <gst/gst.h>

#include <memory>
#include <string>

namespace tonemap::gst {

template <auto kFree>
struct Free {
  void operator()(auto* handle) const { kFree(handle); }
};

struct UnrefMiniObject {
  void operator()(auto* handle) const { gst_mini_object_unref(GST_MINI_OBJECT_CAST(handle)); }
};

template <class T>
using ObjectRef = std::unique_ptr<T, Free<gst_object_unref>>;
template <class T>
using MiniRef = std::unique_ptr<T, UnrefMiniObject>;

using Buffer = MiniRef<GstBuffer>;
using Caps = MiniRef<GstCaps>;
using Message = MiniRef<GstMessage>;
using Pool = ObjectRef<GstBufferPool>;
using Structure = std::unique_ptr<GstStructure, Free<gst_structure_free>>;
using Text = std::unique_ptr<gchar, Free<g_free>>;

// Another reference to `object`.
template <class T>
ObjectRef<T> share(T* object) {
  return ObjectRef<T>(static_cast<T*>(gst_object_ref(object)));
}

inline std::string to_string(const GstCaps* caps) { return Text(gst_caps_to_string(caps)).get(); }

}  // namespace tonemap::gst
