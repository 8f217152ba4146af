"""The chart definitions, in Vega-Lite. The explorer and the figures both draw them.

They hold no data: each reads the table named "rows", whose columns its docstring gives.
"""

from typing import Any

Spec = dict[str, Any]

# Okabe and Ito's colours, and two of Paul Tol's: all made to be told apart with colour blindness.
PALETTE = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#332288", "#999933",
    "#882255",
]  # fmt: skip
_BLUE, _SOFT, _RULE = PALETTE[0], "#63615b", "#e6e2d9"
_CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "mark": {"color": _BLUE},
    "axis": {
        "labelColor": "#44423d",
        "labelFontSize": 12,
        "labelLimit": 280,
        "titleColor": _SOFT,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "gridColor": _RULE,
        "tickColor": _RULE,
        "domain": False,
    },
    "axisX": {"labelSeparation": 8},
    "header": {"labelFontSize": 12, "labelFontWeight": "bold", "labelAnchor": "start"},
    "legend": {"titleColor": _SOFT, "titleFontWeight": "normal"},
    "title": {"anchor": "start", "fontSize": 16, "offset": 12},
}


def whole(spec: Spec) -> Spec:
    """A definition with its style and its source of data."""
    return {**spec, "data": {"name": "rows"}, "config": _CONFIG}


def grid(spec: Spec, field: str, columns: int = 4, order: str = "topic") -> Spec:
    """One small copy of a chart for each value of `field`, sorted by the column `order`."""
    header, sort = {"labelLimit": 215}, {"field": order, "op": "min"}
    return {
        "facet": {"field": field, "sort": sort, "title": None, "header": header},
        "columns": columns,
        "spec": {**spec, "width": 215, "height": 110},
        "resolve": {"scale": {"y": "independent"}, "axis": {"x": "independent"}},
    }


def trend() -> Spec:
    """start (a date), bin (its name), share, low, high, documents. A null share is a gap."""
    # By default, ticks finer than a year would not say which year they are in.
    dates = {"month": "%b %Y", "week": "%d %b %Y", "date": "%d %b %Y", "hours": " "}
    axis = {"grid": False, "tickCount": 6, "format": {**dates, "quarter": dates["month"]}}
    x = {"field": "start", "type": "temporal", "scale": {"type": "utc"}, "axis": axis}
    band = {"y": {**_share("low"), "scale": {"nice": False}}, "y2": {"field": "top"}}
    # A period of two documents has an interval up to 100%, which would flatten the line.
    top = "isValid(datum.high) ? min(datum.high, 1.5 * datum.peak) : null"
    return {
        "transform": [
            {"joinaggregate": [{"op": "max", "field": "share", "as": "peak"}], "groupby": []},
            {"calculate": top, "as": "top"},
        ],
        "height": 190,
        "encoding": {"x": {**x, "title": None}},
        "layer": [
            {"mark": {"type": "area", "opacity": 0.16}, "encoding": band},
            {"mark": {"type": "line", "strokeWidth": 1.8}, "encoding": {"y": _share("share")}},
            {
                "mark": {"type": "circle", "size": 22, "opacity": 1},
                "encoding": {"y": _share("share"), "tooltip": _interval_tips("period")},
            },
        ],
    }


def groups() -> Spec:
    """bin (a group's name), share, low, high, documents."""
    line = {"x": _share("low"), "x2": {"field": "high"}}
    return {
        "height": {"step": 23},
        "encoding": {"y": _names("bin"), "tooltip": _interval_tips("group")},
        "layer": [
            {"mark": {"type": "rule", "strokeWidth": 2, "opacity": 0.45}, "encoding": line},
            {
                "mark": {"type": "circle", "size": 70, "opacity": 1},
                "encoding": {"x": _share("share")},
            },
        ],
    }


def heat() -> Spec:
    """document, name (a topic's), share."""
    scale = {"range": ["#f6f8fa", "#0b4a75"], "domainMin": 0}
    legend = {"format": "%", "title": "Share of the document", "gradientLength": 110}
    slanted = {"orient": "top", "labelAngle": -40, "labelLimit": 190, "ticks": False}
    return {
        "mark": {"type": "rect", "stroke": "white"},
        "height": {"step": 22},
        "encoding": {
            "x": {**_names("document"), "axis": slanted},
            "y": _names("name"),
            "color": {"field": "share", "type": "quantitative", "scale": scale, "legend": legend},
            "tooltip": [{"field": "document"}, {"field": "name", "title": "topic"}, _tip("share")],
        },
    }


def histogram() -> Spec:
    """low and high (a range of shares), documents."""
    # Most documents hold little of a topic, and on a plain scale they would hide the rest.
    shares = {"scale": {"domain": [0, 1]}, "axis": {"format": "%", "values": [0, 0.5, 1]}}
    counts = {"scale": {"type": "symlog"}, "axis": {"values": [10**n for n in range(8)]}}
    return {
        "mark": "bar",
        "encoding": {
            "x": {**_number("low", None), "bin": "binned", **shares},
            "x2": {"field": "high"},
            "y": {**_number("documents", None), **counts},
        },
    }


def convergence() -> Spec:
    """sweep, fit."""
    return _curve(_number("sweep", "Sweep"), _number("fit", "Log-likelihood for each word"))


def choice() -> Spec:
    """topics, value, recommended."""
    tried = {**_number("topics", "Number of topics"), "scale": {"zero": True}}
    curve = _curve(tried, _number("value", None))
    ring = {"type": "point", "size": 170, "color": PALETTE[4], "opacity": 1}
    marks = [
        {"mark": {"type": "line", "point": True}},
        {"mark": ring, "transform": [{"filter": "datum.recommended"}]},
    ]
    return {"height": curve["height"], "encoding": curve["encoding"], "layer": marks}


def pairs() -> Spec:
    """pair, mi, direction."""
    scale = {"domain": ["attract", "avoid", "neither"], "range": PALETTE[:3]}
    legend = {"title": "The words", "values": ["attract", "avoid"]}
    return {
        "mark": "bar",
        "height": {"step": 19},
        "encoding": {
            "x": {**_number("mi", "Mutual information (bits)"), "axis": {"tickCount": 5}},
            "y": _names("pair"),
            "color": {"field": "direction", "type": "nominal", "scale": scale, "legend": legend},
        },
    }


def words() -> Spec:
    """name (a topic's), words (as one line)."""
    return {
        "mark": {"type": "text", "align": "left", "fontSize": 12, "color": "#22252a", "dx": 12},
        "height": {"step": 22},
        "encoding": {
            "x": {"value": 0},
            "y": {**_names("name"), "axis": {"ticks": False, "labelFontWeight": "bold"}},
            "text": {"field": "words"},
        },
    }


def _curve(x: Spec, y: Spec) -> Spec:
    return {
        "mark": {"type": "line", "point": {"size": 12}},
        "height": 190,
        "encoding": {
            "x": {**x, "axis": {"tickMinStep": 1, "tickCount": 6, "grid": False}},
            "y": {**y, "scale": {"zero": False}, "axis": {"tickCount": 4}},
        },
    }


def _number(field: str, title: str | None) -> Spec:
    return {"field": field, "type": "quantitative", "title": title}


def _share(field: str) -> Spec:
    return {**_number(field, None), "axis": {"format": ".2~%", "tickCount": 4}}


def _names(field: str) -> Spec:
    axis = {"ticks": False, "labelPadding": 8}
    return {"field": field, "type": "nominal", "sort": None, "title": None, "axis": axis}


def _tip(field: str) -> Spec:
    return {"field": field, "type": "quantitative", "format": ".1%"}


def _interval_tips(bin_title: str) -> list[Spec]:
    named = {"field": "bin", "title": bin_title}
    return [named, *map(_tip, ("share", "low", "high")), _number("documents", "documents")]
