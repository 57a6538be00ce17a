#ifndef MOCK_SLAVE_H
#define MOCK_SLAVE_H

#define __thread_local // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

typedef enum dma_mode {
    PE_MODE
} dma_mode;

int athread_get_id(int core);
int athread_get(dma_mode mode, void *memory, void *ldm, int bytes, void *reply, char mask, int gap,
                int block);
int athread_put(dma_mode mode, void *ldm, void *memory, int bytes, void *reply, int gap, int block);

#endif
