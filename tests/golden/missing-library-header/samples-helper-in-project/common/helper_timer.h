struct StopWatch {};
