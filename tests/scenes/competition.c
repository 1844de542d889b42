/* Another task has the victim's CPU, or none does. */
#include "scene.h"

#include <unistd.h>

void preempted(void)
{
    add_hog(play->high + 4, play->here);
    if (play->remedied)
        play->priority = play->high + 8;
}

void pinned(void)
{
    add_task(THREAD | CULPRIT, play->high + 1, play->here, hog);
    if (play->remedied)
        play->cpu = play->there;
}

void same_priority(void)
{
    add_hog(play->high, play->here);
    if (play->remedied)
        play->priority++;
}

/* However small its share, a task that wakes gets a slice, so the job must take several. */
static void need_several_slices(void)
{
    play->period += 25 * MS;
    play->work = 10 * MS;
    play->reach = play->delay += 100 * MS;
}

void niced(void)
{
    need_several_slices();
    const int nice = draw(-15, -8);
    add_hog(NICE(nice), play->here);
    play->priority = NICE(play->remedied ? nice - 5 : draw(16, 19));
}

void outweighed(void)
{
    need_several_slices();
    put(OTHER_GROUP "/cpu.weight", "%ld", draw(600, 2000));
    put(APP_GROUP "/cpu.weight", "%ld", play->remedied ? 10000 : draw(2, 4));
    join_group(OTHER_GROUP);
    add_hog(NICE(0), play->here);
    join_group(APP_GROUP);
    play->priority = NICE(0);
}

static void compute_too_long(void)
{
    compute(play->delay);
}

void overrun(void)
{
    play->once = compute_too_long;
}

void healthy(void)
{
    add_filler();
}

static int requests[2];

static void ask_at_random(void)
{
    while (now() < play->end) {
        sleep_until(now() + draw(2 * MS, 120 * MS));
        MUST(write(requests[1], "?", 1));
    }
}

static void serve(void)
{
    for (char request; read(requests[0], &request, 1) > 0;)
        compute(MS);
}

/* Long sleeps that harm nobody, which must not pass for delays. */
void healthy_busy(void)
{
    MUST(pipe(requests));
    add_task(PROCESS, NICE(0), ANY_CPU, ask_at_random);
    add_task(THREAD, NICE(0), ANY_CPU, serve);
}
