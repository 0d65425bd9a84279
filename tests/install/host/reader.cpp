// Prints what main.c does, from its recording. Usage: reader FILE.
#include <stillframe/stillframe.h>

#include <cinttypes>
#include <cstdio>
#include <memory>

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    std::unique_ptr<still_recording, decltype(&still_recording_close)> recording(
        still_recording_open(argv[1], nullptr, nullptr), still_recording_close);
    std::unique_ptr<const still_snapshot, decltype(&still_snapshot_release)> frame(
        still_recording_frame(recording.get(), 0, nullptr), still_snapshot_release);
    still_ray ray{};
    ray.origin.y = 10;
    ray.direction.y = -1;
    ray.reach = 100;
    still_hit hit;
    if (still_raycast(frame.get(), &ray, nullptr, &hit) != STILL_OK)
        return 1;
    std::printf("%.1f %" PRIu64 "\n", hit.distance, still_snapshot_hash(frame.get()));
}
