"""Inputs for the models that export.py writes, which are told apart by the names of their inputs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx

Inputs = dict[str, np.ndarray]


def input_shapes(model: Path) -> dict[str, list[int]]:
    """A symbolic extent is 0."""
    graph = onnx.load(model, load_external_data=False).graph
    constants = {tensor.name for tensor in graph.initializer}
    return {port.name: [extent.dim_value for extent in port.type.tensor_type.shape.dim]
            for port in graph.input if port.name not in constants}


def sample(shapes: dict[str, list[int]], batch: int, length: int, cached: int = 0) -> Inputs:
    """`length` counts tokens, or adds to the sides of a picture of any size. All samples of a batch but the first
    end in padding. `cached` tokens come before the others, in a model that has a cache."""
    rng = np.random.default_rng([batch, length, cached])
    total = length + (cached if any(name.startswith("past") for name in shapes) else 0)
    lengths = np.array([total, *rng.integers(total - length + 1, total + 1, batch - 1)])

    def normal(*shape: int) -> np.ndarray:
        return rng.standard_normal(shape, "f4")

    if "style" in shapes:  # Kokoro
        return {"input_ids": rng.integers(1, 150, (1, length)), "style": normal(1, 256) / 10, "speed": np.ones(1, "f4")}
    if "scales" in shapes:  # Piper, whose two noises are the first and the last scale
        return {"input": rng.integers(1, 120, (batch, length)), "input_lengths": lengths,
                "scales": np.array([0, 1, 0], "f4")}
    if "sr" in shapes:  # Silero, which takes a fixed window at each of two rates
        rate, window = (16000, 576) if length % 2 else (8000, 288)
        return {"input": normal(batch, window) / 10, "state": normal(2, batch, 128) / 10, "sr": np.array(rate)}

    def tensor(name: str, shape: list[int]) -> np.ndarray:
        if name == "input_ids":
            return rng.integers(1000, 20000, (batch, length))
        if name == "attention_mask":
            return (np.arange(total) < lengths[:, None]).astype("i8")
        if name == "token_type_ids":
            return np.zeros((batch, length), "i8")
        if name == "position_ids":
            return np.tile(np.arange(cached, total), (batch, 1))
        if name.startswith("past"):
            return normal(batch, shape[1], cached, shape[3])
        return normal(batch, *(extent or 200 + length for extent in shape[1:]))

    return {name: tensor(name, shape) for name, shape in shapes.items()}


def workload(model: Path, requests: int = 32) -> list[Inputs]:
    """What is timed, at a batch size of 1: decoding a token at a time, texts of random lengths, or one picture."""
    shapes = input_shapes(model)
    rng = np.random.default_rng(1)
    if any(name.startswith("past") for name in shapes):
        return [sample(shapes, 1, 1, cached) for cached in range(16, 16 + 4 * requests, 4)]
    if "scales" in shapes:
        return [sample(shapes, 1, int(length)) for length in rng.integers(20, 200, 3)]
    if "input_ids" in shapes:
        return [sample(shapes, 1, int(length)) for length in rng.choice(np.arange(4, 257), requests, replace=False)]
    return [sample(shapes, 1, 24)]


def pixels_of(photos: Sequence[Path], model: Path) -> np.ndarray:
    """All runtimes get the same pixels, so the preprocessing need only be close to the model's."""
    from PIL import Image, ImageOps

    mean, std = ([0.5], [0.5]) if "vit" in model.stem else ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    images = np.stack([np.asarray(ImageOps.fit(Image.open(photo).convert("RGB"), (224, 224))) for photo in photos])
    return np.asarray((images / 255 - mean) / std, "f4").transpose(0, 3, 1, 2)


def save(requests: Sequence[Inputs], folder: Path) -> None:
    """As the workers read them: 0/NAME.npy, 1/NAME.npy and so on."""
    for index, inputs in enumerate(requests):
        (folder / str(index)).mkdir()
        for name, value in inputs.items():
            np.save(folder / str(index) / f"{name}.npy", value)
