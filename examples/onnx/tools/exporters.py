"""The exports that need more than a picture as their example."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from onnxruntime import quantization
from samples import Inputs, pixels_of

ANY = torch.export.Dim.DYNAMIC
PHOTO = Path(__file__).resolve().parents[2] / "data/cat.jpg"


def export(model: torch.nn.Module, forward: Callable[..., Any], path: Path,
           inputs: dict[str, tuple[torch.Tensor, list[int]]]) -> None:
    """`forward` takes the inputs in order. Each is given by an example and its symbolic axes."""
    module = torch.nn.Sequential(model).eval()
    module.forward = lambda tensors: forward(*tensors)
    torch.onnx.export(module, ([example for example, _ in inputs.values()],), path, input_names=list(inputs),
                      dynamic_shapes=([dict.fromkeys(axes, ANY) for _, axes in inputs.values()],),
                      opset_version=18, external_data=False, verbose=False)


def distilgpt2(path: Path) -> None:
    model = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")

    def decode(tokens: torch.Tensor, mask: torch.Tensor, *past: torch.Tensor) -> list[torch.Tensor]:
        cache = transformers.DynamicCache(zip(past[::2], past[1::2], strict=True))
        logits = model(tokens, attention_mask=mask, past_key_values=cache, use_cache=True).logits
        return [logits, *(tensor for layer in cache.layers for tensor in (layer.keys, layer.values))]

    export(model, decode, path, {
        "input_ids": (torch.ones(2, 3, dtype=torch.long), [0, 1]),
        "attention_mask": (torch.ones(2, 8, dtype=torch.long), [0, 1]),
        **{f"past_{index}": (torch.randn(2, 12, 5, 64), [0, 2]) for index in range(2 * model.config.n_layer)}})


def whisper(path: Path) -> None:
    model = transformers.WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny")
    export(model, lambda features, tokens: model(features, decoder_input_ids=tokens, use_cache=False).logits, path,
           {"features": (torch.randn(2, 80, 3000), [0]), "input_ids": (torch.ones(2, 5, dtype=torch.long), [0, 1])})


def detr(path: Path) -> None:
    model = transformers.DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50")
    export(model, lambda pixels: model(pixels)[:2], path, {"pixels": (torch.randn(2, 3, 320, 256), [0, 2, 3])})


def quantize_classifier(path: Path) -> None:
    """In place, as QDQ with a scale for each output channel. It is calibrated on a photo and its negative."""
    pixels = pixels_of([PHOTO], path)
    batches = [{"pixels": pixels}, {"pixels": -pixels}]

    class Reader:
        def get_next(self) -> Inputs | None:
            return batches.pop() if batches else None

    quantization.quantize_static(path, path, Reader(), per_channel=True, activation_type=quantization.QuantType.QUInt8)


BY_NAME = {"distilgpt2": distilgpt2, "whisper": whisper, "detr": detr}
