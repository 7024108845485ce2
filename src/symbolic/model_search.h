#pragma once

#include "query.h"

namespace smemlint::symbolic {

/// Answers a query of findModel.
SolverResult searchModel(const Query& query);

}  // namespace smemlint::symbolic
