/* The affine transforms of model files. Doubles keep a deep tree of nodes from drifting. */
#ifndef TOOLS_CLI_MODEL_MATRIX_H
#define TOOLS_CLI_MODEL_MATRIX_H

#include <stillframe/stillframe.h>

/* By rows; the last column is the translation. */
typedef struct matrix {
    double at[3][4];
} matrix;

matrix matrix_product(matrix outer, matrix inner);
still_vec3 matrix_apply(const matrix *m, still_vec3 point);
double matrix_determinant(const matrix *m);
bool matrix_is_finite(const matrix *m);

/* As a scale followed by a pose. False if it shears, or scales past what a body may. */
bool matrix_split(const matrix *m, still_vec3 *scale, still_pose *pose);

#endif
