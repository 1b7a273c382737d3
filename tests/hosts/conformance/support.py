"""The tables of docs/support.md, from what the adapters declare and the suite confirms."""

from pathlib import Path

from .cases import CASES
from .host import HOSTS, adapter

PAGE = Path(__file__).resolve().parents[3] / "docs" / "support.md"
START = "## Features\n"


def page():
    """The page as it should be. What comes before the tables is written by hand."""
    adapters = [adapter(host) for host in HOSTS]
    features = {}
    for name, case in CASES.items():
        features.setdefault(case.feature, []).append(name)
    lines = [START, row("", *(host.title for host in adapters)), "|---" * (1 + len(adapters)) + "|"]
    lines += [row(feature, *(cell(host, names) for host in adapters)) for feature, names in features.items()]
    for host in adapters:
        if differences := (*host.refusals, *host.leniencies):
            lines += [f"\n## {host.title}\n", row("feature", "difference"), "|---|---|"]
            for difference in differences:
                affected = dict.fromkeys(CASES[name].feature for name in difference.cases)
                lines.append(row("; ".join(affected), difference.why))
    return PAGE.read_text().partition(START)[0] + "\n".join(lines) + "\n"


def cell(host, names):
    refused = sum(host.refusal(name) is not None for name in names)
    return "yes" if refused == 0 else "no" if refused == len(names) else "partly"


def row(*cells):
    return "| " + " | ".join(text.replace("|", "\\|") for text in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(page())
