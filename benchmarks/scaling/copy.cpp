// Loads a JSON tensor or a safetensors file and saves it again, for measure.py.
#include <iostream>
#include <llas/io/json.hpp>
#include <llas/io/safetensors.hpp>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: copy_tensors IN OUT\n";
    return 2;
  }
  if (std::string_view(argv[1]).ends_with(".json")) {
    llas::save_json(argv[2], llas::load_json(argv[1]));
  } else {
    llas::save_safetensors(argv[2], llas::load_safetensors(argv[1]));
  }
}
