// The epilogue of a product.

/// `epilogue` is taken by value, so that the stores to C cannot force it to be read again.
template <Activation Kind, Real T>
void finish_block_with(Epilogue<T> epilogue, Range rows, Range cols, T* c, Index ldc) {
  const T* bias = epilogue.bias;
  for (Index i = rows.begin; i < rows.end; ++i) {
    T* row = c + i * ldc;
    const T* residual = epilogue.residual ? epilogue.residual + i * epilogue.ldr : nullptr;
    Index j = cols.begin;
    for (; j + lanes<T> <= cols.end; j += lanes<T>) {
      Vec<T> value = load(row + j);
      if (bias) value += load(bias + j);
      if (residual) value += load(residual + j);
      store(row + j, activate<Kind, T>(value));
    }
    if (const Index rest = cols.end - j; rest > 0) {
      Vec<T> value = load_first(row + j, rest);
      if (bias) value += load_first(bias + j, rest);
      if (residual) value += load_first(residual + j, rest);
      store_first(row + j, activate<Kind, T>(value), rest);
    }
  }
}

template <Real T>
void finish_block(const Epilogue<T>& epilogue, Range rows, Range cols, T* c, Index ldc) {
  switch (epilogue.activation) {
    case Activation::none:
      if (!epilogue.bias && !epilogue.residual) return;
      return finish_block_with<Activation::none>(epilogue, rows, cols, c, ldc);
    case Activation::relu:
      return finish_block_with<Activation::relu>(epilogue, rows, cols, c, ldc);
    case Activation::gelu:
      return finish_block_with<Activation::gelu>(epilogue, rows, cols, c, ldc);
    case Activation::gelu_tanh:
      return finish_block_with<Activation::gelu_tanh>(epilogue, rows, cols, c, ldc);
    case Activation::quick_gelu:
      return finish_block_with<Activation::quick_gelu>(epilogue, rows, cols, c, ldc);
    case Activation::silu:
      return finish_block_with<Activation::silu>(epilogue, rows, cols, c, ldc);
    case Activation::relu6:
      return finish_block_with<Activation::relu6>(epilogue, rows, cols, c, ldc);
    case Activation::hard_swish:
      return finish_block_with<Activation::hard_swish>(epilogue, rows, cols, c, ldc);
  }
}
