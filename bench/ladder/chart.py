"""Draws the reduction ladder from bench_ladder's table, in its output or in docs/ladder.md."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

HEADER = "| Type | Data | Rung | Time, us | GB/s | Sum | Error |"
COLORS = {"int": "#0072b2", "float": "#e69f00"}


@dataclass(frozen=True)
class Row:
    type: str
    data: str
    rung: str
    bandwidth: float
    error: str


def read_rows(text: str) -> list[Row]:
    if "WRONG RESULT" in text:
        raise ValueError("a rung gave a wrong result; mend that first")
    if HEADER not in text:
        raise ValueError("it has no table from bench_ladder, which needs a GPU")
    rows = []
    for line in text.partition(HEADER)[2].splitlines()[2:]:
        if not line.startswith("|"):
            break
        type_name, data, rung, _, bandwidth, _, error = map(str.strip, line.split("|")[1:-1])
        rows.append(Row(type_name, data, rung, float(bandwidth), error))
    return rows


def select(rows: list[Row], type_name: str, data: str) -> list[Row]:
    chosen = [row for row in rows if (row.type, row.data) == (type_name, data)]
    if not chosen:
        raise ValueError(f"it has no rows for {data} {type_name}; let bench_ladder finish")
    return chosen


def draw_bandwidth(axes: Axes, rows: list[Row]) -> None:
    for type_name, shift in (("int", -0.2), ("float", 0.2)):
        chosen = select(rows, type_name, "positive")
        places = [place + shift for place in range(len(chosen))]
        speeds = [row.bandwidth for row in chosen]
        bars = axes.barh(places, speeds, 0.38, color=COLORS[type_name], label=type_name)
        axes.bar_label(bars, fmt="%.0f", padding=3)
    axes.set_yticks(range(len(chosen)), [row.rung for row in chosen])
    axes.invert_yaxis()
    axes.margins(x=0.13)
    axes.set_title("Bandwidth on positive data, GB/s")
    axes.legend(loc="upper right", frameon=False, ncols=2)


def draw_error(axes: Axes, rows: list[Row]) -> None:
    ulps = [abs(float(row.error.removesuffix(" ulp"))) for row in select(rows, "float", "centred")]
    bars = axes.barh(range(len(ulps)), ulps, 0.38, color=COLORS["float"])
    axes.bar_label(bars, fmt="%.4g", padding=3)
    # Linear below 1, since an error may be zero.
    axes.set_xscale("symlog", linthresh=1)
    axes.set_xlim(0, 10 * max(*ulps, 1))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_title("Error on centred float, ulp")


def draw(rows: list[Row], path: Path) -> None:
    mpl.rcParams["svg.fonttype"] = "none"
    mpl.rcParams["svg.hashsalt"] = "ladder"  # the same ids on each run
    mpl.rcParams["font.sans-serif"] = ["DejaVu Sans"]
    # Its own white ground keeps it legible on a dark page.
    figure = Figure(figsize=(9, 3.8), layout="constrained", facecolor="white")
    speed, error = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    draw_bandwidth(speed, rows)
    draw_error(error, rows)
    for axes in (speed, error):
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(left=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="a file that holds the table")
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    arguments = parser.parse_args()
    try:
        draw(read_rows(arguments.table.read_text(encoding="utf-8")), arguments.chart)
    except OSError as error:
        parser.error(str(error))
    except ValueError as error:
        parser.error(f"cannot draw {arguments.table}: {error}")


if __name__ == "__main__":
    main()
