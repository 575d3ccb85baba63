"""Times ffmpeg on 60 frames of 1920x1080, with an OpenCL filter and with the ordinary filter that does the same job.

A time is for the whole process, with uploads and downloads, divided by the frames. The pictures are not compared, since
most pairs of filters differ by design.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from compare import Table, only_driver

FRAMES = 60
FFMPEG = ["ffmpeg", "-nostdin", "-loglevel", "error", "-y"]

# The name, the pixel format, and the options that both filters take.
FILTERS = [
    ("avgblur", "yuv420p", "5"),
    ("boxblur", "yuv420p", "2:2"),
    ("colorkey", "rgba", "blue:0.25:0.1"),
    ("convolution", "yuv420p", "0m='-2 -1 0 -1 1 1 0 1 2'"),
    ("erosion", "yuv420p", "coordinates=255"),
    ("nlmeans", "yuv420p", "s=3:p=3:r=3"),
    ("prewitt", "yuv420p", "scale=2"),
    ("sobel", "yuv420p", "scale=1"),
    ("transpose", "yuv420p", "cclock"),
    ("unsharp", "yuv420p", "lx=5:ly=5:la=1"),
]


def best_of_three(clip: Path, pixels: str, arguments: list[str]) -> float:
    """The first run fills the cache. Raises CalledProcessError if any fails."""
    source = [
        "-f",
        "rawvideo",
        "-video_size",
        "1920x1080",
        "-pixel_format",
        pixels,
        "-stream_loop",
        "-1",
        "-i",
        str(clip),
    ]
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run([*FFMPEG, *source, *arguments, "-frames:v", str(FRAMES), "-f", "null", "-"], check=True)
        times.append(time.perf_counter() - start)
    return min(times) / FRAMES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("icd", type=Path)
    with only_driver(parser.parse_args().icd) as folder:
        table = Table("ffmpeg")
        for name, pixels, options in FILTERS:
            clip = folder / pixels
            if not clip.exists():
                picture = ["-f", "lavfi", "-i", "testsrc2=size=1920x1080,noise=alls=10", "-pix_fmt", pixels]
                subprocess.run([*FFMPEG, *picture, "-frames:v", "5", "-f", "rawvideo", str(clip)], check=True)
            on_device = [
                "-init_hw_device",
                "opencl=device",
                "-filter_hw_device",
                "device",
                "-vf",
                f"hwupload,{name}_opencl={options},hwdownload,format={pixels}",
            ]
            try:
                table.add(
                    name,
                    best_of_three(clip, pixels, on_device),
                    best_of_three(clip, pixels, ["-vf", f"{name}={options}"]),
                )
            except subprocess.CalledProcessError:
                table.fail(name, "ffmpeg failed")
        return table.finish()


if __name__ == "__main__":
    sys.exit(main())
