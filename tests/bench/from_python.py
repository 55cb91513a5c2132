"""Times the Python package against PyTorch on the GPU, from 4K PQ P010 to a normalised 640x360 half-float tensor."""

import statistics
import time

import cudatonemap
import torch
from torch.nn import functional

WIDTH, HEIGHT = 3840, 2160
SIZE = (640, 360)
FRAMES = 16  # more than the GPU's cache holds
CALLS = 128  # few enough to fit the driver's queue, so that the host never waits for the GPU
RUNS = 21
BUSY_CYCLES = 100_000_000
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
PQ = {"format": "p010le", "colorimetry": "bt2100-pq"}


def make_frame(seed):
    y, x = torch.meshgrid(
        torch.linspace(0, 9, HEIGHT, device="cuda"), torch.linspace(0, 16, WIDTH, device="cuda"), indexing="ij"
    )
    luma = 300 + 200 * torch.sin(x + seed / 20) * torch.cos(y) + 3 * torch.randn_like(x)
    chroma = 490 + 20 * torch.stack([torch.sin(y + x), torch.cos(x)], -1)[::2, ::2]
    return torch.cat([luma, chroma.reshape(-1, WIDTH)]).to(torch.int16) << 6


def plain_pytorch(frame, mean, std):
    """A fixed Reinhard curve, which does far less than the package, and an anti-aliased resize."""
    codes = ((frame.to(torch.int32) & 0xFFFF) >> 6).float()
    luma = (codes[:HEIGHT] - 64) / 876
    chroma = (codes[HEIGHT:].view(HEIGHT // 2, WIDTH // 2, 2) - 512) / 896
    cb, cr = chroma.repeat_interleave(2, 0).repeat_interleave(2, 1).unbind(-1)
    power = torch.stack([luma + 1.4746 * cr, luma - 0.16455 * cb - 0.57135 * cr, luma + 1.8814 * cb]).clamp(0, 1) ** (
        1 / 78.84375
    )
    red, green, blue = ((power - 0.8359375).clamp(min=0) / (18.8515625 - 18.6875 * power)) ** (16384 / 2610) * (
        10000 / 203
    )
    light = torch.stack(
        [
            1.6605 * red - 0.5876 * green - 0.0728 * blue,
            -0.1246 * red + 1.1329 * green - 0.0083 * blue,
            -0.0182 * red - 0.1006 * green + 1.1187 * blue,
        ]
    ).clamp(min=0)
    small = functional.interpolate((light / (1 + light))[None], SIZE[::-1], mode="bilinear", antialias=True)[0]
    return ((small ** (1 / 2.4) - mean) / std).half()


def time_calls(call, frames):
    """Microseconds for a frame on the GPU with the calls queued ahead, for a call on the host, and in a loop."""
    on_gpu, on_host, in_loop = [], [], []
    for _ in range(RUNS):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        torch.cuda._sleep(BUSY_CYCLES)
        start.record()
        began = time.perf_counter()
        for index in range(CALLS):
            call(frames[index % FRAMES])
        on_host.append((time.perf_counter() - began) * 1e6 / CALLS)
        end.record()
        end.synchronize()
        on_gpu.append(start.elapsed_time(end) * 1e3 / CALLS)
        began = time.perf_counter()
        for index in range(CALLS):
            call(frames[index % FRAMES])
        torch.cuda.synchronize()
        in_loop.append((time.perf_counter() - began) * 1e6 / CALLS)
    return [statistics.median(times) for times in (on_gpu, on_host, in_loop)]


def main():
    frames = [make_frame(seed) for seed in range(FRAMES)]
    mean, std = (torch.tensor(values, device="cuda").view(3, 1, 1) for values in (MEAN, STD))
    mapper = cudatonemap.ToneMapper(size=SIZE, layout="chw", dtype="float16", mean=MEAN, std=STD)
    out = torch.empty(3, SIZE[1], SIZE[0], dtype=torch.float16, device="cuda")
    compiled = torch.compile(plain_pytorch)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}; microseconds")
    print("| Call | GPU | Host | In a loop |\n|---|--:|--:|--:|")
    for name, call in {
        "`cudatonemap`, into `out`": lambda frame: mapper(frame, out=out, **PQ),
        "`cudatonemap`, to a new result": lambda frame: mapper(frame, **PQ),
        "The same, and `torch.from_dlpack`": lambda frame: torch.from_dlpack(mapper(frame, **PQ)),
        "`torch.compile`": lambda frame: compiled(frame, mean, std),
    }.items():
        print(f"| {name} | " + " | ".join(f"{figure:.1f}" for figure in time_calls(call, frames)) + " |", flush=True)


if __name__ == "__main__":
    with torch.cuda.stream(torch.cuda.Stream()):
        main()
