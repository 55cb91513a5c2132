/* Maps raw P010 frames from standard input to PPM pictures on standard output, with libcudatonemap.

     cc map_frames.c $(pkg-config --cflags --libs cudatonemap) -o map-frames
     ffmpeg -i hdr.mp4 -s 1920x1080 -pix_fmt p010le -f rawvideo - | ./map-frames 1920 1080 bt2100-pq >pictures.ppm

   Further arguments are pairs of a setting and its value, such as: exposure 0.5 backend cuda */
#include <cudatonemap.h>
#include <stdio.h>
#include <stdlib.h>

enum { kFramesPerSecond = 30, kFirstSetting = 4 };

static int fail(const char* cause) {
  (void)fprintf(stderr, "%s\n", cause);
  return EXIT_FAILURE;
}

static int map_all(CudaTonemapMapper* mapper, CudaTonemapFrame* input, size_t input_bytes,
                   const CudaTonemapFrame* output) {
  const size_t output_bytes = (size_t)output->strides[0] * (size_t)output->height;
  size_t got_bytes = 0;
  for (int count = 0; (got_bytes = fread(input->planes[0], 1, input_bytes, stdin)) == input_bytes; ++count) {
    input->time_seconds = (double)count / kFramesPerSecond;
    CudaTonemapStats stats = {.struct_size = sizeof stats};
    if (cudatonemap_process(mapper, input, output, NULL) != CUDATONEMAP_OK) return fail(cudatonemap_last_error());
    if (cudatonemap_get_stats(mapper, &stats) == CUDATONEMAP_OK) {
      (void)fprintf(stderr, "Frame %d: mean %.1f, peak %.0f %s\n", count, stats.mean, stats.max, stats.unit);
    }
    for (const char* text = cudatonemap_take_warning(mapper); text != NULL; text = cudatonemap_take_warning(mapper)) {
      (void)fprintf(stderr, "Warning: %s\n", text);
    }
    if (printf("P6\n%d %d\n255\n", output->width, output->height) < 0 ||
        fwrite(output->planes[0], 1, output_bytes, stdout) != output_bytes) {
      return fail("Cannot write a picture");
    }
  }
  return got_bytes == 0 && !ferror(stdin) ? EXIT_SUCCESS : fail("The input ends inside a frame; is its size right?");
}

static int run(CudaTonemapMapper* mapper, int argc, char** argv) {
  for (int index = kFirstSetting; index + 1 < argc; index += 2) {
    if (cudatonemap_set(mapper, argv[index], argv[index + 1]) != CUDATONEMAP_OK) return fail(cudatonemap_last_error());
  }
  CudaTonemapFrame input = {.struct_size = sizeof input,
                            .format = "p010le",
                            .colorimetry = argv[3],
                            .width = (int)strtol(argv[1], NULL, 10),
                            .height = (int)strtol(argv[2], NULL, 10)};
  CudaTonemapFrame output = {.struct_size = sizeof output, .format = "rgb24"};
  if (cudatonemap_output_size(mapper, &input, &output.width, &output.height) != CUDATONEMAP_OK) {
    return fail(cudatonemap_last_error());
  }

  /* A plane of 16-bit luma, and then one with a Cb and a Cr for each 2x2 pixels. */
  input.strides[0] = (ptrdiff_t)input.width * 2;
  input.strides[1] = (ptrdiff_t)(input.width + 1) / 2 * 4;
  output.strides[0] = (ptrdiff_t)output.width * 3;
  const size_t luma_bytes = (size_t)input.strides[0] * (size_t)input.height;
  const size_t input_bytes = luma_bytes + ((size_t)input.strides[1] * (size_t)((input.height + 1) / 2));
  unsigned char* memory = malloc(input_bytes + ((size_t)output.strides[0] * (size_t)output.height));
  if (memory == NULL) return fail("Out of memory");
  input.planes[0] = memory;
  input.planes[1] = memory + luma_bytes;
  output.planes[0] = memory + input_bytes;
  const int status = map_all(mapper, &input, input_bytes, &output);
  free(memory);
  return status;
}

int main(int argc, char** argv) {
  if (argc < kFirstSetting || argc % 2 != 0) {
    return fail("Usage: map-frames WIDTH HEIGHT COLORIMETRY [SETTING VALUE]... <frames.p010 >pictures.ppm");
  }
  CudaTonemapMapper* mapper = cudatonemap_new();
  const int status = mapper != NULL ? run(mapper, argc, argv) : fail(cudatonemap_last_error());
  cudatonemap_free(mapper);
  return status;
}
