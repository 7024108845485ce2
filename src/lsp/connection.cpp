#include "connection.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>

#include <array>

namespace smemlint::lsp {
namespace {

using llvm::StringRef;
using llvm::json::Object;
using llvm::json::Value;
using llvm::lsp::ErrorCode;

/// A header's value. The name matches in any case and mid-line, to resynchronise after a bad length.
StringRef fieldOf(StringRef headers, StringRef name) {
  const std::size_t start = headers.rfind_insensitive(name);
  return start == StringRef::npos ? "" : headers.substr(start + name.size()).split('\n').first.trim();
}

/// "utf8" is the spelling of early versions of the protocol.
bool isUtf8(StringRef headers) {
  const StringRef charset =
      fieldOf(fieldOf(headers, "content-type:"), "charset=").split(';').first.trim("\" ");
  return charset.empty() || charset.equals_insensitive("utf-8") || charset.equals_insensitive("utf8");
}

/// The header block with its closing blank line; nothing if incomplete.
std::optional<StringRef> headersOf(StringRef text) {
  const std::size_t blank = std::min(text.find("\n\r\n"), text.find("\n\n"));
  return blank == StringRef::npos ? std::nullopt
                                  : std::optional(text.take_front(text.find('\n', blank + 1) + 1));
}

}  // namespace

std::optional<Message> Connection::receive(llvm::function_ref<void(int)> wait) {
  for (std::array<char, 1U << 16U> chunk{};;) {
    while (const std::optional<std::string> content = takeContent()) {
      if (std::optional<Message> message = decode(*content)) return message;
    }
    wait(in_);
    const std::size_t size = llvm::expectedToOptional(llvm::sys::fs::readNativeFile(in_, chunk)).value_or(0);
    if (size == 0) return std::nullopt;
    unread_.append(chunk.data(), size);
  }
}

/// Removes and returns the next message body, if complete.
std::optional<std::string> Connection::takeContent() {
  for (;;) {
    unread_.erase(0, unread_.find_first_not_of("\r\n"));
    const std::optional<StringRef> headers = headersOf(unread_);
    if (!headers) return std::nullopt;
    std::size_t length = 0;
    const bool hasLength = llvm::to_integer(fieldOf(*headers, "content-length:"), length, 10);
    if (length > unread_.size() - headers->size()) return std::nullopt;

    const bool isReadable = hasLength && isUtf8(*headers);
    std::string content = unread_.substr(headers->size(), length);
    unread_.erase(0, headers->size() + length);
    if (isReadable) return content;
    refuse(nullptr, ErrorCode::ParseError,
           hasLength ? "the content must be in UTF-8" : "the message has no valid Content-Length");
  }
}

std::optional<Message> Connection::decode(StringRef content) {
  llvm::Expected<Value> value = llvm::json::parse(content);
  if (!value) {
    refuse(nullptr, ErrorCode::ParseError, llvm::toString(value.takeError()));
    return std::nullopt;
  }
  Object fields = value->getAsObject() != nullptr ? std::move(*value->getAsObject()) : Object();
  // Ignore responses: answering one could start an endless exchange.
  if (fields.get("method") == nullptr && (fields.get("result") != nullptr || fields.get("error") != nullptr))
    return std::nullopt;

  const Value* id = fields.get("id");
  const bool hasId = id != nullptr && (id->getAsInteger() || id->getAsString());
  const auto invalid = [&](StringRef reason) {
    refuse(hasId ? *id : nullptr, ErrorCode::InvalidRequest, reason);
    return std::nullopt;
  };
  if (fields.getString("jsonrpc") != "2.0") return invalid(R"(a message is an object with "jsonrpc": "2.0")");
  if (id != nullptr && !hasId) return invalid("an id is an integer or a string");
  const std::optional<StringRef> method = fields.getString("method");
  if (!method) return invalid("the message names no method");

  Message message{.method = method->str()};
  if (Value* parameters = fields.get("params")) message.parameters = std::move(*parameters);
  if (!llvm::is_contained({Value::Object, Value::Array, Value::Null}, message.parameters.kind()))
    return invalid("the parameters are an object or an array");
  if (hasId) message.id = *id;
  return message;
}

void Connection::reply(Value id, Value result) {
  send(Object{{"id", std::move(id)}, {"result", std::move(result)}});
}

void Connection::refuse(Value id, ErrorCode code, StringRef reason) {
  send(Object{{"id", std::move(id)},
              {"error", Object{{"code", static_cast<int>(code)}, {"message", reason}}}});
}

void Connection::notify(StringRef method, Value parameters) {
  send(Object{{"method", method}, {"params", std::move(parameters)}});
}

void Connection::send(Object message) {
  message["jsonrpc"] = "2.0";
  const std::string content = llvm::formatv("{0}", Value(std::move(message)));
  out_ << "Content-Length: " << content.size() << "\r\n\r\n" << content;
  out_.flush();
}

}  // namespace smemlint::lsp
