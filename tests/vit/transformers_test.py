#!/usr/bin/env python3
"""Usage: transformers_test.py LLAS_VIT [MODEL...]. Fine-tunes each model, by default every kind in fixtures/, and
checks that transformers loads the result whole and gives llas-vit's logits. It needs PyTorch and transformers."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import PIL
import transformers as hf
from PIL import Image

FIXTURES = Path(__file__).parent / "fixtures"
KINDS = [
    "vit", "vit_f16", "vit_headless", "vit_unconverted", "deit_distilled", "dinov2", "dinov2_swiglu",
    "dinov2_unconverted", "timm_vit", "timm_deit3", "timm_distilled", "ggml/q4_0.gguf", "release2.gguf",
]
CLASSES = ['a "b" <&>', "猫 🐈"]


def check(vit: str, source: str, work: Path) -> None:
    photo = Image.open(FIXTURES / "photo.png")
    for number, name in enumerate(CLASSES):
        (work / "data" / name).mkdir(parents=True)
        for turn in range(3):
            photo.rotate(180 * number + 10 * turn).save(work / "data" / name / f"{turn}.png")
    out = work / "out"
    training = ["--epochs", "2", "--freeze", "0", "--lr", "1e-4"]
    subprocess.run([vit, "finetune", "-m", source, "--data", work / "data", "-o", out, *training], check=True)
    reading = ["-i", FIXTURES / "photo.png", "--pillow", PIL.__version__.split(".")[0]]
    subprocess.run([vit, "-m", out, *reading, "--logits", work / "logits.npy"], check=True)

    model, loading = hf.AutoModelForImageClassification.from_pretrained(out, output_loading_info=True)
    assert not any(loading.values()), loading
    assert model.config.id2label == dict(enumerate(CLASSES))
    processor = hf.AutoImageProcessor.from_pretrained(out, backend="pil")
    expected = model(**processor(photo, return_tensors="pt")).logits.detach().numpy()
    difference = np.abs(np.load(work / "logits.npy") - expected).max()
    print(f"{source}: {type(model).__name__}'s logits differ by {difference:.1e}", flush=True)
    assert difference < 1e-3 * max(np.abs(expected).max(), 1)


for model_name in sys.argv[2:] or [str(FIXTURES / kind) for kind in KINDS]:
    with TemporaryDirectory() as folder:
        check(sys.argv[1], model_name, Path(folder))
