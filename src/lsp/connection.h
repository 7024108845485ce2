#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/LSP/Protocol.h>

#include <optional>
#include <string>

namespace smemlint::lsp {

struct Message {
  std::string method;
  llvm::json::Value parameters = nullptr;
  std::optional<llvm::json::Value> id;  ///< Unset for a notification.
};

/// JSON-RPC framing. LLVM's transport ignores malformed messages and hangs on lower-case headers.
class Connection {
 public:
  Connection(int in, llvm::raw_ostream& out) : in_(in), out_(out) {}

  /// Returns the next valid message, or nothing at end of input. `wait` blocks until the descriptor is
  /// readable.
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
