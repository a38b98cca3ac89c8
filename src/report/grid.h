/* Cells of text in aligned columns. */
#ifndef ADV_REPORT_GRID_H
#define ADV_REPORT_GRID_H

#include <stdbool.h>

#include "base/buffer.h"

/* Set columns and zero the rest. */
struct adv_grid {
    size_t columns;
    struct adv_grid_cell *cells;
    size_t count;
    size_t capacity;
};

/* Each adds the next cell, row by row, from a copy of text, which may hold any bytes. */
void adv_grid_left(struct adv_grid *grid, const char *text);
void adv_grid_right(struct adv_grid *grid, const char *text);

/* The width of the widest line. */
size_t adv_grid_width(const struct adv_grid *grid);

void adv_grid_print(const struct adv_grid *grid, struct adv_buffer *out);

/* Leaves a grid with no cells. */
void adv_grid_free(struct adv_grid *grid);

#endif
