"""Usage: worker.py RUNTIME MODEL REQUESTS THREADS CALLERS. As worker.cpp, for onnxruntime or openvino."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "vit/tools"))
from peers import onnxruntime_session, openvino_request  # noqa: E402

Inputs = dict[str, np.ndarray]


def load(runtime: str, model: str, threads: int, requests: list[Inputs]) -> Callable[[Inputs], object]:
    if runtime == "onnxruntime":
        session = onnxruntime_session(model, threads)
        return lambda inputs: session.run(None, inputs)
    # It is faster for each extent that it knows as it compiles.
    shapes = {name: [sizes.pop() if len(sizes) == 1 else -1
                     for sizes in map(set, zip(*(inputs[name].shape for inputs in requests), strict=True))]
              for name in requests[0]}
    request = openvino_request(model, "f32", threads, shapes)
    return lambda inputs: request.infer(inputs, share_inputs=True, share_outputs=True)


def main() -> None:
    runtime, model, folder, threads, callers = sys.argv[1:]
    requests = [{file.stem: np.load(file) for file in request.iterdir()}
                for request in sorted(Path(folder).iterdir(), key=lambda path: int(path.name))]
    run = load(runtime, model, int(threads), requests)

    def run_all(share: list[Inputs]) -> None:
        for inputs in share:
            run(inputs)

    shares = [requests[first::int(callers)] for first in range(int(callers))]
    with ThreadPoolExecutor() as pool:
        for _ in sys.stdin:
            start = time.perf_counter()
            others = pool.map(run_all, shares[1:])
            run_all(shares[0])
            list(others)
            print(1e3 * (time.perf_counter() - start), flush=True)


if __name__ == "__main__":
    main()
