/* Each of these lists some cases, whose names start with their group's. */
#ifndef BENCH_GROUPS_H
#define BENCH_GROUPS_H

#include "bench/scene.h"

void add_query_cases(void);       /* bodies, mesh, game, shapes, wide, calls */
void add_move_cases(void);        /* move */
void add_capture_cases(void);     /* capture */
void add_thread_cases(void);      /* threads */
void add_step_cases(void);        /* step */
void add_gameplay_cases(void);    /* step */
void add_picking_cases(void);     /* picking */
void add_object_cases(void);      /* objects */
void add_huge_cases(void);        /* huge */
void add_index_cases(void);       /* index */
void add_recording_cases(void);   /* recording */
void add_model(const char *path); /* model */

/* These join the group of their recipe. `shapes` has a bit for each kind in the scene. */
void add_model_cases(recipe bare);
void add_build_cases(recipe r, uint32_t shapes);
void add_frame_cases(recipe r);

#endif
