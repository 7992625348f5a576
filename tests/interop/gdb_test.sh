#!/usr/bin/env bash
# Usage: tests/interop/gdb_test.sh PROGRAM, where the program is debugged.cpp, built with -g.
set -euo pipefail
cd "$(dirname "$0")/../.."

commands=(run)
for variable in matrix view single large empty reference of_{bytes,flags,halves,bfloats,numbers} \
  matrix.layout_; do
  commands+=("print $variable")
done
commands+=('set print elements 4' 'print matrix' 'set print elements unlimited' 'print matrix'
  'set variable matrix.layout_.shape.rank_ = 1000' 'print matrix')

shown=$(gdb -nx -batch -x tools/gdb/llas_printers.py "${commands[@]/#/-ex=}" "$1" |
  sed -n 's/@0x[0-9a-f]*/@ADDRESS/; s/^\$[0-9]* = //p')
diff <(echo "$shown") - <<'END'
llas::Tensor<float> of shape (2, 3) = [[0, 1, 2], [3, 4, 5]]
llas::Tensor<float> of shape (3, 2) = [[2, 5], [1, 4], [0, 3]]
llas::Tensor<float> of shape () = 5
llas::Tensor<float> of shape (2, 500) = [[0, 1, 2, ..., 497, 498, 499], [500, 501, 502, ..., 997, 998, 999]]
llas::Tensor<float> of shape (0,) = []
(const llas::Tensor<float> &) @ADDRESS: llas::Tensor<float> of shape () = 5
llas::Tensor<signed char> of shape (2,) = [65, -3]
llas::Tensor<bool> of shape (2,) = [true, false]
llas::Tensor<llas::Float16> of shape (1,) = [1.5]
llas::Tensor<llas::BFloat16> of shape (1,) = [-256]
llas::Tensor<std::complex<double> > of shape (2,) = [1-2i, 0.5+3i]
{shape = (2, 3), strides = (3, 1)}
llas::Tensor<float> of shape (2, 3) = [[0, 1, 2], [3, ...]]
llas::Tensor<float> of shape (2, 3) = [[0, 1, 2], [3, 4, 5]]
<not initialised>
END
echo "gdb shows tensors as expected"
