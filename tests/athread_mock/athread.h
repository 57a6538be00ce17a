/* Just enough of the athread interface to run the microbenchmark in a test. */
#ifndef MOCK_ATHREAD_H
#define MOCK_ATHREAD_H

#define SLAVE_FUN(name) name

extern int mock_core;

#define athread_init() (void)0
#define athread_halt() (void)0
#define athread_join() (void)0
#define athread_spawn(kernel, argument)                                                            \
    for (mock_core = 0; mock_core < 64; mock_core++)                                               \
    kernel(argument)

#endif
