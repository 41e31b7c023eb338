#pragma once
namespace engine { namespace cuda { constexpr int kThreads = 64; } }
using namespace engine;
