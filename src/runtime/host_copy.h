// Copies and fills of the host's version of memory, shared among threads when they are large.
#pragma once

#include "runtime/command.h"

namespace cruller {

void copy_on_host(const Copy& copy);
void fill_on_host(const Fill& fill);

}  // namespace cruller
