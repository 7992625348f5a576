// The table of kernels for plain products.

#include "llas/kernels/gemm/dots.inl"
#include "llas/kernels/gemm/folded.inl"
#include "llas/kernels/gemm/pack.inl"
#include "llas/kernels/gemm/row.inl"

template <class T>
inline constexpr PlainKernel<T> plain_kernel{{{.mr = strip_rows<T>,
                                               .nr = tile_cols<T>,
                                               .col_step = lanes<T>,
                                               .k_step = 1,
                                               .lhs_step_bytes = bytes_of<T>,
                                               .rhs_step_bytes = bytes_of<T>,
                                               .multiply = multiply_block<MultiplyAdd<T>>},
                                              copy_rows<T>,
                                              pack_panels<T>},
                                             has_masked_loads || lanes<T> == 1,
                                             multiply_rows<MultiplyAdd<T>>,
                                             multiply_row<T>,
                                             multiply_by_dots<T>,
                                             multiply_folded<T>};

template <class T>
inline constexpr const PlainKernel<T>* plain_kernel_address = &plain_kernel<T>;
