#include "tools/cli/model/importer.h"

#include "tools/cli/base/files.h"
#include "tools/cli/model/formats.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- assimp reads the mended bytes from memory, and the files that they name from disk ---- */

typedef struct opened {
    struct aiFile calls;
    FILE *stream;
    size_t size;
} opened;

static FILE *stream_of(struct aiFile *file)
{
    return ((opened *)file)->stream;
}

static size_t read_items(struct aiFile *file, char *to, size_t size, size_t count)
{
    return fread(to, size, count, stream_of(file));
}

static size_t tell(struct aiFile *file)
{
    return (size_t)ftello(stream_of(file));
}

static size_t tell_size(struct aiFile *file)
{
    return ((opened *)file)->size;
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    int from = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseeko(stream_of(file), (off_t)offset, from) == 0 ? aiReturn_SUCCESS : aiReturn_FAILURE;
}

static struct aiFile *open_file(struct aiFileIO *files, const char *path, const char *mode)
{
    (void)mode;
    const mended_model *main_file = (const mended_model *)files->UserData;
    opened file = {.calls = {read_items, NULL, tell, tell_size, seek, NULL, NULL}};
    struct stat facts;
    if (strcmp(path, main_file->name) == 0) {
        file.size = main_file->bytes.size;
        file.stream = fmemopen(main_file->bytes.data, file.size, "rb");
    } else if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode)) {
        file.size = (size_t)facts.st_size;
        file.stream = fopen(path, "rb");
    }
    return file.stream ? memcpy(allocate(1, sizeof file), &file, sizeof file) : NULL;
}

static void close_file(struct aiFileIO *files, struct aiFile *file)
{
    (void)files;
    fclose(stream_of(file));
    free(file);
}

/* ---- Some broken files crash assimp, or fail one of its assertions ---- */

static const int crashes[] = {SIGABRT, SIGBUS, SIGFPE, SIGSEGV};

static struct {
    char *message;
    int real_stderr;
    struct sigaction before[LENGTH_OF(crashes)];
    stack_t stack_before;
} guard;

RUNS_AFTER_A_CRASH static void on_crash(int signal_number)
{
    (void)signal_number;
    dup2(guard.real_stderr, STDERR_FILENO);
    fail_in_signal(guard.message);
}

static void raise_guard(const char *path)
{
    static char spare_stack[1 << 16]; /* the crash may be an overflow of the usual one */
    guard.message = format_text("stillframe: %s: it is damaged, and crashed the model reader\n",
                                input_name(path));
    guard.real_stderr = dup(STDERR_FILENO);
    int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0) {
        dup2(nowhere, STDERR_FILENO);
        close(nowhere);
    }
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack},
                &guard.stack_before);
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < LENGTH_OF(crashes); i++)
        sigaction(crashes[i], &action, &guard.before[i]);
}

static void lower_guard(void)
{
    for (size_t i = 0; i < LENGTH_OF(crashes); i++)
        sigaction(crashes[i], &guard.before[i], NULL);
    sigaltstack(&guard.stack_before, NULL);
    dup2(guard.real_stderr, STDERR_FILENO);
    close(guard.real_stderr);
    free(guard.message);
}

/* ---- What assimp lets through ---- */

static bool check_faces(const struct aiMesh *mesh, still_error *error)
{
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        if (face->mNumIndices == 0)
            return refuse(error, "face %u has no corners", i);
        for (unsigned k = 0; k < face->mNumIndices && face->mNumIndices >= 3; k++) {
            if (!mesh->mVertices || face->mIndices[k] >= mesh->mNumVertices)
                return refuse(error, "face %u uses vertex %u, but its mesh has %u", i,
                              face->mIndices[k], mesh->mNumVertices);
            struct aiVector3D p = mesh->mVertices[face->mIndices[k]];
            if (!isfinite(p.x) || !isfinite(p.y) || !isfinite(p.z))
                return refuse(error, "face %u has a vertex that is NaN or infinite: (%g, %g, %g)",
                              i, p.x, p.y, p.z);
        }
    }
    return true;
}

static bool has_polygons(const struct aiMesh *mesh)
{
    return (mesh->mPrimitiveTypes & aiPrimitiveType_POLYGON) != 0;
}

static const struct aiScene *refuse_as_assimp_did(still_error *error)
{
    refuse(error, "cannot read it as a model: %s", aiGetErrorString());
    return NULL;
}

static const struct aiScene *run_assimp(mended_model *file, still_error *error)
{
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    /* Otherwise a file with only lights or bones gets a mesh that assimp invents. */
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, 1);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_TEXTURES, 0);
    struct aiFileIO files = {open_file, close_file, (aiUserData)file};
    const struct aiScene *scene = aiImportFileExWithProperties(file->name, 0, &files, settings);
    aiReleasePropertyStore(settings);
    if (!scene)
        return refuse_as_assimp_did(error);

    /* Triangulation trusts the faces, so it comes second. */
    bool polygons = false;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        if (!check_faces(scene->mMeshes[i], error))
            return NULL;
        polygons |= has_polygons(scene->mMeshes[i]);
    }
    if (polygons && !aiApplyPostProcessing(scene, aiProcess_Triangulate))
        return refuse_as_assimp_did(error);
    return scene;
}

const struct aiScene *import_scene(const char *path, const void *bytes, size_t size)
{
    still_error error;
    mended_model file;
    const struct aiScene *scene = NULL;
    if (mend_model(path, bytes, size, &file, &error)) {
        raise_guard(path);
        scene = run_assimp(&file, &error);
        lower_guard();
    }
    if (!scene)
        fail("%s: %s", input_name(path), error.message);
    free(file.name);
    free(file.bytes.data);
    return scene;
}
