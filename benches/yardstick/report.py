"""Reads the driver's JSON lines, prints a Markdown table and draws our leads in the SVG file that is named."""

import json
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Sample:
    row: str
    server: str
    per_second: float
    cpu_us: float
    peak_mib: float


@dataclass
class Row:
    ours: Sample
    floor: Sample | None
    peers: list[Sample]

    @property
    def cheapest(self) -> Sample:
        return min(self.peers, key=lambda peer: peer.cpu_us)

    @property
    def lead(self) -> float:
        return self.cheapest.cpu_us / self.ours.cpu_us


def read_rows() -> list[Row]:
    samples: dict[str, dict[str, Sample]] = defaultdict(dict)
    for line in sys.stdin:
        fields = json.loads(line)
        if "error" in fields:
            sys.exit(f"{fields['row']}: {fields['server']}: {fields['error']}")
        samples[fields["row"]][fields["server"]] = Sample(**fields)
    return [Row(each.pop("ours"), each.pop("floor", None), list(each.values())) for each in samples.values()]


def print_table(rows: list[Row]) -> None:
    print("| Row | CPU, µs | Best peer | Speedup | × floor | Requests/s | Best peer's | MiB | Best peer's |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for row in rows:
        ours, peer = row.ours, row.cheapest
        floor_ratio = f"{ours.cpu_us / row.floor.cpu_us:.2f}" if row.floor else ""
        print(
            f"| {ours.row} | {ours.cpu_us:,.1f} | {peer.cpu_us:,.1f} ({peer.server}) | {row.lead:.2f}× "
            f"| {floor_ratio} | {ours.per_second:,.0f} | {max(p.per_second for p in row.peers):,.0f} "
            f"| {ours.peak_mib:.1f} | {min(p.peak_mib for p in row.peers):.1f} |"
        )


def chart(rows: list[Row]) -> str:
    left, top, step, width = 210, 44, 24, 440
    unit, height = width / max(row.lead for row in rows), top + step * len(rows) + 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="12" y="24" font-weight="bold">Times less CPU per request than the best peer (dashed line: equal)</text>',
    ]
    for index, row in enumerate(rows):
        y, length = top + step * index, row.lead * unit
        parts.append(f'<text x="{left - 8}" y="{y + 13}" text-anchor="end">{row.ours.row}</text>')
        parts.append(f'<rect x="{left}" y="{y}" width="{length:.0f}" height="17" fill="#3b6fd4"/>')
        parts.append(f'<text x="{left + length + 6:.0f}" y="{y + 13}">{row.lead:.1f}×</text>')
    parts.append(f'<path d="M{left + unit:.0f} {top - 4}V{height - 8}" stroke="black" stroke-dasharray="3"/>')
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    measured = read_rows()
    print_table(measured)
    Path(sys.argv[1]).write_text(chart(measured), encoding="utf-8")
