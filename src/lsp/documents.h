#pragma once

#include <llvm/ADT/FunctionExtras.h>

#include <chrono>
#include <optional>

#include "smemlint/driver/child_process.h"
#include "view.h"

namespace smemlint::lsp {

/// The open files, each with the analysis of its latest text: due, under way or done.
class Documents {
 public:
  /// Both are null if the text has changed or was closed meanwhile.
  using Question = llvm::unique_function<void(const View* view, const std::string* text)>;
  using Publisher =
      std::function<void(const std::string& uri, std::optional<std::int64_t> version, const View&)>;

  Documents(const ServerOptions& options, Publisher publish)
      : options_(options), publish_(std::move(publish)) {}

  /// Opens it if need be.
  void change(const std::string& uri, std::optional<std::int64_t> version, std::string text);
  void close(const std::string& uri);
  /// Ends every analysis and answers every question, but publishes nothing.
  void abandonAll();
  /// Something on the disk may have changed.
  void checkAllAgain();
  /// It is answered once the analysis is done.
  void ask(const std::string& uri, Question question);

  /// Starts and ends analyses until the descriptor can be read.
  void workUntilReadable(int descriptor);

 private:
  using Clock = std::chrono::steady_clock;

  struct Document {
    std::string file;
    std::string text;
    std::optional<std::int64_t> version;
    std::optional<Clock::time_point> due;
    std::optional<driver::ChildProcess> analysis;
    View view;
    std::vector<Question> questions;

    /// Cancels the analysis that is under way.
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
