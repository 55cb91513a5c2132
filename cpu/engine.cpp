#include "cpu/engine.h"

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <vector>

#include "core/analysis/adaptation.h"
#include "core/analysis/summary.h"
#include "core/base/thread_pool.h"
#include "core/plan/planner.h"
#include "core/plan/run_frame.h"
#include "core/plan/step_plan.h"
#include "core/post/scope.h"
#include "core/sensor/sensor_range.h"
#include "cpu/clean/clean.h"
#include "cpu/stages.h"

namespace tonemap::cpu {
namespace {

constexpr int kBandRows = 16;
constexpr int kPixelsPerAutomaticThread = 64 * 1024;  // a smaller share is finished before a thread wakes up

template <class Total, std::size_t kSize>
void move_totals(std::array<Total, kSize>& from, std::array<Total, kSize>& to) {
  for (std::size_t index = 0; index < kSize; ++index) to[index] += std::exchange(from[index], 0);
}

void move_measurements(Measurements& from, Measurements& to) {
  move_totals(from.totals.samples, to.totals.samples);
  move_totals(from.totals.ticks, to.totals.ticks);
  move_totals(from.totals.thumbnail_ticks, to.totals.thumbnail_ticks);
  move_totals(from.totals.thumbnail_cells, to.totals.thumbnail_cells);
  to.totals.activity_units += std::exchange(from.totals.activity_units, 0);
  to.totals.active_cells += std::exchange(from.totals.active_cells, 0);
  to.levels.widen(std::exchange(from.levels, {}));
  to.totals.clipped_low += std::exchange(from.totals.clipped_low, 0);
  to.totals.clipped_high += std::exchange(from.totals.clipped_high, 0);
  move_totals(from.light_units, to.light_units);
}

ColorTableView view_of(const std::shared_ptr<const ColorTable>& table) {
  return table ? table->view(table->entries.data()) : ColorTableView{};
}

int automatic_threads(const StreamConfig& config) {
  const int pixels = std::max(config.width * config.height, config.output_size().width * config.output_size().height);
  return std::clamp(pixels / kPixelsPerAutomaticThread, 1, kMostAutomaticThreads);
}

// Grows a buffer, and never shrinks it, so that a stage which is switched off and on allocates only once.
template <class T>
void make_room(std::vector<T>& buffer, std::size_t count) {
  if (buffer.size() < count) buffer.resize(count);
}

struct alignas(64) Worker {
  Measurements measured{};
  GuideScratch guide{};
  std::vector<float> filter;
  std::vector<float> scale_sums;
  std::vector<float> code_lines;
  EqualizeHistogram equalize{};
};

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(const StreamConfig& config)
      : planner_(config),
        transfer_(planner_.stream()),
        fine_(planner_.stream()),
        pool_(config.threads, automatic_threads(config)),
        workers_(pool_.workers()) {}

  // The stages of run_frame().

  void find_stripes(const CleanPlan& plan) {
    path().add_stage("find-stripes");
    cpu::find_stripes(plan, pool_);
  }

  void repair(const CleanPlan& plan) {
    path().add_stage("repair");
    cpu::repair(plan, pool_);
  }

  void measure_noise(const CleanPlan& plan) {
    path().add_stage("measure-noise");
    cpu::measure_noise(plan, pool_);
  }

  void denoise(const CleanPlan& plan) {
    path().add_stage("denoise");
    cpu::denoise(plan, pool_);
  }

  void correct_vignetting(const VignettingPlan& plan, const AnalysisPlan& analysis) {
    path().add_stage("vignetting");
    cpu::correct_vignetting(plan, analysis.setup, pool_);
  }

  void count_samples(const AnalysisPlan& plan) {
    path().add_stage("count-samples");
    cpu::count_samples(plan, may_be_light(plan.sensor, plan.scene.restart, sensor_), counts_);
  }

  // This and find_gains() put what they find in the plan, from which all later stages read it.
  void find_range(AnalysisPlan& plan) {
    path().add_stage("find-range");
    find_sensor_range(team_, plan.scene, plan.sensor, plan.count_grid, plan.decode.decompanding, plan.setup, memory_,
                      counts_, sensor_, plan.setup, scene_scratch_);
  }

  void count_chroma(const AnalysisPlan& plan) {
    path().add_stage("count-chroma");
    cpu::count_chroma(plan, chroma_);
  }

  void find_gains(AnalysisPlan& plan) {
    path().add_stage("find-gains");
    tonemap::find_gains(team_, plan.scene, plan.sensor, plan.input, plan.decode, chroma_, sensor_, plan.setup);
  }

  void measure(const AnalysisPlan& plan) {
    path().add_stage("measure");
    pool_.run(plan.sample_grid.down.cells, [&](int cell_y, int worker) {
      measure_cell_row(plan, plan.setup, &transfer_, cell_y, workers_[worker].measured, cells_);
    });
    if (plan.counts_chroma_in_measure()) cpu::count_chroma(plan, chroma_);
  }

  void adapt(AnalysisPlan& plan) {
    path().add_stage("adapt");
    Measurements measured{};
    for (Worker& worker : workers_) move_measurements(worker.measured, measured);
    pool_.run(1 + plan.guide_tile_count(), [&](int task, int worker) {
      if (task > 0) {
        filter_guide_tile(team_, plan.sample_grid, cells_, task - 1, guide_, workers_[worker].guide);
        return;
      }
      const bool cut = tonemap::adapt(team_, plan.scene, measured.totals, plan.setup, memory_, tables_, scene_scratch_);
      if (plan.filters_guide) fill_detail_table(tables_, detail_);
      if (plan.summarises) {
        summarise(team_, plan.scene, plan.setup, measured, tables_, plan.encode, cut, summary_, scene_scratch_);
      }
    });
    if (plan.balances_beside_scene) update_gains(team_, plan.scene, chroma_, sensor_, plan.setup);
  }

  // Runs one pass of equalisation, and merges all workers' histograms into the first worker's.
  void equalize(const AnalysisPlan& plan, const Field& field, EqualizePass pass) {
    path().add_stage("equalize");
    EqualizeHistogram& total = workers_[0].equalize;
    const BinRange range = bin_range(total.stops, plan.bins);
    for_bands(field.source.height(), [&](Rows rows, Worker& worker) {
      equalize_pass(plan, field, &transfer_, pass == EqualizePass::kBins ? &range : nullptr, rows, worker.equalize);
    });
    for (Worker& worker : std::span(workers_).subspan(1)) {
      total.stops.widen(std::exchange(worker.equalize.stops, {}));
      move_totals(worker.equalize.samples, total.samples);
    }
  }

  void scan_bins(const AnalysisPlan& plan) {
    path().add_stage("scan-bins");
    tonemap::scan_bins(team_, plan.bins, workers_[0].equalize, tables_, summary_, scene_scratch_);
  }

  void copy(const FieldPlan& field) {
    path().add_stage("copy");
    for_bands(field.target.height(), [&](Rows rows, Worker&) { cpu::copy(field, rows); });
  }

  void remap(const FramePlan& plan, const FieldPlan& field) {
    const bool uses_tables = fine_.fit(plan.render, field);
    path().add_stage(uses_tables ? "remap/tables-420" : "remap");
    if (uses_tables) fine_.fill_curve(plan.render.pixel, tables_);
    for_bands(field.target.height(), [&](Rows rows, Worker&) {
      const int drawn = uses_tables ? table_remap(plan, field, shader_tables(), rows) : 0;
      if (drawn < field.target.width()) cpu::remap(plan, field, shader_tables(), rows, drawn);
    });
  }

  void scale(const FramePlan& plan, const FieldPlan& field, const LightResampling& resampling) {
    path().add_stage("scale");
    ScaleTaps& taps = scale_taps_.at(field.first_row);
    taps.prepare(resampling);
    for_bands(
        field.target.height(),
        [&](Rows rows, Worker& worker) {
          cpu::scale(plan, field, shader_tables(), taps, rows, worker.scale_sums.data());
        },
        taps.band_rows(pool_.workers()));
  }

  void resample(const CodeResampling& plan) {
    path().add_stage("resample");
    CodeTaps& taps = code_taps_.at(resamplings_++);
    taps.prepare(plan);
    for_bands(plan.most_outputs().height,
              [&](Rows rows, Worker& worker) { cpu::resample(plan, taps, rows, worker.code_lines.data()); });
  }

  void place(const PlacePlan& plan) {
    path().add_stage("place");
    constexpr int kCacheLineRows = 64;  // after a quarter turn, this many rows use all of each line that is read
    for (const PlaneMove& move : std::span(plan.moves).first(plan.move_count)) {
      for_bands(move.target.height, [&](Rows rows, Worker&) { cpu::place(move, rows); }, kCacheLineRows);
    }
  }

  void warp(const WarpPlan& plan) {
    path().add_stage("warp");
    for (const WarpGroup& group : std::span(plan.groups).first(plan.group_count)) {
      for_bands(group.size.height,
                [&](Rows rows, Worker&) { cpu::warp(plan, group, rows, planner_.stream().uses_quick_paths); });
    }
  }

  void filter(const FilterPass& pass) {
    path().add_stage("filter");
    for_bands(pass.sources[0].height,
              [&](Rows rows, Worker& worker) { cpu::filter(pass, rows, worker.filter.data()); });
  }

  void report(const FramePlan& plan, const InspectParams& inspect) {
    path().add_stage("report");
    Report& report = reports_.at(report_ring().next_slot());
    plan.start_report(report);
    report.scene = summary_;
    report.scene.figures.channel_gains = plan.analysis.setup.levels.gains;
    pool_.run(1 + kSharpnessBands, [&](int task, int) {
      if (task == 0) {
        read_probes(inspect, plan.analysis.setup.levels, &transfer_, report);
      } else {
        measure_sharpness(team_, inspect, task - 1, report.sharpness_shares.at(task - 1));
      }
    });
    report_ring().add();
  }

  void draw_scope(const RenderPlan& plan) {
    path().add_stage("scope");
    tonemap::draw_scope(team_, summary_, plan.output, plan.scope_white_code);
  }

 private:
  ForBlocks<std::uint8_t*> blocks_for(const Settings& settings, bool is_in_place) {
    ForBlocks<std::uint8_t*> memory{};
    std::ranges::transform(blocks_, planner_.block_bytes(settings, is_in_place), memory.begin(),
                           [](std::vector<std::uint8_t>& block, std::size_t bytes) {
                             make_room(block, bytes);
                             return block.data();
                           });
    return memory;
  }

  void do_reserve(const Settings& settings) override {
    blocks_for(settings, false);
    const StreamConfig& config = planner_.stream();
    const auto [width, height] = config.output_size();
    if (uses_filters(settings)) {
      const int filtered_width = settings.lens_model == LensModel::kNone ? std::max(width, height) : config.width;
      for (Worker& worker : workers_) make_room(worker.filter, filter_floats(filtered_width));
    }
    if (planner_.may_resample_codes(settings)) {
      const int longest_side = std::max({width, height, config.width, config.height});
      for (CodeTaps& taps : code_taps_) taps.reserve(longest_side);
      for (Worker& worker : workers_) make_room(worker.code_lines, CodeTaps::worker_floats(longest_side));
    }
    if (!planner_.may_resample_light(settings)) return;
    for (ScaleTaps& taps : scale_taps_) taps.reserve(config);
    for (Worker& worker : workers_) make_room(worker.scale_sums, ScaleTaps::sum_floats(config.width));
  }

  Readiness do_submit(const FrameJob& job, const Settings& settings, InputOwner /*input_owner*/) override {
    if (job.input.on_device || job.output.on_device) throw std::runtime_error("The CPU engine cannot use CUDA memory");
    do_reserve(settings);
    const ForBlocks<std::uint8_t*> memory = blocks_for(settings, job.input.planes[0] == job.output.planes[0]);
    FramePlan plan = planner_.plan(job, job.input, job.output, memory, settings);
    plan.render.pixel.palette = view_of(plan.render.palette);
    plan.render.pixel.shaper = view_of(plan.render.shaper);
    plan.render.pixel.lut = view_of(plan.render.lut);
    describe_plan(plan, path());
    resamplings_ = 0;
    pool_.use_helpers(!job.keeps_to_one_thread);
    run_frame(plan, *this);
    return Readiness::kNow;
  }

  void do_finish() override {}

  const Report* finished_report(std::size_t slot, bool /*wait*/) override { return &reports_.at(slot); }

  void do_save_scene(SceneState& state) override {
    planner_.describe_scene(state);
    state.scene = memory_;
    state.sensor = sensor_;
  }

  void do_resume_scene(SceneState& state) override {
    if (!planner_.resume(state)) return;
    memory_ = state.scene;
    sensor_ = state.sensor;
  }

  void do_take_cleaning_from(Engine& other) override {
    auto& old = dynamic_cast<CpuEngine&>(other);
    planner_.continue_cleaning_of(old.planner_);
    std::move(old.blocks_.begin(), old.blocks_.begin() + kCleanBlocks, blocks_.begin());
  }

  ShaderTables shader_tables() const {
    return {tables_, transfer_, planner_.stream().output_transfer_table, detail_, guide_, fine_};
  }

  template <class Body>
  void for_bands(int height, const Body& body, int band_rows = kBandRows) {
    pool_.run(ceil_div(height, band_rows), [&](int band, int worker) {
      body(Rows{band * band_rows, std::min((band + 1) * band_rows, height)}, workers_[worker]);
    });
  }

  Planner planner_;
  TransferTable transfer_;
  FineTables fine_;
  ThreadPool pool_;
  std::vector<Worker> workers_;
  ForBlocks<std::vector<std::uint8_t>> blocks_;
  std::array<ScaleTaps, 2> scale_taps_;  // one for each field
  std::array<CodeTaps, kMostResamplings> code_taps_;
  int resamplings_ = 0;  // so far in this frame
  SerialTeam team_;
  CountSamples counts_{};
  ChromaHistogram chroma_{};
  SensorMemory sensor_{};
  CellGrid cells_{};
  GuideGrid guide_{};
  SceneMemory memory_{};
  SceneScratch scene_scratch_{};
  ToneTables tables_{};
  DetailTable detail_{};
  SceneSummary summary_{};
  std::array<Report, ReportRing::kSlots> reports_{};
};

}  // namespace

std::unique_ptr<Engine> make_engine(const StreamConfig& config) { return std::make_unique<CpuEngine>(config); }

}  // namespace tonemap::cpu
