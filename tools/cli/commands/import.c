#include "tools/cli/commands/command.h"
#include "tools/cli/scene/level.h"

static void run_import(const arguments *args)
{
    output file = open_binary_output(args, NULL);
    level built = level_create(NULL);
    uint64_t meshes = 0, bodies = 0, triangle_count = 0;
    for (size_t i = 0; i < args->operand_count; i++) {
        model loaded = model_load(args->operands[i]);
        meshes += loaded.mesh_count;
        bodies += loaded.body_count;
        for (size_t k = 0; k < loaded.body_count; k++)
            triangle_count += loaded.meshes[loaded.bodies[k].mesh].count;
        level_add_model(&built, loaded, args->operands[i], args->pool);
    }
    level_save(&built, file);
    level_destroy(&built);
    print_summary(args,
                  json_pack("{so so so}", "bodies", json_unsigned(bodies), "meshes",
                            json_unsigned(meshes), "triangles", json_unsigned(triangle_count)));
}

const command import_command = {
    .name = "import",
    .operands = "MODEL...",
    .summary = "turn models into a recording of one frame",
    .details = "Makes a named body of each placed mesh. Instances share their mesh. Where the\n"
               "format declares units and an up axis (glTF, FBX, COLLADA), the result is in\n"
               "metres with y up. Lines and points are left out.\n",
    .examples = "stillframe import level.fbx props.glb -o level.still\n",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .options = {output_options},
    .run = run_import,
};
