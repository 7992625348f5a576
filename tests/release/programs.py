"""Extracts the programs of 0.1.0's manual, and compares what their two builds print. run.sh calls it."""

import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx

# A block is named by its page and its place there. One that prints nothing is made to print these.
RESULTS = {
    "blas_1": ["llas::from_range(c)"],
    "blas_2": ["llas::num_threads()"],
    "formats_1": ["weight", 'llas::SafetensorsFile("model.safetensors").load<int>("steps")'],
    "layers_1": ["hidden", "x"],
    "layers_2": ["y.shape()", "y"],
    "layers_3": ["layer(llas::ones({2, 768}))"],
}

NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")


def as_program(name: str, block: str) -> str:
    if "int main" in block:
        return block
    include = re.compile(r"^#include .*\n", re.MULTILINE)
    headers = "#include <iostream>\n#include <llas/llas.hpp>\n" + "".join(include.findall(block))
    printing = "".join(f"std::cout << {result} << '\\n';\n" for result in RESULTS.get(name, []))
    return f"{headers}int main() {{\n{include.sub('', block)}{printing}}}\n"


def write_inputs(folder: Path) -> None:
    """Writes the files that the blocks open. A small classifier stands in for ResNet-50."""
    random = np.random.default_rng(1)
    np.save(folder / "x.npy", random.normal(size=(3, 4)))
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17]>
        classifier (float[1, 3, 224, 224] pixels) => (float[1, 100] scores) {
            features = Conv <strides = [32, 32]> (pixels, filters, bias)
            pooled = GlobalAveragePool(features)
            scores = Flatten(pooled)
        }""")
    for name, shape in {"filters": (100, 3, 3, 3), "bias": (100,)}.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(random.random(shape, np.float32), name))
    onnx.save(model, folder / "resnet50.onnx")


def extract(work: Path) -> None:
    source, folder = work / "source", work / "programs"
    programs = {lesson.stem: lesson.read_text() for lesson in source.glob("examples/*.cpp")}
    for page in [source / "README.md", *source.glob("docs/*.md")]:
        blocks = re.findall(r"^```cpp\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
        for place, block in enumerate(blocks, 1):
            name = f"{page.stem}_{place}"
            programs[name] = as_program(name, block)
    folder.mkdir(exist_ok=True)
    for name, text in programs.items():
        (folder / f"{name}.cpp").write_text(text)
    write_inputs(folder)


def agree(old: str, new: str) -> bool:
    """Whether two outputs differ only by rounding, and by the spaces that align their numbers."""
    old_parts, new_parts = NUMBER.split(old), NUMBER.split(new)
    same_words = [text.split() for text in old_parts[::2]] == [text.split() for text in new_parts[::2]]
    return same_words and all(
        math.isclose(float(a), float(b), rel_tol=1e-4, abs_tol=1e-6)
        for a, b in zip(old_parts[1::2], new_parts[1::2], strict=True)
    )


def compare(work: Path) -> None:
    folder = work / "programs"
    names = sorted(program.stem for program in folder.glob("*.cpp"))
    failures = 0
    for name in names:
        old, new = (subprocess.check_output([work / build / name], cwd=folder, text=True) for build in ("old", "new"))
        if not old or not agree(old, new):
            failures += 1
            print(f"{name} printed this with 0.1.0:\n{old}and now prints:\n{new}")
    print(f"{len(names) - failures} of {len(names)} programs agree")
    sys.exit(failures > 0)


if __name__ == "__main__":
    {"extract": extract, "compare": compare}[sys.argv[1]](Path(sys.argv[2]).resolve())
