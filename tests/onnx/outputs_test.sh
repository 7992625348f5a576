#!/usr/bin/env bash
# Usage: outputs_test.sh LLAS_ONNX. No command may lose a file, or mix its own with an earlier run's.
here=$(realpath "$(dirname "$0")")
onnx=$1 fixtures=$here/fixtures
# shellcheck source=tests/support/cli.sh
source "$here/../support/cli.sh"
# shellcheck source=tests/support/outputs.sh
source "$here/../support/outputs.sh"

cp "$fixtures"/models/external/{model.onnx,weights.bin} "$fixtures/x.npy" "$here/../vit/fixtures/photo.png" .
printf 'a\nb\nc\nd\n' >labels
run=("$onnx" run model.onnx -i x.npy)

spares "--dump cannot write './x.npy': it is the input 'x.npy'" "${run[@]}" --dump .
spares "it is the input 'x.npy'" "${run[@]}" --dump new/..
mkdir linked
for input in model.onnx weights.bin photo.png labels; do
  for kind in --symbolic --physical; do
    ln --force $kind "$PWD/$input" linked/output_1.npy
    spares "output_1.npy': it is the input '.*$input'" \
      "$onnx" run model.onnx --image photo.png --labels labels -o linked
  done
done
ln --force --symbolic output_0.npy linked/output_1.npy
spares "it is also 'linked/output_0.npy'" "${run[@]}" -o linked
spares "it is also '.*new/output_0.npy'" "${run[@]}" -o new --dump new/output_0.npy
spares "is not a folder" "${run[@]}" --dump x.npy/values

mkdir mine
for name in values.txt stem.npy output_0.npy; do
  echo mine >mine/$name
  spares "'mine/$name': it exists, and is not as an earlier run left it" "${run[@]}" -o mine --dump mine
  rm mine/$name
done
for name in main.cpp model.hpp weights.safetensors; do
  echo mine >mine/$name
  spares "'mine/$name': it exists, and is not as emit-cpp wrote it" "$onnx" emit-cpp model.onnx -o mine
  rm mine/$name
done
cp x.npy mine/output_7.npy
spares "would leave 'mine/output_7.npy'" "${run[@]}" -o mine

# emit-cpp replaces its own files, unless they were edited.
succeeds wrote "$onnx" emit-cpp "$fixtures/paths.onnx" -o made/here
succeeds wrote "$onnx" emit-cpp model.onnx -o made/here
sed -i 's/return 2/return 3/' made/here/main.cpp
spares 'main.cpp.*not as emit-cpp wrote it' "$onnx" emit-cpp model.onnx -o made/here
succeeds wrote "$onnx" emit-cpp model.onnx -o extended
echo '// mine' >>extended/model.hpp
spares 'model.hpp.*not as emit-cpp wrote it' "$onnx" emit-cpp model.onnx -o extended
succeeds wrote "$onnx" emit-cpp model.onnx -o tuned
printf tune | dd of=tuned/weights.safetensors bs=1 conv=notrunc status=none \
  seek=$(($(stat -c %s tuned/weights.safetensors) - 4))
spares 'weights.safetensors.*not as emit-cpp wrote it' "$onnx" emit-cpp model.onnx -o tuned

skip_without_stamps "$failures"
# A run replaces its own files, but no copy of them, and none that was edited.
for name in output_0.npy y.npy values.txt; do
  succeeds '^y: ' "${run[@]}" -o first --dump first
  succeeds '^y: ' "${run[@]}" -o first --dump first
  echo mine >>first/$name
  spares "'first/$name': it exists" "${run[@]}" -o first --dump first
  rm first/$name
done
cp -r first copy
spares 'it exists' "${run[@]}" -o copy --dump copy

succeeds '^stem: ' "${run[@]}" -o results --keep normed stem --dump results
echo mine | tee results/{notes.npy,output_01.npy} >/dev/null
smaller=("$onnx" run "$fixtures/paths.onnx" -o results)
spares "clear away an earlier run's 'results/output_3.npy': it is the input" "${smaller[@]}" -i results/output_3.npy
cp x.npy results/output_2.npy
spares "would leave 'results/output_2.npy'" "${smaller[@]}" -i x.npy
rm results/output_2.npy
succeeds '^y: ' "${smaller[@]}" -i x.npy --dump results
contains results '..%2Foutside.npy notes.npy output_0.npy output_01.npy values.txt x.npy y.npy'

# A save that fails half-way leaves none of the earlier run's files beside its own.
succeeds '^y: ' "${run[@]}" -o cut --keep stem
ln --force --symbolic /dev/full cut/output_1.npy
refuses 'No space left' "${run[@]}" -o cut --keep stem
contains cut 'output_0.npy output_1.npy'
((failures == 0))
