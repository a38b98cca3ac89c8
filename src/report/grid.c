#include "report/grid.h"

#include <stdlib.h>

#include "base/memory.h"
#include "report/display.h"

#define GAP 2

struct adv_grid_cell {
    const char *text;
    size_t width;
    bool right;
};

static void add(struct adv_grid *grid, const char *text, bool right)
{
    grid->cells = adv_grow(grid->cells, &grid->capacity, grid->count + 1, sizeof *grid->cells);
    grid->cells[grid->count++] = (struct adv_grid_cell){adv_display_fit(text, ADV_ANY_WIDTH),
                                                        adv_display_width(text), right};
}

void adv_grid_left(struct adv_grid *grid, const char *text)
{
    add(grid, text, false);
}

void adv_grid_right(struct adv_grid *grid, const char *text)
{
    add(grid, text, true);
}

static size_t *measure(const struct adv_grid *grid)
{
    size_t *widths = adv_alloc(grid->columns, sizeof *widths);

    for (size_t i = 0; i < grid->count; i++) {
        if (grid->cells[i].width > widths[i % grid->columns])
            widths[i % grid->columns] = grid->cells[i].width;
    }
    return widths;
}

size_t adv_grid_width(const struct adv_grid *grid)
{
    size_t *widths = measure(grid);
    size_t width = 0;

    for (size_t c = 0; c < grid->columns; c++)
        width += widths[c] + (c ? GAP : 0);
    free(widths);
    return width;
}

void adv_grid_print(const struct adv_grid *grid, struct adv_buffer *out)
{
    size_t *widths = measure(grid);
    size_t owed = 0; /* spaces, written only if something follows them */

    for (size_t i = 0; i < grid->count; i++) {
        const struct adv_grid_cell *cell = &grid->cells[i];
        size_t padding = widths[i % grid->columns] - cell->width;

        owed += cell->right ? padding : 0;
        if (*cell->text) {
            adv_buffer_printf(out, "%*s%s", (int)owed, "", cell->text);
            owed = 0;
        }
        owed += GAP + (cell->right ? 0 : padding);
        if ((i + 1) % grid->columns == 0) {
            adv_buffer_append(out, "\n", 1);
            owed = 0;
        }
    }
    free(widths);
}

void adv_grid_free(struct adv_grid *grid)
{
    free(grid->cells);
    *grid = (struct adv_grid){.columns = grid->columns};
}
