#include "gst/memory/pinned_allocator.h"

#include <cstring>
#include <utility>

#include "cuda/runtime/resources.h"
#include "gst/messages.h"

namespace tonemap::gst {
namespace {

// A block of pinned memory. It keeps the CUDA context alive, because a buffer may outlive the element.
class PinnedBlock {
 public:
  PinnedBlock(CudaContext context, std::size_t bytes) : context_(std::move(context)) {
    const CurrentContext current(context_);
    current.check();
    memory_ = cuda::allocate_pinned<std::uint8_t>(bytes);
  }
  PinnedBlock(const PinnedBlock&) = delete;
  PinnedBlock& operator=(const PinnedBlock&) = delete;

  ~PinnedBlock() {
    const CurrentContext current(context_);
    memory_.reset();
  }

  std::uint8_t* data() const { return memory_.get(); }

 private:
  CudaContext context_;
  cuda::PinnedMemory<std::uint8_t> memory_;
};

struct GstCudaTonemapAllocator {
  GstAllocator parent;
  GstObject* context;
};

struct GstCudaTonemapAllocatorClass {
  GstAllocatorClass parent;
};

G_DEFINE_TYPE(GstCudaTonemapAllocator, pinned_allocator, GST_TYPE_ALLOCATOR)

GstCudaTonemapAllocator* cast(gpointer allocator) { return static_cast<GstCudaTonemapAllocator*>(allocator); }

GstMemory* allocate(GstAllocator* allocator, gsize size, GstAllocationParams* params) {
  try {
    const gsize total = params->prefix + size + params->padding;
    auto block = std::make_unique<PinnedBlock>(share(cast(allocator)->context), total + params->align);
    std::uint8_t* data = block->data() + (-GPOINTER_TO_SIZE(block->data()) & params->align);
    std::memset(data, 0, params->prefix);
    std::memset(data + params->prefix + size, 0, params->padding);
    return gst_memory_new_wrapped(params->flags, data, total, params->prefix, size, block.release(),
                                  [](gpointer owned) { delete static_cast<PinnedBlock*>(owned); });
  } catch (const std::exception& cause) {
    // The system limits pinned memory. Pageable memory is slower, but gives the same picture.
    GST_WARNING_OBJECT(allocator, "Using pageable memory: %s", cause.what());
    return gst_allocator_alloc(nullptr, size, params);
  }
}

void pinned_allocator_class_init(GstCudaTonemapAllocatorClass* klass) {
  klass->parent.alloc = allocate;
  G_OBJECT_CLASS(klass)->finalize = [](GObject* object) {
    gst_object_unref(cast(object)->context);
    G_OBJECT_CLASS(pinned_allocator_parent_class)->finalize(object);
  };
}

void pinned_allocator_init(GstCudaTonemapAllocator* self) { self->parent.mem_type = GST_ALLOCATOR_SYSMEM; }

}  // namespace

ObjectRef<GstAllocator> make_pinned_allocator(CudaContext context) {
  GstCudaTonemapAllocator* allocator = cast(gst_object_ref_sink(g_object_new(pinned_allocator_get_type(), nullptr)));
  allocator->context = context.release();
  return ObjectRef<GstAllocator>(&allocator->parent);
}

}  // namespace tonemap::gst
