constexpr int limit = 4;
