#include "kv/store/store_fixture.h"

/* STORE-1 STORE-3 STORE-4 STORE-5 STORE-6 STORE-7 STORE-8 */
static void agrees_with_a_model_through_crashes(void **state)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        Rig *rig = rig_create(*state, seed);
        for (size_t life = 0; life < 5; life++) {
            assert_ok(store_rig_run(rig, rig_recover));
            assert_ok(store_rig_run(rig, rig_work));
            assert_ok(store_rig_run(rig, rig_check));
            simulator_restart(rig->simulator, 1);
        }
        simulator_destroy(rig->simulator);
        arena_reset(*state);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(agrees_with_a_model_through_crashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
