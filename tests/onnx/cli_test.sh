#!/usr/bin/env bash
# Usage: cli_test.sh LLAS_ONNX
here=$(realpath "$(dirname "$0")")
onnx=$1 fixtures=$here/fixtures
network=$fixtures/models/network/model.onnx x=x=$fixtures/x.npy
source "$here/../support/cli.sh"

succeeds '^20 passed, 0 refused, 0 wrong$' "$onnx" check "$fixtures/models" --tolerance 1e-5 --absolute 1e-5
cp -r "$fixtures/models/network" spoiled
cp "$fixtures/changed.onnx" spoiled/model.onnx
"$onnx" check spoiled >out 2>err
holds test $? = 1
holds grep -q "^wrong spoiled: 'y' is off by" out

# Only what is unsupported counts as refused.
mkdir -p kinds/{cut,unsupported}
head -c 900 "$network" >kinds/cut/model.onnx
cp "$fixtures/unsupported.onnx" kinds/unsupported/model.onnx
cp -r "$fixtures/models/gemm" kinds/mismatched
cp "$network" kinds/mismatched
ln -s absent kinds/dangling
"$onnx" check kinds >out 2>err
holds test $? = 1
holds grep -q '^0 passed, 1 refused, 0 wrong, 3 failed$' out

succeeds '^normed: float32 \(1, 4, 5, 6\)$' "$onnx" run "$network" --input "$x" --output-dir results \
  --keep normed --dump values --bench 2 --profile
holds test -s results/output_0.npy -a -s results/output_2.npy
holds grep -q -E '[0-9] +Conv$' err
holds grep -q $'^stem\tstem.npy\tfloat32\t(1, 4, 5, 6)\t0\t6$' values/values.txt
succeeds 'all 16 saved values agree' "$onnx" diff "$network" --input "$x" --reference values
"$onnx" diff "$fixtures/changed.onnx" --input "$x" --reference values >out 2>err
holds test $? = 1
holds grep -q "first difference at Conv 'third'" out
succeeds '^y: ' "$onnx" run "$fixtures/paths.onnx" --input "$x" --dump values
holds test -s values/..%2Foutside.npy -a ! -e outside.npy

# A float16 input is converted as it is read, and a float16 output is saved as one.
succeeds '^y: float16 \(1, 3, 5, 6\)$' "$onnx" run "$fixtures/half_negation.onnx" -i "$x" -o halves
holds grep -q -a "'<f2'" halves/output_0.npy

# The listing keeps names as text.
succeeds '^y: ' "$onnx" run "$fixtures/names.onnx" --input "$x" --dump names
holds test "$(cut -f 1,2 names/values.txt | sed -n 3,6p | tr '\t\n' '  ')" = \
  "\"\"\"a\" %22a.npy '=1+1 %3D1%2B1.npy '-b ./-b.npy ''c\\x09d %27c%09d.npy "

# Arguments are taken as typed.
for name in '[2024]' '[a,b]' lr=0.1.npy x=1.npy ++ info; do
  cp "$fixtures/x.npy" "$name"
  succeeds '^y: ' "$onnx" run "$network" -i "$name"
  succeeds '^y: ' "$onnx" run "$network" --input="$name"
  succeeds '^y: ' "$onnx" run -i "x=$name" "$network" -o "out$name"
done
cp "$fixtures/x.npy" 1.npy
refuses "'x=1.npy' and '1.npy' both exist" "$onnx" run "$network" -i x=1.npy
refuses "'z=2.npy' does not start with one of the inputs" "$onnx" run "$network" -i z=2.npy
refuses "the input 'x' is given twice" "$onnx" run "$network" -i "$x" -i 1.npy
succeeds '^stem: ' "$onnx" run -i 1.npy "$network" --keep normed stem -t 1 -o order
succeeds '^stem: ' "$onnx" run --keep normed stem "$network" -i 1.npy -o order
refuses "cannot open 'absent.onnx'" "$onnx" run -i 1.npy absent.onnx -t 1
succeeds 'x being \(2, 3, 5, 6\)' "$onnx" info --shape 2x3x5x6 "$network" -t 1
succeeds '10 passes' "$onnx" run "$network" -i 1.npy --bench 010
cp -r "$fixtures/models/gemm" '[gemm]'
succeeds '^1 passed' "$onnx" check '[gemm]'
refuses 'not a finite number' "$onnx" check '[gemm]' --tolerance nan
refuses '--dump: the value is empty' "$onnx" run "$network" -i 1.npy --dump= --profile

succeeds '^parameters: 190$' "$onnx" info "$network"
succeeds '^operations in products and convolutions: 8224,' "$onnx" info "$network" --shape 1x3x5x6
succeeds '^input x: float32 \(100000, 100000, 100000\)$' "$onnx" info "$fixtures/huge.onnx"
holds test ! -s err
succeeds 'label=" \(100000, 100000, 100000\)"' "$onnx" dot "$fixtures/huge.onnx" --optimized
succeeds 'a \\"name\\" \\\\\\\\x0a\*/ #error &amp;amp;' "$onnx" dot "$network"
succeeds 'Conv \+ BatchNorm \+ Add \+ relu' "$onnx" dot "$network" --optimized --shape x=2x3x5x6
holds grep -q 'label=" (2, 8, 10, 9)"' out
succeeds 'LayerNormalization' "$onnx" dot "$fixtures/models/transformer/model.onnx" --optimized
holds grep -q 'MatMul + Add + gelu' out
holds grep -q 'MatMul + Add + Add + silu' out
refuses "Loop 'last' cannot be emitted" "$onnx" emit-cpp "$fixtures/models/loop/model.onnx" -o loop
refuses "Conv 'grouped' cannot be emitted" "$onnx" emit-cpp "$fixtures/models/volumes/model.onnx" -o volumes
holds test ! -e loop -a ! -e volumes
succeeds QLinearConv "$onnx" dot "$fixtures/fused/qdq/model.onnx" --optimized
holds grep -q QLinearMatMul out
holds grep -q QuantizedAdd out
succeeds QLinearGemm "$onnx" dot "$fixtures/fused/qdq_classifier/model.onnx" --optimized
holds test "$(grep -c 'label="[A-Za-z]*uantizeLinear' out)" -eq 2
succeeds '^Gemm$' "$onnx" ops
succeeds "^unsupported: Unheard 'a'" "$onnx" info "$fixtures/unsupported.onnx"

refuses "Unheard 'a': the operator.*Softmax 'b': the attribute temperature.*Pad 'y': mode = mirror" \
  "$onnx" run "$fixtures/unsupported.onnx"
refuses "outside the model's folder" "$onnx" run "$fixtures/escaping.onnx" --input "$x"
refuses "the input 'x' is missing" "$onnx" run "$network"
refuses "is float32 \(1, 4\), not float32 \(N, 3, 5, 6\)" "$onnx" run "$network" --input x=results/output_0.npy
refuses "no node makes a value named 'absent'" "$onnx" run "$network" --input "$x" --keep absent
head -c 900 "$network" >cut.onnx
refuses 'cut short' "$onnx" run cut.onnx
refuses 'as an ONNX model' "$onnx" info values/values.txt
refuses 'see --help' "$onnx" run "$network" --unknown
exit $((failures > 0))
