#include "file_system.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <tuple>

#include "smemlint/support/file_dependencies.h"

namespace smemlint::parse {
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
constexpr char kTorchText[] = {
#embed "stand_ins/torch.cuh"
    , 0};
constexpr char kTorchShufflesText[] = {
#embed "stand_ins/torch_shuffles.cuh"
    , 0};
// NOLINTEND(*-avoid-c-arrays)
#pragma clang diagnostic pop

constexpr std::array<llvm::StringLiteral, 5> kTorchFolders{"/torch/", "/ATen/", "/c10/", "/THC/",
                                                           "/pybind11/"};

/// Creates a PyTorch header when it is first asked for, since their names are too many to list.
class StandIns : public llvm::vfs::InMemoryFileSystem {
 public:
  explicit StandIns(const ParseOptions& options) : options_(options) {
    add(kPrelude, kPreludeText);
    add(kLaunchProbe, kLaunchProbeText);
    add(kAssertHeader, kAssertText);
    // Clang's wrapper asks for it only to mend it, and NVIDIA's wheel of it is large.
    add(kStandInFolder + "/curand_mtgp32_kernel.h", "");
    add(kStandInFolder + "/torch.cuh", kTorchText);
    add(kStandInFolder + "/torch_shuffles.cuh", kTorchShufflesText);
    add(kStandInFolder + "/ATen/cuda/DeviceUtils.cuh",
        "#include \"/smemlint-stand-ins/torch_shuffles.cuh\"\n");
  }

  void add(const llvm::Twine& path, llvm::StringRef text) {
    addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(text));
  }

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    provide(path.str());
    return InMemoryFileSystem::status(path);
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    provide(path.str());
    return InMemoryFileSystem::openFileForRead(path);
  }

 private:
  void provide(const std::string& path) {
    provideOverlay(path);
    llvm::StringRef name = path;
    if (!name.consume_front(kStandInFolder)) return;
    const std::string folder = name.str() + "/";
    if (llvm::none_of(kTorchFolders, [&](llvm::StringRef torch) { return folder.starts_with(torch); }))
      return;
    // Clang looks for the folder before the file.
    add(name.contains('.') ? path : path + "/.keep", "#include \"/smemlint-stand-ins/torch.cuh\"\n");
  }

  /// An #include may reach an overlaid file through symbolic links.
  void provideOverlay(const std::string& path) {
    llvm::SmallString<256> absolute(path);
    llvm::SmallString<256> real;
    if (options_.overlays.empty() || makeAbsolute(absolute) || llvm::sys::fs::real_path(absolute, real))
      return;
    if (const auto overlay = options_.overlays.find(real.str().str()); overlay != options_.overlays.end())
      add(path, overlay->second);
  }

  const ParseOptions& options_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> makeFileSystem(const ParseOptions& options,
                                                               const PchFiles& generated) {
  const auto standIns = llvm::makeIntrusiveRefCnt<StandIns>(options);
  standIns->add(kEmpty, "");
  standIns->addFile(kOpening, 0, llvm::MemoryBuffer::getMemBufferCopy(generated.opening));
  if (!generated.prefix.empty())
    standIns->addFile(generated.prefixPath, 0, llvm::MemoryBuffer::getMemBufferCopy(generated.prefix));
  for (const auto& [path, bytes] : {std::pair(kPrecompiledPrelude, generated.prelude),
                                    {kPrecompiledOpening, generated.libraries},
                                    {kPrecompiledPreamble, generated.preamble}})
    standIns->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(bytes, "", /*RequiresNullTerminator=*/false));
  for (const auto& [path, text] : options.overlays) standIns->add(path, text);
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
      options.dependencies != nullptr ? options.dependencies->watchDisk()
                                      : llvm::vfs::createPhysicalFileSystem());
  files->pushOverlay(standIns);
  // If the folder is gone, the headers that its relative paths lead to are reported as missing.
  if (!options.directory.empty()) std::ignore = files->setCurrentWorkingDirectory(options.directory);
  return files;
}

}  // namespace smemlint::parse
