/*!
 * \file families.h
 * \brief The families of composites. Each is defined in the file of its name.
 */
#pragma once

#include <vector>

#include "expanders/registry.h"

namespace ingot::expanders {

using Family = std::vector<Composite>;

Family activations();
Family convolution();
Family cumulative();
Family indexing();
Family layout();
Family normalization();
Family optimizers();
Family signs();

}  // namespace ingot::expanders
