#include "harness/workspace.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "smemlint/support/files.h"

namespace smemlint::test {
namespace {

namespace fs = std::filesystem;

std::string readBytes(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

template <typename Maybe>
auto present(const Maybe& maybe, const std::string& what) {
  if (!maybe) throw std::runtime_error("the JSON has no " + what);
  return *maybe;
}

}  // namespace

Workspace::Workspace() {
  llvm::SmallString<128> folder;
  if (const auto error = llvm::sys::fs::createUniqueDirectory("smemlint-test", folder)) {
    throw std::system_error(error);
  }
  root_ = canonicalPath(folder.str());
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Workspace::path(std::string_view name) const { return absolutePath(name, root_); }

void Workspace::write(std::string_view name, std::string_view text) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(text).split(parts, "$ROOT");
  std::ofstream(path(name), std::ios::binary) << llvm::join(parts, root_);
}

std::string Workspace::read(std::string_view name) const { return readBytes(path(name)); }

Outcome Workspace::smemlint(const Strings& arguments, const Strings& launcher) const {
  const Workspace streams;
  const std::string out = streams.path("out");
  const std::string err = streams.path("err");
  std::vector<llvm::StringRef> command{"env", "-C", root_, "SMEMLINT_CACHE_DIR=" SMEMLINT_BUILD_DIR "/cache"};
  llvm::append_range(command, launcher);
  command.emplace_back(SMEMLINT_BUILD_DIR "/smemlint");
  llvm::append_range(command, arguments);
  const int status = llvm::sys::ExecuteAndWait("/usr/bin/env", command, std::nullopt, {"", out, err});
  return {status, readBytes(out), readBytes(err)};
}

void chooseCudaHeaders() {
  const char* toolkit = std::getenv("SMEMLINT_TEST_TOOLKIT");
  setenv("CUDA_PATH", toolkit != nullptr ? toolkit : SMEMLINT_BUNDLE_DIR, /*overwrite=*/1);
}

bool usesBundledHeaders() {
  return std::getenv("SMEMLINT_TEST_TOOLKIT") == nullptr && fs::exists(SMEMLINT_BUNDLE_DIR "/conda-meta");
}

std::string readSource(std::string_view name) { return readBytes(fs::path(SMEMLINT_SOURCE_DIR) / name); }

Strings listSources(std::string_view folder, const Strings& extensions) {
  Strings names;
  for (const fs::path& path : fs::recursive_directory_iterator(fs::path(SMEMLINT_SOURCE_DIR) / folder)) {
    if (llvm::is_contained(extensions, path.extension().string())) {
      names.push_back(path.lexically_relative(SMEMLINT_SOURCE_DIR).string());
    }
  }
  std::ranges::sort(names);
  return names;
}

Json Json::parse(std::string_view text) {
  auto value = llvm::json::parse(text);
  if (!value) throw std::runtime_error(toString(value.takeError()) + " in: " + std::string(text));
  return Json(std::move(*value));
}

Json Json::operator[](llvm::StringRef key) const {
  return Json(present(has(key) ? value_.getAsObject()->get(key) : nullptr, "member " + key.str()));
}

Json Json::operator[](std::size_t index) const { return items().at(index); }

bool Json::has(llvm::StringRef key) const {
  return value_.getAsObject() != nullptr && value_.getAsObject()->get(key) != nullptr;
}

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  for (const llvm::json::Value& item : present(value_.getAsArray(), "array")) items.push_back(Json(item));
  return items;
}

std::string Json::text() const { return present(value_.getAsString(), "string").str(); }
std::int64_t Json::number() const { return present(value_.getAsInteger(), "integer"); }
bool Json::flag() const { return present(value_.getAsBoolean(), "boolean"); }

}  // namespace smemlint::test
