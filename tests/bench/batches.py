"""Times batches of 32 streams on the GPU, beside CV-CUDA if it is installed. Usage: batches.py [PART OF A NAME]"""

import importlib.util
import statistics
import sys
import time

import cudatonemap
import torch

STREAMS = 32
WIDTH, HEIGHT = 1920, 1080
SIZE = (640, 360)
CACHE_BYTES = 200e6  # the sets of frames are together larger than any GPU's cache
CALLS = 12
RUNS = 9
BUSY_CYCLES = 40_000_000


def textured(width, height, seed):
    """From about -1 to 1, with structure at several scales and a camera's grain."""
    generator = torch.Generator("cuda").manual_seed(seed)
    layers = (
        torch.randn(STREAMS, 1, height // n + 1, width // n + 1, device="cuda", generator=generator) * n**0.5 / 50
        for n in (1, 8, 40, 200)
    )
    return sum(torch.nn.functional.interpolate(layer, (height, width), mode="bilinear") for layer in layers)[:, 0]


def video(seed):
    """Ten-bit codes of 4:2:0, with the planes one below the other."""
    chroma = torch.stack([textured(WIDTH // 2, HEIGHT // 2, seed + part) for part in (100, 200)], -1).flatten(2)
    return torch.cat([420 + 330 * textured(WIDTH, HEIGHT, seed), 512 + 60 * chroma], 1).clamp(64, 940)


def rotation(make):
    sets = [make(0)]
    return sets + [make(seed) for seed in range(1, int(CACHE_BYTES // sets[0].nbytes) + 2)]


def time_batches(call, sets):
    """Microseconds for a frame on the GPU with the calls queued ahead, and by the host's clock in a loop."""
    on_gpu, in_loop = [], []
    for _ in range(RUNS):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        torch.cuda._sleep(BUSY_CYCLES)
        start.record()
        for index in range(CALLS):
            call(sets[index % len(sets)])
        end.record()
        end.synchronize()
        on_gpu.append(start.elapsed_time(end) * 1e3)
        began = time.perf_counter()
        for index in range(CALLS):
            call(sets[index % len(sets)])
        torch.cuda.synchronize()
        in_loop.append((time.perf_counter() - began) * 1e6)
    return [statistics.median(times) / CALLS / STREAMS for times in (on_gpu, in_loop)]


def to_tensor(tags, **properties):
    mappers = [cudatonemap.ToneMapper(size=SIZE, layout="chw", dtype="float16", **properties) for _ in range(STREAMS)]
    out = torch.empty(STREAMS, 3, SIZE[1], SIZE[0], dtype=torch.float16, device="cuda")
    return lambda frames: cudatonemap.map_batch(mappers, frames, out=out, **tags)


def with_cvcuda():
    """Pillow's bicubic is the quickest of its filters that equal ours."""
    import cvcuda

    def tensor(*shape, dtype=torch.float32, layout="NHWC"):
        return cvcuda.as_tensor(torch.empty(STREAMS, *shape, dtype=dtype, device="cuda"), layout)

    rgb, small = tensor(HEIGHT, WIDTH, 3, dtype=torch.uint8), tensor(SIZE[1], SIZE[0], 3, dtype=torch.uint8)
    planar = tensor(3, SIZE[1], SIZE[0], layout="NCHW")
    stream = cvcuda.as_stream(torch.cuda.current_stream().cuda_stream)

    def call(frames):
        source = cvcuda.as_tensor(frames[..., None], "NHWC")
        cvcuda.advcvtcolor_into(rgb, source, cvcuda.ColorConversion.YUV2RGB_NV12, cvcuda.ColorSpec.BT709, stream=stream)
        cvcuda.pillowresize_into(small, rgb, cvcuda.Format.RGB8, cvcuda.Interp.CUBIC, stream=stream)
        cvcuda.resize_crop_convert_reformat_into(
            planar, small, SIZE, cvcuda.Interp.LINEAR, (0, 0), scale=1 / 255, stream=stream
        )

    return call


def main(part_of_name=""):
    nv12 = rotation(lambda seed: (video(seed) / 4).to(torch.uint8))
    p010 = rotation(lambda seed: video(seed).to(torch.int16) << 6)
    pq = {"format": "p010le", "colorimetry": "bt2100-pq"}
    rows = {
        "1080p NV12 to a 640x360 half-float tensor": (to_tensor({"format": "nv12"}), nv12),
        "The same with `adaptive`": (to_tensor({"format": "nv12"}, method="adaptive"), nv12),
        "1080p PQ to that tensor": (to_tensor(pq), p010),
    }
    if importlib.util.find_spec("cvcuda"):
        rows["CV-CUDA: NV12 to a float tensor"] = with_cvcuda(), nv12
    print(
        f"{torch.cuda.get_device_name()}; microseconds a frame\n| Batch of {STREAMS} | GPU | In a loop |\n|---|--:|--:|"
    )
    for name, (call, sets) in rows.items():
        if part_of_name in name:
            print(
                f"| {name} | " + " | ".join(f"{figure:.1f}" for figure in time_batches(call, sets)) + " |", flush=True
            )


if __name__ == "__main__":
    with torch.cuda.stream(torch.cuda.Stream()):
        main(*sys.argv[1:])
