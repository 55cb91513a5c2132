#include <gst/gst.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <iostream>

#include "tests/support/machine.h"

#ifdef TONEMAP_CHECKS_LEAKS
#include <sanitizer/lsan_interface.h>

// GLib outgrows the table of quarks that it made as it was loaded, and never frees it. It has no frame pointers, so
// a suppression could not tell that from our own g_malloc(). Leaks therefore count from main().
[[gnu::used, gnu::section(".preinit_array")]] static void (*const kBeforeLibraries)() = __lsan_disable;
#endif

int main(int argc, char** argv) {
#ifdef TONEMAP_CHECKS_LEAKS
  __lsan_enable();
#endif
  testing::InitGoogleTest(&argc, argv);
  const test::Scratch user_data;  // where presets are saved
  g_setenv("XDG_DATA_HOME", user_data.path().c_str(), TRUE);
  test::start_gstreamer();
  // GStreamer reads one file of an application's presets, so those of all releases are joined.
  std::string stored = test::read_file(test::source_path("tests/data/ranges.prs"));
  for (const auto& release : std::filesystem::directory_iterator(test::source_path("tests/released"))) {
    stored += test::read_file(release.path() / "GstCudaTonemap.prs");
  }
  user_data.write("GstCudaTonemap.prs", stored);
  gst_preset_set_app_dir(user_data.path().c_str());
  const int status = RUN_ALL_TESTS();
  gst_deinit();  // this is when the leak tracer reports
  const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  std::cout << tests.successful_test_count() << " passed, " << tests.failed_test_count() << " failed, "
            << tests.skipped_test_count() << " skipped\n";
  return status;
}
