#include "file_system.h"

#include <llvm/Support/xxhash.h>

#include "nvcc_dialect.h"
#include "smemlint/support/file_dependencies.h"
#include "smemlint/support/torch_headers.h"

namespace smemlint::parse {

using namespace llvm;

namespace {

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc23-extensions"
// NOLINTBEGIN(*-avoid-c-arrays): the size comes from the file.
constexpr char kPreludeText[] = {
#embed "stand_ins/prelude.cuh"
    , 0};
constexpr char kLaunchProbeText[] = {
#embed "stand_ins/launch_probe.cuh"
    , 0};
constexpr char kAssertText[] = {
#embed "stand_ins/wrappers/assert.h"
    , 0};
constexpr char kCcclAssertText[] = {
#embed "stand_ins/wrappers/cuda/std/__cccl/assert.h"
    , 0};
constexpr char kTorchText[] = {
#embed "stand_ins/torch.cuh"
    , 0};
constexpr char kTorchScalarsText[] = {
#embed "stand_ins/torch/scalars.cuh"
    , 0};
constexpr char kTorchTensorText[] = {
#embed "stand_ins/torch/tensor.cuh"
    , 0};
constexpr char kTorchMacrosText[] = {
#embed "stand_ins/torch/macros.cuh"
    , 0};
constexpr char kTorchDispatchText[] = {
#embed "stand_ins/torch/dispatch.cuh"
    , 0};
constexpr char kTorchShufflesText[] = {
#embed "stand_ins/torch/shuffles.cuh"
    , 0};
// NOLINTEND(*-avoid-c-arrays)
#pragma clang diagnostic pop

/// The in-memory files. PyTorch's headers are too many to list, so each is created on first lookup.
class StandInHeaders : public vfs::InMemoryFileSystem {
 public:
  explicit StandInHeaders(const ParseOptions& options) : options_(options) {
    add(kPrelude, kPreludeText);
    add(kLaunchProbe, kLaunchProbeText);
    add(kAssertHeader, kAssertText);
    add(kWrapperFolder + "/cuda/std/__cccl/assert.h", kCcclAssertText);
    // An empty stub, so that cuRAND need not be installed: Clang's CUDA wrapper always includes this header.
    add(kStandInFolder + "/curand_mtgp32_kernel.h", "");
    add(kStandInFolder + "/torch.cuh", kTorchText);
    add(kStandInFolder + "/torch/scalars.cuh", kTorchScalarsText);
    add(kStandInFolder + "/torch/tensor.cuh", kTorchTensorText);
    add(kStandInFolder + "/torch/macros.cuh", kTorchMacrosText);
    add(kStandInFolder + "/torch/dispatch.cuh", kTorchDispatchText);
    add(kStandInFolder + "/torch/shuffles.cuh", kTorchShufflesText);
    for (const char* name : {"/ATen/cuda/DeviceUtils.cuh", "/THC/THCDeviceUtils.cuh"})
      add(kStandInFolder + name, "#include \"/smemlint-stand-ins/torch/shuffles.cuh\"\n");
    add(kEmpty, "");
    for (const auto& [path, text] : options.generated) add(path, text);
    for (const auto& [path, text] : options.overlays) add(path, text);
  }

  void add(const Twine& path, StringRef text) { addFile(path, 0, MemoryBuffer::getMemBuffer(text)); }

  ErrorOr<vfs::Status> status(const Twine& path) override {
    provide(path.str());
    return InMemoryFileSystem::status(path);
  }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    provide(path.str());
    return InMemoryFileSystem::openFileForRead(path);
  }

 private:
  void provide(const std::string& path) {
    provideOverlay(path);
    StringRef name = path;
    if (!name.consume_front(kStandInFolder) || !name.consume_front("/") || !isTorchHeader(name)) return;
    // Clang checks that a header's folder exists first, so create a folder by adding a dummy file to it.
    add(name.contains('.') ? path : path + "/.keep", "#include \"/smemlint-stand-ins/torch.cuh\"\n");
  }

  /// If `path` leads through symbolic links to a file with in-memory text, serves that text under `path` too.
  void provideOverlay(const std::string& path) {
    SmallString<256> absolute(path);
    SmallString<256> real;
    if (options_.overlays.empty() || makeAbsolute(absolute) || llvm::sys::fs::real_path(absolute, real))
      return;
    if (const auto overlay = options_.overlays.find(real.str().str()); overlay != options_.overlays.end())
      add(path, overlay->second);
  }

  const ParseOptions& options_;
};

}  // namespace

class SourceFiles::File final : public vfs::File {
 public:
  File(SourceFiles& files, std::unique_ptr<vfs::File> file) : files_(files), file_(std::move(file)) {}

  ErrorOr<vfs::Status> status() override { return file_->status(); }
  ErrorOr<std::string> getName() override { return file_->getName(); }
  std::error_code close() override { return file_->close(); }

  /// Rewrites nvcc-only syntax in source files, recognised as the only buffers that Clang wants
  /// NUL-terminated.
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine& name, std::int64_t size, bool endsInNul,
                                                   bool isVolatile) override {
    auto buffer = file_->getBuffer(name, size, endsInNul, isVolatile);
    const std::optional<std::string> text =
        buffer && endsInNul ? respell((*buffer)->getBuffer()) : std::nullopt;
    if (!text) return buffer;
    files_.originals_[llvm::xxh3_64bits(*text)] = std::move(*buffer);
    return MemoryBuffer::getMemBufferCopy(*text, name);
  }

 private:
  SourceFiles& files_;
  std::unique_ptr<vfs::File> file_;
};

SourceFiles::SourceFiles(const ParseOptions& options, const PchFiles& precompiled)
    : OverlayFileSystem(options.dependencies != nullptr ? options.dependencies->watchDisk()
                                                        : vfs::createPhysicalFileSystem()) {
  pushOverlay(makeIntrusiveRefCnt<StandInHeaders>(options));
  // If the folder is gone, headers on relative paths are reported as missing.
  if (!options.directory.empty()) std::ignore = setCurrentWorkingDirectory(options.directory);
  add(precompiled);
}

void SourceFiles::add(const PchFiles& precompiled) {
  const auto files = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  files->addFile(kLibraryList, 0, MemoryBuffer::getMemBufferCopy(precompiled.opening));
  if (!precompiled.prefix.empty())
    files->addFile(precompiled.prefixPath, 0, MemoryBuffer::getMemBufferCopy(precompiled.prefix));
  for (const auto& [path, bytes] : {std::pair(kPrecompiledPrelude, precompiled.prelude),
                                    {kPrecompiledLibraries, precompiled.libraries},
                                    {kPrecompiledPreamble, precompiled.preamble}})
    files->addFile(path, 0, MemoryBuffer::getMemBuffer(bytes, "", /*RequiresNullTerminator=*/false));
  pushOverlay(files);
}

ErrorOr<std::unique_ptr<vfs::File>> SourceFiles::openFileForRead(const Twine& path) {
  auto file = OverlayFileSystem::openFileForRead(path);
  if (file) *file = std::make_unique<File>(*this, std::move(*file));
  return file;
}

StringRef SourceFiles::original(StringRef text) const {
  const auto found = originals_.find(llvm::xxh3_64bits(text));
  return found != originals_.end() ? found->second->getBuffer() : text;
}

}  // namespace smemlint::parse
