#!/usr/bin/env python3
"""Downloads models, or exports them to ONNX with a symbolic batch size, into a folder."""

import argparse
import shutil
from importlib.metadata import distribution
from pathlib import Path

import exporters
import torch

PUBLISHED = {
    "minilm": ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    "minilm_int8": ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"),
    "piper": ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
    "kokoro": ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"),
}
TRAINED = [*PUBLISHED, "silero", "resnet50", "resnet50_qdq", "vit", *exporters.BY_NAME]


class Logits(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, pixels):
        return self.model(pixels).logits


def with_random_weights(name):
    """A torchvision model, with batch statistics under which its activations neither die nor explode."""
    import torchvision

    torch.manual_seed(1)
    model = torchvision.models.get_model(name)
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1
    model(torch.randn(4, 3, 224, 224))
    return model


def export(name, path):
    if name in PUBLISHED:
        from huggingface_hub import hf_hub_download

        shutil.copy(hf_hub_download(*PUBLISHED[name]), path)
        return
    if name == "silero":
        shutil.copy(distribution("silero-vad").locate_file("silero_vad/data/silero_vad.onnx"), path)
        return
    if name in exporters.BY_NAME:
        exporters.BY_NAME[name](path)
        return
    if name.endswith("_qdq"):
        export(name.removesuffix("_qdq"), path)
        exporters.quantize_classifier(path)
        return
    if name == "resnet50":
        import timm

        model = timm.create_model("resnet50.a1_in1k", pretrained=True)
    elif name == "vit":
        import transformers

        model = Logits(transformers.AutoModelForImageClassification.from_pretrained("google/vit-base-patch16-224"))
    else:
        model = with_random_weights(name)
    torch.onnx.export(model.eval(), (torch.randn(2, 3, 224, 224),), path, input_names=["pixels"], opset_version=18,
                      dynamic_shapes=[{0: "batch"}], external_data=False, verbose=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=[*TRAINED, "mobilenet_v2", "swin_t"],
                        help=f"{', '.join(TRAINED)} have real weights; any other is torchvision's, with random ones, "
                             "and is quantised if _qdq follows its name")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    torch.set_grad_enabled(False)
    for model_name in arguments.names:
        export(model_name, arguments.folder / f"{model_name}.onnx")
