/* Turns assimp's tree of nodes into placed meshes. */
#include "tools/cli/model/model.h"

#include "tools/cli/base/files.h"
#include "tools/cli/base/space.h"
#include "tools/cli/model/importer.h"
#include "tools/cli/model/matrix.h"

#include <assimp/cimport.h>
#include <errno.h>
#include <stdlib.h>

#define NOT_MADE SIZE_MAX

typedef struct conversion {
    const char *path;
    const struct aiScene *scene;
    size_t *shared; /* for each of assimp's meshes, ours with the same coordinates */
    buffer meshes, bodies;
} conversion;

static size_t count_triangles(const struct aiMesh *mesh)
{
    size_t count = 0;
    for (unsigned i = 0; i < mesh->mNumFaces; i++)
        count += mesh->mFaces[i].mNumIndices == 3;
    return count;
}

/* Lines and points are left out. `baked` is NULL, or applied to the vertices. */
static size_t add_mesh(conversion *job, const struct aiMesh *mesh, const matrix *baked)
{
    size_t count = count_triangles(mesh), written = 0;
    if (count > STILL_MAX_MESH_TRIANGLES)
        fail("%s: a mesh has %zu triangles, and the limit is %u; split it", input_name(job->path),
             count, STILL_MAX_MESH_TRIANGLES);
    /* A mirror turns the corners clockwise, so take them the other way round. */
    bool mirrored = baked && matrix_determinant(baked) < 0;
    still_vec3 *corners = allocate(3 * count, sizeof *corners);
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        for (unsigned k = 0; k < 3 && mesh->mFaces[i].mNumIndices == 3; k++) {
            struct aiVector3D p =
                mesh->mVertices[mesh->mFaces[i].mIndices[mirrored ? (3 - k) % 3 : k]];
            corners[written++] =
                baked ? matrix_apply(baked, vec(p.x, p.y, p.z)) : vec(p.x, p.y, p.z);
        }
    }
    triangles welded = triangles_weld(corners, count);
    free(corners);
    buffer_add(&job->meshes, &welded, sizeof welded);
    return job->meshes.size / sizeof welded - 1;
}

static bool is_real_name(const char *name)
{
    return *name && *name != '<' && strcmp(name, "defaultobject") != 0; /* assimp makes these up */
}

static char *name_body(const conversion *job, const struct aiNode *node, const struct aiMesh *mesh)
{
    if (is_real_name(node->mName.data))
        return format_text("%s", node->mName.data);
    if (is_real_name(mesh->mName.data))
        return format_text("%s", mesh->mName.data);
    const char *slash = strrchr(job->path, '/'), *name = slash ? slash + 1 : input_name(job->path);
    const char *dot_at = strrchr(name, '.');
    return format_text("%.*s", (int)(dot_at ? (size_t)(dot_at - name) : strlen(name)), name);
}

static void add_body(conversion *job, const struct aiNode *node, unsigned index,
                     const matrix *world)
{
    const struct aiMesh *mesh = job->scene->mMeshes[index];
    if (job->shared[index] == NOT_MADE && count_triangles(mesh) == 0)
        return;
    model_body body = {.name = name_body(job, node, mesh)};
    if (!matrix_is_finite(world))
        fail("%s: the placing of \"%s\" is NaN or infinite", input_name(job->path), body.name);
    if (job->bodies.size / sizeof body == STILL_MAX_BODIES)
        fail("%s: it places more than %d meshes", input_name(job->path), STILL_MAX_BODIES);

    if (matrix_split(world, &body.scale, &body.pose)) {
        if (job->shared[index] == NOT_MADE)
            job->shared[index] = add_mesh(job, mesh, NULL);
        body.mesh = job->shared[index];
    } else {
        /* A body cannot be sheared or flattened, so this one gets vertices of its own. */
        body.mesh = add_mesh(job, mesh, world);
        body.scale = vec(1, 1, 1);
        body.pose = (still_pose){.rotation = NO_ROTATION};
    }
    buffer_add(&job->bodies, &body, sizeof body);
}

static matrix transform_of(const struct aiNode *node)
{
    const struct aiMatrix4x4 *m = &node->mTransformation;
    return (matrix){{
        {m->a1, m->a2, m->a3, m->a4},
        {m->b1, m->b2, m->b3, m->b4},
        {m->c1, m->c2, m->c3, m->c4},
    }};
}

static void add_node(conversion *job, const struct aiNode *node, matrix world)
{
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        add_body(job, node, node->mMeshes[i], &world);
    for (unsigned i = 0; i < node->mNumChildren; i++)
        add_node(job, node->mChildren[i], matrix_product(world, transform_of(node->mChildren[i])));
}

static double read_setting(const struct aiScene *scene, const char *key, double fallback)
{
    const struct aiMetadata *settings = scene->mMetaData;
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (strcmp(settings->mKeys[i].data, key) != 0)
            continue;
        if (entry->mType == AI_INT32)
            return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT)
            return *(const float *)entry->mData;
        if (entry->mType == AI_DOUBLE)
            return *(const double *)entry->mData;
    }
    return fallback;
}

/* assimp reports an FBX file's unit and axes, but 5.2 does not apply them. The root of an FBX file
 * has no transform of its own, so replacing it is also right where assimp has filled it in. */
static matrix root_transform(const conversion *job)
{
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    double metres = read_setting(job->scene, "UnitScaleFactor", NAN) / 100;
    if (isnan(metres))
        return transform_of(job->scene->mRootNode);

    matrix root = {{{0}}};
    for (int row = 0; row < 3; row++) {
        double axis = read_setting(job->scene, keys[row][0], row);
        for (int column = 0; column < 3; column++) {
            if (axis == column)
                root.at[row][column] = copysign(metres, read_setting(job->scene, keys[row][1], 1));
        }
    }
    if (matrix_determinant(&root) == 0)
        fail("%s: its unit or its axes make no sense", input_name(job->path));
    return root;
}

model model_parse(const char *path, const void *bytes, size_t size)
{
    conversion job = {.path = path, .scene = import_scene(path, bytes, size)};
    job.shared = allocate(job.scene->mNumMeshes, sizeof *job.shared);
    for (unsigned i = 0; i < job.scene->mNumMeshes; i++)
        job.shared[i] = NOT_MADE;
    if (job.scene->mRootNode)
        add_node(&job, job.scene->mRootNode, root_transform(&job));
    free(job.shared);
    aiReleaseImport(job.scene);
    if (job.bodies.size == 0)
        fail("%s: it has no triangles", input_name(path));
    return (model){job.meshes.data, job.meshes.size / sizeof(triangles), job.bodies.data,
                   job.bodies.size / sizeof(model_body)};
}

model model_load(const char *path)
{
    buffer contents = {0};
    if (!read_file(path, &contents))
        fail("cannot read %s: %s", input_name(path), strerror(errno));
    model loaded = model_parse(path, contents.data, contents.size);
    free(contents.data);
    return loaded;
}

triangles model_flatten(const model *loaded)
{
    buffer corners = {0};
    for (size_t b = 0; b < loaded->body_count; b++) {
        const model_body *body = &loaded->bodies[b];
        const triangles *mesh = &loaded->meshes[body->mesh];
        for (size_t i = 0; i < 3 * mesh->count; i++) {
            still_vec3 corner =
                place(body->pose, multiply(mesh->vertices[mesh->indices[i]], body->scale));
            buffer_add(&corners, &corner, sizeof corner);
        }
    }
    triangles flat = triangles_weld(corners.data, corners.size / (3 * sizeof(still_vec3)));
    free(corners.data);
    return flat;
}

void model_free(model *loaded)
{
    for (size_t i = 0; i < loaded->mesh_count; i++)
        triangles_free(&loaded->meshes[i]);
    for (size_t i = 0; i < loaded->body_count; i++)
        free(loaded->bodies[i].name);
    free(loaded->meshes);
    free(loaded->bodies);
}
