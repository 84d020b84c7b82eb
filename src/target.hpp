// Gets plain loops compiled well for the processor at hand. One x86 program uses AVX2 where it is
// present; elsewhere the compiler's flags decide.
#pragma once

namespace cochlet::target {

#if defined(__x86_64__) && !defined(__AVX2__)

/// Whether this processor has the instructions that the tuned code was written for.
inline bool is_present() { return __builtin_cpu_supports("avx2") != 0; }

// Without FMA, so that floats round the same on either path.
template <class Work>
[[gnu::target("avx2"), gnu::flatten]] void run_with_avx2(const Work& work) {
  work();
}

/// Calls `work`, whose loops the compiler has vectorised for the widest registers present.
template <class Work>
void vectorised(const Work& work) {
  is_present() ? run_with_avx2(work) : work();
}

#else

constexpr bool is_present() { return true; }

template <class Work>
void vectorised(const Work& work) {
  work();
}

#endif

}  // namespace cochlet::target
