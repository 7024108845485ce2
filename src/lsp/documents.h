#pragma once

#include <llvm/ADT/FunctionExtras.h>

#include <chrono>
#include <optional>

#include "smemlint/driver/child_process.h"
#include "view.h"

namespace smemlint::lsp {

/// The open documents and their analyses.
class Documents {
 public:
  /// Receives the analysis, or nulls if the document was edited or closed first.
  using Callback = llvm::unique_function<void(const DocumentReport* view, const std::string* text)>;
  using Publisher =
      std::function<void(const std::string& uri, std::optional<std::int64_t> version, const DocumentReport&)>;

  Documents(const ServerOptions& options, Publisher publish)
      : options_(options), publish_(std::move(publish)) {}

  void change(const std::string& uri, std::optional<std::int64_t> version, std::string text);
  void close(const std::string& uri);
  /// Cancels all analyses and calls all callbacks, without publishing.
  void abandonAll();
  void checkAllAgain();
  /// Calls `callback` when the document's analysis is done.
  void ask(const std::string& uri, Callback callback);

  /// Runs analyses until `descriptor` is readable.
  void workUntilReadable(int descriptor);

 private:
  using Clock = std::chrono::steady_clock;

  struct Document {
    std::string file;
    std::string text;
    std::optional<std::int64_t> version;
    std::optional<Clock::time_point> due;
    std::optional<driver::ChildProcess> analysis;
    DocumentReport view;
    std::vector<Callback> callbacks;

    /// Cancels any running analysis and schedules a new one.
    void checkAgain();
  };

  void checkReadersOf(const std::string& file);
  void startWhatIsDue();
  [[nodiscard]] std::string analyze(const std::string& file) const;
  void finish(const std::string& uri, Document& document);

  const ServerOptions& options_;
  Publisher publish_;
  std::map<std::string, Document> byUri_;
};

}  // namespace smemlint::lsp
