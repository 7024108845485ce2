#pragma once

#include <llvm/Support/JSON.h>

#include <string>
#include <string_view>
#include <vector>

namespace smemlint::test {

using Strings = std::vector<std::string>;

struct Outcome {
  int status = -1;
  std::string out;
  std::string err;
};

/// A temporary folder that stands for a user's project.
class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] std::string path(std::string_view name) const;

  /// Makes the folders on the way. "$ROOT" in the text becomes the workspace's path.
  void write(std::string_view name, std::string_view text) const;
  [[nodiscard]] std::string read(std::string_view name) const;

  /// Runs the real binary with the workspace as its working directory, through the launcher if there is one.
  [[nodiscard]] Outcome smemlint(const Strings& arguments, const Strings& launcher = {}) const;

 private:
  std::string root_;
};

/// Makes every analysis take the CUDA headers that tools/build has installed, unless SMEMLINT_TEST_TOOLKIT
/// names a toolkit. Where it has installed none, the machine's are found.
void chooseCudaHeaders();
bool usesBundledHeaders();

/// A file of the repository.
std::string readSource(std::string_view name);

/// The files under a folder of the repository with one of these extensions, relative to the repository.
Strings listSources(std::string_view folder, const Strings& extensions);

/// A JSON value whose accessors fail the test where the document has another shape.
class Json {
 public:
  static Json parse(std::string_view text);

  Json operator[](llvm::StringRef key) const;
  Json operator[](std::size_t index) const;
  [[nodiscard]] bool has(llvm::StringRef key) const;
  [[nodiscard]] std::vector<Json> items() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::int64_t number() const;
  [[nodiscard]] bool flag() const;

 private:
  explicit Json(llvm::json::Value value) : value_(std::move(value)) {}

  llvm::json::Value value_;
};

}  // namespace smemlint::test
