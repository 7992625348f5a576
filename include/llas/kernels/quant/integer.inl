// The integer kernels. `Dot` is one of the vector wrapper's ways to multiply narrow integers.

#include "llas/kernels/quant/integer_pack.inl"

#include "llas/kernels/quant/integer_tile.inl"

#include "llas/kernels/quant/exact_tile.inl"
#include "llas/kernels/quant/scaled_tile.inl"

template <class Dot, class Out>
constexpr MicroKernel<Out> integer_micro_kernel(decltype(MicroKernel<Out>::multiply) multiply) {
  return {.mr = integer_tile_rows<Dot, Out>,
          .nr = integer_panel_cols<Out>,
          .col_step = integer_panel_cols<Out>,
          .k_step = block_values,
          .lhs_step_bytes = bytes_of<RowBlock<Dot, Out>>,
          .rhs_step_bytes = bytes_of<PanelBlock<Dot, Out>> / integer_panel_cols<Out>,
          .multiply = multiply};
}

template <class Kind, class Dot>
struct IntegerKernel;

template <class Dot>
struct IntegerKernel<ScaledKernel, Dot> {
  static constexpr ScaledKernel value{{integer_micro_kernel<Dot, float>(multiply_scaled<Dot>),
                                       quantize_rows<Dot>, pack_integer_panels<Dot, float>},
                                      bytes_of<typename Dot::Rhs>};
};

template <class Dot>
struct IntegerKernel<ExactKernel, Dot> {
  static constexpr ExactKernel value{
      {integer_micro_kernel<Dot, std::int32_t>(nullptr), pack_byte_rows<Dot, 0>,
       pack_integer_panels<Dot, std::int32_t>},
      multiply_exact<Dot>,
      pack_byte_rows<Dot, 0x80>,
      exact_lhs_offset<Dot>};
};
