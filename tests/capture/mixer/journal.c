/* The plugin that mixer.cpp loads. A timer stands in for a slow device. */
#include <stdint.h>
#include <sys/timerfd.h>
#include <unistd.h>

void journal_store(void);

static inline int await_device(int device)
{
    uint64_t answer;
    return read(device, &answer, sizeof answer) > 0; /* THE READ */
}

void journal_store(void)
{
    int device = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(device, 0, &(struct itimerspec){.it_value.tv_nsec = 600000000}, NULL);
    if (await_device(device)) /* THE STORE */
        close(device);
}
