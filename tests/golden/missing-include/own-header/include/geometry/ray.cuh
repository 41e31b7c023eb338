#pragma once
namespace geo {
struct Ray { float origin, direction; };
}
