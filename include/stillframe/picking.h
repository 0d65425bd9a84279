/** @file
 * Cameras, picking, rectangle selection and images. The rules in query.h apply.
 *
 * Pixel coordinates run right and down from the image's top left corner, so the middle of the first
 * pixel is (0.5, 0.5). Depth is in metres along the camera's axis, not along a ray. Every call may
 * run on any thread, and a query needs at most 64 KiB of stack.
 */
#ifndef STILLFRAME_PICKING_H
#define STILLFRAME_PICKING_H

#include <stillframe/ray.h>

STILL_BEGIN_C

/** The most pixels along either side of an image. */
#define STILL_MAX_IMAGE_SIDE 32768

/** The widest tolerance of a pick, in pixels. */
#define STILL_MAX_PICK_TOLERANCE 256

/** How rays leave a camera. */
typedef enum still_projection {
    STILL_PERSPECTIVE = 0, /**< From one point. */
    STILL_ORTHOGRAPHIC,    /**< In parallel. */
} still_projection;

/** The values that a renderer's projection gives to the near and far planes. */
typedef enum still_depth_range {
    STILL_DEPTH_OPENGL = 0, /**< -1 and 1, which the depth buffer holds as 0 and 1. */
    STILL_DEPTH_DIRECT3D,   /**< 0 and 1, as in Vulkan, Metal and WebGPU too. */
    STILL_DEPTH_REVERSED,   /**< 1 and 0. */
} still_depth_range;

/**
 * A plain value, from still_camera_look_at() or still_camera_from_matrices(). With u and v from -1
 * to 1 across the image, a pixel shows `position + depth * (forward + u * right + v * up)` in
 * perspective, and otherwise `position + depth * forward + u * right + v * up`.
 */
typedef struct still_camera {
    int projection;      /**< A #still_projection. */
    int depth_range;     /**< A #still_depth_range. */
    uint32_t width;      /**< Pixels, from 1 to #STILL_MAX_IMAGE_SIDE. */
    uint32_t height;     /**< Likewise. */
    still_vec3 position; /**< Where the image's middle has depth 0. */
    still_vec3 forward;  /**< Through the image's middle, for each metre of depth. */
    still_vec3 right;    /**< From the middle to the right edge. */
    still_vec3 up;       /**< From the middle to the top edge. */
    float near_depth;    /**< Nothing nearer is seen. In perspective it is above 0. */
    float far_depth;     /**< Nothing farther is seen. Above `near_depth`; may be infinite. */
} still_camera;

/** A camera by where it stands and what it looks at. Pixels are square. */
typedef struct still_camera_desc {
    still_vec3 position; /**< Default (0, 0, 0). */
    still_vec3 target;   /**< Shown in the image's middle. Default (0, 0, -1). */
    still_vec3 up;       /**< Of any length, but not along the view. Default (0, 1, 0). */
    bool left_handed;    /**< Whether the world's axes are. Default false. */
    int projection;      /**< A #still_projection. Default perspective. */
    float field_of_view; /**< Perspective: radians from top to bottom, below pi. Default pi / 3. */
    float view_height;   /**< Orthographic: metres from top to bottom. Default 10. */
    float near_depth;    /**< Metres. Default 0.01. */
    float far_depth;     /**< Metres. Default infinity. */
    int depth_range;     /**< A #still_depth_range. Default OpenGL's. */
    uint32_t width;      /**< Pixels. Default 640. */
    uint32_t height;     /**< Pixels. Default 480. */
} still_camera_desc;

/** The defaults that the fields state. */
STILL_API still_camera_desc still_camera_desc_default(void);

/**
 * Makes a camera from a descriptor.
 *
 * @param[out] camera All zero after a failure.
 * @return #STILL_INVALID_ARGUMENT or #STILL_OVER_LIMIT, with the cause in `error`.
 */
STILL_API still_status still_camera_look_at(const still_camera_desc *desc, still_camera *camera,
                                            still_error *error);

/**
 * A renderer's camera. Each matrix is 16 floats with the translation in elements 12 to 14, which is
 * how OpenGL, GLM and DirectXMath all lay theirs out. Either handedness works, as do off-centre
 * views and an infinite far plane.
 */
typedef struct still_camera_matrices {
    const float *view;       /**< From the world to the view; or NULL if `projection` does both. */
    const float *projection; /**< From the view to clip space. */
    int depth_range;         /**< The #still_depth_range that `projection` was made for. */
    bool y_down;             /**< Clip space has y = -1 at the top, as in Vulkan. */
    uint32_t width;          /**< Of the viewport, in pixels. */
    uint32_t height;         /**< Likewise. */
} still_camera_matrices;

/** Makes a camera from matrices. Otherwise as still_camera_look_at(). */
STILL_API still_status still_camera_from_matrices(const still_camera_matrices *matrices,
                                                  still_camera *camera, still_error *error);

/**
 * The ray through a point of the image, from the near plane to the far one. Its direction has unit
 * length. The point may lie outside the image, by up to #STILL_MAX_IMAGE_SIDE pixels.
 *
 * @param[out] ray All zero after a failure, whose cause still_pick_explain() gives.
 */
STILL_API still_status still_camera_ray(const still_camera *camera, float x, float y,
                                        still_ray *ray);

/** Where a camera shows a point. */
typedef struct still_projected {
    bool in_view;       /**< It is within the image, and between the near and far planes. */
    float x;            /**< Pixels; 0 for a point that is not ahead of a perspective camera. */
    float y;            /**< Likewise. */
    float depth;        /**< Metres. */
    float buffer_depth; /**< As in still_images; 0 when it is not between the planes. */
} still_projected;

/**
 * Projects a point in world space.
 *
 * @param[out] projected All zero after a failure: a bad camera, or a point past the limits.
 */
STILL_API still_status still_camera_project(const still_camera *camera, still_vec3 point,
                                            still_projected *projected);

/**
 * Finds what a click means. With no tolerance that is the first hit of still_camera_ray().
 *
 * Otherwise each solid and triangle within `tolerance` pixels, across and down, offers its point
 * nearest the cursor, if that point is not hidden. They are found by their exact shapes, so a wire
 * far thinner than a pixel is too. A body that is thin there (about `tolerance` wide or less) wins
 * over one that is not, such as the wall behind it; after that, the nearest to the cursor wins.
 *
 * @param tolerance From 0 to #STILL_MAX_PICK_TOLERANCE.
 * @param[out] hit  Always written. `distance` is along the ray of the pixel that shows `point`.
 * @return #STILL_INVALID_ARGUMENT or #STILL_OVER_LIMIT; still_pick_explain() gives the cause.
 */
STILL_API still_status still_pick(const still_snapshot *snapshot, const still_camera *camera,
                                  float x, float y, float tolerance, const still_filter *filter,
                                  still_hit *hit);

/** Bits of still_selection::flags. Any other bit is invalid. */
enum still_selection_flags {
    STILL_SELECT_INSIDE = 1 << 0,  /**< Only bodies that are wholly inside; else any that touch. */
    STILL_SELECT_VISIBLE = 1 << 1, /**< Only bodies that a pixel of the rectangle shows. */
};

/** A rectangle on the image, by two opposite corners in any order. It is cut to the image. */
typedef struct still_selection {
    float from_x;   /**< Pixels; finite. */
    float from_y;   /**< Likewise. */
    float to_x;     /**< Likewise. */
    float to_y;     /**< Likewise. */
    uint32_t flags; /**< Of #still_selection_flags. */
} still_selection;

/**
 * Lists the bodies in a rectangle, between the near and far planes, by rising slot. It tests exact
 * shapes. What the filter leaves out is neither listed nor hides anything.
 *
 * @param[out] matches Room for `capacity`; may be NULL when that is 0.
 * @param[out] written How many were written.
 * @return #STILL_TRUNCATED when more exist than fit; the lowest slots are kept. For bad input,
 *         still_select_explain() gives the cause.
 */
STILL_API still_status still_select(const still_snapshot *snapshot, const still_camera *camera,
                                    const still_selection *selection, const still_filter *filter,
                                    still_match *matches, size_t capacity, size_t *written);

/** What to fill. Each is NULL, or has `width * height` elements, in rows from the top. */
typedef struct still_images {
    float *depth; /**< Metres; infinity where nothing is hit. */
    /**
     * What a depth buffer would hold, from 0 to 1; the far plane's value where nothing is hit. An
     * orthographic camera with no far plane gives the near plane's for every hit.
     */
    float *buffer_depth;
    still_vec3 *normals; /**< In world space; zero where nothing is hit. */
    uint32_t *slots;     /**< The body's slot; #STILL_NO_INDEX where nothing is hit. */
    uint64_t *users;     /**< The body's user id; 0 where nothing is hit. */
    still_hit *hits;     /**< The whole hit. */
} still_images;

/**
 * Fills images with the first hit through the middle of each pixel, on the filter's executor if it
 * has one. A candidate's `query_index` is its pixel's place in the images.
 *
 * @return For bad input, whose cause still_camera_explain() gives, the images are left alone.
 */
STILL_API still_status still_render(const still_snapshot *snapshot, const still_camera *camera,
                                    const still_filter *filter, const still_images *images);

/** The status that still_render() would give for this camera and filter, and its cause. */
STILL_API still_status still_camera_explain(const still_camera *camera, const still_filter *filter,
                                            still_error *error);

/** The status that still_pick() would give for this input, and its cause. */
STILL_API still_status still_pick_explain(const still_camera *camera, float x, float y,
                                          float tolerance, const still_filter *filter,
                                          still_error *error);

/** The status that still_select() would give for this input, and its cause. */
STILL_API still_status still_select_explain(const still_camera *camera,
                                            const still_selection *selection,
                                            const still_filter *filter, still_error *error);

STILL_END_C

#endif
