#include "tools/cli/model/matrix.h"

#include <math.h>

/* Files hold floats, so a rotation and a scale of 1 are both off by a few of their ulps. */
#define ROUNDING 1e-6

matrix matrix_product(matrix outer, matrix inner)
{
    matrix product;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            product.at[row][column] = column == 3 ? outer.at[row][3] : 0;
            for (int k = 0; k < 3; k++)
                product.at[row][column] += outer.at[row][k] * inner.at[k][column];
        }
    }
    return product;
}

still_vec3 matrix_apply(const matrix *m, still_vec3 point)
{
    float moved[3];
    for (int row = 0; row < 3; row++) {
        const double *r = m->at[row];
        moved[row] = (float)(r[0] * point.x + r[1] * point.y + r[2] * point.z + r[3]);
    }
    return (still_vec3){moved[0], moved[1], moved[2]};
}

double matrix_determinant(const matrix *m)
{
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        sum += m->at[0][i] * (m->at[1][j] * m->at[2][k] - m->at[1][k] * m->at[2][j]);
    }
    return sum;
}

bool matrix_is_finite(const matrix *m)
{
    bool finite = true;
    for (int i = 0; i < 12; i++)
        finite &= isfinite(m->at[i / 4][i % 4]) != 0;
    return finite;
}

static double dot_columns(const matrix *m, int a, int b)
{
    return m->at[0][a] * m->at[0][b] + m->at[1][a] * m->at[1][b] + m->at[2][a] * m->at[2][b];
}

/* Row i of this table is the quaternion times four times its own part i. The row with the largest
 * such part is the one that rounding harms least (Shepperd, 1978). */
static still_quat rotation_of(const matrix *turn)
{
    const double(*r)[4] = turn->at;
    double xy = r[0][1] + r[1][0], xz = r[0][2] + r[2][0], yz = r[1][2] + r[2][1];
    double xw = r[2][1] - r[1][2], yw = r[0][2] - r[2][0], zw = r[1][0] - r[0][1];
    const double table[4][4] = {
        {1 + r[0][0] - r[1][1] - r[2][2], xy, xz, xw},
        {xy, 1 - r[0][0] + r[1][1] - r[2][2], yz, yw},
        {xz, yz, 1 - r[0][0] - r[1][1] + r[2][2], zw},
        {xw, yw, zw, 1 + r[0][0] + r[1][1] + r[2][2]},
    };
    int best = 3;
    for (int i = 0; i < 3; i++)
        best = table[i][i] > table[best][best] ? i : best;
    const double *q = table[best];
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    return (still_quat){(float)(q[0] / length), (float)(q[1] / length), (float)(q[2] / length),
                        (float)(q[3] / length)};
}

bool matrix_split(const matrix *m, still_vec3 *scale, still_pose *pose)
{
    matrix turn = *m;
    float factors[3];
    for (int axis = 0; axis < 3; axis++) {
        double factor = sqrt(dot_columns(m, axis, axis));
        if (!(factor >= 2 * STILL_MIN_SCALE && factor <= STILL_MAX_SCALE / 2))
            return false;
        if (axis == 0 && matrix_determinant(m) < 0)
            factor = -factor;
        for (int row = 0; row < 3; row++)
            turn.at[row][axis] /= factor;
        factors[axis] = fabs(factor - 1) < ROUNDING / 4 ? 1 : (float)factor;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(dot_columns(&turn, axis, (axis + 1) % 3)) > ROUNDING)
            return false;
    }
    *scale = (still_vec3){factors[0], factors[1], factors[2]};
    *pose = (still_pose){matrix_apply(m, (still_vec3){0, 0, 0}), rotation_of(&turn)};
    return true;
}
