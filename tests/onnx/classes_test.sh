#!/usr/bin/env bash
# Usage: classes_test.sh LLAS_ONNX. Tests run --image and --labels.
here=$(realpath "$(dirname "$0")")
onnx=$1 heads=$here/fixtures/heads photo=$here/../vit/fixtures/photo.png
# shellcheck source=tests/support/cli.sh
source "$here/../support/cli.sh"

classify() { "$onnx" run "$heads/$1.onnx" --image "$photo" "${@:2}"; }

# scores MODEL SCORES: the printed scores, best first.
scores() {
  succeeds '^predict label' classify "$1"
  holds test "$(sed -n 's/^ > .* : //p' out | xargs)" = "$2"
}
scores logits '0.46 0.28 0.25'
scores softmax '0.67 0.24 0.09'
scores spelled_out '0.67 0.24 0.09'
scores log_softmax '0.67 0.24 0.09'
scores grouped '1.00 0.00'
scores hidden '0.73 0.27'
scores hidden_quantized '0.73 0.27'
scores sigmoid '0.98 0.98 0.02'
scores binary '0.12'
scores masked '0.50 0.50 0.00'
for model in nan infinite; do
  refuses "NaN or an infinity for '.*photo.png'" classify $model
  holds test "$(grep -c '>' out)" = 0
done
succeeds 'no classes are printed.*\(1, 3, 2, 2\), not a row' classify map
holds test "$(grep -c '>' out)" = 0
succeeds '^ > class 0' "$onnx" run --mean 0.5 0.4 0.3 "$heads/logits.onnx" --image "$photo"

for labels in \
  '[ant]\nabeille é\ncat' \
  '\xef\xbb\xbf[ant]\r\nabeille é\r\ncat\r\n\r\n' \
  '[ant]\rabeille é\rcat\r' \
  '["[ant]", "abeille \\u00e9", "cat"]' \
  '\xef\xbb\xbf[\r\n  "[ant]",\r\n  "abeille é",\r\n  "cat"\r\n]' \
  '{"2": "cat", "0": "[ant]", "1": "abeille é"}' \
  '{"0": ["n1", "[ant]"], "1": ["n2", "abeille é"], "2": ["n3", "cat"]}' \
  '{"model_type": "vit", "id2label": {"0": "[ant]", "1": "abeille é", "2": "cat"}}' \
  '{"cat": 2, "abeille é": 1, "[ant]": 0}'; do
  printf '%b' "$labels" >labels
  succeeds '^predict label' classify logits --labels labels
  holds test "$(sed -n 's/^ > \(.*\) : .*/\1/p' out | paste -s -d /)" = '[ant]/abeille é/cat'
done

# bad_labels PATTERN TEXT
bad_labels() {
  printf '%b' "$2" >labels
  refuses "$1" classify logits --labels labels
}
bad_labels 'has 2 labels for 3 classes' 'a\nb'
bad_labels 'not UTF-8' '\xff\xfea\0\n\0b\0\n\0c\0'
bad_labels 'not UTF-8' 'a\ncaf\xe9\nc'
bad_labels 'Git LFS pointer' 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1'
bad_labels 'invalid JSON' '["a",\n"b",\n"c"'
bad_labels '1 is where 0 should be' '{"1": "a", "2": "b", "3": "c"}'
bad_labels 'class 1 has two names' '{"0": "a", "1": "b", "01": "c"}'
bad_labels "the key 'first' is not the index" '{"first": "a"}'
bad_labels "the entry '1' is not a name" '["a", null, "c"]'
refuses 'not a row of class scores' classify map --labels <(echo a)
((failures == 0))
