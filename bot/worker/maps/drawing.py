"""Draws a scene to be read at half its size, on an opaque ground that suits both themes."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from io import BytesIO
from itertools import pairwise
from math import atan2, cos, sin

from PIL import Image, ImageDraw

from bot.worker.fonts import Font
from bot.worker.maps.scene import Scene, Window
from bot.worker.maps.tokens import INK, UP, shape, token_picture
from rules.grid.cells import Cell

WIDTH = 760
"""Twice a phone's. A map too large for it grows wider, to be zoomed into."""
SMALLEST_CELL, LARGEST_CELL = 44, 96
LABELS, RIM = 40, 14
"""The frame's thickness where it has cell names, and where it has none."""
FRAME, GROUND, LINES, WALL = "#2b2f38", "#f1ede2", (40, 44, 52, 90), "#3d414b"
COVER, REACHABLE, MOVE = "#8a5a22", (40, 190, 110, 95), "#7a1fd1"


def picture(scene: Scene, images: Mapping[str, bytes]) -> Image.Image:
    canvas = _Canvas(scene)
    if background := images.get(scene.background):
        ground = _ground(background, scene.whole, scene.window, canvas.size)
        canvas.image.paste(ground, (LABELS, LABELS))
    canvas.draw_terrain(see_through=bool(background))
    canvas.draw_last_move()
    canvas.draw_tokens(images)
    canvas.name_cells()
    return canvas.image


def jpeg(image: Image.Image, most_bytes: int) -> bytes:
    """Encode a picture at the best quality that fits in `most_bytes`."""
    while True:
        for quality in (80, 55, 35):
            image.save(file := BytesIO(), "jpeg", quality=quality)
            if file.tell() <= most_bytes:
                return file.getvalue()
        image = image.resize((image.width * 3 // 4, image.height * 3 // 4))


class _Canvas:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.window = scene, scene.window
        rows, columns = len(self.window.rows), len(self.window.columns)
        fitting = (WIDTH - LABELS - RIM) // max(rows, columns)
        self.size = size = min(max(fitting, SMALLEST_CELL), LARGEST_CELL)
        self.right, self.bottom = LABELS + columns * size, LABELS + rows * size
        self.image = Image.new("RGB", (self.right + RIM, self.bottom + RIM), FRAME)
        self.image.paste(GROUND, (LABELS, LABELS, self.right, self.bottom))
        self.draw = ImageDraw.Draw(self.image, "RGBA")

    def draw_terrain(self, *, see_through: bool) -> None:
        draw, size = self.draw, self.size
        for x, y in self._corners(self.scene.reachable):
            draw.rectangle((x, y, x + size - 1, y + size - 1), REACHABLE)
            middle = x + size / 2, y + size / 2
            draw.circle(middle, size / 11, "#12703f")
        for x in range(LABELS, self.right, size):
            draw.rectangle((x, LABELS, x + 1, self.bottom), LINES)
        for y in range(LABELS, self.bottom, size):
            draw.rectangle((LABELS, y, self.right, y + 1), LINES)
        for x, y in self._corners(self.scene.walls):
            draw.rectangle((x, y, x + size - 1, y + size - 1), f"{WALL}d8" if see_through else WALL)
        for x, y in self._corners(self.scene.cover):
            # Stripes up to the edges, so that they show round a token too.
            for along in (size / 3, size * 2 / 3, size):
                draw.line((x + along, y, x, y + along), COVER, 3)
                draw.line((x + size, y + size - along, x + size - along, y + size), COVER, 3)
            draw.rectangle((x, y, x + size, y + size), outline=COVER, width=4)
        for x, y in self._corners(self.scene.corpses):
            Font(size * 2 // 3, bold=True).write(draw, (x + size / 2, y + size / 2), "†", "center")

    def draw_last_move(self) -> None:
        """Draw a dot where the move began, and an arrow to the cell where it ended."""
        path, half = self.scene.last_move, self.size / 2
        for start, end in pairwise(path):
            if len(both := list(self._corners((start, end)))) < 2:
                continue
            (x0, y0), (x1, y1) = ((x + half, y + half) for x, y in both)
            self.draw.line((x0, y0, x1, y1), MOVE, self.size // 9)
            self.draw.circle((x0, y0), self.size / (6 if start == path[0] else 18), MOVE)
            if end == path[-1]:
                angle = atan2(y0 - y1, x0 - x1)
                head = ((0.8, 0), (1.6, 0.3), (1.6, -0.3))
                self.draw.polygon(
                    [(x1 + half * far * cos(angle + by), y1 + half * far * sin(angle + by))
                     for far, by in head],
                    MOVE,
                )  # fmt: skip

    def draw_tokens(self, images: Mapping[str, bytes]) -> None:
        """Draw the tokens. Where several share a cell, whoever is up or standing is on top."""
        size = self.size
        for token in sorted(self.scene.tokens, key=lambda t: (t.up, not t.in_reserve, t.standing)):
            x, y = self._corner(token.cell)
            if token.cell in self.window:
                if token.up:
                    box = x - 4, y - 4, x + size + 4, y + size + 4
                    self.draw.rounded_rectangle(box, 8, UP, INK, 3)
                one = token_picture(token, size, images.get(token.portrait))
            elif token.standing and not token.in_reserve:  # A hint on the edge that it is beyond.
                one = shape(token.side, 24)
                x = min(max(x + size // 2, LABELS), self.right) - 12
                y = min(max(y + size // 2, LABELS), self.bottom) - 12
            else:
                continue
            self.image.paste(one, (x, y), one)

    def name_cells(self) -> None:
        height, inset = 26 if self.size > 48 else 24, (self.size - LABELS) // 2
        for row in self.window.rows:
            at = -3, self._corner(Cell(row, 0))[1] + inset
            self.image.paste("white", at, _label(str(Cell(row, 0))[0], height))
        for column in self.window.columns:
            at = self._corner(Cell(0, column))[0] + inset, 0
            self.image.paste("white", at, _label(str(column + 1), height))

    def _corner(self, cell: Cell) -> tuple[int, int]:
        column, row = cell.column - self.window.columns.start, cell.row - self.window.rows.start
        return LABELS + column * self.size, LABELS + row * self.size

    def _corners(self, cells: Iterable[Cell]) -> Iterable[tuple[int, int]]:
        """Return the top left corner of each of these cells that is shown."""
        return (self._corner(cell) for cell in cells if cell in self.window)


@lru_cache(256)
def _label(text: str, height: int) -> Image.Image:
    mask = Image.new("L", (LABELS, LABELS))
    at = LABELS / 2, LABELS / 2 - 2
    Font(height, bold=True).write(ImageDraw.Draw(mask), at, text, "center", "white")
    return mask


@lru_cache(1)
def _ground(background: bytes, whole: Window, window: Window, size: int) -> Image.Image:
    """Stretch the background over the whole map, so that its grid lines up, and pale it."""
    image, rows, columns = Image.open(BytesIO(background)), window.rows, window.columns
    enough = size * 4 // 5  # Decoding at half size is far quicker, and a little softer.
    image.draft(None, (enough * len(whole.columns), enough * len(whole.rows)))
    wide, high = image.width / len(whole.columns), image.height / len(whole.rows)
    right, bottom = min(columns.stop * wide, image.width), min(rows.stop * high, image.height)
    part = image.resize(
        (len(columns) * size, len(rows) * size),
        Image.Resampling.BILINEAR,
        (columns.start * wide, rows.start * high, right, bottom),
    )
    return part.point(lambda level: 80 + level * 175 / 255)
