// The epilogue of a product.

/// `epilogue` is taken by value, so that the stores to C cannot force it to be read again.
template <Activation Kind, Real T>
void finish_block(Epilogue<T> epilogue, Range rows, Range cols, T* c, Index ldc) {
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
