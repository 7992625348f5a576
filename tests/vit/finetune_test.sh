#!/usr/bin/env bash
# Usage: finetune_test.sh LLAS_VIT
here=$(realpath "$(dirname "$0")")
vit=$1 fixtures=$here/fixtures
# shellcheck source=tests/support/cli.sh
source "$here/../support/cli.sh"
# shellcheck source=tests/support/outputs.sh
source "$here/../support/outputs.sh"
# shellcheck source=tests/vit/finetune_support.sh
source "$here/finetune_support.sh"

cp -r "$fixtures/vit" source
draw_colours colours
finetune=("$vit" finetune -m source --data colours)
usual=("${finetune[@]}" --epochs 3 --batch 5 --lr 0.003)
results='config.json loss.svg model.safetensors preprocessor_config.json'

# It learns, and its model tells new pictures apart.
succeeds '^held-out accuracy 100.0% \(3 of 3\)$' "${usual[@]}" -o whole -t 1
holds grep -q '^3 classes, 12 pictures to train on and 3 held out; 1 of 2 blocks' err
holds grep -q -x -F 'classes: blue (5), green (5), red (5)' err
# shellcheck disable=SC2016
holds awk '/^epoch 1/ { first = $4 + 0 } /^epoch 3/ { last = $4 + 0 } END { exit !(0 < last && last < first) }' out
contains whole "$results"
holds test "$(grep -c '<circle' whole/loss.svg)" = 12 # nine steps and three epochs
draw_class new 30 190 30 1
succeeds '^predict label: green' "$vit" -m whole -i new
succeeds wrote "${usual[@]}" -o threads -t 3
holds diff -r whole threads
succeeds '15 pictures to train on and 0 held out; 0 of 2' \
  "${finetune[@]}" -o all/of/it --validation 0 --freeze 0 --epochs 1 --batch 1000000 --precision bf16
holds test "$(grep -c held out)" = 0
succeeds '3 pictures to train on and 12 held out' "${finetune[@]}" -o few --validation 0.99 --epochs 1

# It resumes with the same bits, and only the same run.
start_held killed "${usual[@]}"
refuses 'another run is writing' "${usual[@]}" -o killed
{ kill -KILL $run && release; } 2>/dev/null
cp -r killed/unfinished after_one_epoch
spares 'holds an unfinished run.*repeat.*finetune command' "$vit" -m killed -i new
spares 'differs in --epochs \(it was 3\), --lr \(it was 0.003\);' "${finetune[@]}" --batch 5 -o killed
spares "differs in the model's settings" "${usual[@]}" --mean 0.4 -o killed
cp -r source edited
printf x | dd of=edited/model.safetensors bs=1 seek=8000 conv=notrunc status=none
spares "differs in the model's weights;" "${usual[@]/#source/edited}" -o killed
cp -r colours changed
cp new/0.ppm changed/green/1.ppm
spares 'differs in the pictures;' "${usual[@]/#colours/changed}" -o killed
succeeds '^resuming after step 3 of 9' "${usual[@]}" -o killed -t 2
holds diff -r whole killed

start_held colours/inside "${usual[@]}"
kill -INT $run
release
holds test "$?/$(grep -c '^stopped after step 4 of 9' held_err)" = 130/1
succeeds '^resuming after step 4 of 9' "${usual[@]}" -o colours/inside
holds test "$(grep -c 'not a class' err)" = 0
holds diff -r whole colours/inside
rm -r colours/inside

mkdir half_written damaged replaced released
for folder in half_written damaged replaced; do cp -r after_one_epoch $folder/unfinished; done
cp whole/model.safetensors half_written
spares 'holds an unfinished run' "$vit" -m half_written -i new
succeeds resuming "${usual[@]}" -o half_written
holds diff -r whole half_written
cp few/model.safetensors replaced
spares "already holds a model's model.safetensors" "${usual[@]}" -o replaced
truncate -s 5000 damaged/unfinished/state.safetensors
"${usual[@]}" -o damaged >out 2>err
holds test "$?/$(grep -c "cannot resume.*delete 'damaged/unfinished'" err)" = 1/1
cp -r "$fixtures/unfinished" released
succeeds '^resuming after step 4 of 9' "${usual[@]}" --freeze 2 -o released
holds grep -q '^held-out accuracy 100.0%' out

# Whatever is no readable picture of a class changes nothing.
cp -r colours untidy
mkdir -p untidy/{empty,.cache,red/.thumbnails,red/2024/june}
mv untidy/red/1.ppm untidy/red/2024/june/renamed
ln -s .. untidy/red/2024/loop
ln -s absent untidy/blue/gone.jpg
for file in loose.ppm .cache/a.ppm red/.thumbnails/a.ppm red/.trashed.ppm; do cp new/0.ppm untidy/$file; done
echo text | tee untidy/{.DS_Store,red/{._0.ppm,notes.txt,broken.jpg}} >/dev/null
succeeds wrote "${usual[@]/#colours/untidy}" -o tidied
holds diff -r whole tidied
holds test "$(grep -c ^llas-vit: err)" = 4
for name in broken.jpg gone.jpg loose.ppm untidy/empty; do holds test "$(grep -c $name err)" = 1; done

# Copies stay together: two of each class's five pictures are held out, where three of ten would part a pair.
cp -r colours doubled
for file in doubled/*/*; do cp "$file" "${file%.ppm} copy.ppm"; done
succeeds '18 pictures to train on and 12 held out' "${usual[@]/#colours/doubled}" --validation 0.3 -o paired
holds test "$(grep -c ^llas-vit: err)" = 0
# Red has nothing of its own to hold out, and blue only its own five.
cp -r colours mixed
for i in 0 1 2 3 4; do cp mixed/red/$i.ppm mixed/blue/red$i.ppm; done
succeeds '11 pictures to train on and 9 held out' "${usual[@]/#colours/mixed}" --validation 0.99 -o confused
holds test "$(grep -c "'mixed/blue/red\(.\).ppm' and 'mixed/red/\1.ppm' are the same picture" err)" = 5

# The parts of a dataset are not classes, but a train may be one.
for part in parts/{test,Train,val}; do draw_colours "$part"; done
spares "not classes; pass 'parts/Train' to --data" "${usual[@]/#colours/parts/}" -o refused
draw_class parts/unlabelled 90 90 90 1
spares "pass 'parts/Train'" "${usual[@]/#colours/parts}" -o refused
for time in day night; do
  draw_class vehicles/bus/$time 200 20 ${#time} 2
  draw_class vehicles/train/$time 20 200 ${#time} 2
done
succeeds "same subfolders, such as 'day'.*'vehicles/bus'" "${usual[@]/#colours/vehicles}" -o noted
holds grep -q -x -F 'classes: bus (4), train (4)' err
for i in {10..31}; do draw_class "many/$i" "$i" 0 0 1; done
succeeds '^classes: 10 \(1\), .* 29 \(1\) and 2 more$' "${finetune[@]/#colours/many}" --epochs 1 -o listed

# A picture that goes during the run is reported once.
cp -r colours shrinking
start_held shrunk "${usual[@]/#colours/shrinking}"
rm shrinking/red/{0,1}.ppm
holds release
holds test "$(grep -c 'red/[01].ppm' held_err)" = 2

draw_class 'odd/"a" <&> \ 猫🐈' 200 20 20 2
draw_class $'odd/caf\xe9' 20 200 20 1
draw_class $'odd/two\nlines' 20 20 200 2
succeeds '3 pictures to train on and 2 held out' "${finetune[@]/#colours/odd}" -o named --epochs 1
succeeds label "$vit" -m named -i new --json
for label in '"\"a\" <&> \\ \u732b\ud83d\udc08"' '"caf\\xe9"' '"two\nlines"'; do holds grep -q -F "$label" out; done

# Refusals come before any work.
for folder in source whole source/../source/.; do
  spares "already holds a model's" "${usual[@]}" -o $folder
done
spares 'is not a folder' "${usual[@]}" -o source/config.json
for file in new.gguf new.safetensors source/model.safetensors; do
  spares 'the output is a folder.*quantize.*GGUF' "${usual[@]}" -o $file
done
spares 'at least two classes, but has none' "${usual[@]/#colours/new}" -o refused
draw_class one/red 200 20 20 2
spares "at least two classes, but has only 'red'" "${usual[@]/#colours/one}" -o refused
spares 'it has register tokens' "${usual[@]/#source/$fixtures/timm_registers}" -o refused
spares '--freeze: the model has 2 blocks' "${usual[@]}" --freeze 3 -o refused
spares 'has no effect before finetune' "$vit" -m source finetune --data colours -o refused
spares '--data.*absent' "${usual[@]/#colours/absent}" -o refused
for flag in --epochs=0 --batch=0 --lr=0 --lr=nan --freeze=-1 --validation=1 --validation=-0.1 --precision=int8; do
  spares "${flag%=*}.*see --help" "${finetune[@]}" $flag -o refused
done
"${finetune[@]}" --lr 1e37 --epochs 1 --batch 15 --validation 0 -o diverged >out 2>err
holds test "$?/$(grep -c 'lower' err)" = 1/1
holds test ! -e diverged/model.safetensors
# At this rate the gradient overflows before the loss does, and after an epoch has been saved.
"${usual[@]/#0.003/1e5}" -o diverged >out 2>err
holds test "$?/$(grep -c '^epoch 1' out)/$(grep -c 'train at a lower rate' err)" = 1/1/1
succeeds wrote "${usual[@]}" -o diverged
holds diff -r whole diverged
holds diff -r source "$fixtures/vit"
((failures == 0))
