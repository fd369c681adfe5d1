/* A stand-in for NVIDIA's libraries and for our device kernels, in host memory. It shows what the back end
   asks of them and makes of their answers, and nothing of how a device behaves. */
#ifndef TEST_CUDA_STAND_IN_H
#define TEST_CUDA_STAND_IN_H

#include "driver/matrix/cuda_algebra.h"

enum { STAND_IN_DEVICES = 2 };

typedef struct {
    cudaError_t loading_error, allocation_error; /* what those calls return */
    bool has_context[STAND_IN_DEVICES];
    int calls[STAND_IN_DEVICES]; /* that needed the device's context */
    int allocations, blocks;     /* asked for, and not yet freed */
    bool finds_batch_ends;       /* the first and last of each batch are "not 0", and no word is read */
} stand_in_state;

extern stand_in_state stand_in;

/* The device of the thread's current context, or -1. */
int stand_in_current_device(void);

#endif
