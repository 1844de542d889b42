/* The victim's loop. A cycle lasts from when its job was due until the job is done. */
#include "scene.h"

static void note(Cycle cycle)
{
    if (cycle.duration > play->worst.duration) {
        play->runner_up = play->worst;
        play->worst = cycle;
    } else if (cycle.duration > play->runner_up.duration) {
        play->runner_up = cycle;
    }
}

static void poll_without_rest(void)
{
    sleep_until(play->start);
    for (int64_t last = now(), time; last < play->end; last = time) {
        time = now();
        note((Cycle){last, time - last, time - last});
    }
}

static void cycle_until_end(void)
{
    Action *once = play->once;
    for (int64_t due = play->start, finished = 0; due < play->end;) {
        if (play->rest)
            due = play->rest(due);
        else
            sleep_until(due);
        const int64_t woke = now();
        compute(play->work);
        if (play->job)
            play->job();
        if (once && woke >= play->onset) {
            once();
            once = NULL;
        }
        /* A job that queued up behind a late one is no delay of its own. */
        const bool queued = due < finished;
        finished = now();
        if (!queued)
            note((Cycle){due, finished - due, woke - due});
        while (due <= finished)
            due += play->irregular ? draw(play->period / 3, 2 * play->period) : play->period;
    }
}

void run_victim(void)
{
    if (play->polls)
        poll_without_rest();
    else
        cycle_until_end();
    sem_post(&play->done);
}
