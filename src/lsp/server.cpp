#include "smemlint/lsp/server.h"

#include "connection.h"
#include "documents.h"

namespace smemlint::lsp {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;
using llvm::lsp::ErrorCode;

/// The message fields that the server reads. LLVM's types reject non-file URIs.
struct RequestParameters {
  std::string uri;
  std::optional<std::int64_t> version;
  std::optional<std::string> text;
  std::optional<llvm::lsp::Position> position;
  std::optional<llvm::lsp::Range> range;
};

bool fromJSON(const Value& value, RequestParameters& parameters, llvm::json::Path where) {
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

/// No field is set if any has the wrong type.
RequestParameters parametersOf(const Message& message) {
  RequestParameters parameters;
  llvm::json::Path::Root root;
  return fromJSON(message.parameters, parameters, root) ? parameters : RequestParameters();
}

bool asksForQuickFixes(const Message& request) {
  const Object* context = request.parameters.getAsObject()->getObject("context");
  const Array* kinds = context != nullptr ? context->getArray("only") : nullptr;
  return kinds == nullptr || llvm::is_contained(*kinds, "quickfix") || llvm::is_contained(*kinds, "");
}

Value describeServer() {
  const Object sync{{"openClose", true},
                    {"change", static_cast<int>(llvm::lsp::TextDocumentSyncKind::Full)},
                    {"save", true}};
  return Object{
      {"serverInfo", Object{{"name", "smemlint"}, {"version", SMEMLINT_VERSION}}},
      {"capabilities", Object{{"textDocumentSync", Object(sync)},
                              {"hoverProvider", true},
                              {"codeActionProvider", Object{{"codeActionKinds", Array{"quickfix"}}}}}}};
}

/// True if the action's diagnostic shares a line with the range.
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
      : connection_(fileno(in), out), documents_(options, std::bind_front(&Server::publish, this)) {}

  bool run() {
    // Drive the analyses while waiting for a message.
    const auto wait = [&](int descriptor) { documents_.workUntilReadable(descriptor); };
    while (const std::optional<Message> message = connection_.receive(wait)) {
      if (message->id)
        answer(*message, *message->id);
      else if (message->method == "exit")
        break;
      else if (state_ == State::Running)
        handle(*message);
    }
    return state_ == State::ShutDown;
  }

 private:
  enum class State : std::uint8_t { Uninitialized, Running, ShutDown };

  void answer(const Message& request, const Value& id) {
    if (state_ == State::ShutDown)
      return connection_.refuse(id, ErrorCode::InvalidRequest, "the server has been shut down");
    if (request.method == "initialize") return initialize(id);
    if (state_ == State::Uninitialized)
      return connection_.refuse(id, ErrorCode::ServerNotInitialized,
                                "the first request must be 'initialize'");
    if (request.method == "shutdown") return shutDown(id);
    if (request.method == "textDocument/codeAction") return codeAction(request, id);
    if (request.method == "textDocument/hover") return hover(request, id);
    connection_.refuse(id, ErrorCode::MethodNotFound, "there is no method '" + request.method + "'");
  }

  void handle(const Message& notification) {
    const std::string& method = notification.method;
    const RequestParameters parameters = parametersOf(notification);
    if ((method == "textDocument/didOpen" || method == "textDocument/didChange") && parameters.text)
      documents_.change(parameters.uri, parameters.version, *parameters.text);
    else if (method == "textDocument/didClose")
      documents_.close(parameters.uri);
    else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles")
      documents_.checkAllAgain();
    else if (const Object* fields = notification.parameters.getAsObject();
             method == "$/cancelRequest" && fields != nullptr && fields->get("id") != nullptr)
      cancel(*fields->get("id"));
  }

  void initialize(const Value& id) {
    if (std::exchange(state_, State::Running) == State::Running)
      return connection_.refuse(id, ErrorCode::InvalidRequest, "the server is initialized already");
    connection_.reply(id, describeServer());
  }

  void shutDown(const Value& id) {
    state_ = State::ShutDown;
    documents_.abandonAll();
    connection_.reply(id, nullptr);
  }

  void codeAction(const Message& request, const Value& id) {
    const RequestParameters parameters = parametersOf(request);
    if (!parameters.range)
      return connection_.refuse(id, ErrorCode::InvalidParams,
                                "a code action needs a textDocument and a range");
    if (!asksForQuickFixes(request)) return connection_.reply(id, Array());
    replyLater(id, parameters.uri,
               [range = *parameters.range](const DocumentReport* view, const std::string*) -> Value {
                 Array actions;
                 if (view != nullptr)
                   llvm::copy_if(view->actions, std::back_inserter(actions),
                                 [&](const Value& action) { return concerns(action, range); });
                 return actions;
               });
  }

  void hover(const Message& request, const Value& id) {
    const RequestParameters parameters = parametersOf(request);
    if (!parameters.position)
      return connection_.refuse(id, ErrorCode::InvalidParams, "a hover needs a textDocument and a position");
    replyLater(id, parameters.uri,
               [at = *parameters.position](const DocumentReport* view, const std::string* text) -> Value {
                 const std::vector<std::string> lines =
                     view != nullptr ? splitLines(*text) : std::vector<std::string>();
                 return at.line >= 0 && at.line < std::ssize(lines) ? hoverAt(view->hints, lines[at.line], at)
                                                                    : nullptr;
               });
  }

  /// Replies once the document's analysis is done, unless the client cancels first.
  void replyLater(const Value& id, const std::string& uri,
                  std::function<Value(const DocumentReport*, const std::string*)> result) {
    awaited_.push_back(id);
    documents_.ask(
        uri, [this, id, result = std::move(result)](const DocumentReport* view, const std::string* text) {
          if (std::erase(awaited_, id) != 0) connection_.reply(id, result(view, text));
        });
  }

  void cancel(const Value& id) {
    if (std::erase(awaited_, id) != 0) connection_.refuse(id, ErrorCode::RequestCancelled, "cancelled");
  }

  void publish(const std::string& uri, std::optional<std::int64_t> version, const DocumentReport& view) {
    Object parameters{{"uri", uri}, {"diagnostics", view.diagnostics}};
    if (version) parameters["version"] = *version;
    connection_.notify("textDocument/publishDiagnostics", std::move(parameters));
  }

  Connection connection_;
  Documents documents_;
  State state_ = State::Uninitialized;
  std::vector<Value> awaited_;  ///< The ids of the requests that have no reply yet.
};

}  // namespace

bool serve(std::FILE* in, llvm::raw_ostream& out, const ServerOptions& options) {
  return Server(in, out, options).run();
}

}  // namespace smemlint::lsp
