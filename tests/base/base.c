#include "index/base/memory.h"
#include "index/lanes/pack_table.h"
#include "tests/support/allocator.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

static void normalising_a_rotation_twice_changes_nothing(void **state)
{
    (void)state;
    rng r = {1};
    for (int i = 0; i < 200000; i++) {
        still_quat q = random_rotation(&r);
        float stretch = random_between(&r, 0.9991f, 1.0009f);
        q = (still_quat){q.x * stretch, q.y * stretch, q.z * stretch, q.w * stretch};
        assert_ok(rotation_check(q, "the rotation", NULL));

        still_quat once = quat_normalise(q);
        still_quat twice = quat_normalise(once);
        assert_memory_equal(&once, &twice, sizeof once);
        assert_near(quat_length_squared(once), 1, 1e-6);
    }
}

static void a_quarter_turn_about_z_takes_x_to_y(void **state)
{
    (void)state;
    still_pose pose = {{1, 2, 3}, {0, 0, sqrtf(0.5f), sqrtf(0.5f)}};
    assert_vec3_near(pose_apply(pose, (still_vec3){1, 0, 0}), (still_vec3){1, 3, 3}, 1e-6);
    assert_vec3_near(pose_unapply(pose, (still_vec3){1, 3, 3}), (still_vec3){1, 0, 0}, 1e-6);
    assert_vec3_near(pose_apply(pose_compose(pose, pose), (still_vec3){1, 0, 0}),
                     (still_vec3){-2, 3, 6}, 1e-6);
}

static void the_pack_table_lists_the_set_bits(void **state)
{
    (void)state;
    for (uint32_t mask = 0; mask < 256; mask++) {
        uint64_t entry = still_pack_table[mask];
        for (uint32_t left = mask; left; left &= left - 1, entry >>= 8)
            assert_int_equal(entry & 0xff, lowest_bit(left));
    }
}

static void a_failed_reserve_keeps_the_array(void **state)
{
    (void)state;
    test_heap heap;
    test_heap_init(&heap);
    int *array = NULL;
    size_t capacity = 0;
    assert_true(still_reserve(&heap.allocator, &array, &capacity, 0, 1, sizeof *array));
    array[0] = 7;

    assert_false(still_reserve(&heap.allocator, &array, &capacity, 1, SIZE_MAX / 2, sizeof *array));
    test_heap_fail_after(&heap, 0, false);
    assert_false(still_reserve(&heap.allocator, &array, &capacity, 1, 9, sizeof *array));
    assert_int_equal(capacity, 1);
    assert_true(still_reserve(&heap.allocator, &array, &capacity, 1, 9, sizeof *array));
    assert_int_equal(array[0], 7);

    still_deallocate(&heap.allocator, array, capacity, sizeof *array);
    assert_int_equal(heap.live_bytes, 0);
}

static void every_status_has_its_name(void **state)
{
    (void)state;
    for (still_status status = STILL_OK; status <= STILL_CORRUPT_FILE; status++)
        assert_mentions(still_status_name(status), "STILL_");
    assert_string_equal(still_status_name(STILL_NOT_YET), "STILL_NOT_YET");
    assert_string_equal(still_status_name((still_status)99), "unknown status");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normalising_a_rotation_twice_changes_nothing),
        cmocka_unit_test(a_quarter_turn_about_z_takes_x_to_y),
        cmocka_unit_test(the_pack_table_lists_the_set_bits),
        cmocka_unit_test(a_failed_reserve_keeps_the_array),
        cmocka_unit_test(every_status_has_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
