#pragma once

#include "smemlint/report/formats.h"

namespace smemlint::report {

/// Writes a program into an absolute folder for each error and warning that has one, and says on `log` why
/// the others have none. Throws an InputError if it cannot write, or would replace a file of another origin.
void writeReproducers(const triage::Report& report, const Context& context, const std::string& folder,
                      llvm::raw_ostream& log);

}  // namespace smemlint::report
