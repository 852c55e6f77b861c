"""The cells of cones, lines, cubes and circles."""

from itertools import product

import pytest

from rules.grid.cells import Cell, read_cell, write_cells
from rules.grid.masks import bit, cells_in
from rules.grid.shapes import Shape
from rules.grid.sight import distance
from rules.grid.spaces import Space

USER = Space(read_cell("e5"))


@pytest.mark.parametrize(
    ("shape", "aim", "cells"),
    [
        (Shape("cone", 3), "e9", "d7-f8, e6"),
        (Shape("cone", 2), "a1", "c3-d4"),
        (Shape("line", 6), "d5", "a5-d5"),
        (Shape("line", 3), "f6", "f6, g7, h8"),
        (Shape("line", 3, width=2), "e6", "d6-e8"),
        (Shape("cube", 3), "e7", "d6-f8"),
        (Shape("cube", 2), "c3", "c3-d4"),
        (Shape("cube", 4, is_thrown=True), "a9", "a8-c11"),
        (Shape("circle", 1), "a1", "d4-d6, e4-f4, e6-f6, f5"),
        (Shape("circle", 2, is_thrown=True), "c1", "a1-e2, b3-d3"),
    ],
)
def test_the_cells_of_each_shape(shape, aim, cells):
    assert write_cells(cells_in(shape.cells(USER, read_cell(aim)))) == cells


@pytest.mark.parametrize("form", ["cone", "line"])
def test_a_cone_or_line_holds_any_aim_within_its_length_and_nothing_beyond(form):
    user = Cell(12, 12)
    for by in filter(any, product(range(-7, 8), repeat=2)):
        cells = Shape(form, 7).cells(Space(user), aim := user.shifted(*by))
        assert cells & bit(aim)
        far = sorted(distance(user, cell) for cell in cells_in(cells))
        assert far == list(range(1, 8)) if form == "line" else set(far) == set(range(1, 8))
