#!/usr/bin/env bash
# Usage: loading_test.sh LLAS_ONNX. Odd graphs, and the places where external data may lie.
here=$(realpath "$(dirname "$0")")
onnx=$(realpath "$1") fixtures=$here/fixtures
external=$fixtures/models/external x=$fixtures/x.npy
# shellcheck source=tests/support/cli.sh
source "$here/../support/cli.sh"

refuses "GridSample 'y': float64.*Resize 'z': interpolating integers" "$onnx" run "$fixtures/mistyped.onnx"
refuses 'depends on its own result' "$onnx" run "$fixtures/cycle.onnx"
refuses 'nested more than 32 deep' "$onnx" run "$fixtures/recursive.onnx"
refuses 'nested more than 32 deep' "$onnx" run "$fixtures/nested33.onnx" -i "$x"
succeeds '^y0: ' "$onnx" run "$fixtures/nested32.onnx" -i "$x" -o nested
succeeds '^y: ' "$onnx" run "$fixtures/paths.onnx" -i "$x" --keep ../outside -o negated
holds cmp nested/output_0.npy negated/output_1.npy

# More files than may be open at once. None has a stated length, and each holds a 1 and then a rest.
mkdir scattered
cp "$fixtures/scattered.onnx" scattered
for ((i = 0; i < 1100; ++i)); do printf '\1\0\0\0rest' >"scattered/$i"; done
ulimit -n 1024
succeeds '^y: int32' "$onnx" run scattered/scattered.onnx -o sum
holds test "$(tail -c 4 sum/output_0.npy | od -A n -t d4)" -eq 1100
printf '\1\0' >scattered/7
refuses "external data '7' is cut short" "$onnx" run scattered/scattered.onnx -o sum

# A Hugging Face cache has links into a blobs folder, which is flat or has a folder for each prefix.
# cache NAME MODEL_BLOB DATA_BLOB
cache() {
  mkdir -p "$1/snapshots/main" "$(dirname "$1/$2")" "$(dirname "$1/$3")"
  cp "$external/model.onnx" "$1/$2"
  cp "$external/weights.bin" "$1/$3"
  cp -r "$external/test_data_set_0" "$1/snapshots/main"
  ln -s "../../$2" "$1/snapshots/main/model.onnx"
  ln -s "../../$3" "$1/snapshots/main/weights.bin"
}
cache flat blobs/1111 blobs/2222
cache shared blobs/11/1111 blobs/22/2222
cache leaving blobs/11/1111 private/2222
cache other store/11/1111 store/22/2222
succeeds '^2 passed' "$onnx" check {flat,shared}/snapshots/main --absolute 1e-5
for name in leaving other; do
  refuses "outside the model's folder" "$onnx" run "$name/snapshots/main/model.onnx" -i "$x"
done

mkdir linked
cp "$external/model.onnx" linked
ln -s "$external/weights.bin" linked
refuses "outside the model's folder" "$onnx" run linked/model.onnx -i "$x"
exit $((failures > 0))
