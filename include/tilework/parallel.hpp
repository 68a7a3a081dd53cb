// The parallel primitives.
#pragma once

#include <tilework/parallel/batched.hpp>
#include <tilework/parallel/batched_copy.hpp>
#include <tilework/parallel/find.hpp>
#include <tilework/parallel/histogram.hpp>
#include <tilework/parallel/radix_sort.hpp>
#include <tilework/parallel/rank.hpp>
#include <tilework/parallel/reduce.hpp>
#include <tilework/parallel/runs.hpp>
#include <tilework/parallel/scan.hpp>
#include <tilework/parallel/search.hpp>
#include <tilework/parallel/transform.hpp>
