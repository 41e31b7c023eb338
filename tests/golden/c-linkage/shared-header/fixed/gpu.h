#pragma once
#ifdef __cplusplus
extern "C"
#endif
void gpu_start(int blocks); /* asynchronous */
#ifdef __cplusplus
extern "C"
#endif
void gpu_stop(void);
