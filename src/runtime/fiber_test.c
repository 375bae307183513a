#include "host/sim/simulator_fixture.h"

#include <string.h>

#include "runtime/channel.h"

/* What the fibers of one test share. */
typedef struct Scene {
    Runtime *runtime;
    FiberGroup group;
    Condition condition;
    Channel *channel;
    int started;
    int finished;
} Scene;

static Scene scene_with_channel(Runtime *runtime, size_t capacity)
{
    Channel *channel = channel_create(runtime, arena_create(runtime_heap(runtime)), capacity);
    return (Scene){.runtime = runtime, .channel = channel};
}

static void spawn(Scene *scene, FiberFunction *function)
{
    fiber_group_spawn(scene->runtime, &scene->group, "helper", function, scene);
}

static void join(Scene *scene)
{
    fiber_group_wait(scene->runtime, &scene->group, "its helpers");
}

static void let_others_block(const Scene *scene)
{
    fiber_sleep(scene->runtime, MILLISECONDS);
}

static void nap(void *argument)
{
    Scene *scene = argument;
    assert_ptr_equal(runtime_current(), scene->runtime);
    fiber_sleep(scene->runtime, ++scene->started * MILLISECONDS);
    scene->finished++;
}

/* RUN-1 */
static void group_waits_for_every_fiber(Runtime *runtime)
{
    Scene scene = {.runtime = runtime};
    for (int i = 0; i < 100; i++)
        spawn(&scene, nap);
    assert_int_equal(scene.started, 0);
    join(&scene);
    assert_int_equal(scene.finished, 100);
}

/* RUN-2 */
static void sleep_lasts_its_duration(Runtime *runtime)
{
    Nanoseconds start = runtime_now(runtime);
    fiber_sleep(runtime, 3 * SECONDS);
    assert_in_range(runtime_now(runtime) - start, 3 * SECONDS, 3 * SECONDS + MILLISECONDS);
}

static void wait_patiently(void *argument)
{
    Scene *scene = argument;
    assert_true(condition_wait_until(scene->runtime, &scene->condition, "a signal", 60 * SECONDS));
    scene->finished++;
}

static void wait_briefly(void *argument)
{
    Scene *scene = argument;
    assert_false(condition_wait_until(scene->runtime, &scene->condition, "a signal", SECONDS));
    assert_true(runtime_now(scene->runtime) >= SECONDS);
}

/* RUN-3: the seeds put those who give up at the front, the middle and the back of the queue. */
static void broadcast_wakes_those_still_waiting(Runtime *runtime)
{
    Scene scene = {.runtime = runtime};
    for (int i = 0; i < 3; i++) {
        spawn(&scene, wait_patiently);
        spawn(&scene, wait_briefly);
    }
    fiber_sleep(runtime, 2 * SECONDS);
    assert_int_equal(scene.group.running, 3);

    condition_broadcast(runtime, &scene.condition);
    assert_int_equal(scene.finished, 0);
    join(&scene);
    assert_int_equal(scene.finished, 3);
    assert_true(runtime_now(runtime) < 3 * SECONDS);
    assert_null(scene.condition.first);
}

/* RUN-4 */
static void work_takes_time(Runtime *runtime)
{
    Scene scene = {.runtime = runtime};
    spawn(&scene, nap);
    Nanoseconds start = runtime_now(runtime);
    fiber_work(runtime, MICROSECONDS);
    assert_int_equal(runtime_now(runtime), start);

    for (int i = 1; i < 2000; i++)
        fiber_work(runtime, MICROSECONDS);
    assert_in_range(runtime_now(runtime) - start, 2 * MILLISECONDS, 6 * MILLISECONDS);
    assert_int_equal(scene.finished, 1);
}

/* RUN-4 */
static void yield_charges_the_work_so_far(Runtime *runtime)
{
    Nanoseconds start = runtime_now(runtime);
    fiber_work(runtime, 9 * MICROSECONDS);
    fiber_yield(runtime);
    Nanoseconds charged = runtime_now(runtime);
    assert_true(charged - start >= 9 * MICROSECONDS);
    fiber_work(runtime, 9 * MICROSECONDS);
    assert_int_equal(runtime_now(runtime), charged);
}

/* Takes a kibibyte of stack for each level, and counts the levels down to 0. */
static void descend(void *argument)
{
    size_t *levels = argument;
    volatile uint8_t frame[1024];
    frame[0] = 1;
    if (--*levels > 0)
        descend(levels);
    assert_int_equal(frame[0], 1);
}

/* RUN-5 */
static void deep_call_gets_a_stack(Runtime *runtime)
{
    const size_t depths[] = {10, 10000};
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        size_t levels = depths[i];
        fiber_call_with_stack(runtime, levels * 2048, descend, &levels);
        assert_int_equal(levels, 0);
        fiber_yield(runtime);
    }
}

static char letters[] = "abcdefg";

static void send_letters(void *argument)
{
    Scene *scene = argument;
    for (char *letter = letters; *letter; letter++) {
        channel_send(scene->channel, letter, "room");
        scene->started++;
    }
}

/* RUN-6 */
static void channel_is_ordered_and_bounded(Runtime *runtime)
{
    Scene scene = scene_with_channel(runtime, 3);
    spawn(&scene, send_letters);
    let_others_block(&scene);
    assert_int_equal(scene.started, 3);

    for (size_t i = 0; i < strlen(letters); i++)
        assert_ptr_equal(channel_receive(scene.channel, "a letter"), &letters[i]);
    join(&scene);
}

static void wait_for_an_hour(void *argument)
{
    Scene *scene = argument;
    Runtime *runtime = scene->runtime;
    scene->finished += !condition_wait_interruptibly(runtime, &scene->condition, "nothing",
                                                     runtime_now(runtime) + 3600 * SECONDS);
}

static void count_raising(void *scene, const Error *reason)
{
    assert_string_equal(reason->sqlstate, SQLSTATE_QUERY_CANCELED);
    ((Scene *)scene)->started++;
}

/* RUN-21 */
static void interruption_ends_the_waits_under_it(Runtime *runtime)
{
    Scene scene = {.runtime = runtime};
    Arena *arena = arena_create(runtime_heap(runtime));
    Interruption interruption = {0};
    spawn(&scene, wait_for_an_hour);
    assert_null(fiber_swap_interruption(runtime, &interruption));
    fiber_listen_for_interruption(runtime, count_raising, &scene);
    spawn(&scene, wait_for_an_hour);
    spawn(&scene, wait_for_an_hour);
    let_others_block(&scene);
    assert_ok(fiber_check_interruption(runtime, arena));

    const Error first = {.sqlstate = SQLSTATE_QUERY_CANCELED, .message = "first"};
    const Error second = {.sqlstate = SQLSTATE_CONNECTION_FAILURE, .message = "second"};
    interruption_raise(runtime, &interruption, &first);
    interruption_raise(runtime, &interruption, &second);
    spawn(&scene, wait_for_an_hour);
    let_others_block(&scene);
    assert_int_equal(scene.finished, 3);
    assert_int_equal(scene.started, 1);
    assert_sqlstate(fiber_check_interruption(runtime, arena), SQLSTATE_QUERY_CANCELED);

    condition_broadcast(runtime, &scene.condition);
    join(&scene);
    assert_int_equal(scene.finished, 3);
    assert_ptr_equal(fiber_swap_interruption(runtime, NULL), &interruption);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIBER_TEST(group_waits_for_every_fiber),
        FIBER_TEST(sleep_lasts_its_duration),
        FIBER_TEST(broadcast_wakes_those_still_waiting),
        FIBER_TEST(interruption_ends_the_waits_under_it),
        FIBER_TEST(work_takes_time),
        FIBER_TEST(yield_charges_the_work_so_far),
        FIBER_TEST(deep_call_gets_a_stack),
        FIBER_TEST(channel_is_ordered_and_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
