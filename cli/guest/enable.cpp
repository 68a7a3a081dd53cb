// `tilework enable` and `disable`. Python runs the line in a .pth file as it starts, and so before it imports NumPy.
// Only that Python knows where such files go, so it does the work.
#include "commands.hpp"
#include "guest/library.hpp"

namespace tilework::cli {
namespace {

/// Takes the library's path, or nothing in order to disable. The file's name puts it ahead of others that may import
/// NumPy. Its line does nothing if the library has gone.
constexpr const char* script = R"python(
import os, sys, sysconfig

def fail(message):
    print("tilework:", message, file=sys.stderr)
    sys.exit(2)

def enable(library):
    if sys.prefix == sys.base_prefix and not os.path.isdir(os.path.join(sys.prefix, "conda-meta")):
        fail(f"{sys.executable} is in no virtual environment. Activate one, or use 'tilework run'")
    load = f"try: __import__('_ctypes').dlopen({library!a}, {os.RTLD_GLOBAL})\nexcept Exception: pass"
    draft = f"{path}.{os.getpid()}"
    try:
        with open(draft, "w") as file:
            file.write(f"# Written by 'tilework enable'. 'tilework disable' removes it.\nimport sys; exec({load!a})\n")
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.remove(draft)
    print(f"Wrote {path}. Programs and notebook kernels that start from now on use Tilework.")

def disable():
    if not os.path.exists(path):
        return print(f"Tilework is not enabled in {sys.prefix}.")
    os.remove(path)
    print(f"Removed {path}.")

path = os.path.join(sysconfig.get_path("purelib"), "00-tilework.pth")
sys.stdout.reconfigure(errors="surrogateescape")
try:
    enable(sys.argv[1]) if sys.argv[1:] else disable()
except OSError as error:
    fail(f"cannot change {path}: {error.strerror}")
)python";

}  // namespace

void enable(const std::optional<std::string>& python) {
  become({python.value_or("python3"), "-I", "-c", script, guest_library()});
}

void disable(const std::optional<std::string>& python) { become({python.value_or("python3"), "-I", "-c", script}); }

}  // namespace tilework::cli
