#pragma once
void gpu_start(int blocks); /* asynchronous */
void gpu_stop(void);
