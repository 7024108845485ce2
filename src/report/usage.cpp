#include <fmt/ranges.h>

#include <algorithm>

#include "smemlint/report/printer.h"
#include "smemlint/support/text.h"

namespace smemlint::report {
namespace {

constexpr std::uint64_t kBarWidth = 32;

/// Draws each region as a row, with a bar for its part of the block's shared memory.
class UsageMap {
 public:
  UsageMap(const KernelResult& kernel, const ReportContext& context, llvm::raw_ostream& out)
      : kernel_(kernel),
        usage_(*kernel.usage),
        printer_(context, out),
        out_(out),
        total_(kernel.staticSharedBytes + (usage_.dynamic ? usage_.dynamic->bytes : 0)),
        span_(std::max<std::uint64_t>(total_, 1)) {
    if (!usage_.dynamic) return;
    // A kernel may access more dynamic shared memory than its launch allocates.
    for (const SharedRegion& part : usage_.dynamic->parts)
      span_ = std::max(span_, kernel.staticSharedBytes + part.offset + part.bytes);
  }

  void write() {
    printer_.headline(kernel_.where, "usage", Severity::Note,
                      fmt::format("'{}' takes {} of shared memory", kernel_.name, counted(total_, "byte")));
    if (!usage_.variables.empty())
      table(fmt::format("static: {}", counted(kernel_.staticSharedBytes, "byte")), usage_.variables, 0,
            Color::BLUE);
    if (usage_.dynamic)
      table(fmt::format("dynamic: {}", counted(usage_.dynamic->bytes, "byte")), usage_.dynamic->parts,
            kernel_.staticSharedBytes, Color::YELLOW);
    if (usage_.dynamic) printer_.footnote("dynamic size", basis());
    for (const DisjointLifetimeGroup& overlay : usage_.overlays)
      printer_.footnote("overlay", describe(overlay));
    printer_.footnote("occupancy", occupancy());
    out_ << '\n';
  }

 private:
  void table(const std::string& title, const std::vector<SharedRegion>& regions, std::uint64_t base,
             Color color) {
    out_ << fmt::format("  {:<{}}{:>8}{:>8}{:>9}\n", title, kBarWidth + 2, "offset", "bytes", "padding");
    for (const SharedRegion& region : regions) {
      bar(base + region.offset, region.bytes, color);
      out_ << fmt::format("{:>8}{:>8}{:>9}  {}\n", region.offset, region.bytes, region.padding,
                          printable(label(region)));
    }
  }

  /// Even the smallest region gets one cell.
  void bar(std::uint64_t offset, std::uint64_t bytes, Color color) {
    const auto cellAt = [&](std::uint64_t byte) { return (byte * kBarWidth + span_ / 2) / span_; };
    const std::uint64_t first = std::min(cellAt(offset), kBarWidth - 1);
    const std::uint64_t last = std::clamp(cellAt(offset + bytes), first + 1, kBarWidth);
    out_ << "  [" << std::string(first, '.');
    out_.changeColor(color) << std::string(last - first, '#');
    out_.resetColor() << std::string(kBarWidth - last, '.') << ']';
  }

  [[nodiscard]] std::string label(const SharedRegion& region) const {
    if (region.function == kernel_.name) return region.name;
    return region.name + (region.function.empty() ? " (at file scope)" : " (in " + region.function + ")");
  }

  [[nodiscard]] std::string_view basis() const {
    switch (usage_.dynamic->basis) {
      case DynamicUsage::SizeSource::Launch: return "as the launch gives it";
      case DynamicUsage::SizeSource::Assumed: return "as the launch gives it for assumed values";
      case DynamicUsage::SizeSource::Touched: break;
    }
    return "no launch states it, so this is what the kernel touched for assumed values";
  }

  [[nodiscard]] std::string describe(const DisjointLifetimeGroup& overlay) const {
    std::vector<std::string> names;
    for (const std::uint32_t variable : overlay.variables) names.push_back(label(usage_.variables[variable]));
    return fmt::format("{} and {} are never live together; one buffer would save {}",
                       fmt::join(names.begin(), names.end() - 1, ", "), names.back(),
                       counted(overlay.saving, "byte"));
  }

  [[nodiscard]] std::string occupancy() const {
    const Occupancy& fit = usage_.occupancy;
    std::string text = counted(fit.blocks, "block");
    if (fit.blockThreads != 0)
      text +=
          fmt::format(" of {}{}", counted(fit.blockThreads, "thread"), fit.blockAssumed ? " (assumed)" : "");
    text += " per SM on " + usage_.architecture;
    if (fit.bytesToShed == 0) return text + "; shared memory is not the limit";
    return text + fmt::format("; shed {} for {}", counted(fit.bytesToShed, "byte"), fit.blocks + 1);
  }

  const KernelResult& kernel_;
  const SharedFootprint& usage_;
  Printer printer_;
  llvm::raw_ostream& out_;
  std::uint64_t total_;
  std::uint64_t span_;  ///< The bytes that a whole bar stands for.
};

}  // namespace

void writeUsage(const Report& report, const ReportContext& context, llvm::raw_ostream& out) {
  for (const KernelResult& kernel : report.kernels) {
    if (kernel.usage) UsageMap(kernel, context, out).write();
  }
}

}  // namespace smemlint::report
