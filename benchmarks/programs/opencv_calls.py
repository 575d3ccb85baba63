"""Times OpenCV's functions on a 1920x1080 frame, with OpenCL and with the code that OpenCV has for the processor."""

import argparse
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from compare import Table, only_driver

SIZE = (1920, 1080)
LEAN = np.array([[0.98, 0.1, 3], [-0.05, 1, 7], [1e-5, 2e-5, 1]])

# Each takes a frame of the kind that is named first.
CALLS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "BGR to HSV": ("bgr", lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2HSV)),
    "BGR to YUV": ("bgr", lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2YUV)),
    "NV12 to BGR": ("grey", lambda frame: cv2.cvtColor(frame, cv2.COLOR_YUV2BGR_NV12)),
    "threshold": ("grey", lambda frame: cv2.threshold(frame, 100, 255, cv2.THRESH_BINARY)[1]),
    "flip": ("bgr", lambda frame: cv2.flip(frame, 1)),
    "transpose": ("bgra", cv2.transpose),
    "resize, linear": ("bgr", lambda frame: cv2.resize(frame, (1366, 768))),
    "resize, area": ("bgra", lambda frame: cv2.resize(frame, (800, 450), interpolation=cv2.INTER_AREA)),
    "pyrDown": ("bgr", cv2.pyrDown),
    "warpPerspective": ("grey", lambda frame: cv2.warpPerspective(frame, LEAN, SIZE)),
    "blur": ("bgra", lambda frame: cv2.blur(frame, (7, 7))),
    "GaussianBlur": ("grey", lambda frame: cv2.GaussianBlur(frame, (9, 9), 2)),
    "filter2D": ("grey", lambda frame: cv2.filter2D(frame, -1, np.arange(25, dtype="f4").reshape(5, 5) / 300)),
    "Laplacian": ("grey", lambda frame: cv2.Laplacian(frame, cv2.CV_16S, ksize=3)),
    "bilateralFilter": ("grey", lambda frame: cv2.bilateralFilter(frame, 5, 30, 3)),
    "medianBlur": ("grey", lambda frame: cv2.medianBlur(frame, 5)),
    "erode": ("bgra", lambda frame: cv2.erode(frame, np.ones((3, 3), "u1"))),
    "Canny": ("grey", lambda frame: cv2.Canny(frame, 60, 150)),
    "cornerMinEigenVal": ("grey", lambda frame: cv2.cornerMinEigenVal(frame, 3)),
    "CLAHE": ("grey", lambda frame: cv2.createCLAHE().apply(frame)),
    "integral": ("grey", cv2.integral),
    "sum": ("bgra", cv2.sumElems),
    "dft": ("real", lambda frame: cv2.dft(frame, flags=cv2.DFT_COMPLEX_OUTPUT)),
    "fastNlMeansDenoising": ("small", lambda frame: cv2.fastNlMeansDenoising(frame, None, 8, 3, 7)),
}


def make_frames() -> dict[str, Any]:
    """Soft patches with some grain, so that there are both edges and flat parts."""
    random = np.random.default_rng(1)
    patches = cv2.resize(random.integers(0, 240, (45, 80, 4), "u1"), SIZE, interpolation=cv2.INTER_CUBIC)
    bgra = cv2.add(patches, random.integers(0, 16, patches.shape, "u1"))
    grey = bgra[..., 1].copy()
    return {
        "bgra": bgra,
        "bgr": bgra[..., :3].copy(),
        "grey": grey,
        "real": grey / np.float32(255),
        "small": grey[:360, :640].copy(),
    }


def best_time(call: Callable[[], Any], seconds: float) -> tuple[float, Any]:
    best, end = float("inf"), time.perf_counter() + seconds
    while True:
        start = time.perf_counter()
        result = call()
        if cv2.ocl.useOpenCL():
            cv2.ocl.finish()
        best = min(best, time.perf_counter() - start)
        if start > end:
            return best, result


def are_close(ours: Any, theirs: Any) -> bool:
    """OpenCV's two versions of a function round differently, and some treat the border differently."""
    a, b = np.asarray(ours.get() if isinstance(ours, cv2.UMat) else ours, "f8"), np.asarray(theirs, "f8")
    return bool(a.shape == b.shape and np.mean(abs(a - b) > 0.01 * abs(b).max()) < 0.01)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("icd", type=Path)
    parser.add_argument("--seconds", type=float, default=2, help="how long to repeat a call, so that variants are made")
    options = parser.parse_args()
    with only_driver(options.icd):
        os.environ.update(OPENCV_OPENCL_DEVICE=":ALL:0", OPENCV_OPENCL_RUNTIME="libOpenCL.so.1")
        if not cv2.ocl.haveOpenCL():
            sys.exit(f"OpenCV finds no device in {options.icd}")
        cv2.ocl.setUseOpenCL(False)
        frames, table = make_frames(), Table("OpenCV")
        for name, (kind, call) in CALLS.items():
            cv2.ocl.setUseOpenCL(True)
            shared = cv2.UMat(frames[kind])
            call(shared)
            opencl, ours = best_time(partial(call, shared), options.seconds)
            cv2.ocl.setUseOpenCL(False)
            own, theirs = best_time(partial(call, frames[kind]), options.seconds / 2)
            if are_close(ours, theirs):
                table.add(name, opencl, own)
            else:
                table.fail(name, "the results differ")
        return table.finish()


if __name__ == "__main__":
    sys.exit(main())
