#include "athread.h"
#include "slave.h"

#include <string.h>

int mock_core;

int athread_get_id(int core)
{
    return core < 0 ? mock_core : core;
}

int athread_get(dma_mode mode, void *memory, void *ldm, int bytes, void *reply, char mask, int gap,
                int block)
{
    for (long i = 0; i < bytes / block; i++)
        memcpy((char *)ldm + i * block, (char *)memory + i * (block + gap), (size_t)block);
    ++*(unsigned long *)reply;
    return mode != PE_MODE || mask != 0;
}

int athread_put(dma_mode mode, void *ldm, void *memory, int bytes, void *reply, int gap, int block)
{
    for (long i = 0; i < bytes / block; i++)
        memcpy((char *)memory + i * (block + gap), (char *)ldm + i * block, (size_t)block);
    ++*(unsigned long *)reply;
    return mode != PE_MODE;
}
