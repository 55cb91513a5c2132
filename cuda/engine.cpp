#include "cuda/engine.h"

#include <optional>
#include <stdexcept>
#include <string>

#include "core/plan/planner.h"
#include "core/plan/run_frame.h"
#include "cuda/runtime/host_link.h"
#include "cuda/runtime/resources.h"
#include "cuda/stages.h"

namespace tonemap::cuda {
namespace {

constexpr std::size_t kReportSlots = 8;
constexpr int kMostCopyThreads = 6;  // more threads take longer to wake than they save

// Rejects misaligned frames, because a misaligned load is a sticky error that ruins the CUDA context.
void check_alignment(const Frame& frame, const PixelFormat& format) {
  for (int plane = 0; frame.on_device && plane < format.plane_count(); ++plane) {
    const auto bits = reinterpret_cast<std::uintptr_t>(frame.planes.at(plane)) | frame.strides_bytes.at(plane);
    if (bits % word_bytes(format.storage) == 0) continue;
    throw std::runtime_error("In CUDA memory, the address and the stride of each plane of " + std::string(format.name) +
                             " must be multiples of " + std::to_string(word_bytes(format.storage)) + " bytes");
  }
}

// From the host to the device or back. It returns when they have arrived.
void copy_memories(SceneMemory& to_scene, SensorMemory& to_sensor, const SceneMemory& scene,
                   const SensorMemory& sensor) {
  const Stream stream = make_stream();
  check(cudaMemcpyAsync(&to_scene, &scene, sizeof scene, cudaMemcpyDefault, stream.get()), "copy the scene");
  check(cudaMemcpyAsync(&to_sensor, &sensor, sizeof sensor, cudaMemcpyDefault, stream.get()), "copy the scene");
  wait(stream.get());
}

// The device's copy of a colour table, renewed when the table is replaced.
class DeviceTable {
 public:
  ColorTableView view(const std::shared_ptr<const ColorTable>& table, cudaStream_t stream) {
    if (!table) return {};
    if (table != table_) {
      table_.reset();
      if (table->entries.size() > capacity_) {
        entries_ = allocate_device<float>(table->entries.size());
        capacity_ = table->entries.size();
      }
      check(cudaMemcpyAsync(entries_.get(), table->entries.data(), table->entries.size() * sizeof(float),
                            cudaMemcpyHostToDevice, stream),
            "upload a colour table");
      table_ = table;
    }
    return table->view(entries_.get());
  }

 private:
  std::shared_ptr<const ColorTable> table_;
  DeviceMemory<float> entries_;
  std::size_t capacity_ = 0;
};

class CudaEngine final : public Engine {
 public:
  explicit CudaEngine(const StreamConfig& config)
      : config_(config),
        planner_(config),
        queue_(describe_device()),
        state_(allocate_device<DeviceState>()),
        scratch_(allocate_device<std::uint8_t>(planner_.scratch_bytes())),
        reports_(allocate_pinned<Report>(kReportSlots)) {
    planner_.set_dolby_tables(&state_->dolby);
    for (Event& event : reported_) event = make_event();
    if (!config.input_on_device) link(input_link_, config.input);
    if (!config.output_on_device) link(output_link_, config.output);
    const Stream setup = make_stream();
    check(cudaMemsetAsync(state_.get(), 0, sizeof(DeviceState), setup.get()), "clear its state");
    check(cudaMemcpyAsync(&state_->transfer, &planner_.transfer_table(), sizeof(LineTable), cudaMemcpyHostToDevice,
                          setup.get()),
          "upload the transfer table");
    wait(setup.get());
  }

  void process(const FrameJob& job, const Settings& settings) override {
    check_alignment(job.input, *config_.input.pixels);
    check_alignment(job.output, *config_.output.pixels);
    queue_.stream = static_cast<cudaStream_t>(job.stream);
    HostLink* from_host = job.input.on_device ? nullptr : &link(input_link_, config_.input);
    HostLink* to_host = job.output.on_device ? nullptr : &link(output_link_, config_.output);
    FramePlan& plan =
        planner_.plan(job, from_host != nullptr ? from_host->device_frame() : job.input,
                      to_host != nullptr ? to_host->device_frame() : job.output, scratch_.get(), settings);
    plan.render.pixel.palette = palette_.view(plan.render.palette, queue_.stream);
    plan.render.pixel.shaper = shaper_.view(plan.render.shaper, queue_.stream);
    plan.render.pixel.lut = lut_.view(plan.render.lut, queue_.stream);

    if (plan.new_dolby_tables != nullptr) {
      check(cudaMemcpyAsync(&state_->dolby, plan.new_dolby_tables, sizeof(DolbyTables), cudaMemcpyHostToDevice,
                            queue_.stream),
            "upload Dolby Vision curves");
    }

    if (from_host != nullptr) from_host->upload(job.input, queue_.stream);
    run_frame(plan, *this);
    if (to_host != nullptr) to_host->download(job.output, queue_.stream);
    if (from_host != nullptr || to_host != nullptr) wait(queue_.stream);
  }

  const Report* take_report(bool must_wait) override {
    if (reports_taken_ == reports_started_) return nullptr;
    const std::size_t slot = reports_taken_ % kReportSlots;
    // With every slot in use, the next frame would have nowhere to report.
    if (must_wait || reports_started_ - reports_taken_ == kReportSlots) {
      wait(reported_.at(slot));
    } else if (!is_done(reported_.at(slot))) {
      return nullptr;
    }
    ++reports_taken_;
    return reports_.get() + slot;
  }

  void save_scene(SceneState& state) override {
    planner_.describe_scene(state);
    copy_memories(state.scene, state.sensor, state_->memory, state_->sensor);
  }

  void resume_scene(SceneState state) override {
    if (planner_.resume(state)) copy_memories(state_->memory, state_->sensor, state.scene, state.sensor);
  }

  // The stages of run_frame().

  void count_samples(const AnalysisPlan& plan) { launch_count_samples(queue_, plan, state_.get()); }
  void find_range(const AnalysisPlan& plan) { launch_find_range(queue_, plan, state_.get()); }
  void count_chroma(const AnalysisPlan& plan) { launch_count_chroma(queue_, plan, state_.get()); }
  void find_gains(const AnalysisPlan& plan) { launch_find_gains(queue_, plan, state_.get()); }
  void measure(const AnalysisPlan& plan) { launch_measure(queue_, plan, state_.get()); }
  void adapt(const AnalysisPlan& plan) { launch_adapt(queue_, plan, state_.get()); }
  void equalize(const AnalysisPlan& plan, const Field& field, EqualizePass pass) {
    launch_equalize_pass(queue_, plan, field, pass, state_.get());
  }
  void scan_bins(const AnalysisPlan& plan) { launch_scan_bins(queue_, plan.bins, state_.get()); }
  void copy(const FieldPlan& field) { launch_copy(queue_, field); }
  void remap(const FramePlan& plan, const FieldPlan& field) { launch_remap(queue_, plan, field, state_.get()); }
  void filter(const FilterPass& pass) { launch_filter(queue_, pass); }
  void draw_scope(const RenderPlan& plan) { launch_draw_scope(queue_, plan, state_.get()); }

  void report(const FramePlan& plan) {
    const std::size_t slot = reports_started_ % kReportSlots;
    Report* report = reports_.get() + slot;
    plan.start_report(*report);
    launch_inspect(queue_, plan.inspect, state_.get(), report);
    record(reported_.at(slot), queue_.stream);
    ++reports_started_;
  }

 private:
  // Made with the engine, unless a host frame turns up where the caps promised device memory.
  HostLink& link(std::optional<HostLink>& link, const VideoFormat& format) {
    if (!pool_) pool_.emplace(config_.threads, kMostCopyThreads);
    if (!link) link.emplace(*format.pixels, config_.width, config_.height, *pool_);
    return *link;
  }

  StreamConfig config_;
  Planner planner_;
  Queue queue_;
  DeviceMemory<DeviceState> state_;
  DeviceMemory<std::uint8_t> scratch_;
  DeviceTable palette_;
  DeviceTable shaper_;
  DeviceTable lut_;
  std::optional<ThreadPool> pool_;
  std::optional<HostLink> input_link_;
  std::optional<HostLink> output_link_;
  PinnedMemory<Report> reports_;
  std::array<Event, kReportSlots> reported_;
  std::size_t reports_started_ = 0;
  std::size_t reports_taken_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const StreamConfig& config) { return std::make_unique<CudaEngine>(config); }

}  // namespace tonemap::cuda
