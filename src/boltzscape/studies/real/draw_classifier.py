"""The deep classifier's test error on MNIST, and the digits that it gets wrong."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from boltzscape.studies.draw_networks import GAP, STARTS, epoch_axes, mosaic
from boltzscape.style import REFERENCE, YELLOW, letter, panels, text_size

_SIDE, _COLUMNS = 28, 8
_PUBLISHED = 1.2


def draw(table: pd.DataFrame) -> Figure:
    figure, (errors, images) = panels(1, 2, height=2.6, width_ratios=[1, 1.1])
    for row in table.itertuples():
        line = STARTS[row.start]
        label = f"{line['label']}: {row.test_error:.2%}"
        errors.plot(1 + np.arange(len(row.curve)), 100 * row.curve, **line | {"label": label})
        interval = 100 * np.array([row.test_error_low, row.test_error_high])
        errors.vlines(len(row.curve), *interval, color=line["color"], linewidth=4, alpha=0.3)
    errors.axhline(_PUBLISHED, label=f"published: {_PUBLISHED}%", **REFERENCE)
    epoch_axes(errors, "Test error (%)")
    first = table.iloc[0]
    used = f"training images shifted (s.d. {first['shift']:g} px),\n"
    used += f"{first.input_dropout:.0%} of pixels dropped"
    errors.legend(title=used, alignment="left")

    width = _COLUMNS * _SIDE**2
    strips = np.split(first.images, range(width, len(first.images), width))
    mosaic(images, strips, _SIDE, cmap="gray", vmin=0, vmax=1)
    for k, (label, guess) in enumerate(zip(first.labels, first.guesses, strict=True)):
        y, x = (_SIDE + GAP) * np.array(divmod(k, _COLUMNS))
        images.text(x, y, str(label), color="white", fontsize=text_size(6), va="top")
        images.text(
            x + _SIDE - 1, y, str(guess), color=YELLOW, fontsize=text_size(6), va="top", ha="right"
        )
    shown = f"First {len(first.labels)} of {first.n_wrong} mistakes (label left, guess right)"
    letter([errors, images], "With and without pretraining", shown)
    return figure
