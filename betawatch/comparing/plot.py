"""Each model's value and interval as an SVG picture, which any notebook shows with no script."""

from betawatch.client.result import Result
from betawatch.results.rendering import html_text
from betawatch.results.report import misleads, ranked, value_text

_ROW, _LEFT, _WIDTH, _NAME_LENGTH = 26, 230, 360, 32


def plot_of(result: Result) -> str:
    """Empty where nothing is scored, or where the models ran at different times."""
    main = result.metrics[result.metric]
    shown = [(name, own.value, own.interval) for name in ranked(result) if (own := main.models[name]).count]
    rows = [(name, value, interval) for name, value, interval in shown if value is not None and interval]
    if not rows or misleads(main):
        return ""
    ends = [end for _, value, interval in rows for end in (value, *interval)]
    least, most, bottom = min(ends), max(ends), _ROW * len(rows) + 8

    def x(value: float) -> str:
        return f"{_LEFT + _WIDTH * (value - least) / (most - least or 1):.1f}"

    marks = [f'<path d="M{_LEFT} {bottom}h{_WIDTH}" stroke="currentColor" opacity=".4"/>']
    for value in (least, (least + most) / 2, most):
        marks.append(f'<text x="{x(value)}" y="{bottom + 16}" text-anchor="middle">{value_text(main, value)}</text>')
    for i, (name, value, (low, high)) in enumerate(rows):
        y, colour = _ROW * i + 16, "#888" if name == result.baseline else "#2f7ed8"
        label = name if len(name) <= _NAME_LENGTH else "…" + name[1 - _NAME_LENGTH :]
        marks += [
            f'<text x="{_LEFT - 14}" y="{y + 4}" text-anchor="end">{html_text(label)}</text>',
            f'<path d="M{x(low)} {y}H{x(high)}" stroke="{colour}" stroke-width="3"/>',
            f'<circle cx="{x(value)}" cy="{y}" r="5" fill="{colour}"/>',
        ]
    caption = html_text(f"{result.metric}, with its {result.level * 100:g}% interval")
    marks.append(f'<text x="{x((least + most) / 2)}" y="{bottom + 34}" text-anchor="middle">{caption}</text>')
    size = f'width="{_LEFT + _WIDTH + 40}" height="{bottom + 42}"'
    style = 'font-family="sans-serif" font-size="12" fill="currentColor"'
    root = f'svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{caption}" {size} {style}'
    return f"<{root}>{''.join(marks)}</svg>"
