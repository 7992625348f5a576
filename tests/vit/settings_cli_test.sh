#!/usr/bin/env bash
# Usage: settings_cli_test.sh LLAS_VIT. A model's settings reach the answer, and its copies.
here=$(realpath "$(dirname "$0")")
vit=$1 fixtures=$here/fixtures photo=$here/fixtures/photo.png
# shellcheck source=tests/support/cli.sh
source "$here/../support/cli.sh"

# save KIND FILE MODEL FLAG...
save() { succeeds predict "$vit" -i "$photo" "--$1" "$2" -m "${@:3}"; }

# A copy needs no flags, and nothing is guessed for it.
succeeds wrote "$vit" quantize "$fixtures/timm_deit3" q8_0.gguf q8_0
holds test "$(head -c 4 q8_0.gguf)" = GGUF
save pixels source.npy "$fixtures/timm_deit3"
save pixels copy.npy q8_0.gguf
holds test "$(grep -c 'stores no preprocessing' err)" = 0
holds cmp source.npy copy.npy

# A copy of a vit.cpp file keeps the flags that it was made with, or else says what it guesses.
flags=(--mean '0.1,0.2,0.3' --std 0.4 --resize stretch --interpolation bilinear --pillow 12 -e 0.5)
succeeds wrote "$vit" quantize "$fixtures/ggml/f32.gguf" flagged.gguf f32 "${flags[@]}"
save logits flags.npy "$fixtures/ggml/f32.gguf" "${flags[@]}"
save logits stored.npy flagged.gguf
holds test "$(grep -c 'stores no preprocessing' err)" = 0
holds cmp flags.npy stored.npy
succeeds wrote "$vit" quantize "$fixtures/ggml/f32.gguf" guessed.gguf q4_0
succeeds 'stores no preprocessing' "$vit" -m guessed.gguf -i "$photo"

succeeds wrote "$vit" quantize q8_0.gguf old.gguf f16 --format vit.cpp
holds test "$(head -c 4 old.gguf)" = lmgg

# With these logits, two sigmoids are above a half, which no softmax allows.
cp -r "$fixtures/vit" multi_label
sed -i 's/"model_type"/"problem_type": "multi_label_classification", &/' multi_label/config.json
succeeds predict "$vit" -m multi_label -i "$photo"
holds test "$(grep -c -E ' : 0\.(5[1-9]|[6-9].)$' out)" -ge 2

# A folder without a processor's file gets the usual preprocessing. A hub name does not.
commit=$(printf '%040d' 0)
cached=cache/models--owner--model
mkdir -p "$cached/refs" "$cached/snapshots/$commit" "$cached/.no_exist/$commit"
printf %s "$commit" >"$cached/refs/main"
cp "$fixtures"/vit/{config.json,model.safetensors} "$cached/snapshots/$commit"
touch "$cached/.no_exist/$commit"/{pre,}processor_config.json
succeeds 'stores no preprocessing' "$vit" -m "$cached/snapshots/$commit" -i "$photo"
refuses 'published without a preprocessor_config.json' \
  env HF_HUB_OFFLINE=1 HF_HUB_CACHE=cache "$vit" -m owner/model -i "$photo"
exit $((failures > 0))
