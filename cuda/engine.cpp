#include "cuda/engine.h"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/plan/planner.h"
#include "core/plan/run_frame.h"
#include "core/plan/step_plan.h"
#include "cuda/render/scale/code_layout.h"
#include "cuda/render/scale/scale_scratch.h"
#include "cuda/runtime/frame_order.h"
#include "cuda/runtime/host_link.h"
#include "cuda/runtime/resources.h"
#include "cuda/runtime/shared_launches.h"
#include "cuda/runtime/trace.h"
#include "cuda/stages.h"

namespace tonemap::cuda {
namespace {

constexpr int kMostCopyThreads = 6;  // more threads take longer to wake than they save

// Copies the scene's two memories to or from the device, and waits for the copy.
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

// Device memory that is allocated when it is first needed, and then kept.
class LazyMemory {
 public:
  // `bytes` is 0 or the same in every call.
  std::uint8_t* get(std::size_t bytes) {
    if (!memory_ && bytes > 0) memory_ = allocate_device<std::uint8_t>(bytes);
    return memory_.get();
  }

 private:
  DeviceMemory<std::uint8_t> memory_;
};

// All of an engine that must be made, used and destroyed with its context current.
class DeviceWork {
 public:
  DeviceWork(const StreamConfig& config, ContextHandle context, ReportRing& report_ring, FramePath& path)
      : config_(config),
        queue_(describe_device()),
        state_(allocate_device<DeviceState>()),
        planner_(config, &state_->dolby),
        reports_(allocate_pinned<Report>(ReportRing::kSlots)),
        report_ring_(report_ring),
        order_(context, config.input_on_device) {
    queue_.uses_quick_paths = config.uses_quick_paths;
    queue_.path = &path;
    for (Event& event : reported_) event = make_event();
    if (!config.input_on_device) input_link();
    if (!config.output_on_device) output_link();
    const Stream setup = make_stream();
    check(cudaMemsetAsync(state_.get(), 0, sizeof(DeviceState), setup.get()), "clear its state");
    for (const auto& [to, from] : {std::pair(&state_->transfer, &planner_.stream().transfer_table),
                                   {&state_->output_transfer, &planner_.stream().output_transfer_table}}) {
      check(cudaMemcpyAsync(to, from, sizeof(LineTable), cudaMemcpyHostToDevice, setup.get()),
            "upload a transfer table");
    }
    wait(setup.get());
  }

  void reserve(const Settings& settings) {
    blocks_for(settings, false);
    if (planner_.may_resample_light(settings)) scale_scratch();
    for (int index = 0; planner_.may_resample_codes(settings) && index < kMostResamplings; ++index) code_weights(index);
  }

  Readiness submit(const FrameJob& job, const Settings& settings, InputOwner input_owner) {
    const NvtxRange range("cudatonemap frame");
    check_alignment(job.input, *config_.input.pixels);
    check_alignment(job.output, *config_.output.pixels);
    const StreamChoice choice = order_.choose(job);
    queue_.stream = static_cast<cudaStream_t>(choice.stream);
    queue_.shared = job.shared_launches;
    try {
      order_.begin(job, choice);
      queue_frame(job, settings);
      if (queue_.shared == nullptr) return order_.end(job, choice, input_owner);
      order_.end_with(queue_.shared->done());
      return Readiness::kNow;
    } catch (...) {
      // Queued work still uses both frames, so it is waited for. Only the first error is reported.
      if (cudaStreamSynchronize(queue_.stream) != cudaSuccess) static_cast<void>(cudaGetLastError());
      throw;
    }
  }

  void finish() { order_.finish(); }

  const Report* finished_report(std::size_t slot, bool must_wait) {
    if (must_wait) wait(reported_.at(slot));
    return must_wait || is_done(reported_.at(slot)) ? reports_.get() + slot : nullptr;
  }

  void save_scene(SceneState& state) {
    planner_.describe_scene(state);
    copy_memories(state.scene, state.sensor, state_->memory, state_->sensor);
  }

  void resume_scene(SceneState& state) {
    if (planner_.resume(state)) copy_memories(state_->memory, state_->sensor, state.scene, state.sensor);
  }

  void take_cleaning_from(DeviceWork& old) {
    planner_.continue_cleaning_of(old.planner_);
    std::move(old.blocks_.begin(), old.blocks_.begin() + kCleanBlocks, blocks_.begin());
  }

  // The stages of run_frame().

  void find_stripes(const CleanPlan& plan) { launch_find_stripes(queue_, plan); }
  void repair(const CleanPlan& plan) { launch_repair(queue_, plan); }
  void measure_noise(const CleanPlan& plan) { launch_measure_noise(queue_, plan); }
  void denoise(const CleanPlan& plan) { launch_denoise(queue_, plan); }
  void correct_vignetting(const VignettingPlan& plan, const AnalysisPlan& analysis) {
    launch_correct_vignetting(queue_, plan, analysis, state_.get());
  }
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
  void scale(const FramePlan& plan, const FieldPlan& field, const LightResampling& resampling) {
    launch_scale(queue_, plan, field, resampling, state_.get(), scale_scratch());
  }
  void resample(const CodeResampling& plan) { launch_resample(queue_, plan, code_weights(resamplings_++)); }
  void place(const PlacePlan& plan) { launch_place(queue_, plan); }
  void warp(const WarpPlan& plan) { launch_warp(queue_, plan); }
  void filter(const FilterPass& pass) { launch_filter(queue_, pass); }
  void draw_scope(const RenderPlan& plan) { launch_draw_scope(queue_, plan, state_.get()); }

  void report(const FramePlan& plan, const InspectParams& inspect) {
    const std::size_t slot = report_ring_.next_slot();
    // In a full ring, the kernel of the report that is replaced may still be writing to the slot.
    if (report_ring_.is_full()) wait(reported_.at(slot));
    Report* report = reports_.get() + slot;
    plan.start_report(*report);
    launch_inspect(queue_, inspect, state_.get(), report);
    if (queue_.shared != nullptr) {
      queue_.shared->hold_record(reported_.at(slot));
    } else {
      record(reported_.at(slot), queue_.stream);
    }
    report_ring_.add();
  }

 private:
  void queue_frame(const FrameJob& job, const Settings& settings) {
    const Frame& input = job.input.on_device ? job.input : input_link().device_frame();
    const Frame& output = job.output.on_device ? job.output : output_link().device_frame();
    const ForBlocks<std::uint8_t*> memory = blocks_for(settings, input.planes[0] == output.planes[0]);
    FramePlan plan = planner_.plan(job, input, output, memory, settings);
    describe_plan(plan, *queue_.path);
    RenderPlan& render = plan.render;
    render.pixel.palette = palette_.view(render.palette, queue_.stream);
    render.pixel.shaper = shaper_.view(render.shaper, queue_.stream);
    render.pixel.lut = lut_.view(render.lut, queue_.stream);
    if (plan.dolby_tables != nullptr) upload_dolby_tables(*plan.dolby_tables);

    if (!job.input.on_device) input_link().upload(job.input, queue_.stream);
    resamplings_ = 0;
    run_frame(plan, *this);
    if (!job.output.on_device) output_link().download(job.output, queue_.stream);
  }

  void upload_dolby_tables(const DolbyTables& tables) {
    if (tables.curves == uploaded_dolby_curves_) return;
    check(cudaMemcpyAsync(&state_->dolby, &tables, sizeof tables, cudaMemcpyHostToDevice, queue_.stream),
          "upload Dolby Vision curves");
    uploaded_dolby_curves_ = tables.curves;
  }

  ForBlocks<std::uint8_t*> blocks_for(const Settings& settings, bool is_in_place) {
    ForBlocks<std::uint8_t*> memory{};
    std::ranges::transform(blocks_, planner_.block_bytes(settings, is_in_place), memory.begin(), &LazyMemory::get);
    return memory;
  }

  CodeWeights& code_weights(int index) {
    std::optional<CodeWeights>& weights = code_weights_.at(index);
    if (!weights) weights.emplace(config_);
    return *weights;
  }

  ScaleScratch& scale_scratch() {
    if (!scale_scratch_) scale_scratch_.emplace(config_.input_size(), config_.output_size());
    return *scale_scratch_;
  }

  // A link is made with the engine, unless a host frame arrives where the configuration promised device memory.
  HostLink& link(std::optional<HostLink>& link, const VideoFormat& format, Size size) {
    if (!pool_) pool_.emplace(config_.threads, kMostCopyThreads);
    if (!link) link.emplace(*format.pixels, size.width, size.height, *pool_);
    return *link;
  }
  HostLink& input_link() { return link(input_link_, config_.input, config_.input_size()); }
  HostLink& output_link() { return link(output_link_, config_.output, config_.output_size()); }

  StreamConfig config_;
  Queue queue_;
  DeviceMemory<DeviceState> state_;
  Planner planner_;
  ForBlocks<LazyMemory> blocks_;
  std::optional<ScaleScratch> scale_scratch_;
  std::array<std::optional<CodeWeights>, kMostResamplings> code_weights_;
  int resamplings_ = 0;  // so far in this frame
  DolbyCurves uploaded_dolby_curves_{};
  DeviceTable palette_;
  DeviceTable shaper_;
  DeviceTable lut_;
  std::optional<ThreadPool> pool_;
  std::optional<HostLink> input_link_;
  std::optional<HostLink> output_link_;
  PinnedMemory<Report> reports_;
  std::array<Event, ReportRing::kSlots> reported_;
  ReportRing& report_ring_;
  FrameOrder order_;
};

// Makes the engine's context current around each call.
class CudaEngine final : public Engine {
 public:
  explicit CudaEngine(const StreamConfig& config)
      : work_(std::make_unique<DeviceWork>(config, context_, report_ring(), path())) {}
  CudaEngine(const CudaEngine&) = delete;
  CudaEngine& operator=(const CudaEngine&) = delete;

  ~CudaEngine() override {
    const ContextScope scope(context_);
    try {
      work_->finish();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is no caller left to tell
    }
    work_.reset();
  }

 private:
  auto in_context(const auto& call) {
    const ContextScope scope(context_);
    scope.check();
    return call();
  }

  void do_reserve(const Settings& settings) override {
    in_context([&] { work_->reserve(settings); });
  }
  Readiness do_submit(const FrameJob& job, const Settings& settings, InputOwner input_owner) override {
    return in_context([&] { return work_->submit(job, settings, std::move(input_owner)); });
  }
  void do_finish() override {
    in_context([&] { work_->finish(); });
  }
  const Report* finished_report(std::size_t slot, bool wait) override {
    return in_context([&] { return work_->finished_report(slot, wait); });
  }
  void do_save_scene(SceneState& state) override {
    in_context([&] { work_->save_scene(state); });
  }
  void do_resume_scene(SceneState& state) override {
    in_context([&] { work_->resume_scene(state); });
  }
  void do_take_cleaning_from(Engine& other) override {
    in_context([&] { work_->take_cleaning_from(*dynamic_cast<CudaEngine&>(other).work_); });
  }

  ContextHandle context_ = current_context();
  std::unique_ptr<DeviceWork> work_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const StreamConfig& config) { return std::make_unique<CudaEngine>(config); }

}  // namespace tonemap::cuda
