#!/usr/bin/env python3
"""Usage: gguf_package_test.py LLAS_VIT. Python's gguf package reads the files that llas-vit writes,
and finds in them what its own quantisers make. llas-vit reads what the package writes."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import gguf
import numpy as np
from safetensors.numpy import load_file

FIXTURES = Path(__file__).parent / "fixtures"
LONGEST_TENSOR_NAME = 63  # ggml's limit
Type = gguf.GGMLQuantizationType


def llas_vit(*arguments):
    return subprocess.run([sys.argv[1], *arguments], capture_output=True, text=True)


def quantize(source, path, type_name):
    done = llas_vit("quantize", source, path, type_name)
    assert done.returncode == 0, done.stderr
    reader = gguf.GGUFReader(path)
    assert reader.fields["GGUF.version"].contents() == 3
    assert all(len(tensor.name) <= LONGEST_TENSOR_NAME for tensor in reader.tensors)
    return reader


def output(model, kind, work):
    done = llas_vit("-m", model, "-i", FIXTURES / "photo.png", f"--{kind}", work / "output.npy")
    assert done.returncode == 0, done.stderr
    return np.load(work / "output.npy")


def check_every_checkpoint(work):
    sources = sorted(config.parent for config in FIXTURES.glob("*/config.json"))
    assert sources
    for source in sources:
        for tensor in quantize(source, work / "copy.gguf", "q8_0").tensors:
            assert gguf.dequantize(tensor.data, tensor.tensor_type).shape == tuple(tensor.shape[::-1])
        assert np.array_equal(output(work / "copy.gguf", "pixels", work), output(source, "pixels", work)), source


def check_every_type(work):
    source = FIXTURES / "timm_deit3"
    weights = load_file(source / "model.safetensors")
    expected = {"head.weight": weights["head.weight"],
                "blocks.0.attn.k.weight": np.split(weights["blocks.0.attn.qkv.weight"], 3)[1],
                "blocks.0.mlp.fc2.weight": weights["blocks.0.mlp.fc2.weight"] * weights["blocks.0.ls2.gamma"][:, None]}
    for kind in [Type.F32, Type.F16, Type.Q8_0, Type.Q5_1, Type.Q5_0, Type.Q4_1, Type.Q4_0]:
        reader = quantize(source, work / "copy.gguf", kind.name.lower())
        assert gguf.LlamaFileType(reader.fields["general.file_type"].contents()).name.endswith(kind.name)
        tensors = {tensor.name: tensor for tensor in reader.tensors}
        assert np.array_equal(tensors["pos_embed"].data, weights["pos_embed"])
        for name, values in expected.items():
            assert tensors[name].tensor_type == kind
            assert np.array_equal(tensors[name].data, gguf.quantize(values, kind)), (name, kind)


def check_settings(work):
    fields = quantize(FIXTURES / "vit_headless", work / "copy.gguf", "q8_0").fields
    assert fields["llasvit.attention.layer_norm_epsilon"].contents() == 0.01
    assert fields["llasvit.activation"].contents() == "gelu_tanh"
    assert fields["llasvit.preprocessing.output_size"].contents() == [12, 20]
    assert np.allclose(fields["llasvit.preprocessing.mean"].contents(), [0.485, 0.456, 0.406])
    labels = json.loads((FIXTURES / "vit/config.json").read_text())["id2label"]
    fields = quantize(FIXTURES / "vit", work / "copy.gguf", "f16").fields
    assert fields["llasvit.labels"].contents() == list(labels.values())


def save(writer):
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def check_edited_file(work):
    reader = gguf.GGUFReader(FIXTURES / "release2.gguf")
    writer = gguf.GGUFWriter(work / "edited.gguf", "llasvit")
    writer.add_name("an edited copy")
    writer.add_custom_alignment(256)
    for name, field in reader.fields.items():
        if name.startswith("llasvit."):
            writer.add_key_value(name, field.contents(), field.types[0], field.types[-1])
    for tensor in reversed(reader.tensors):
        writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
    save(writer)
    assert np.array_equal(output(work / "edited.gguf", "logits", work),
                          output(FIXTURES / "release2.gguf", "logits", work))


def check_foreign_file(work):
    writer = gguf.GGUFWriter(work / "foreign.gguf", "clip")
    writer.add_tensor("v.class_embd", np.zeros(32, np.float32))
    save(writer)
    done = llas_vit("-m", work / "foreign.gguf", "-i", FIXTURES / "photo.png")
    assert done.returncode == 1 and 'architecture "clip"' in done.stderr, done.stderr


for check in [check_every_checkpoint, check_every_type, check_settings, check_edited_file, check_foreign_file]:
    with TemporaryDirectory() as folder:
        check(Path(folder))
    print(f"{check.__name__} passed")
