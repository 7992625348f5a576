#!/usr/bin/env bash
# Usage: outputs_test.sh LLAS_VIT. No command may lose a file, or mix its own with an earlier run's.
here=$(realpath "$(dirname "$0")")
vit=$1 fixtures=$here/fixtures
# shellcheck source=tests/support/cli.sh
source "$here/../support/cli.sh"
# shellcheck source=tests/support/outputs.sh
source "$here/../support/outputs.sh"

cp -r "$fixtures/vit" model
cp "$fixtures/release1.gguf" m.gguf
mkdir pictures maps
for name in a a-1 b; do cp "$fixtures/photo.png" pictures/$name.png; done
ln pictures/a.png hard
ln -s pictures/a.png soft
ln -s l.npy ahead
one=("$vit" -m model -i pictures/a.png)
all=("$vit" -m model -i pictures)

for flag in --logits --features --pixels --attention; do
  for input in pictures/a.png maps/../pictures/./a.png hard soft model/{*config.json,*.safetensors}; do
    spares "$flag cannot write '$input': it is the input" "${one[@]}" $flag "$input"
  done
  spares 'its folder does not exist' "${one[@]}" $flag absent/file
  spares 'its folder does not exist' "${all[@]}" $flag absent/file
  spares 'it is a folder' "${one[@]}" $flag maps
  spares 'it is a folder' "${all[@]}" $flag maps/
done
spares "it is the input 'pictures/a-1.png'" "${all[@]}" --attention pictures/a.png
spares "it is also 'l.npy' of --logits" "${one[@]}" --logits l.npy --features ./l.npy
spares "it is also 'l.npy' of --logits" "${one[@]}" --logits l.npy --pixels ahead
spares "it is also 'l-2.npy' of --logits" "${all[@]}" --logits l-2.npy --attention l.npy
spares 'it is also standard output' "${one[@]}" --json --logits out
spares "it is the input 'm.gguf'" "$vit" quantize m.gguf m.gguf f16
spares "it is the input 'model/config.json'" "$vit" quantize model model/config.json f16
spares 'its folder does not exist' "$vit" quantize model absent/m.gguf f16

succeeds predict "${one[@]}" --logits /dev/null --features /dev/null --pixels /dev/fd/3 3>pixels.npy
succeeds predict "${one[@]}" --pixels ahead
holds cmp pixels.npy l.npy
"${one[@]}" --pixels /dev/stdout 2>err | cat >piped.npy
holds cmp pixels.npy piped.npy
holds grep -q predict err
"${one[@]}" --json --pixels /dev/fd/1 2>err >redirected.npy
holds cmp pixels.npy redirected.npy
spares 'it is also standard error' "${one[@]}" --logits /dev/stderr

echo mine >maps/look-0.png
spares "'maps/look-0.png': it exists" "${all[@]}" --attention maps/look.png
mv maps/look-0.png maps/look-7.png
spares "would leave 'maps/look-7.png'" "${all[@]}" --attention maps/look.png
mv maps/look-7.png maps/look-best.png

skip_without_stamps "$failures"
succeeds predict "${all[@]}" --attention maps/look.png
echo edited >>maps/look-1.png
spares "'maps/look-1.png': it exists" "${all[@]}" --attention maps/look.png
rm maps/look-1.png
echo damaged >pictures/b.png
"${all[@]}" --attention maps/look.png >out 2>err
contains maps 'look-0.png look-1.png look-best.png'
succeeds predict "${one[@]}" --attention maps/look-9.png
succeeds predict "${one[@]}" --attention maps/look.png
contains maps 'look-9.png look-best.png look.png'
((failures == 0))
