struct Cpu {};
int speed(Cpu cpu) { return cpu.clockRate; }
