// The function is defined outside the kernels, and takes their instruction set by being inlined.

template <class Out, class... In, class Function, std::size_t... I>
LLAS_INLINE void map_each_chunk(const Chunks chunks, const Function function,
                                std::index_sequence<I...> /*inputs*/) {
  for (Index chunk = 0; chunk < chunks.count; ++chunk) {
    BoolAsByte<Out> results[chunk_elements];  // which no input can alias
    for (Index i = 0; i < chunk_elements; ++i) {
      results[i] = static_cast<BoolAsByte<Out>>(
          function(static_cast<In>(chunks.at<BoolAsByte<In>>(I + 1, chunk)[i])...));
    }
    __builtin_memcpy(chunks.at<std::byte>(0, chunk), results, sizeof results);
  }
}

/// A ChunkKernel that sets each output to a Function of the inputs.
template <class Function, class Out, class... In>
[[gnu::flatten]] void map_chunks(const Chunks& chunks, const void* function) {
  map_each_chunk<Out, In...>(chunks, *static_cast<const Function*>(function),
                             std::index_sequence_for<In...>{});
}
