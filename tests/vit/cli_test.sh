#!/usr/bin/env bash
# Usage: cli_test.sh LLAS_VIT
here=$(realpath "$(dirname "$0")")
vit=$1 fixtures=$here/fixtures photo=$here/fixtures/photo.png
source "$here/../support/cli.sh"
small=("$vit" -m "$fixtures/timm_vit")

succeeds '^predict label: [a-z]+, prob: 0\.[0-9]{6}$' "${small[@]}" -i "$photo" -k 2 -t 1 -s -1
holds test "$(grep -c -E '^ > [a-z]+ : 0\.[0-9]{2}$' out)/$(wc -l <out)" = 2/3
mv out usual
succeeds inference "${small[@]}" --inp "$photo" -k 2 -e 1
holds test "$(cat out)" != "$(cat usual)"
succeeds 'median [0-9.]+ ms, spread' "${small[@]}" -i "$photo" --bench 3 --batch 2 --profile
holds grep -q '^attention .* ms' err

mkdir pictures
cp "$photo" pictures/a.png
cp "$photo" $'pictures/c\e[31m"é'
echo text | tee pictures/b.jpg >pictures/notes.txt
"$vit" -m "$fixtures/vit" -i pictures --batch 2 --logits l.npy --pixels p.npy --attention a.png >out 2>err
holds test $? = 1
holds test "$(grep -c '^predict' out)/$(grep -c 'b.jpg' err)/$(grep -c $'\e' out)" = 2/1/0
holds grep -q -a '(2, 5)' l.npy
holds grep -q -a '(2, 3, 16, 16)' p.npy
holds test -s a-0.png -a -s a-1.png
succeeds '"file":"pictures/c\\u001b\[31m\\"\\u00e9".*"chat tigr\\u00e9 \\u732b"' \
  "$vit" -m "$fixtures/vit" -i pictures/c* --json

succeeds 'no classifier head' "$vit" -m "$fixtures/vit_headless" -i "$photo" --features f.npy
holds grep -q -a '(1, 12)' f.npy
succeeds 'stores no preprocessing.*--mean 0.5 --std 0.5 --interpolation bicubic' \
  "$vit" -m "$fixtures/ggml/q5_1.gguf" -i "$photo"

# The flags that quantize prints make its file run as the original does.
succeeds 'run it with' "$vit" quantize "$fixtures/timm_deit3" copy.gguf 0 --format vit.cpp
read -r -a flags < <(sed -n 's/.*run it with //p' err)
succeeds predict "$vit" -m copy.gguf -i "$photo" "${flags[@]}" --pixels copy.npy
succeeds predict "$vit" -m "$fixtures/timm_deit3" -i "$photo" --pixels original.npy
holds cmp copy.npy original.npy

refuses 'absent.gguf.*No such file' "$vit" -m absent.gguf -i "$photo"
refuses 'absent.png.*No such file' "${small[@]}" -i absent.png
refuses 'neither a safetensors file' "$vit" -m "$photo" -i "$photo"
refuses 'pictures/model.safetensors' "$vit" -m pictures -i "$photo"
refuses 'fetch config.json.*into a folder' env HF_HUB_OFFLINE=1 HF_HUB_CACHE=cache "$vit" -i "$photo"
refuses 'no logits' "$vit" -m "$fixtures/vit_headless" -i "$photo" --logits l.npy
refuses 'not one of' "$vit" quantize "$fixtures/vit_f16" x q3_0
refuses '--input is required' "${small[@]}"
for flags in --unknown '-k 0' '-t many' '--precision f8' '--std 0' '--mean 1,2' '-e -1'; do
  # shellcheck disable=SC2086
  refuses 'see --help' "${small[@]}" -i "$photo" $flags
done
refuses 'cannot write' bash -c '"$@" >/dev/full' - "${small[@]}" -i "$photo"
exit $((failures > 0))
