// A small GPT learns to predict the next byte of a text, and then writes more of it with a
// key-value cache. Run it as `gpt TEXT_FILE [STEPS]`.
#include <charconv>
#include <cstring>
#include <fstream>
#include <iostream>
#include <llas/train.hpp>
#include <set>

namespace nn = llas::nn;
namespace train = llas::train;
using llas::Activation;
using llas::Generator;
using llas::Index;
using Tensor = llas::Tensor<float>;
using Tokens = llas::Tensor<Index>;
using Var = llas::Var<float>;

constexpr Index context = 64;  // how many tokens the model sees at once
constexpr Index width = 128;
constexpr Index heads = 4;
constexpr Index depth = 4;
constexpr Index batch_size = 12;

// The text

/// A token is a byte's place in the alphabet, which holds the bytes that occur in the text.
struct Text {
  std::string alphabet;
  Tokens training, held_out;
};

Text read_text(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw llas::Error("cannot read " + path + ": " + std::strerror(errno));
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  const Index held_out = std::ssize(bytes) / 10;
  if (held_out <= context) {
    throw llas::Error(path + " is too short: it has " + std::to_string(bytes.size()) +
                      " bytes, and needs " + std::to_string(10 * (context + 1)));
  }
  const std::set<char> distinct(bytes.begin(), bytes.end());
  const std::string alphabet(distinct.begin(), distinct.end());
  Tokens tokens(std::ssize(bytes));
  for (std::size_t i = 0; i < bytes.size(); ++i)
    tokens(i) = static_cast<Index>(alphabet.find(bytes[i]));
  return {alphabet, tokens.slice(0, 0, -held_out), tokens.slice(0, -held_out)};
}

// Training

struct Block {
  train::LayerNorm<> norm1{width}, norm2{width};
  train::Attention<> attention;
  train::Linear<> up, down;

  explicit Block(Generator& generator)
      : attention(width, heads, generator, {.causal = true, .rotary = nn::RotaryOptions{}}),
        up(width, 4 * width, generator),
        down(4 * width, width, generator) {}

  void visit(train::Visitor& member) {
    member("norm1", norm1);
    member("attention", attention);
    member("norm2", norm2);
    member("up", up);
    member("down", down);
  }
  Var operator()(const Var& input) const {
    const Var x = input + attention(norm1(input));
    return down(up(norm2(x), {.activation = Activation::gelu}), {.residual = &x});
  }
};

struct Gpt {
  train::Embedding<> embedding;
  std::vector<Block> blocks;
  train::LayerNorm<> norm{width};
  train::Linear<> head;

  Gpt(Index vocabulary, Generator& generator)
      : embedding(vocabulary, width, generator), head(width, vocabulary, generator) {
    for (Index i = 0; i < depth; ++i) blocks.emplace_back(generator);
  }

  void visit(train::Visitor& member) {
    member("embedding", embedding);
    member("blocks", blocks);
    member("norm", norm);
    member("head", head);
  }
  /// From (samples, tokens) to the logits of the token after each: (samples, tokens, vocabulary).
  Var operator()(const Tokens& tokens) const {
    Var x = embedding(tokens);
    for (const Block& block : blocks) x = block(x);
    return head(norm(x));
  }
};

/// How badly the model predicts each next token in a batch of random passages.
Var loss_on(const Gpt& model, const Tokens& text, Generator& generator) {
  const Tokens starts = llas::randint(0, text.size() - context, {batch_size, 1}, generator);
  const Tokens passages = text[starts + llas::arange(context + 1)];
  return train::cross_entropy(model(passages.slice(1, 0, -1)), passages.slice(1, 1));
}

void fit(Gpt& model, const Text& text, Index steps, Generator& generator) {
  train::AdamW<> optimizer(model, {.beta2 = 0.99, .weight_decay = 0.1, .max_norm = 1});
  // Biases and norms do not decay.
  optimizer.scale_where([](const std::string&, const Var& x) { return x.rank() < 2; },
                        {.weight_decay = 0});
  const train::CosineSchedule schedule{.steps = steps, .warmup = steps / 20, .last = 0.1};
  for (Index step = 1; step <= steps; ++step) {
    optimizer.options.rate = 2e-3 * schedule(optimizer.steps());
    const float loss = optimizer.minimize(loss_on(model, text.training, generator));
    if (step % 100 == 0 || step == steps) {
      const llas::NoGrad keep_no_record;
      std::cerr << "step " << step << " of " << steps << ": loss " << loss << ", and "
                << loss_on(model, text.held_out, generator).item() << " on held-out text\n";
    }
  }
}

// Inference

/// A trained block in packed layers. It takes one token at a time, and remembers the keys and
/// values of those before, so that nothing is computed twice.
struct CachedBlock {
  nn::LayerNorm<float> norm1, norm2;
  nn::Linear<float> in_proj, out_proj, up, down;
  Tensor keys = Tensor(1, context, width), values = Tensor(1, context, width);

  explicit CachedBlock(const Block& block)
      : norm1(block.norm1.packed()),
        norm2(block.norm2.packed()),
        in_proj(block.attention.in_proj.packed()),
        out_proj(block.attention.out_proj.packed()),
        up(block.up.packed()),
        down(block.down.packed()) {}

  Tensor operator()(const Tensor& input, Index position) {
    const auto qkv = llas::split(in_proj(norm1(input)), 3, -1);
    const Tensor query = nn::rotary(qkv[0], heads, {.first = position});
    // A turned key carries its position, so the newest can take the place of the oldest.
    const Index slot = position % context;
    keys.slice(1, slot, slot + 1).copy_(nn::rotary(qkv[1], heads, {.first = position}));
    values.slice(1, slot, slot + 1).copy_(qkv[2]);

    const Index filled = std::min(position + 1, context);
    const Tensor attended = nn::multi_head_attention(query, keys.slice(1, 0, filled),
                                                     values.slice(1, 0, filled), heads);
    const Tensor x = out_proj(attended, {.residual = &input});
    return down(up(norm2(x), {.activation = Activation::gelu}), {.residual = &x});
  }
};

struct CachedGpt {
  Tensor embedding;
  std::vector<CachedBlock> blocks;
  nn::LayerNorm<float> norm;
  nn::Linear<float> head;
  Index position = 0;

  explicit CachedGpt(const Gpt& model)
      : embedding(model.embedding.weight.value()),
        blocks(model.blocks.begin(), model.blocks.end()),
        norm(model.norm.packed()),
        head(model.head.packed()) {}

  /// Reads one more token, and gives the logits of the next.
  Tensor operator()(Index token) {
    Tensor x = embedding[token].reshape({1, 1, width});
    for (CachedBlock& block : blocks) x = block(x, position);
    ++position;
    return head(norm(x)).flatten();
  }
};

/// Token by token, the cache must give what the trained model gives for the whole passage.
void check_cache(const Gpt& model, const Tokens& passage) {
  const Tensor expected = model(passage.unsqueeze(0)).value()[0];
  CachedGpt cached(model);
  for (Index i = 0; i < passage.size(); ++i) {
    if (!llas::allclose(cached(passage(i)), expected[i], 1e-4, 1e-4))
      throw llas::Error("the cached model differs from the trained one at token " +
                        std::to_string(i));
  }
}

std::string sample(const Gpt& model, const Text& text, Index length, Generator& generator) {
  constexpr float temperature = 0.8F;  // below 1, likely tokens become likelier
  CachedGpt cached(model);
  std::string written;
  for (Index token = text.training(0); std::ssize(written) < length;) {
    written += text.alphabet[static_cast<std::size_t>(token)];
    token = llas::categorical(llas::softmax(cached(token) / temperature), 1, generator).item();
  }
  return written;
}

Index parse_steps(const std::string& text) {
  Index steps = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), steps).ptr;
  if (*end != '\0' || steps < 1)
    throw llas::Error("the steps must be a positive number, not " + text);
  return steps;
}

int main(int argc, char** argv) try {
  if (argc < 2) throw llas::Error("name a text to learn: gpt TEXT_FILE [STEPS]");
  const Text text = read_text(argv[1]);
  const Index steps = argc > 2 ? parse_steps(argv[2]) : 2000;

  Generator generator(1);
  Gpt model(std::ssize(text.alphabet), generator);
  fit(model, text, steps, generator);
  check_cache(model, text.held_out.slice(0, 0, context));
  std::cout << sample(model, text, 500, generator) << '\n';
} catch (const std::exception& error) {
  std::cerr << "gpt: " << error.what() << '\n';
  return 1;
}
