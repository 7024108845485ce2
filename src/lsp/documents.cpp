#include "documents.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <poll.h>

#include "smemlint/support/files.h"

namespace smemlint::lsp {
namespace {

/// The debounce delay after a keystroke.
constexpr std::chrono::milliseconds kPause{100};

std::string fileOf(const std::string& uri, const std::string& directory) {
  if (const auto parsed = llvm::expectedToOptional(llvm::lsp::URIForFile::fromURI(uri)))
    return canonicalPath(inCanonicalFolder(parsed->file()));
  return absolutePath(llvm::sys::path::filename(uri), directory);
}

}  // namespace

void Documents::Document::checkAgain() {
  analysis.reset();
  due = Clock::now() + kPause;
}

void Documents::change(const std::string& uri, std::optional<std::int64_t> version, std::string text) {
  Document& document = byUri_[uri];
  document.file = fileOf(uri, options_.directory);
  document.text = std::move(text);
  document.version = version;
  for (Callback& callback : std::exchange(document.callbacks, {})) callback(nullptr, nullptr);
  checkReadersOf(document.file);
}

void Documents::close(const std::string& uri) {
  auto closed = byUri_.extract(uri);
  if (!closed) return;
  for (Callback& callback : closed.mapped().callbacks) callback(nullptr, nullptr);
  publish_(uri, std::nullopt, {});
  checkReadersOf(closed.mapped().file);
}

void Documents::abandonAll() {
  for (auto& [uri, document] : std::exchange(byUri_, {})) {
    for (Callback& callback : document.callbacks) callback(nullptr, nullptr);
  }
}

void Documents::checkAllAgain() {
  for (auto& [uri, document] : byUri_) document.checkAgain();
}

void Documents::checkReadersOf(const std::string& file) {
  for (auto& [uri, document] : byUri_) {
    // Restart running analyses too: they may turn out to read `file`.
    if (document.file == file || document.analysis || llvm::is_contained(document.view.reads, file))
      document.checkAgain();
  }
}

void Documents::ask(const std::string& uri, Callback callback) {
  const auto found = byUri_.find(uri);
  if (found == byUri_.end()) return callback(nullptr, nullptr);
  Document& document = found->second;
  if (document.due || document.analysis)
    document.callbacks.push_back(std::move(callback));
  else
    callback(&document.view, &document.text);
}

void Documents::workUntilReadable(int descriptor) {
  constexpr int kTickMilliseconds = 20;
  for (;;) {
    startWhatIsDue();
    std::vector<pollfd> watched{{.fd = descriptor, .events = POLLIN}};
    bool isWaiting = false;
    for (const auto& [uri, document] : byUri_) {
      watched.push_back({.fd = document.analysis ? document.analysis->descriptor() : -1, .events = POLLIN});
      isWaiting |= document.due.has_value();
    }
    poll(watched.data(), watched.size(), isWaiting ? kTickMilliseconds : -1);
    // Handle a message first, since it may outdate a result.
    if (watched.front().revents != 0) return;
    for (auto [entry, pipe] : llvm::zip_equal(byUri_, llvm::drop_begin(watched))) {
      if (pipe.revents != 0 && entry.second.analysis->receive()) finish(entry.first, entry.second);
    }
  }
}

void Documents::startWhatIsDue() {
  auto documents = llvm::make_second_range(byUri_);
  unsigned running =
      llvm::count_if(documents, [](const Document& document) { return document.analysis.has_value(); });
  for (Document& document : documents) {
    if (!document.due || *document.due > Clock::now() || running == options_.parallel) continue;
    document.due.reset();
    document.analysis.emplace([&] { return analyze(document.file); });
    ++running;
  }
}

std::string Documents::analyze(const std::string& file) const {
  Texts unsaved;
  Uris uris;
  for (const auto& [uri, document] : byUri_) {
    unsaved[document.file] = document.text;
    uris[document.file] = uri;
  }
  DocumentReport view;
  try {
    SourceTexts sources(unsaved);
    view = viewOf(file, options_.check(file, unsaved), sources, uris);
  } catch (const std::runtime_error& error) {
    view = viewOfFailure(error.what());
  }
  return llvm::formatv("{0}", toJSON(view));
}

void Documents::finish(const std::string& uri, Document& document) {
  auto view = llvm::expectedToOptional(llvm::json::parse<DocumentReport>(document.analysis->output()));
  document.view = view ? std::move(*view) : viewOfFailure("the analysis " + document.analysis->exitReason());
  document.analysis.reset();
  publish_(uri, document.version, document.view);
  for (Callback& callback : std::exchange(document.callbacks, {})) callback(&document.view, &document.text);
}

}  // namespace smemlint::lsp
