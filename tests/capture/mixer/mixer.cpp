// An audio thread that is late three times, for the tests of user stacks. They find the guilty
// lines by the comments in capitals.
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

namespace studio
{

template <typename Sample> class Mixer
{
  public:
    Sample gain()
    {
        const std::lock_guard<std::mutex> guard(settings); // THE LOCK
        return level;
    }

    [[gnu::noinline]] Sample save(void (*store)())
    {
        const std::lock_guard<std::mutex> guard(settings);
        store(); // THE CALL
        return level;
    }

    static void start_voice()
    {
        const size_t size = 48 << 20, page = 4096;
        void *voice = mmap(nullptr, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise(voice, size, MADV_NOHUGEPAGE);
        for (size_t at = 0; at < size; at += page)
            static_cast<volatile char *>(voice)[at] = 1; // THE FAULTS
    }

    [[gnu::noinline]] void lock_meters()
    {
        while (meters.exchange(true)) // THE SPIN
            continue;
    }

    void unlock_meters()
    {
        meters = false;
    }

  private:
    std::mutex settings;
    std::atomic<bool> meters{false};
    volatile Sample level = 1;
};

static Mixer<float> mixer;
static sem_t save_now, draw_now, scan_now;

static void become(const char *name, int cpu, int rt_priority)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    const sched_param priority = {rt_priority};
    pthread_setname_np(pthread_self(), name);
    sched_setaffinity(0, sizeof cpus, &cpus);
    sched_setscheduler(0, rt_priority ? SCHED_FIFO : SCHED_OTHER, &priority);
}

[[gnu::noinline]] static void play()
{
    become("audio", 1, 70);
    timespec due{};
    for (int cycle = 0; cycle < 48; cycle++) {
        clock_gettime(CLOCK_MONOTONIC, &due);
        due.tv_nsec += 20'000'000;
        due = {due.tv_sec + due.tv_nsec / 1'000'000'000, due.tv_nsec % 1'000'000'000};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, nullptr);
        mixer.gain();
        mixer.lock_meters();
        mixer.unlock_meters();
        if (cycle == 12)
            sem_post(&save_now);
        if (cycle == 24)
            Mixer<float>::start_voice();
        if (cycle == 36)
            sem_post(&draw_now);
    }
}

static void keep_journal(const char *plugin)
{
    become("saver", 0, 0);
    auto store = reinterpret_cast<void (*)()>(dlsym(dlopen(plugin, RTLD_NOW), "journal_store"));
    sem_wait(&save_now);
    printf("saved at level %g\n", mixer.save(store));
}

static void draw_meters()
{
    become("meters", 0, 0);
    sem_wait(&draw_now);
    mixer.lock_meters();
    sem_post(&scan_now);
    mixer.unlock_meters();
}

static void scan_library()
{
    become("scanner", 0, 20);
    sem_wait(&scan_now);
    for (auto end = Clock::now() + 400ms; Clock::now() < end;) // THE SCAN
        continue;
}

} // namespace studio

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    for (sem_t *signal : {&studio::save_now, &studio::draw_now, &studio::scan_now})
        sem_init(signal, 0, 0);
    std::thread threads[] = {std::thread(studio::keep_journal, argv[1]),
                             std::thread(studio::draw_meters), std::thread(studio::scan_library),
                             std::thread(studio::play)};
    for (std::thread &thread : threads)
        thread.join();
}
