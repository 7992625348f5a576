#!/usr/bin/env bash
# Usage: emit_test.sh LLAS_ONNX. Emits a model as C++, which must give the interpreter's own bits.
here=$(realpath "$(dirname "$0")")
onnx=$(realpath "$1") network=$here/fixtures/models/network/model.onnx x=$here/fixtures/x.npy
source "$here/../support/cli.sh"

succeeds wrote "$onnx" emit-cpp "$network" --output-dir emitted
succeeds '^y: ' "$onnx" run "$network" --input "$x"
holds g++ -std=c++20 -O2 -Wall -Wextra -Werror -I"$here/../../include" emitted/main.cpp -ljsoncpp -o program
holds ./program emitted/weights.safetensors "$x" y.npy inner.npy
holds cmp y.npy output_0.npy
holds cmp inner.npy output_1.npy
refuses 'must have shape \(1, 3, 5, 6\)' ./program emitted/weights.safetensors y.npy a.npy b.npy
refuses 'would overwrite y.npy' ./program emitted/weights.safetensors y.npy ./y.npy b.npy

# Spelled-out patterns are fused. emit_many.py checks the numbers of this model and of many more.
transformer=$here/fixtures/models/transformer/model.onnx
succeeds wrote "$onnx" emit-cpp "$transformer" --output-dir transformer
holds grep -q 'llas::nn::LayerNorm<float> layer' transformer/model.hpp
holds grep -q 'activation = llas::Activation::gelu' transformer/model.hpp
exit $((failures > 0))
