// XLA's side of a step. A call's arguments are a token, any inputs, and the envelope unless an attribute holds it. Its
// results are a token and any outputs.
#include <bit>
#include <deque>
#include <mutex>

#include <xla/ffi/api/ffi.h>

#include <tilework/array/copy.hpp>

#include "../xla/streams.hpp"
#include "huge_pages.hpp"
#include "step.hpp"
#include "watchdog.hpp"

namespace tilework::python {
namespace {

namespace ffi = xla::ffi;
using Numbers = ffi::Span<const std::int32_t>;
constexpr Index envelope_size = sizeof(Envelope) / sizeof(std::int32_t);

std::mutex lock;

/// Never destroyed: programs may still be running at exit.
std::deque<Step>& published() {
  static auto* const steps = new std::deque<Step>;
  return *steps;
}

const Step& step_numbered(std::int64_t number) {
  const std::lock_guard guard(lock);
  if (number >= std::ssize(published()))
    throw Error("a program that communicates runs only in the process that made it");
  return published()[number];
}

std::span<std::byte> bytes_of(const ffi::AnyBuffer& buffer) {
  return {static_cast<std::byte*>(buffer.untyped_data()), buffer.size_bytes()};
}

void run(const Context& context, ffi::RemainingArgs arguments, ffi::RemainingRets results, std::int64_t step,
         Numbers fixed_envelope, std::int64_t status) {
  const auto argument = [&](std::size_t k) { return bytes_of(arguments.get<ffi::AnyBuffer>(k).value()); };
  std::size_t count = arguments.size();
  std::array<std::int32_t, envelope_size> envelope{};
  if (fixed_envelope.size() == envelope.size()) {
    std::ranges::copy(fixed_envelope, envelope.begin());
  } else {
    const auto* const numbers = reinterpret_cast<const std::int32_t*>(argument(--count).data());
    copy(context, vector_view(numbers, envelope_size, 1, context.device()),
         vector_view(envelope.data(), envelope_size));
  }
  const auto input = count > 1 ? argument(1) : std::span<std::byte>();
  const auto second_input = count > 2 ? argument(2) : std::span<std::byte>();
  const auto result = [&](std::size_t k) {
    return results.size() > k ? bytes_of(*results.get<ffi::AnyBuffer>(k).value()) : std::span<std::byte>();
  };
  const auto output = result(1);
  if (context.device().is_cpu()) {
    note_use(output);
    if (input.data() != output.data()) note_use(input);
  }
  step_numbered(step)({context, input, output, std::bit_cast<Envelope>(envelope), std::bit_cast<MPI_Status*>(status),
                       second_input, result(2)});
}

/// An error that XLA carried would surface late or never, while the other ranks waited for this one.
template <class Work>
ffi::Error or_end_the_job(const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    mpi::abort_job(error.what());
  }
  return ffi::Error::Success();
}

template <class Binding>
auto with_operands(Binding binding) {
  return std::move(binding)
      .RemainingArgs()
      .RemainingRets()
      .template Attr<std::int64_t>("step")
      .template Attr<Numbers>("envelope")
      .template Attr<std::int64_t>("status");
}

ffi::Error run_on_cpu(ffi::RemainingArgs arguments, ffi::RemainingRets results, std::int64_t step, Numbers envelope,
                      std::int64_t status) {
  const InCompiledProgram on_worker;
  return or_end_the_job([&] { run(default_context(), arguments, results, step, envelope, status); });
}

ffi::Error run_on_gpu(std::int32_t gpu, void* stream, ffi::RemainingArgs arguments, ffi::RemainingRets results,
                      std::int64_t step, Numbers envelope, std::int64_t status) {
  return or_end_the_job([&] {
    const Context& context = context_for(gpu, stream);
    context.synchronize();  // Even a barrier comes after the work that precedes it.
    run(context, arguments, results, step, envelope, status);
  });
}

XLA_FFI_DEFINE_HANDLER(on_cpu, run_on_cpu, with_operands(ffi::Ffi::Bind()));
XLA_FFI_DEFINE_HANDLER(on_gpu, run_on_gpu,
                       with_operands(ffi::Ffi::Bind().Ctx<ffi::DeviceOrdinal>().Ctx<ffi::PlatformStream<void*>>()));

}  // namespace

std::int64_t publish(const Step& step) {
  const std::lock_guard guard(lock);
  published().push_back(step);
  return std::ssize(published()) - 1;
}

void* cpu_handler() { return reinterpret_cast<void*>(on_cpu); }
void* gpu_handler() { return reinterpret_cast<void*>(on_gpu); }

}  // namespace tilework::python
