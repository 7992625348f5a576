#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>

#include "llas/io/json.hpp"
#include "llas/io/npy.hpp"
#include "llas/io/safetensors.hpp"
#include "support/files.hpp"
#include "support/tensors.hpp"

namespace testing {
namespace {

long count_files(const TemporaryFolder& folder) {
  return std::distance(std::filesystem::directory_iterator(folder.path()), {});
}

TEST_CASE("a save that fails half way leaves the old file") {
  const TemporaryFolder folder;
  const std::string path = folder.write("x", "old");
  rlimit old{};
  getrlimit(RLIMIT_FSIZE, &old);
  const rlimit small{1000, old.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  const Tensor<float> large(10000);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string errors[] = {error_of([&] { llas::save_npy(path, large); }),
                                error_of([&] { llas::save_json(path, large); }),
                                error_of([&] { llas::save_safetensors(path, {{"x", large}}); })};
  setrlimit(RLIMIT_FSIZE, &old);
  for (const std::string& error : errors) CHECK(error.find("too large") != error.npos);
  CHECK(read_file(path) == "old");
  CHECK(count_files(folder) == 1);
}

TEST_CASE("a full disk and a closed pipe give errors") {
  CHECK_ERROR(llas::save_npy("/dev/full", llas::ones({3})), "No space left");

  const TemporaryFolder folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  const int reader = open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  llas::AtomicFile pipe(folder / "pipe");
  close(reader);
  std::signal(SIGPIPE, SIG_DFL);
  CHECK_ERROR(pipe.write("text"), "Broken pipe");
}

TEST_CASE("a save to an open descriptor arrives in its file") {
  const TemporaryFolder folder;
  for (const bool appends : {false, true}) {
    for (const bool deleted : {false, true}) {
      const int file = open(folder.write("x", "older ").c_str(), O_RDWR | (appends ? O_APPEND : 0));
      const std::string name = "/dev/fd/" + std::to_string(file);
      std::filesystem::create_symlink(name, folder / "link");
      if (deleted) std::filesystem::remove(folder / "x");
      llas::save_file(deleted ? name : folder / "link", "new");
      CHECK(read_file(name) == (appends ? "older new" : "new"));
      CHECK(count_files(folder) == (deleted ? 1 : 2));
      std::filesystem::remove(folder / "link");
      close(file);
    }
  }
}

/// Whether `action`, which sends itself `signal` in a process of its own, ends by that signal.
bool ends_by(int signal, const std::invocable auto& action) {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(signal, SIG_DFL);
    action();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) && WTERMSIG(status) == signal;
}

TEST_CASE("an interrupted save leaves the folder as it was") {
  const TemporaryFolder folder;
  const std::string path = folder.write("x", "old");
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    CHECK(ends_by(signal, [&] {
      llas::AtomicFile file(path);
      file.write("half");
      // What a save uses on a file system that has no unnamed files.
      const llas::detail::TemporaryName first(folder / "");
      const llas::detail::TemporaryName second(folder / "");
      std::ofstream(first.c_str()) << "half";
      std::ofstream(second.c_str()) << "half";
      std::raise(signal);
    }));
    CHECK(read_file(path) == "old");
    CHECK(count_files(folder) == 1);
  }
}

TEST_CASE("a save leaves the program's own signal handlers in place") {
  const TemporaryFolder folder;
  const auto own = +[](int /*signal*/) {};
  const auto interrupt = std::signal(SIGINT, own);
  const auto hang_up = std::signal(SIGHUP, SIG_DFL);
  llas::save_file(folder / "x", "text");
  CHECK((std::signal(SIGINT, interrupt) == own));
  CHECK((std::signal(SIGHUP, hang_up) == SIG_DFL));
}

}  // namespace
}  // namespace testing
