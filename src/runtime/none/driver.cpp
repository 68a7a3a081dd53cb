// A build without a GPU back end has no driver.
#include "runtime/driver.hpp"

const tilework::runtime::Driver* tilework::runtime::find_driver() { return nullptr; }
