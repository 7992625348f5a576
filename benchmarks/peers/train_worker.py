#!/usr/bin/env python3
"""The models of ../train/models.hpp in PyTorch, for train.py.

A request is `MODEL PRECISION SECONDS STEPS SETTING...`. Its answer is the median seconds for a step, the number of
parameters, and in bytes the process's peak memory and its memory before any of the models was made."""

import math
import re
import sys
import time
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from statistics import median

import torch
from torch import Tensor, nn
from torch.nn import functional

# Without PyTorch installed, mypy knows nothing of the base class.
# mypy: allow-subclassing-any


def mlp() -> nn.Module:
    return nn.Sequential(nn.Linear(784, 256), nn.ReLU(inplace=True), nn.Linear(256, 10))


def cnn() -> nn.Module:
    def stage(inputs: int, outputs: int) -> nn.Module:
        return nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs),
                             nn.ReLU(inplace=True), nn.MaxPool2d(2))

    return nn.Sequential(stage(1, 32), stage(32, 64), nn.Flatten(), nn.Linear(64 * 7 * 7, 128), nn.ReLU(inplace=True),
                         nn.Linear(128, 10))


class BasicBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs),
                                  nn.ReLU(inplace=True),
                                  nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs))
        self.shortcut = nn.Identity() if stride == 1 else nn.Sequential(
            nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs))

    def forward(self, x: Tensor) -> Tensor:
        return self.body(x).add_(self.shortcut(x)).relu_()


def resnet18() -> nn.Module:
    """Written out, so that importing torchvision does not count towards PyTorch's memory."""
    layers = [nn.Sequential(BasicBlock(inputs, outputs, outputs // inputs), BasicBlock(outputs, outputs, 1))
              for inputs, outputs in [(64, 64), (64, 128), (128, 256), (256, 512)]]
    return nn.Sequential(nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64), nn.ReLU(inplace=True),
                         nn.MaxPool2d(3, 2, 1), *layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000))


class TransformerBlock(nn.Module):
    def __init__(self, width: int, heads: int, causal: bool, plain_attention: bool) -> None:
        super().__init__()
        self.heads, self.causal, self.plain_attention = heads, causal, plain_attention
        self.in_proj = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.out_proj = nn.Linear(width, width)
        self.mlp = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(),
                                 nn.Linear(4 * width, width))

    def attend(self, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        if not self.plain_attention:
            return functional.scaled_dot_product_attention(q, k, v, is_causal=self.causal)
        scores = (q * q.shape[-1] ** -0.5) @ k.mT
        if self.causal:
            scores += scores.new_full(scores.shape[-2:], -math.inf).triu_(1)
        return scores.softmax(-1) @ v

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = (part.transpose(1, 2) for part in self.in_proj(x).unflatten(-1, (3, self.heads, -1)).unbind(2))
        x = x + self.out_proj(self.attend(q, k, v).transpose(1, 2).flatten(2))
        return x + self.mlp(x)


class Gpt(nn.Module):
    def __init__(self, plain_attention: bool) -> None:
        super().__init__()
        self.embedding = nn.Embedding(65, 128)
        self.positions = nn.Parameter(0.02 * torch.randn(64, 128))
        self.blocks = nn.Sequential(*(TransformerBlock(128, 4, True, plain_attention) for _ in range(4)))
        self.head = nn.Sequential(nn.LayerNorm(128), nn.Linear(128, 65))

    def forward(self, tokens: Tensor) -> Tensor:
        return self.head(self.blocks(self.embedding(tokens) + self.positions))


class Vit(nn.Module):
    def __init__(self, plain_attention: bool) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, 384, 16, 16)
        self.class_token = nn.Parameter(0.02 * torch.randn(1, 1, 384))
        self.positions = nn.Parameter(0.02 * torch.randn(197, 384))
        self.blocks = nn.Sequential(*(TransformerBlock(384, 6, False, plain_attention) for _ in range(12)))
        self.head = nn.Sequential(nn.LayerNorm(384), nn.Linear(384, 1000))

    def forward(self, images: Tensor) -> Tensor:
        tokens = torch.cat([self.class_token.expand(len(images), -1, -1), self.patches(images).flatten(2).mT], 1)
        return self.head(self.blocks(tokens + self.positions)[:, 0])


def onednn_linear(layer: nn.Linear, x: Tensor) -> Tensor:
    """Plain float tensors go to MKL, which on some processors is much slower than oneDNN."""
    y = functional.linear(x.flatten(0, -2).to_mkldnn(), layer.weight, layer.bias)
    return y.to_dense().unflatten(0, x.shape[:-1])


class Training:
    """A model, its optimiser and one random batch."""

    def __init__(self, name: str, precision: str, *settings: str) -> None:
        torch.manual_seed(1)
        plain_attention = "plain_attention" in settings
        problems: dict[str, Callable[[], tuple[nn.Module, Tensor, Tensor]]] = {
            "mlp": lambda: (mlp(), torch.randn(128, 784), torch.randint(10, (128,))),
            "cnn": lambda: (cnn(), torch.randn(64, 1, 28, 28), torch.randint(10, (64,))),
            "gpt": lambda: (Gpt(plain_attention), torch.randint(65, (12, 64)), torch.randint(65, (12 * 64,))),
            "resnet18": lambda: (resnet18(), torch.randn(8, 3, 128, 128), torch.randint(1000, (8,))),
            "vit": lambda: (Vit(plain_attention), torch.randn(4, 3, 224, 224), torch.randint(1000, (4,))),
        }
        self.model, self.x, self.labels = problems[name]()
        if self.x.dim() == 4 and "channels_first" not in settings:
            self.model.to(memory_format=torch.channels_last)
            self.x = self.x.to(memory_format=torch.channels_last)
        for module in self.model.modules():
            if isinstance(module, nn.Linear) and "onednn_linear" in settings:
                module.forward = partial(onednn_linear, module)
        foreach = "foreach" in settings
        self.optimizer = torch.optim.AdamW(self.model.parameters(), foreach=foreach, fused=not foreach)
        self.bf16 = precision == "bf16"
        self.first_loss = self.step()

    def step(self) -> float:
        with torch.autocast("cpu", torch.bfloat16, enabled=self.bf16):
            loss = functional.cross_entropy(self.model(self.x).flatten(0, -2), self.labels)
        loss.backward()
        self.optimizer.step()
        self.optimizer.zero_grad(set_to_none=True)
        return float(loss.item())

    def time(self, seconds: float, steps: int) -> list[float]:
        """The time of each step, for at least that many seconds and steps."""
        samples: list[float] = []
        end = time.perf_counter() + seconds
        while len(samples) < steps or time.perf_counter() < end:
            start = time.perf_counter()
            loss = self.step()
            samples.append(time.perf_counter() - start)
        # Adam's first few steps can overshoot.
        if not (loss < self.first_loss or any(self.step() < self.first_loss for _ in range(20))):
            raise SystemExit(f"PyTorch's loss went from {self.first_loss} to {loss}")
        return samples


def memory(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())[0])


def main() -> None:
    torch.set_flush_denormal(True)  # before any thread starts, so that all inherit it
    # The first optimiser imports much of PyTorch, which is not the model's memory.
    torch.optim.AdamW([torch.zeros(1, requires_grad=True)]).step()
    memory_before = memory("VmRSS")
    training_for = lru_cache(maxsize=2)(Training)  # two setups take turns
    print("PyTorch", torch.__version__, flush=True)
    for request in sys.stdin:
        name, precision, seconds, steps, *settings = request.split()
        training = training_for(name, precision, *settings)
        samples = training.time(float(seconds), int(steps))
        parameters = sum(parameter.numel() for parameter in training.model.parameters())
        print(median(samples), parameters, memory("VmHWM"), memory_before, flush=True)


if __name__ == "__main__":
    main()
