#ifndef LIB_SHAPE_RAY_PRODUCTS_H
#define LIB_SHAPE_RAY_PRODUCTS_H

/* a*b - c*d, to about 2^-105 of either product, however much cancels. Swapping the two products
 * only changes the sign. */
double still_difference_of_products(double a, double b, double c, double d);

#endif
