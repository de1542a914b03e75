#pragma once

// Everything that a model written as processes needs.

#include "tickwise/kernel/container.hpp"
#include "tickwise/kernel/environment.hpp"
#include "tickwise/kernel/resource.hpp"
#include "tickwise/kernel/store.hpp"
