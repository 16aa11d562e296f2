"""Showing as a picture in a notebook: the one place where a low folder reaches up to `plot`."""


class ShownAsPicture:
    """Jupyter calls `_repr_png_`, so Matplotlib is imported only there."""

    def _repr_png_(self) -> bytes | None:
        from hopfield.plot.notebook import thumbnail

        return thumbnail(self)
