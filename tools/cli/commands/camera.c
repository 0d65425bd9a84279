#include "tools/cli/commands/camera.h"

#include "tools/cli/base/space.h"
#include "tools/cli/picture/canvas.h"
#include "tools/cli/scene/bodies.h"

const option size_options[] = {
    {"size", "WxH", "the picture's size in pixels (default: 1280x720)", 0},
    {0},
};

const option camera_options[] = {
    {"eye", "X,Y,Z", "where the camera is (default: where it sees all)", 0},
    {"target", "X,Y,Z", "what it looks at (default: the middle)", 0},
    {"fov", "DEGREES", "its field of view, from top to bottom (default: 40)", 0},
    {0},
};

static bool take_side(const char **text, uint32_t *side)
{
    uint64_t pixels;
    if (**text == '0' || !take_unsigned(text, &pixels) || pixels > LARGEST_PICTURE)
        return false;
    *side = (uint32_t)pixels;
    return true;
}

view read_lens(const arguments *args)
{
    view lens = still_camera_desc_default();
    lens.field_of_view = DEGREE * option_float(args, "fov", 40, 0.01f, 179);
    lens.width = 1280;
    lens.height = 720;
    const char *text = option_text(args, "size"), *rest = text;
    if (text && (!take_side(&rest, &lens.width) || *rest++ != 'x' ||
                 !take_side(&rest, &lens.height) || *rest))
        fail_usage("--size needs a width and a height from 1 to %d, such as 800x600, not \"%s\"",
                   LARGEST_PICTURE, text);
    return lens;
}

view read_view(const arguments *args, const still_snapshot *snapshot)
{
    view taken = read_lens(args);
    if (!option_text(args, "eye") || !option_text(args, "target"))
        taken = view_all_of(taken, tight_bounds(snapshot));
    option_point(args, "eye", &taken.position);
    option_point(args, "target", &taken.target);
    if (largest_part(subtract(taken.target, taken.position)) == 0)
        fail_usage("--eye and --target must differ");
    return taken;
}
