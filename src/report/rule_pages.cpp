#include "smemlint/report/rule_pages.h"

#include <map>

namespace smemlint::report {

std::string_view rulePage(std::string_view id) {
  static const std::map<std::string_view, std::string_view> pages{
#include "rule_pages.inc"
  };
  const auto page = pages.find(id);
  return page == pages.end() ? std::string_view() : page->second;
}

}  // namespace smemlint::report
