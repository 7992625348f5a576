#!/usr/bin/env python3
"""The runtimes that compare.py times llas-vit against, each as a process of its own.

`peers.py export MODEL WORK` writes the ONNX and OpenVINO models. `peers.py serve PEER THREADS MODEL
WORK` loads one and prints its logits, then answers each count on stdin with that many times."""

import json
import sys
import time
from pathlib import Path

import numpy as np

# OpenVINO reports its use over the network unless this import fails.
sys.modules["openvino_telemetry"] = None


def torch_model(name):
    import torch
    import transformers

    class Logits(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = transformers.AutoModelForImageClassification.from_pretrained(name)

        def forward(self, pixels):
            return self.model(pixels).logits

    torch.set_grad_enabled(False)
    return Logits().eval()


def export(name, work):
    """Fixed shapes, so that each runtime can fold and fuse all it knows how to."""
    import openvino
    import torch
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    model = torch_model(name)
    pixels = torch.from_numpy(np.load(work / "pixels.npy"))
    torch.onnx.export(model, (pixels,), work / "f32.onnx", input_names=["pixels"], opset_version=18,
                      external_data=False)
    config = model.model.config
    fused = optimize_model(str(work / "f32.onnx"), model_type="vit", opt_level=0,
                           num_heads=config.num_attention_heads, hidden_size=config.hidden_size)
    fused.save_model_to_file(str(work / "f32-fused.onnx"))
    for variant in ["", "-fused"]:
        quantize_dynamic(work / f"f32{variant}.onnx", work / f"int8{variant}.onnx",
                         op_types_to_quantize=["MatMul", "Attention"], weight_type=QuantType.QInt8,
                         extra_options=dict(DefaultTensorType=1))
    converted = openvino.convert_model(work / "f32.onnx")
    openvino.save_model(converted, work / "openvino.xml", compress_to_fp16=False)


def load_pytorch(name, threads):
    import torch

    torch.set_num_threads(threads)
    model = torch_model(name)
    return torch.inference_mode()(lambda pixels: model(torch.from_numpy(pixels)).numpy())


def onnxruntime_session(path, threads):
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def openvino_request(path, precision, threads, shapes=None):
    import openvino

    core = openvino.Core()
    if precision == "bf16" and "BF16" not in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        raise SystemExit("OpenVINO has no bf16 on this CPU")
    settings = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_PRECISION_HINT": precision,
                "INFERENCE_NUM_THREADS": threads}
    # Without this it takes one thread a core, however many were asked for.
    settings["ENABLE_HYPER_THREADING"] = threads > physical_cores()
    model = core.read_model(path)
    if shapes:
        model.reshape(shapes)
    return core.compile_model(model, "CPU", settings).create_infer_request()


def physical_cores():
    siblings = Path("/sys/devices/system/cpu").glob("cpu*/topology/thread_siblings_list")
    return len({path.read_text() for path in siblings})


def load(peer, threads, name, work):
    runtime, variant = peer.split("-", 1)
    if runtime == "pytorch":
        return load_pytorch(name, threads)
    if runtime == "onnxruntime":
        session = onnxruntime_session(work / f"{variant}.onnx", threads)
        return lambda pixels: session.run(None, {"pixels": pixels})[0]
    request = openvino_request(work / "openvino.xml", variant, threads)
    return lambda pixels: request.infer([pixels], share_inputs=True, share_outputs=True)[0]


def serve(run, pixels):
    print(json.dumps(run(pixels).ravel().tolist()), flush=True)
    run(pixels)
    for line in sys.stdin:
        run(pixels)  # refills the caches after the others' turns
        times = []
        for _ in range(int(line)):
            start = time.perf_counter()
            run(pixels)
            times.append(1e3 * (time.perf_counter() - start))
        print(json.dumps(times), flush=True)


def main():
    command, *arguments, name, work = sys.argv[1:]
    work = Path(work)
    if command == "export":
        export(name, work)
    else:
        peer, threads = arguments
        serve(load(peer, int(threads), name, work), np.load(work / "pixels.npy"))


if __name__ == "__main__":
    main()
