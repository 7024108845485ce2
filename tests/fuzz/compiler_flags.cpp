#include "smemlint/project/compiler_flags.h"

#include <algorithm>

#include "fuzz.h"
#include "smemlint/support/error.h"

void smemlint::test::fuzz(std::string_view text) {
  // With no separator, a response file can only be looked for in a folder that does not exist.
  std::string command(text);
  std::ranges::replace(command, '/', '_');
  try {
    const std::vector<std::string> flags =
        project::translateFlags(project::splitCommand(command), "/nonexistent").flags;
    for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
      if (*flag == "-include" || *flag == "-isystem") {
        ++flag;
        require(flag != flags.end() && !flag->starts_with('-') && !flag->starts_with('@'));
      } else {
        require(flag->starts_with("-D") || flag->starts_with("-U") || flag->starts_with("-I/") ||
                flag->starts_with("-std=") || *flag == "-fgpu-rdc" ||
                flag->starts_with("-ftemplate-depth=") ||
                (flag->starts_with("-f") && flag->find("char") != std::string::npos));
      }
    }
  } catch (const InputError& error) {
    require(*error.what() != '\0');
  }
}
