#pragma once
#define ON_GPU __device__
extern ON_GPU int steps, faults;
