#pragma once
namespace toolbox {
namespace { constexpr int kBlock = 128; }
}
