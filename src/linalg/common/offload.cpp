#include "linalg/common/offload.hpp"

namespace tilework::linalg {

constinit const Offload Offload::on_cpu{.least_side = []() -> Index { return 0; }};

}  // namespace tilework::linalg
