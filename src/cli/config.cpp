#include "smemlint/cli/config.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

#include <array>

#include "smemlint/report/names.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::cli {
namespace {

namespace yaml = llvm::yaml;

constexpr std::string_view kVersion = "1";
constexpr auto kKeys =
    std::to_array<std::string_view>({"version", "enable", "disable", "severity", "exclude", "flags", "arch",
                                     "block-dim", "kernels", "baseline", "strict", "fail-on", "infer"});
constexpr auto kKernelKeys = std::to_array<std::string_view>(
    {"block-dim", "grid-dim", "cluster-dim", "shared-bytes", "arguments", "disable"});

InputError unknownKey(const std::string& key, std::span<const std::string_view> valid) {
  const std::string hint = suggestion(key, valid);
  return InputError("unknown key '{}'{} The keys here are {}", key, hint.empty() ? "." : hint,
                    fmt::join(valid, ", "));
}

llvm::Expected<llvm::GlobPattern> compileGlob(llvm::StringRef glob) {
  constexpr std::size_t kMaxAlternatives = 256;
  glob.consume_front("./");
  return llvm::GlobPattern::create(glob.trim('/'), kMaxAlternatives);
}

Severity parseSeverity(const std::string& name) {
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
    if (name == report::nameOf(severity)) return severity;
  }
  throw InputError("'{}' is not a severity; write error, warning or note", name);
}

class ConfigReader {
 public:
  ConfigReader(const std::string& path, RuleTable rules) : path_(path), rules_(rules) {
    config_.directory = llvm::sys::path::parent_path(path).str();
    sourceManager_.setDiagHandler(
        [](const llvm::SMDiagnostic& diagnostic, void* first) {
          auto& error = *static_cast<std::optional<llvm::SMDiagnostic>*>(first);
          if (!error) error = diagnostic;
        },
        &syntaxError_);
  }

  Config read(std::string_view text) {
    // Validate first, since LLVM's lazy parser would yield incomplete nodes.
    yaml::Stream(text, sourceManager_).validate();
    if (syntaxError_)
      throw InputError("{}:{}:{}: invalid YAML: {}", path_, syntaxError_->getLineNo(),
                       syntaxError_->getColumnNo() + 1, syntaxError_->getMessage().str());

    yaml::Stream stream(text, sourceManager_);
    try {
      auto document = stream.begin();
      forEachEntry(document->getRoot(),
                   [&](const std::string& key, yaml::Node* value) { readSetting(key, value); });
      if (++document != stream.end()) throw InputError("the file holds more than one YAML document");
    } catch (const InputError& error) {
      const auto [line, column] = sourceManager_.getLineAndColumn(position_);
      throw InputError("{}:{}:{}: {}", path_, line, column, error.what());
    }
    if (!hasVersion_)
      throw InputError("{}: the format version is missing; add 'version: {}'", path_, kVersion);
    config_.flags.append(arch_);
    return std::move(config_);
  }

 private:
  void readSetting(const std::string& key, yaml::Node* value) {
    if (key == "version") {
      readVersion(value);
    } else if (key == "enable" || key == "disable") {
      (key == "enable" ? config_.rules.enable : config_.rules.disable) = ruleList(value);
    } else if (key == "severity") {
      forEachEntry(value, [&](const std::string& rule, yaml::Node* severity) {
        ruleNamed(rule, rules_);
        config_.severities[rule] = parseSeverity(scalar(severity));
      });
    } else if (key == "exclude") {
      config_.exclude = list(value, checkGlob);
    } else if (key == "flags") {
      const bool isLine = llvm::isa<yaml::ScalarNode, yaml::BlockScalarNode>(value);
      config_.flags = project::translateFlags(isLine ? project::splitCommand(scalar(value)) : list(value),
                                              config_.directory);
    } else if (key == "arch") {
      arch_ = archFlags(scalar(value));
    } else if (key == "baseline") {
      config_.baseline = absolutePath(scalar(value), config_.directory);
    } else if (key == "strict") {
      config_.strict = truth(scalar(value));
    } else if (key == "fail-on") {
      config_.failOn = failingSeverity(scalar(value));
    } else if (key == "infer") {
      config_.infers = truth(scalar(value));
    } else if (key == "block-dim") {
      config_.blockDim = blockDim(value);
    } else if (key == "kernels") {
      forEachEntry(value,
                   [&](const std::string& kernel, yaml::Node* settings) { readKernel(kernel, settings); });
    } else {
      throw unknownKey(key, kKeys);
    }
  }

  void readVersion(yaml::Node* value) {
    if (const std::string version = scalar(value); version != kVersion)
      throw InputError("the file has format version {}, and this smemlint reads version {}", version,
                       kVersion);
    hasVersion_ = true;
  }

  void readKernel(const std::string& kernel, yaml::Node* settings) {
    if (kernel.find_first_of(";{}#\n") != std::string::npos ||
        (kernel.find('<') != std::string::npos) != kernel.ends_with('>'))
      throw InputError("'{}' is no kernel; write its name, or an instantiation such as gemm<128, float>",
                       kernel);
    KernelSettings& own = config_.kernels[kernel];
    const auto [line, column] = sourceManager_.getLineAndColumn(position_);
    own.where = {path_, line, column};
    UserLaunch& launch = own.launch;
    forEachEntry(settings, [&](const std::string& key, yaml::Node* value) {
      if (key == "block-dim") {
        launch.block = blockDim(value);
      } else if (key == "grid-dim") {
        launch.grid = extents(value, INT32_MAX);
      } else if (key == "cluster-dim") {
        launch.cluster = extents(value, kMaxClusterSize);
      } else if (key == "shared-bytes") {
        launch.dynamicBytes = number(scalar(value), 0, INT32_MAX);
      } else if (key == "disable") {
        own.rules.disable = ruleList(value);
      } else if (key == "arguments") {
        forEachEntry(value, [&](const std::string& name, yaml::Node* given) {
          launch.arguments[name] = number(scalar(given), INT64_MIN, INT64_MAX);
        });
      } else {
        throw unknownKey(key, kKernelKeys);
      }
    });
  }

  static bool truth(const std::string& text) {
    const std::optional<bool> value = yaml::parseBool(text);
    if (!value) throw InputError("'{}' is neither true nor false", text);
    return *value;
  }

  static std::int64_t number(llvm::StringRef text, std::int64_t least, std::int64_t most) {
    std::int64_t value = text == "true" ? 1 : 0;
    if (text != "true" && text != "false" && text.trim().getAsInteger(10, value))
      throw InputError("'{}' is not a whole number", text.str());
    if (value < least || value > most) throw InputError("{} is not between {} and {}", value, least, most);
    return value;
  }

  Dim3 extents(yaml::Node* value, std::uint32_t most) {
    const std::string text = llvm::join(list(value), ",");
    std::vector<std::uint32_t> given;
    for (const llvm::StringRef part : llvm::split(text, ',')) given.push_back(number(part, 1, most));
    if (given.size() > 3) throw InputError("'{}' has more than three extents", text);
    given.resize(3, 1);
    const Dim3 shape{given[0], given[1], given[2]};
    if (shape.volume() > most) throw InputError("'{}' has more than {} blocks", text, most);
    return shape;
  }

  std::vector<std::string> ruleList(yaml::Node* value) {
    return list(value, [&](const std::string& name) { checkRuleOrGroup(name, rules_); });
  }

  Dim3 blockDim(yaml::Node* value) { return parseBlockDim(llvm::join(list(value), ",")); }

  void forEachEntry(yaml::Node* node, const std::function<void(const std::string&, yaml::Node*)>& visit) {
    if (llvm::isa<yaml::NullNode>(node)) return;
    position_ = node->getSourceRange().Start;
    auto* mapping = llvm::dyn_cast<yaml::MappingNode>(node);
    if (mapping == nullptr) throw InputError("expected entries of the form 'key: value'");
    std::set<std::string> seen;
    for (yaml::KeyValueNode& entry : *mapping) {
      const std::string key = scalar(entry.getKey());
      if (!seen.insert(key).second) throw InputError("the key '{}' appears twice", key);
      visit(key, entry.getValue());
    }
  }

  std::vector<std::string> list(yaml::Node* node, const std::function<void(const std::string&)>& check = {}) {
    std::vector<std::string> items;
    const auto add = [&](yaml::Node* item) {
      items.push_back(scalar(item));
      if (check) check(items.back());
    };
    if (auto* sequence = llvm::dyn_cast<yaml::SequenceNode>(node)) {
      for (yaml::Node& item : *sequence) add(&item);
    } else if (!llvm::isa<yaml::NullNode>(node)) {
      add(node);
    }
    return items;
  }

  std::string scalar(yaml::Node* node) {
    position_ = node->getSourceRange().Start;
    if (const auto* block = llvm::dyn_cast<yaml::BlockScalarNode>(node)) return block->getValue().str();
    if (llvm::isa<yaml::AliasNode>(node)) throw InputError("a value that starts with '*' needs quotes");
    const auto* plain = llvm::dyn_cast<yaml::ScalarNode>(node);
    if (plain == nullptr) throw InputError("expected a single value");
    llvm::SmallString<64> storage;
    return plain->getValue(storage).str();
  }

  const std::string& path_;
  RuleTable rules_;
  llvm::SourceMgr sourceManager_;
  std::optional<llvm::SMDiagnostic> syntaxError_;
  llvm::SMLoc position_;  ///< The last node read; errors point here.
  bool hasVersion_ = false;
  project::CompilerFlags arch_;  ///< The `arch` key, which overrides `flags`.
  Config config_;
};

}  // namespace

void checkGlob(const std::string& glob) {
  if (auto pattern = compileGlob(glob); !pattern)
    throw InputError("'{}': {}", glob, toString(pattern.takeError()));
}

bool matchesAny(std::span<const std::string> globs, const std::string& file, const std::string& directory) {
  namespace path = llvm::sys::path;
  const std::string relative = displayPath(file, directory);
  for (const std::string& glob : globs) {
    const llvm::GlobPattern pattern = llvm::cantFail(compileGlob(glob));
    const bool bare = !llvm::StringRef(glob).rtrim('/').contains('/');
    for (llvm::StringRef part = relative; !part.empty(); part = path::parent_path(part)) {
      if (pattern.match(bare ? path::filename(part) : part)) return true;
    }
  }
  return false;
}

Config parseConfig(std::string_view yaml, const std::string& path, RuleTable rules) {
  return ConfigReader(path, rules).read(yaml);
}

}  // namespace smemlint::cli
