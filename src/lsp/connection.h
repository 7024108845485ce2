#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/LSP/Protocol.h>

#include <optional>
#include <string>

namespace smemlint::lsp {

/// A well-formed request or notification.
struct Message {
  std::string method;
  llvm::json::Value parameters = nullptr;
  std::optional<llvm::json::Value> id;  ///< A notification has none.
};

/// The base protocol: JSON-RPC messages, each behind its headers. LLVM's transport answers no malformed
/// message, and waits for ever at a header in lower case.
class Connection {
 public:
  Connection(int in, llvm::raw_ostream& out) : in_(in), out_(out) {}

  /// The next message, or nothing at the end of the input. A malformed one gets its error here. `wait` must
  /// return once the descriptor can be read.
  std::optional<Message> receive(llvm::function_ref<void(int descriptor)> wait);

  void reply(llvm::json::Value id, llvm::json::Value result);
  void refuse(llvm::json::Value id, llvm::lsp::ErrorCode code, llvm::StringRef reason);
  void notify(llvm::StringRef method, llvm::json::Value parameters);

 private:
  std::optional<std::string> takeContent();
  std::optional<Message> decode(llvm::StringRef content);
  void send(llvm::json::Object message);

  int in_;
  llvm::raw_ostream& out_;
  std::string unread_;
};

}  // namespace smemlint::lsp
