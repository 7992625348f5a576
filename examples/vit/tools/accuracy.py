#!/usr/bin/env python3
"""Measures llas-vit against transformers, and reduced precision against f32, on a folder of photos
named CLASSINDEX_label.jpg. A model without a head is compared by its features."""

import argparse
import hashlib
import subprocess
from pathlib import Path

import numpy as np
import PIL

from common import WEIGHT_TYPES, add_common_options, print_table, quantised_file, work_folder


def reference_outputs(model_name, photos, work):
    """Logits or features from transformers with its Pillow processor, cached by the photos."""
    digest = hashlib.sha256(b"".join(photo.read_bytes() for photo in photos)).hexdigest()
    cache = work / f"reference-{PIL.__version__}-{digest[:16]}.npz"
    if not cache.exists():
        import torch
        import transformers
        from PIL import Image, ImageOps

        torch.set_grad_enabled(False)
        config = transformers.AutoConfig.from_pretrained(model_name)
        model = getattr(transformers, config.architectures[0]).from_pretrained(model_name).float()
        processor = transformers.AutoImageProcessor.from_pretrained(model_name, backend="pil")
        kind = "features" if model.base_model is model else "logits"
        rows = []
        for photo in photos:
            image = ImageOps.exif_transpose(Image.open(photo)).convert("RGB")
            output = model(**processor(image, return_tensors="pt"))
            rows.append(output.logits if kind == "logits" else output.pooler_output)
        np.savez(cache, **{kind: torch.cat(rows).numpy()})
    return next(iter(np.load(cache).items()))


def llas_outputs(program, model_options, kind, photos, work):
    output = work / "outputs.npy"
    inputs = [f"--inp={photo}" for photo in photos]
    done = subprocess.run([program, *model_options, *inputs, f"--{kind}", output,
                           "--pillow", PIL.__version__.split(".")[0]],
                          capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return np.load(output)


def relative_difference(ours, reference):
    """The largest difference over the largest value, on the worst photo."""
    return (np.abs(ours - reference).max(1) / np.abs(reference).max(1)).max()


def top_1_share(logits, classes):
    hits = int((logits.argmax(1) == classes).sum())
    return f"{hits}/{len(classes)} ({hits / len(classes):.1%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    add_common_options(parser)
    parser.add_argument("--precisions", nargs="*", choices=["bf16", "int8"], default=["bf16", "int8"])
    parser.add_argument("--types", nargs="*", choices=WEIGHT_TYPES, default=WEIGHT_TYPES[1:])
    arguments = parser.parse_args()
    photos = sorted(arguments.photos.glob("*.jpg"))
    if not photos:
        parser.error(f"{arguments.photos} holds no .jpg file")
    work = work_folder(arguments)
    kind, reference = reference_outputs(arguments.model, photos, work)

    runs = {precision: ["-m", arguments.model, "--precision", precision]
            for precision in ["f32", *arguments.precisions]}
    runs |= {f"{name} file": quantised_file(arguments, name) for name in arguments.types}
    outputs = {name: llas_outputs(arguments.program, options, kind, photos, work)
               for name, options in runs.items()}

    header = ["Run", f"Difference from transformers' {kind}"]
    outputs = {"transformers": reference} | outputs
    rows = [[name, f"{relative_difference(values, reference):.1e}"] for name, values in outputs.items()]
    if kind == "logits":
        classes = np.array([int(photo.name.split("_")[0]) for photo in photos])
        header += ["Top-1", "Same top-1 as f32"]
        for row, logits in zip(rows, outputs.values()):
            row += [top_1_share(logits, classes), top_1_share(logits, outputs["f32"].argmax(1))]
    print_table(header, rows)


if __name__ == "__main__":
    main()
