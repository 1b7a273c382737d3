"""The tables of docs/hosts/support.md, from what the adapters declare and the suite confirms."""

from pathlib import Path

from .cases import CASES
from .clauses_check import places
from .host import HOSTS, Difference, Lack, Refusal, adapter

PAGE = Path(__file__).resolve().parents[3] / "docs/hosts/support.md"
START = "## Features\n"
OTHER_RELEASES = "`tests/stress versions` runs the same suite in each of these. All that is not listed is as above.\n"
CLAUSE_WORDS = {type(None): "same", Lack: "absent", Refusal: "refused", Difference: "differs"}


def page():
    """The page as it should be. What comes before the tables is written by hand."""
    adapters = [adapter(host) for host in HOSTS]
    lines = [START, *feature_table(adapters), "\n## Clauses", *clause_tables(adapters)]
    for host in adapters:
        if rows := differences(host):
            lines += [f"\n## {host.title}\n", *table(("where", "difference"), rows)]
    lines += ["\n## Other releases\n", OTHER_RELEASES, *table(("release", "where", "difference"), releases(adapters))]
    return PAGE.read_text().partition(START)[0] + "\n".join(lines) + "\n"


def feature_table(adapters):
    features = {}
    for name, case in CASES.items():
        features.setdefault(case.feature, []).append(name)
    rows = [(feature, *(feature_word(host, names) for host in adapters)) for feature, names in features.items()]
    return table(("", *(host.title for host in adapters)), rows)


def feature_word(host, names):
    if refused := sum(host.refusal(name) is not None for name in names):
        return "no" if refused == len(names) else "partly"
    if all(host.leniency(name) for name in names):
        return "no"
    return "engine" if any(name in delegation.cases for name in names for delegation in host.delegations) else "yes"


def clause_tables(adapters):
    kinds = {}
    for host in adapters:
        for place in places(host).values():
            words = kinds.setdefault(place.kind, {}).setdefault(place.title, {}).setdefault(host, set())
            words.update(CLAUSE_WORDS[type(host.declared(place.name, function))] for function in place.functions)
    for kind, titles in kinds.items():
        rows = [(title, *(clause_word(words.get(host)) for host in adapters)) for title, words in titles.items()]
        yield from (f"\n### {kind}\n", *table(("", *(host.title for host in adapters)), rows))


def clause_word(words):
    """A host is judged by those of the row's cells that it has."""
    if words is None:
        return ""
    present = words - {"absent"} or words
    return present.pop() if len(present) == 1 else "differs" if "differs" in present else "partly"


def releases(adapters):
    for host in adapters:
        for release in host.releases:
            absent = [cell for declared in release.clauses if isinstance(declared, Lack) for cell in declared.cases]
            lacks = [Difference(tuple(absent), "The engine's own functions cannot stand there either.")] * bool(absent)
            rows = described(host, release.refusals + release.dialects, (*release.clauses, *lacks))
            yield from ((release.title, *row) for row in rows or [("", "None.")])


def differences(host):
    of_cases = (*host.refusals, *host.leniencies, *host.delegations, *getattr(host, "dialects", ()))
    return described(host, of_cases, host.clauses)


def described(host, of_cases, clauses):
    def feature(case):
        return CASES[case].feature

    def clause(cell):
        place = places(host)[cell.partition(":")[0]]
        return f"{place.kind}: {place.title}"

    of_clauses = [declared for declared in clauses if not isinstance(declared, Lack)]
    return [
        ("<br>".join(dict.fromkeys(map(title, declared.cases))), declared.why)
        for title, declarations in ((feature, of_cases), (clause, of_clauses))
        for declared in declarations
    ]


def table(headings, rows):
    def line(cells):
        return "| " + " | ".join(text.replace("|", "\\|") for text in cells) + " |"

    return [line(headings), "|---" * len(headings) + "|", *map(line, rows)]


if __name__ == "__main__":
    PAGE.write_text(page())
