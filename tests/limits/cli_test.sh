#!/usr/bin/env bash
# Usage: cli_test.sh LLAS_VIT LLAS_ONNX
# Files that pass a limit, or claim more than they hold, are refused by name in 2 GB of address space.
tests=$(realpath "$(dirname "$0")/..")
vit=$1 onnx=$2 photo=$tests/vit/fixtures/photo.png network=$tests/onnx/fixtures/models/network/model.onnx
source "$tests/support/cli.sh"
ulimit -v $((2 << 20))
export OMP_NUM_THREADS=2

# overwrite FILE OFFSET BYTES: a copy of the file, as `claim`, with those bytes at the offset.
overwrite() {
  cp "$1" claim
  printf '%b' "$3" | dd of=claim bs=1 seek="$2" conv=notrunc status=none
}
repeat() { yes "$1" | head -n "$2" | tr -d '\n'; }

picture() { refuses "$1" "$vit" -m "$tests/vit/fixtures/vit" -i claim; }
too_short='too short for its 16000 x 16000 pixels'
printf 'P6 16385 16384 255 ' >claim && picture 'from 1 to 268435456'
printf 'P6 16000 16000 255 ' >claim && picture "$too_short"
printf '\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x3e\x80\0\0\x3e\x80\x08\x02\0\0\0\xce\x1c\x48\x89\0\0\0\0IDAT' >claim && picture "$too_short"
overwrite "$tests/image/fixtures/animated.gif" 6 '\x80\x3e\x80\x3e' && picture "$too_short"
overwrite "$tests/image/fixtures/rgb.bmp" 18 '\x80\x3e\0\0\x80\x3e' && picture "$too_short"
overwrite "$tests/image/fixtures/grey.jpg" 94 '\x3e\x80\x3e\x80' && picture "$too_short"

array() {
  printf '\x93NUMPY\x01\0\x76\0%-118s' "{'descr': '<f4', 'fortran_order': False, 'shape': ($2)}" >claim
  refuses "$1" "$onnx" run "$network" --input x=claim
}
array 'needs 40000000000 bytes of data and has 0' 100000,100000
array 'overflows' 4294967296,4294967296
array 'at most 8 axes' 1,1,1,1,1,1,1,1,1

model() { refuses "$1" "$vit" -m "${2:-claim}" -i "$photo"; }
printf '\xff\xff\xff\x7f\0\0\0\0{}' >claim && model 'the limit is 100000000'
printf '\x64\0\0\0\0\0\0\0%-100s' '{"x": {"dtype": "F32", "shape": [1000000000], "data_offsets": [0, 4000000000]}}' >claim
model 'cut short, by at least 4000000000 bytes'
overwrite "$tests/vit/fixtures/release1.gguf" 8 '\xff\xff\xff\x7f' && model 'cut short after'
overwrite "$tests/vit/fixtures/release1.gguf" 40 '\xff\xff\xff\x7f' && model 'cut short inside the labels'

cp -r "$tests/vit/fixtures/vit" folder
repeat '[' 100000 >folder/config.json && model 'nested more than 1000 deep' folder
sed -E 's/("num_hidden_layers": )[0-9]+/\12000000000/' "$tests/vit/fixtures/vit/config.json" >folder/config.json
model 'blocks.2.* is missing' folder

# A graph of 2^24 empty nodes, and one whose only tensor claims 2^35 floats.
{ printf '\x3a\x80\x80\x80\x10' && repeat ab $((1 << 24)) | tr ab '\n\0'; } >claim
refuses 'more than 1000000 nodes' "$onnx" info claim
printf '\x42\x02\x10\x11\x3a\x15\x2a\x0e\x08\x80\x80\x80\x80\x80\x01\x10\x01\x42\x01y\x4a\0\x62\x03\x0a\x01y' >claim
refuses 'does not fit its shape \(34359738368,\)' "$onnx" run claim
exit $((failures > 0))
