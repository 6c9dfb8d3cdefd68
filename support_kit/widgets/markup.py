"""The palette and small pieces of HTML. Every text from a user or a model goes through `text()`."""

import html
from collections.abc import Iterable, Sequence

# Okabe and Ito's colours, which colour-blind readers can tell apart, each with a text colour that reads on it.
PALETTE = {
    "rule": ("#009E73", "#000"),
    "model": ("#0072B2", "#fff"),
    "llm": ("#E69F00", "#000"),
    "tool": ("#CC79A7", "#000"),
    "plain": ("#DDDDDD", "#000"),
    "bad": ("#B84500", "#fff"),
}
MARKS = {"accepted": "✓ accepted", "uncertain": "? unsure", "abstained": "– abstained"}

CSS = """
.sk{background:var(--jp-layout-color0,#fff);color:var(--jp-content-font-color1,#1a1a1a);
font:13px/1.45 system-ui,sans-serif;overflow-wrap:anywhere}
.sk.sk table{border-collapse:collapse;margin:4px 0;font-size:13px;table-layout:auto;color:inherit}
.sk.sk.sk tr{background:none}
.sk.sk td,.sk.sk th{text-align:left;vertical-align:top;padding:2px 10px 2px 0;border:0;border-bottom:1px solid #8883;
max-width:none;overflow-wrap:break-word}
.sk.sk .sk-trace td:last-child{overflow-wrap:anywhere}.sk-when .sk-track{width:60px;display:block;margin-top:4px}
.sk-score .sk-track{width:44px}.sk-when{white-space:nowrap;line-height:1.1;width:62px}
.sk.sk p{margin:5px 0}.sk small{opacity:.8;font-size:12px}.sk summary{cursor:pointer}
.sk.sk blockquote{margin:4px 0;padding:4px 10px;border-left:3px solid #888;background:#8881;white-space:pre-wrap}
.sk-row{display:flex;gap:8px 20px;flex-wrap:wrap}.sk-row>.sk-column{flex:1 1 380px;min-width:0}
.sk-tile{border:1px solid #8886;border-radius:6px;padding:4px 10px;flex:1 1 0;white-space:nowrap}
.sk-tile b{font-size:19px}.sk-tiles{display:flex;gap:6px;flex-wrap:wrap}
.sk-track{display:inline-block;position:relative;width:80px;height:10px;background:#8883;font-size:0;
vertical-align:middle}
.sk-track i{position:absolute;top:0;height:10px;min-width:2px}
.sk-track u{position:absolute;top:-3px;height:16px;border-left:2px solid}
""".replace("\n", "")


def text(value: object) -> str:
    """Text stays text: no tags, and no maths either, which Jupyter would make of `$x$`."""
    return html.escape(str(value)).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def card(*body: str) -> str:
    return f'<div class="sk tex2jax_ignore mathjax_ignore"><style>{CSS}</style>{"".join(body)}</div>'


def chip(label: object, colour: str | None = None) -> str:
    background, ink = PALETTE.get(colour or str(label), PALETTE["plain"])
    style = f"background-color:{background};color:{ink};padding:0 6px;border-radius:8px;white-space:nowrap"
    return f'<span style="{style}">{text("LLM" if label == "llm" else label)}</span>'


def alerts(lines: Sequence[str], who: str = "") -> str:
    """Mistakes in the user's own code. One that floods the page would hide the figures, so a few are shown."""
    lines = [*lines[:5], f"And {len(lines) - 5} more."] if len(lines) > 6 else lines
    return "".join(f'<p role="alert">{chip(f"✗ {who}".strip(), "bad")} {text(line)}</p>' for line in lines)


def quote(value: object) -> str:
    return f"<blockquote>{text(value)}</blockquote>"


def table(rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> str:
    """The cells are HTML already."""
    head = f"<tr>{''.join(f'<th>{text(name)}</th>' for name in header)}</tr>" if header else ""
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table>{head}{body}</table>"


def columns(*contents: str) -> str:
    return '<div class="sk-row">' + "".join(f'<div class="sk-column">{each}</div>' for each in contents) + "</div>"


def tiles(*figures: tuple[str, str, str]) -> str:
    """Each figure is a name, a value and a remark."""
    each = '<div class="sk-tile">{}<br><b>{}</b><br><small>{}</small></div>'
    return '<div class="sk-tiles">' + "".join(each.format(*map(text, figure)) for figure in figures) + "</div>"


def track(start: float, length: float, colour: str, tick: float | None = None) -> str:
    """A bar. Its characters show only where the styles that draw it have been stripped, as on GitHub."""
    first, filled = min(9, round(10 * start)), max(round(10 * length), length > 0)
    blocks = ("░" * first + "█" * filled).ljust(10, "░")[:10]
    bar = f'<i style="left:{start:.1%};width:{length:.1%};background:{colour}"></i>'
    mark = "" if tick is None else f'<u style="left:{tick:.0%}"></u>'
    return f'<span class="sk-track" aria-hidden="true">{bar}{mark}{blocks}</span>'


def meter(confidence: float, threshold: float | None, plane: str) -> str:
    """A bar as long as the confidence, a tick at the threshold, and the same in words."""
    shown = f"{confidence:.2f}"
    if threshold is None:
        words = f"{shown}, never accepted"
    elif confidence >= threshold:
        words = f"{shown} ≥ {threshold:.2f}"
    else:
        words = f"just under {shown}" if shown == f"{threshold:.2f}" else f"{shown} &lt; {threshold:.2f}"
    bar = track(0, confidence, PALETTE[plane][0], threshold)
    return f'<span style="white-space:nowrap">{bar} {words}</span>'


def said(value: object) -> str:
    return text("yes" if value is True else "no" if value is False else "none" if value is None else value)


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:.1f}&nbsp;ms"
