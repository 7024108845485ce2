#include "smemlint/lsp/server.h"

#include <llvm/Support/LSP/Transport.h>

#include "documents.h"
#include "hints.h"

namespace smemlint::lsp {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;
using Reply = llvm::lsp::Callback<Value>;

/// The fields that we read, of any message. LLVM's own types refuse a text that has no file.
struct Parameters {
  std::string uri;
  std::optional<std::int64_t> version;
  std::optional<std::string> text;
  llvm::lsp::Position position;
  llvm::lsp::Range range;
};

bool fromJSON(const Value& value, Parameters& parameters, llvm::json::Path where) {
  llvm::json::ObjectMapper message(value, where);
  const Value* identifier = message ? value.getAsObject()->get("textDocument") : nullptr;
  if (identifier == nullptr) return false;
  llvm::json::ObjectMapper document(*identifier, where.field("textDocument"));
  // Each change holds the whole text.
  if (const Array* changes = value.getAsObject()->getArray("contentChanges");
      changes != nullptr && !changes->empty()) {
    llvm::json::ObjectMapper change(changes->back(), where.field("contentChanges"));
    if (!change || !change.map("text", parameters.text)) return false;
  }
  return document && document.map("uri", parameters.uri) && document.map("version", parameters.version) &&
         document.mapOptional("text", parameters.text) &&
         message.mapOptional("position", parameters.position) &&
         message.mapOptional("range", parameters.range);
}

/// Lets the analyses go on while the transport waits for a message, so that one thread does it all.
class BusyInput : public llvm::lsp::JSONTransportInput {
 public:
  BusyInput(std::FILE* in, Documents& documents) : descriptor_(fileno(in)), file_(in), documents_(documents) {
    // A message in a buffer would not wake the poll.
    std::setvbuf(in, nullptr, _IONBF, 0);
  }

  [[nodiscard]] bool hasError() const override { return file_.hasError(); }
  [[nodiscard]] bool isEndOfInput() const override { return file_.isEndOfInput(); }
  llvm::LogicalResult readDelimitedMessage(std::string& json) override {
    return file_.readDelimitedMessage(json);
  }
  llvm::LogicalResult readStandardMessage(std::string& json) override {
    documents_.workUntilReadable(descriptor_);
    return file_.readStandardMessage(json);
  }

 private:
  int descriptor_;
  llvm::lsp::JSONTransportInputOverFile file_;
  Documents& documents_;
};

/// By lines, so that the cursor need not stand on the access itself.
bool concerns(const Value& action, const llvm::lsp::Range& asked) {
  llvm::lsp::Range own;
  llvm::json::Path::Root root;
  return fromJSON(*action.getAsObject()->getArray("diagnostics")->front().getAsObject()->get("range"), own,
                  root) &&
         own.start.line <= asked.end.line && asked.start.line <= own.end.line;
}

class Server {
 public:
  Server(std::FILE* in, llvm::raw_ostream& out, const ServerOptions& options)
      : documents_(options, std::bind_front(&Server::publish, this)),
        transport_(std::make_unique<BusyInput>(in, documents_), out),
        handler_(transport_) {
    handler_.method("initialize", this, &Server::initialize);
    handler_.method("shutdown", this, &Server::shutdown);
    handler_.method("textDocument/codeAction", this, &Server::codeAction);
    handler_.method("textDocument/hover", this, &Server::hover);
    handler_.notification("textDocument/didOpen", this, &Server::change);
    handler_.notification("textDocument/didChange", this, &Server::change);
    handler_.notification("textDocument/didClose", this, &Server::close);
    handler_.notification("textDocument/didSave", this, &Server::diskChanged);
    handler_.notification("workspace/didChangeWatchedFiles", this, &Server::diskChanged);
  }

  bool run() {
    llvm::consumeError(transport_.run(handler_));
    return wasShutDown_;
  }

 private:
  // NOLINTNEXTLINE(*-convert-member-functions-to-static): LLVM takes only members.
  void initialize(const llvm::lsp::NoParams& /*parameters*/, Reply reply) {
    const Object sync{{"openClose", true},
                      {"change", static_cast<int>(llvm::lsp::TextDocumentSyncKind::Full)},
                      {"save", true}};
    reply(Object{
        {"serverInfo", Object{{"name", "smemlint"}, {"version", SMEMLINT_VERSION}}},
        {"capabilities", Object{{"textDocumentSync", Object(sync)},
                                {"hoverProvider", true},
                                {"codeActionProvider", Object{{"codeActionKinds", Array{"quickfix"}}}}}}});
  }

  void shutdown(const llvm::lsp::NoParams& /*parameters*/, Reply reply) {
    wasShutDown_ = true;
    reply(nullptr);
  }

  void change(const Parameters& parameters) {
    if (parameters.text) documents_.change(parameters.uri, parameters.version, *parameters.text);
  }

  void close(const Parameters& parameters) { documents_.close(parameters.uri); }
  void diskChanged(const llvm::lsp::NoParams& /*parameters*/) { documents_.checkAllAgain(); }

  void codeAction(const Parameters& parameters, Reply reply) {
    documents_.ask(parameters.uri, [range = parameters.range, reply = std::move(reply)](
                                       const View* view, const std::string*) mutable {
      Array actions;
      if (view != nullptr)
        llvm::copy_if(view->actions, std::back_inserter(actions),
                      [&](const Value& action) { return concerns(action, range); });
      reply(std::move(actions));
    });
  }

  void hover(const Parameters& parameters, Reply reply) {
    documents_.ask(parameters.uri, [at = parameters.position, reply = std::move(reply)](
                                       const View* view, const std::string* text) mutable {
      const std::vector<std::string> lines = view != nullptr ? splitLines(*text) : std::vector<std::string>();
      reply(at.line >= 0 && at.line < std::ssize(lines) ? hoverAt(view->hints, lines[at.line], at) : nullptr);
    });
  }

  void publish(const std::string& uri, std::optional<std::int64_t> version, const View& view) {
    Object parameters{{"uri", uri}, {"diagnostics", view.diagnostics}};
    if (version) parameters["version"] = *version;
    transport_.notify("textDocument/publishDiagnostics", std::move(parameters));
  }

  Documents documents_;
  llvm::lsp::JSONTransport transport_;
  llvm::lsp::MessageHandler handler_;
  bool wasShutDown_ = false;
};

}  // namespace

bool serve(std::FILE* in, llvm::raw_ostream& out, const ServerOptions& options) {
  return Server(in, out, options).run();
}

}  // namespace smemlint::lsp
