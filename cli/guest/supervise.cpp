#include "guest/supervise.hpp"

#include <csignal>

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tilework/base/error.hpp>

#include "guest/library.hpp"

namespace tilework::cli {
namespace {

/// A signal to our whole process group, as from a terminal or a notebook, has reached the program already. Nothing in
/// the signal tells of that, so one more process waits in the group, with its signals blocked, to be asked.
class Witness {
 public:
  Witness() {
    int ends[2];
    require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0, "watch for signals");
    process_ = fork();
    require(process_ >= 0, "watch for signals");
    close(ends[process_ == 0 ? 0 : 1]);
    socket_ = ends[process_ == 0 ? 1 : 0];
    if (process_ == 0) answer();
  }
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;
  ~Witness() {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }

  bool has_had(int signal) const {
    int found = 0;
    return send(socket_, &signal, sizeof signal, MSG_NOSIGNAL) > 0 && read(socket_, &found, sizeof found) > 0 &&
           found == signal;
  }

 private:
  [[noreturn]] void answer() const {
    prctl(PR_SET_NAME, "signal witness");  // So that killall finds the command alone.
    for (int signal = 0; read(socket_, &signal, sizeof signal) > 0;) {
      sigset_t asked;
      sigemptyset(&asked);
      sigaddset(&asked, signal);
      const timespec at_once{};
      const int found = sigtimedwait(&asked, nullptr, &at_once);
      send(socket_, &found, sizeof found, MSG_NOSIGNAL);
    }
    _exit(0);
  }

  pid_t process_;
  int socket_;
};

}  // namespace

void require(bool has_worked, const char* task) {
  if (!has_worked) throw Error(fmt::format("cannot {}: {}", task, std::generic_category().message(errno)));
}

int supervise(const std::vector<std::string>& command) {
  sigset_t passed_on, earlier;
  sigfillset(&passed_on);
  for (const int job_control : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&passed_on, job_control);
  sigprocmask(SIG_BLOCK, &passed_on, &earlier);
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, the status would be lost.
  const Witness witness;
  const pid_t child = fork();
  require(child >= 0, "start the program");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // The one signal that we could not pass on.
    std::signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &earlier, nullptr);
    become(command);
  }
  int status = 0;
  while (waitpid(child, &status, WNOHANG) != child) {
    siginfo_t signal{};
    if (sigwaitinfo(&passed_on, &signal) < 0) continue;
    if (witness.has_had(signal.si_signo) || signal.si_signo == SIGCHLD || signal.si_pid == child) continue;
    kill(child, signal.si_signo);
  }
  return status;
}

void end_as(int status) {
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  prctl(PR_SET_DUMPABLE, 0);  // Our core must not replace the program's.
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  _exit(128 + signal);
}

}  // namespace tilework::cli
