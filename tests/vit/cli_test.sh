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

# Bytes that are not UTF-8, an encoded surrogate among them, are spelled as Python spells them.
cp "$photo" $'caf\xe9 au lait \xed\xa0\x80\xc0\xaf\xf0\x9f\x90\x88\x7f\xe2\x82'
succeeds '"caf\\udce9 au lait \\udced\\udca0\\udc80\\udcc0\\udcaf\\ud83d\\udc08\\u007f\\udce2\\udc82"' \
  "${small[@]}" -i caf* --json

mkdir 2024 '[2024]' quantize
cp "$photo" 2024/other.png
cp "$photo" '[2024]/typed.png'
cp "$photo" quantize/last.png
succeeds '"\[2024\]/typed.png"' "${small[@]}" --json -i '[2024]'
succeeds '"quantize/last.png"' "${small[@]}" --json -i 2024 '[2024]' quantize
ln -s absent 2024/b.jpg
ln -s absent 2024/.#lock
"${small[@]}" -i 2024 >out 2>err
holds test "$?/$(grep -c '2024/b.jpg.*No such file' err)/$(grep -c lock err)/$(grep -c ^predict out)" = 1/1/0/1
for kind in jp2 TGA qoi ico; do echo picture >quantize/other.$kind; done
"${small[@]}" -i ./quantize >out 2>err
holds test "$?/$(grep -c 'other.*not a JPEG' err)/$(grep -c ^predict out)" = 1/4/1

# With so small a deviation a white picture overflows, and a black one does not.
printf 'P3 1 1 255 0 0 0\n' >black.ppm
printf 'P3 1 1 255 255 255 255\n' >white.ppm
for precision in f32 bf16 int8; do
  for model in vit vit_headless; do
    "$vit" -m "$fixtures/$model" -i white.ppm black.ppm --mean 0 --std 3e-39 --precision $precision \
      --batch 2 --json --features f.npy >out 2>err
    holds test "$?/$(grep -c black out)/$(grep -c white out)/$(grep -c "NaN.*'white.ppm'" err)" = 1/1/0/1
    holds grep -q -a "'shape': (1, " f.npy
  done
done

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
succeeds wrote "$vit" quantize --mean 0.4 0.5 0.6 "$fixtures/vit_f16" early.gguf f32 -e 1
refuses '--mean: has no effect before quantize' "$vit" --mean 0.4 quantize "$fixtures/vit_f16" x f32
refuses 'not expected: .*--unknown.*\(see' "${small[@]}" --unknown a b
refuses '--input is required' "${small[@]}"
for flags in --unknown '-k 0' '-t many' '--precision f8' '--std 0' '--mean 1,2' '-e -1' '-e nan' '--crop nan' \
  '--logits= --json' '-k 0x2'; do
  # shellcheck disable=SC2086
  refuses 'see --help' "${small[@]}" -i "$photo" $flags
done
refuses 'cannot write' bash -c '"$@" >/dev/full' - "${small[@]}" -i "$photo"
exit $((failures > 0))
