#include "runtime/driver.hpp"

const tilework::Driver* tilework::find_driver() { return nullptr; }
