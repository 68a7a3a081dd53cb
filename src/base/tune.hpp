#pragma once
#include <cstdlib>
#define TUNE(name, value) ([]{ static const long v = getenv(name) ? atol(getenv(name)) : -1; return v; }() < 0 ? (long)(value) : []{ static const long v = atol(getenv(name)); return v; }())
