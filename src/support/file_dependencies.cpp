#include "smemlint/support/file_dependencies.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

#include "smemlint/support/cache_entry.h"
#include "smemlint/support/files.h"

namespace smemlint {
namespace {

namespace fs = llvm::sys::fs;
namespace vfs = llvm::vfs;
using Query = FileDependencies::Query;

std::string kindOf(fs::file_type type) {
  switch (type) {
    case fs::file_type::regular_file: return "file";
    case fs::file_type::directory_file: return "folder";
    case fs::file_type::file_not_found:
    case fs::file_type::status_error: return {};
    default: return "other";
  }
}

std::string presentAnswer(Query question, const std::string& path) {
  switch (question) {
    case Query::Kind: return kindOf(fs::get_file_type(path));
    case Query::Content: {
      // Opening a pipe could block for ever.
      if (!fs::is_regular_file(path)) return {};
      const auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false,
                                                    /*IsVolatile=*/true);
      return file ? digestOf((*file)->getBuffer()) : "";
    }
    case Query::Names: {
      std::set<std::string> names;
      std::error_code error;
      for (fs::directory_iterator entry(path, error, /*follow_symlinks=*/false), end; !error && entry != end;
           entry.increment(error))
        names.insert(llvm::sys::path::filename(entry->path()).str());
      return digestOf(fmt::format("{}", fmt::join(names, "/")));
    }
    case Query::Place: break;
  }
  const std::string real = canonicalPath(path);
  return fmt::format("{} in {}/", real, repositoryOf(llvm::sys::path::parent_path(real)));
}

}  // namespace

class FileDependencies::RecordingDisk : public vfs::ProxyFileSystem {
 public:
  explicit RecordingDisk(FileDependencies& dependencies)
      : ProxyFileSystem(vfs::createPhysicalFileSystem()), dependencies_(dependencies) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    auto status = ProxyFileSystem::status(path);
    enter(Query::Kind, path, status ? kindOf(status->getType()) : "");
    return status;
  }

  bool exists(const llvm::Twine& path) override { return static_cast<bool>(status(path)); }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    if (!file) {
      enter(file.getError() == std::errc::no_such_file_or_directory ? Query::Kind : Query::Content, path, "");
      return file;
    }
    const auto status = (*file)->status();
    enter(Query::Kind, path, status ? kindOf(status->getType()) : "");
    return std::make_unique<File>(std::move(*file), dependencies_, absolute(path));
  }

  vfs::directory_iterator dir_begin(const llvm::Twine& path, std::error_code& error) override {
    dependencies_.ask(Query::Names, absolute(path));
    return ProxyFileSystem::dir_begin(path, error);
  }

 private:
  /// Records the digest of the bytes actually read, in case the file changes later.
  class File : public vfs::File {
   public:
    File(std::unique_ptr<vfs::File> file, FileDependencies& dependencies, std::string path)
        : file_(std::move(file)), dependencies_(dependencies), path_(std::move(path)) {}

    llvm::ErrorOr<vfs::Status> status() override { return file_->status(); }
    llvm::ErrorOr<std::string> getName() override { return file_->getName(); }
    std::error_code close() override { return file_->close(); }

    llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, std::int64_t size,
                                                                 bool terminated,
                                                                 bool /*isVolatile*/) override {
      auto buffer = file_->getBuffer(name, size, terminated, /*IsVolatile=*/true);
      dependencies_.add({{Query::Content, path_, buffer ? digestOf((*buffer)->getBuffer()) : ""}});
      return buffer;
    }

   private:
    std::unique_ptr<vfs::File> file_;
    FileDependencies& dependencies_;
    std::string path_;
  };

  [[nodiscard]] std::string absolute(const llvm::Twine& path) const {
    llvm::SmallString<256> whole;
    path.toVector(whole);
    std::ignore = makeAbsolute(whole);
    return std::string(whole);
  }

  void enter(Query question, const llvm::Twine& path, std::string answer) {
    dependencies_.add({{question, absolute(path), std::move(answer)}});
  }

  FileDependencies& dependencies_;
};

llvm::IntrusiveRefCntPtr<vfs::FileSystem> FileDependencies::watchDisk() {
  return llvm::makeIntrusiveRefCnt<RecordingDisk>(*this);
}

const std::string& FileDependencies::ask(Query question, const std::string& path) {
  const auto known = answers_.find({path, question});
  return known != answers_.end()
             ? known->second
             : answers_.emplace(std::pair(path, question), presentAnswer(question, path))->second;
}

// If a file changed during the analysis, both of its states are kept, so the cached result is never reused.
void FileDependencies::add(const std::vector<RecordedAnswer>& facts) {
  for (const RecordedAnswer& fact : facts) {
    std::pair key(fact.path, fact.question);
    const auto [first, last] = answers_.equal_range(key);
    if (std::none_of(first, last, [&](const auto& entry) { return entry.second == fact.answer; }))
      answers_.emplace_hint(last, std::move(key), fact.answer);
  }
}

std::vector<FileDependencies::RecordedAnswer> FileDependencies::facts() const {
  std::vector<RecordedAnswer> facts;
  for (const auto& [key, answer] : answers_) {
    const bool followsFromContent =
        key.second == Query::Kind && answer == "file" && answers_.contains({key.first, Query::Content});
    if (!followsFromContent) facts.push_back({key.second, key.first, answer});
  }
  return facts;
}

bool stillHold(const std::vector<FileDependencies::RecordedAnswer>& facts) {
  return std::ranges::all_of(facts, [](const FileDependencies::RecordedAnswer& fact) {
    return presentAnswer(fact.question, fact.path) == fact.answer;
  });
}

}  // namespace smemlint
