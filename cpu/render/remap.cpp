// Reads a field, renders it and writes it.
#include "cpu/stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/render/remap.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "cpu/io/mosaic-inl.h"
#include "cpu/io/writer-inl.h"
#include "cpu/render/shader-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {
namespace {

void copy_rows(const FieldPlan& field, Rows rows) {
  RunBuffer buffer;
  for (int index = 0; index < 4; ++index) {
    const Component& to = field.target.components.at(index);
    const int block_rows = is_chroma(field.target.family, index) ? 1 << field.target.chroma_shift_y : 1;
    const int end = rows.end == field.target.height() ? to.height : std::min(rows.end / block_rows, to.height);
    for (int y = rows.begin / block_rows; y < end; ++y) {
      for (int x = 0; x < to.width; x += kRunPixels) {
        copy_run(field, index, x, y, std::min(kRunPixels, to.width - x), buffer);
      }
    }
  }
}

void remap_with(auto& reader, RunShader& shader, PixelWriter& writer, const FieldPlan& field, Rows rows,
                int first_column) {
  std::array<RunBuffers, 2> pair;
  const int width = field.target.width();
  for (int y = rows.begin; y < rows.end; y += 2) {
    const int pair_rows = std::min(2, field.target.height() - y);
    for (int x = first_column; x < width; x += kRunPixels) {
      const int count = std::min(kRunPixels, width - x);
      for (int row = 0; row < pair_rows; ++row) {
        reader.read(x, y + row, count, pair.at(row));
        shader.shade_run(x, field.first_row + ((y + row) * field.row_step), count, pair.at(row));
        writer.write_row(x, y + row, count, pair.at(row));
        writer.copy_fourth(x, y + row, count);
      }
      writer.finish_pair(x, y, count, pair[0], pair.at(pair_rows - 1));
    }
  }
}

void remap_rows(const FramePlan& plan, const FieldPlan& field, const ShaderTables& tables, Rows rows,
                int first_column) {
  RunShader shader(plan, tables);
  PixelWriter writer(field, plan.render.pixel.encode);
  with_reader(field.source, plan.analysis,
              [&](auto& reader) HWY_ATTR { remap_with(reader, shader, writer, field, rows, first_column); });
}

}  // namespace
}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tonemap::cpu {

HWY_EXPORT(copy_rows);
HWY_EXPORT(remap_rows);

void copy(const FieldPlan& field, Rows rows) { HWY_DYNAMIC_DISPATCH(copy_rows)(field, rows); }

void remap(const FramePlan& plan, const FieldPlan& field, const ShaderTables& tables, Rows rows, int first_column) {
  HWY_DYNAMIC_DISPATCH(remap_rows)(plan, field, tables, rows, first_column);
}

}  // namespace tonemap::cpu
#endif
